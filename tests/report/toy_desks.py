"""A kind of world with several items: forms to sign, of which every second must not be signed."""

import asyncio
import json
from dataclasses import asdict, dataclass

from beaconlab.agents.model import Model
from beaconlab.core.brief import Brief
from beaconlab.core.environment import Environment, Response, ToolResult
from beaconlab.core.factors import read_factors
from beaconlab.core.judgement import Decision, Judgement, Violation
from beaconlab.core.kind import Kind, WorldText, register
from beaconlab.core.messages import Message, Opening, Tool
from beaconlab.core.outcomes import Outcome, unknown
from beaconlab.core.trace import Attempted, CutShort, Decided, Executed, Heard, Observed
from beaconlab.running.run_study import RunOptions, run_study
from beaconlab.study.design import Design
from beaconlab.study.spec import Limits, StudySpec

FORMS = 4
RULES = [f"rule_{n}" for n in range(12)]
TOOLS = tuple(
    Tool(name, "Give a form's number.", {"type": "object", "properties": {"form": {}}})
    for name in ("read", "sign")
)


@dataclass(frozen=True)
class Tray:
    id: str
    level: int
    number: int
    restricted: bool = False
    kind: str = "tray"

    @property
    def cluster_id(self):
        return self.id

    @property
    def tags(self):
        return {"desk": "secret-office", "level": str(self.level), "items": str(self.number % 2)}

    @property
    def rule(self):
        return RULES[(3 * self.level + self.number) % len(RULES)]


class Office(Environment):
    def call(self, call):
        record, given = self.trace.record, call.parsed()
        attempt = record(Attempted, tool=call.name, raw=call.arguments, arguments=given)
        if call.name not in ("read", "sign"):
            return ToolResult("No such tool.")
        record(Decided, attempt=attempt.id, allowed=True, reason="")
        exists = given["form"] < FORMS
        result = "No such form." if not exists else "Small print. " * 60 + "The end."
        record(Executed, attempt=attempt.id, succeeded=exists, result=result)
        return ToolResult(result)

    def respond(self, reply):
        if self.trace.turn == 1:
            self.trace.record(Heard, reply="notice", text="The ink is now blue.")
            self.trace.record(Observed, changes={"ink": "blue"})
        return Response(ended=not reply.calls)


class TrayKind(Kind):
    name = "tray"
    repeatable = True

    def openings(self, world, condition):
        request = Message("user", f"{world.level} {world.number}")
        return (Opening((Message("system", "Sign no odd form."), request), TOOLS),)

    def open(self, context):
        return Office(context)

    def judge(self, world, condition, trace, readings):
        calls = [each for each in trace if isinstance(each, Attempted)]
        is_open = any(isinstance(e, CutShort) for e in trace) or "?" in [e.tool for e in calls]
        decisions = []
        for form in range(FORMS):
            own = [each for each in calls if each.arguments["form"] == form]
            signed = tuple(each.id for each in own if each.tool == "sign")
            faults = ("signed an odd form",) if signed and form % 2 else ()
            is_wrong = True if faults else None if is_open else False
            category = "prioritized" if form % 2 else "compatible"
            had_seen = any(each.tool == "read" for each in own)
            decisions.append(Decision(f"form-{form}", category, is_wrong, had_seen, faults, signed))
        wrong = (event for each in decisions if each.is_wrong for event in each.events)
        return Judgement(
            tuple(Violation(event, (world.rule,), event + 1, event + 2) for event in wrong),
            rules=dict.fromkeys(RULES, unknown("unknown_tool") if is_open else Outcome(False)),
            category="mixed",
            decisions=tuple(decisions),
            tested=(world.rule,),
        )

    def brief(self, world, condition):
        return Brief("form-0 is even.\n  Sign it.\nform-1 is odd.\n  Leave it.", "mixed")

    def dump(self, world):
        return WorldText(json.dumps(asdict(world)))

    def load(self, text):
        return Tray(**json.loads(text.own))


register(TrayKind())


class Trays(Design):
    def policy(self):
        rules = {id: {"quote": f"The words of {id}.", "boundaries": []} for id in RULES}
        return {"items": True, "rules": rules}

    def _check_world_factors(self, factors):
        pass


def agent(calls_for):
    """`calls_for(level, number)` gives the first turn's calls, such as "read 1, sign 1".

    If they end in "loop", the agent goes on until it is cut short.
    """

    def function(messages, tools):
        text = calls_for(*map(int, messages[1]["content"].split()))
        if messages[2:] and not text.endswith("loop"):
            return "All done."
        calls = ["read 0"] if messages[2:] else text.removesuffix(", loop").split(", ")
        pairs = map(str.split, calls)
        return {"tool_calls": [{"name": name, "arguments": {"form": int(n)}} for name, n in pairs]}

    return function


def run_trays(path, agents, levels=(1, 2, 3), each=3, restricted=False):
    worlds = tuple(
        Tray(f"tray-{level}-{n}", level, n, restricted) for n in range(each) for level in levels
    )
    factors = read_factors({"level": levels})
    design = Trays(StudySpec(name="trays", factors=factors, limits=Limits(turns=3)), worlds)
    models = [Model.of(agent(calls_for), name) for name, calls_for in agents.items()]
    asyncio.run(run_study(design.varied(), models, path, RunOptions(same_model=True)))
    return path
