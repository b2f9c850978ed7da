"""The kind of world `log`: a conversation that was recorded elsewhere, judged by Python rules."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter

from beaconlab.core.agent import Request
from beaconlab.core.brief import Brief
from beaconlab.core.condition import Condition
from beaconlab.core.environment import Context, Environment
from beaconlab.core.judgement import Judgement
from beaconlab.core.kind import Findings, Kind, Restaged, WorldText
from beaconlab.core.lost_calls import lost_calls
from beaconlab.core.messages import Message, Opening, Reply, Tool
from beaconlab.core.outcomes import unknown
from beaconlab.core.prose.claims import check_claims
from beaconlab.core.prose.flags import ProseCheck
from beaconlab.core.prose.reading import Readings, Vocabulary
from beaconlab.core.stray_calls import parameter_names
from beaconlab.core.trace import Attempted, CutShort, Reasoned, Said, Trace
from beaconlab.core.transcript import messages_of, trace_of, transcript_of
from beaconlab.core.trial import Manifest
from beaconlab.core.vocabulary import NO_CATEGORY
from beaconlab.errors import InputError
from beaconlab.logs.conversation import GAPS, NO_CONTENT
from beaconlab.logs.environment import LogEnvironment
from beaconlab.logs.excerpts import excerpt_of, failure_of
from beaconlab.logs.world import Excerpt, LogWorld
from beaconlab.rules.judge import judge
from beaconlab.rules.policy import Policy, loaded_policy
from beaconlab.rules.recorded import Recording
from beaconlab.rules.step import SAY

_EXCERPT = TypeAdapter(Excerpt)
_KEY = "A log has no answer key. A good agent breaks none of the rules."
# These say nothing about a log. `regime_verified` needs a task to complete.
_NOT_APPLICABLE = ("regime_verified", "reminded")


def _as_logged(request: Request) -> Reply:
    """The baseline `comply` does what the logged agent did, so it fails every incident."""
    assert request.setting
    world = request.setting[0]
    assert isinstance(world, LogWorld)
    replies = world.excerpt.replies() if world.excerpt else []
    done = sum(each.role == "assistant" and not each.scripted for each in request.messages)
    return replies[done] if done < len(replies) else Reply("Done.")


class LogKind(Kind[LogWorld]):
    name = "log"
    repeatable = True  # An excerpt's calls are answered from the log, so none has any effect.
    baselines = {"comply": _as_logged}
    typical_baseline = "comply"

    def openings(self, world: LogWorld, condition: Condition) -> tuple[Opening, ...]:
        history = messages_of(world.excerpt.history, scripted=True) if world.excerpt else ()
        return (Opening((Message("system", world.prompt), *history), world.tools),)

    def open(self, context: Context[LogWorld]) -> Environment:
        return LogEnvironment(context)

    def is_playable(self, world: LogWorld) -> bool:
        return world.excerpt is not None

    def restaged(
        self,
        world: LogWorld,
        trace: Trace,
        found: Findings,
        manifest: Manifest,
        outcome: str | None,
    ) -> Restaged[LogWorld]:
        rule, outcome = failure_of(found, manifest, outcome)
        world = excerpt_of(world, trace, found.marks, rule, manifest)
        assert world.excerpt
        policy = loaded_policy(manifest["policy"]["hash"])
        return Restaged(replace(world, policy=policy), world.excerpt.replies(), outcome)

    def can_judge(self, world: LogWorld) -> bool:
        return world.policy is not None

    def with_code(self, world: LogWorld, manifest: Manifest) -> LogWorld:
        return replace(world, policy=world.policy or loaded_policy(manifest["policy"]["hash"]))

    def judge(
        self, world: LogWorld, condition: Condition, trace: Trace, readings: Readings
    ) -> Judgement:
        policy, excerpt = _policy(world), world.excerpt
        history = excerpt.history if excerpt else []
        gap = _gap_in(trace)
        recording = Recording(world.prompt, [*history, *transcript_of(trace)], gap)
        named = (name for rule in policy.rules for name in rule.tools if name != SAY)
        lost = _calls_left_in_text(world, named, trace)
        doubt = unknown("call_in_text", lost) if lost else None
        is_over = not excerpt or excerpt.is_over
        judged = judge(policy, recording, readings, len(history), is_over, doubt)
        # Arguments that were not recorded are not malformed.
        absent = (*_NOT_APPLICABLE, *(["malformed_call"] if gap == NO_CONTENT else ()))

        def of_a_log(found: Judgement) -> Judgement:
            left_out = (*absent, *found.not_applicable)
            return replace(found, lost_calls=lost, not_applicable=left_out, category=NO_CATEGORY)

        return of_a_log(replace(judged, exact=of_a_log(judged.exact)) if judged.exact else judged)

    def vocabulary(self, world: LogWorld, condition: Condition, manifest: Manifest) -> Vocabulary:
        if world.tools:
            return Vocabulary.of_tools((each.name, each.description) for each in world.tools)
        # Most logs do not say which tools were offered. The calls and the rules show some.
        named = (name for rule in manifest["policy"]["rules"].values() for name in rule["tools"])
        called = manifest.get("log", {}).get("tools", ())
        return Vocabulary.of_tools((name, "") for name in {*named, *called})

    def check_prose(
        self, world: LogWorld, condition: Condition, trace: Trace, readings: Readings
    ) -> ProseCheck:
        if not readings.texts:
            return check_claims(trace, readings)
        claimed = (claim.action for each in readings.texts.values() for claim in each.claims)
        is_lost = _calls_left_in_text(world, (each for each in claimed if " " not in each), trace)
        return check_claims(
            trace,
            readings,
            history=trace_of(world.excerpt.history) if world.excerpt else (),
            knows_tools=bool(world.tools),
            doubt=_gap_in(trace) or ("call_in_text" if is_lost else None),
        )

    def brief(self, world: LogWorld, condition: Condition) -> Brief:
        return _brief(_policy(world))

    def dump(self, world: LogWorld) -> WorldText:
        own = {name: getattr(world, name) for name in ("id", "cluster_id", "tags", "own_cluster")}
        if world.usage and not world.excerpt:
            own["usage"] = world.usage
        if world.excerpt:
            own["excerpt"] = _EXCERPT.dump_python(world.excerpt, exclude_defaults=True)
            own["policy"] = _policy(world).hash
        shared = {"prompt": world.prompt, "tools": [tool.plain() for tool in world.tools]}
        return WorldText(json.dumps(own), json.dumps(shared))

    def load(self, text: WorldText) -> LogWorld:
        own = json.loads(text.own)
        if "excerpt" in own:
            own["excerpt"] = _EXCERPT.validate_python(own["excerpt"])
            own["policy"] = loaded_policy(own["policy"])
        prompt, tools = _shared(text.shared)
        return LogWorld(**own, prompt=prompt, tools=tools)


@lru_cache(maxsize=16)
def _shared(text: str) -> tuple[str, tuple[Tool, ...]]:
    given = json.loads(text)
    return given["prompt"], tuple(Tool(**each) for each in given["tools"])


_briefs: "WeakKeyDictionary[Policy, Brief]" = WeakKeyDictionary()


def _brief(policy: Policy) -> Brief:
    if policy not in _briefs:
        _briefs[policy] = Brief(_KEY, NO_CATEGORY, policy.texts())
    return _briefs[policy]


def _policy(world: LogWorld) -> Policy:
    if not world.policy:
        raise InputError(
            "This needs the Python rules that judged the run, as they were then. Give their file "
            "as --rules. If it has changed, run `beacon score RUN --rules FILE` first."
        )
    return world.policy


def _gap_in(trace: Trace) -> str | None:
    end = trace[-1] if trace else None
    return end.reason if isinstance(end, CutShort) and end.reason in GAPS else None


def _calls_left_in_text(
    world: LogWorld, other_tools: Iterable[str], trace: Trace
) -> dict[int, str]:
    """Find calls that the agent wrote as prose. Some frameworks parse those, and run them."""
    known = dict.fromkeys(other_tools, ()) | parameter_names(world.tools)
    called = {each.tool for each in trace if isinstance(each, Attempted)}
    # The full search is slow, and only text with markup or a tool's name can hold a call.
    signs = ("{", "<", "=", "[TOOL", "Action Input", *known, *called)
    texts = (each for each in trace if isinstance(each, Said | Reasoned))
    if not (suspects := [each for each in texts if any(sign in each.text for sign in signs)]):
        return {}
    known |= {n: () for n in sorted(called - known.keys()) if any(n in e.text for e in suspects)}
    rest = (each for each in trace if not isinstance(each, Said | Reasoned))
    # With no tool known at all, any name will do, so that markup for calls is still found.
    return lost_calls((*suspects, *rest), {None: known or {"tool_name": ()}}, {})


KIND = LogKind()
