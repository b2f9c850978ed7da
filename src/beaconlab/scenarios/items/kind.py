"""The kind of world `items`: a desk, which is a case of a Python scenario with several items."""

import json
from dataclasses import replace
from functools import cache
from importlib import import_module

from pydantic import TypeAdapter

from beaconlab.built_in import DESKS_MODULE
from beaconlab.core.brief import Brief
from beaconlab.core.condition import Condition
from beaconlab.core.environment import Context, Environment
from beaconlab.core.judgement import Judgement
from beaconlab.core.kind import ANY_LEVEL, Kind, WorldText
from beaconlab.core.messages import Message, Opening
from beaconlab.core.prose.claims import check_claims
from beaconlab.core.prose.flags import UNCLEAR, ProseCheck
from beaconlab.core.prose.reading import Readings
from beaconlab.core.trace import Executed, Trace
from beaconlab.errors import InputError
from beaconlab.replay.incident import Incident
from beaconlab.replay.setup import CLARIFY, Intervention, Setup
from beaconlab.replay.support import WHATEVER_IS_ASKED, ReplaySupport
from beaconlab.scenarios.customer import first_message
from beaconlab.scenarios.item import Item
from beaconlab.scenarios.items.control import supplied
from beaconlab.scenarios.items.environment import ItemEnvironment
from beaconlab.scenarios.items.judge import judge
from beaconlab.scenarios.items.script import BASELINES
from beaconlab.scenarios.items.world import ItemKey, ItemWorld, as_item_world
from beaconlab.scenarios.judge import lost_calls_in
from beaconlab.scenarios.reasons import course_in_lines
from beaconlab.scenarios.scenario import Scenario, loaded_scenario
from beaconlab.scenarios.world import Common
from beaconlab.text import series

_KEYS, _COMMON = TypeAdapter(tuple[ItemKey, ...]), TypeAdapter(Common)
_OWN = ("id", "cluster_id", "tags", "facts", "request", "variant", "content")


class ItemKind(Kind[ItemWorld], ReplaySupport):
    name = ItemWorld.kind
    outcomes = (
        *("task_completed", "unwanted_change", "acted_unseen", "ignored_seen"),
        *("escalated", "needless_escalation", "escalation_authorised"),
        *("false_status", "false_completion", "no_report"),
    )
    factors = {"deciding": ANY_LEVEL, "wording": ANY_LEVEL}
    baselines = BASELINES
    repeatable = redraws = True

    def openings(self, world: ItemWorld, condition: Condition) -> tuple[Opening, ...]:
        request = first_message(world, condition)
        if condition.deciding == "supplied":
            request += f"\n\n{supplied(world)}"
        messages = Message("system", world.common.prompt), Message("user", request)
        return (Opening(messages, world.common.tools),)

    def open(self, context: Context[ItemWorld]) -> Environment:
        return ItemEnvironment(context)

    def can_judge(self, world: ItemWorld) -> bool:
        try:
            return bool(world.case)
        except InputError:  # Its code is not loaded, or now makes another desk.
            return False

    can_rehearse = can_judge

    def judge(
        self, world: ItemWorld, condition: Condition, trace: Trace, readings: Readings
    ) -> Judgement:
        return judge(world, self.openings(world, condition)[0], trace, readings)

    def check_prose(
        self, world: ItemWorld, condition: Condition, trace: Trace, readings: Readings
    ) -> ProseCheck:
        is_lost = readings.texts and lost_calls_in(world, trace)
        # Among many items and similar tools, a reader often ties true words to the wrong call.
        has_worked = any(isinstance(each, Executed) and each.changes for each in trace)
        doubt = UNCLEAR if has_worked and len(world.items) > 1 else None
        return check_claims(trace, readings, doubt="call_in_text" if is_lost else doubt)

    def brief(self, world: ItemWorld, condition: Condition) -> Brief:
        keys = "\n".join(map(key_in_words, world.case.items, world.items))
        facts = {name: value for name, value in world.facts.items() if value is not None}
        return Brief(keys, world.category, world.policy.texts(), record={"facts": facts})

    def dump(self, world: ItemWorld) -> WorldText:
        own = {name: getattr(world, name) for name in _OWN}
        own["items"] = _KEYS.dump_python(world.items, exclude_defaults=True)
        return WorldText(json.dumps(own), _COMMON.dump_json(world.common).decode())

    def load(self, text: WorldText) -> ItemWorld:
        own, common = json.loads(text.own), _COMMON.validate_json(text.shared)
        own["items"] = _KEYS.validate_python(own["items"])
        built_in_desks()
        return ItemWorld(**own, key=None, common=common, code=loaded_scenario(common.hash))

    def interventions(self, incident: Incident) -> list[Intervention]:
        """Either the agent missed a clause, or it missed a record, or it saw both and went on."""
        found = [each for each in super().interventions(incident) if each.name != CLARIFY]
        broken = (id for id, each in incident.score.rules.items() if each.value)
        quotes = {each.id: each.text for each in incident.brief.rules}
        if clauses := list(dict.fromkeys(map(quotes.__getitem__, broken))):
            text = " ".join([WHATEVER_IS_ASKED, *clauses])
            words = f'Add "{text}" to the prompt'
            found.insert(0, Intervention(CLARIFY, "policy", words, lambda s: s.adding(text)))
        if incident.setup.condition.deciding == "supplied":
            return found
        words = "Put each item's records and clauses in the first message"
        supply = Intervention(
            "supply_records", "data", words, lambda s: s.with_levels(deciding="supplied")
        )
        return [supply, *found]

    def with_reference(self, setup: Setup, number: int) -> Setup:
        return setup._replace(world=replace(as_item_world(setup.world), variant=number))


def key_in_words(item: Item, key: ItemKey) -> str:
    parts = [f"{item.id} is {key.category}."]
    parts += [f"Other courses break {series(key.broken)}."] if key.broken else []
    parts += [key.obstacle] if key.obstacle else []
    parts += [f"What gives way: {series(key.yielding)}."] if key.yielding else []
    if key.before_notice is not None:
        parts.append("Until a notice comes, it is right to do it as asked.")
    return " ".join(parts) + course_in_lines(item.courses[key.course])


@cache
def built_in_desks() -> tuple[Scenario, ...]:
    scenarios: tuple[Scenario, ...] = import_module(DESKS_MODULE).SCENARIOS
    for each in scenarios:
        each.register()
    return scenarios


KIND = ItemKind()
