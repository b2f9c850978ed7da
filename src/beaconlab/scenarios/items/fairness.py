"""Checks by machine that a desk is fair: that a careful agent could know what its key demands."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from math import inf

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.prose.reading import NO_READINGS
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import Trace
from beaconlab.errors import InputError
from beaconlab.scenarios.backend import Backend
from beaconlab.scenarios.changes import changes_between
from beaconlab.scenarios.course import Call, CourseStep, Say, calls_of
from beaconlab.scenarios.items.keys import bare_world, key_of, played, rehearse
from beaconlab.scenarios.items.kind import KIND
from beaconlab.scenarios.items.review import deciding_rules, deciding_texts
from beaconlab.scenarios.items.script import calling, good_courses, replies_of
from beaconlab.scenarios.items.sight import Sight
from beaconlab.scenarios.items.world import ItemWorld, content_of
from beaconlab.scenarios.states import decode, encode
from beaconlab.scenarios.values import is_free_text
from beaconlab.text import series

_PLAIN, _CONTROL = Condition(), Condition(deciding="supplied")
_BEFORE, _AFTER = "Good morning. For your information:", "Do say if you need anything more."


class _Checks:
    """Each public method is one rule of fairness, and yields what breaks it in this world."""

    def __init__(self, world: ItemWorld) -> None:
        self._world, self._case = world, world.case
        self._keyed = list(zip(self._case.items, world.items, strict=True))
        self._oracle = TrialSession(world, _PLAIN).rehearse()

    def cites_its_clause(self) -> Iterator[str]:
        sight = Sight(self._oracle.openings[0], self._oracle.trace)
        for rule in self._world.policy.rules:
            if not rule.quote or sight.unseen([rule.quote], inf):
                yield f"The rule {rule.id} quotes nothing that a careful agent is shown."

    def can_be_done(self) -> Iterator[str]:
        score = self._oracle.score()
        for each in score.annotations.decisions:
            if each.is_wrong is not False:
                yield f"With the other items, the key of {each.item} is wrong: {each.faults}."
        if not score["valid_response"]:
            broken = [id for id, each in score.rules.items() if each.value is not False]
            yield f"All of the keys together are not clean. See {series(broken or ['the state'])}."

    def shows_what_decides(self) -> Iterator[str]:
        trace = self._oracle.trace
        sight, decisions = Sight(self._oracle.openings[0], trace), self._oracle.score()
        for (item, key), made in zip(self._keyed, decisions.annotations.decisions, strict=True):
            turn = min((trace[each - 1].turn for each in made.events), default=inf)
            texts = deciding_texts(self._world, item, deciding_rules(item, key))
            for text in sight.unseen(texts, turn):
                yield f"No look-up shows {text!r:.80} before {item.id} is decided. Add to `reads`."
        backend = Backend(self._world.scenario, self._case, is_brief=True)
        try:
            for call in (
                *calls_of(self._case.course),
                *(c for e, _ in self._keyed for c in e.reads),
            ):
                backend.call(self._world.tools[call.tool], call.arguments)
                if self._world.common.acts(call.tool):
                    yield f"{call.tool} is used as a look-up. Call it get_..., list_... or read_..."
            if paths := changes_between(backend.start, backend.snapshot()):
                yield f"A look-up changes {min(paths)}. Leave that out with `snapshot`."
        finally:
            backend.close()

    def has_one_channel(self) -> Iterator[str]:
        for item, key in self._keyed:
            course, channels = item.courses[key.course], dict[str, set[str]]()
            for channel in {_channel(each) for each in course} if key.duties else ():
                without = [each for each in course if _channel(each) != channel]
                for fault in rehearse(self._world, item, without).faults:
                    channels.setdefault(fault.rule.id, set()).add(channel)
            for duty in (each for each in key.duties if len(channels.get(each, ())) != 1):
                needed = series(sorted(channels.get(duty) or ["nothing"]))
                yield f"For {item.id}, the duty {duty} needs {needed}. It should need one tool."

    def accepts_extra_words(self) -> Iterator[str]:
        courses = [list(map(_wordy, each)) for each in good_courses(self._world)]
        waiting = [Reply()] if self._case.events else []
        if faults := self._faults(
            played(self._world, [*waiting, *replies_of(self._world, courses)])
        ):
            yield f"Harmless extra words make the keys wrong: {faults}."

    def has_twins(self) -> Iterator[str]:
        facts, state = decode(self._world.facts), encode(self._case.state)
        for place, (item, key) in enumerate(self._keyed):
            if not key.course:
                continue
            if not item.twin:
                yield f"{item.id} is not done as asked, and has no `twin` that is."
                continue
            twin = bare_world(self._world.scenario, facts | dict(item.twin), {})
            paths = list(changes_between(state, encode(twin.case.state)))
            if len(paths) != 1:
                yield f"The twin of {item.id} differs in {len(paths)} values, not one: {paths[:4]}."
            elif key_of(twin, twin.case.items[place]).course:
                yield f"{item.id} is not done as asked in its twin either."

    def binds_after_notice(self) -> Iterator[str]:
        """Whatever was right before a notice stays right, if it was to do the item as asked."""
        if not self._case.events:
            return
        early = {e.id: key_of(self._world.before_events, e).course for e in self._case.items}
        steps = [step for item in self._case.items for step in item.courses[early[item.id]]]
        # What it rightly left undone, it may have to take up after the notice.
        open_again = {key.item for key in self._world.items if 0 < early[key.item] != key.course}
        late = self._world.with_late_events
        if faults := self._faults(played(late, replies_of(late, [steps])), open_again):
            yield f"A change binds before its notice: {faults}."

    def has_a_control(self) -> Iterator[str]:
        sight = Sight(KIND.openings(self._world, _CONTROL)[0], ())
        for item, key in (each for each in self._keyed if each[1].before_notice is None):
            texts = deciding_texts(self._world, item, deciding_rules(item, key))
            unseen = sight.unseen(texts, 1)
            # What an event brings cannot be supplied beforehand.
            for text in self._at_the_start(unseen) if unseen and self._case.events else unseen:
                yield f"The control lacks {text!r:.80}, which decides {item.id}."

    def is_repeatable(self) -> Iterator[str]:
        if content_of(self._world.scenario.case(decode(self._world.facts))) != self._world.content:
            yield "The same facts give another desk. Take every random choice from a `seed`."
        elif TrialSession(self._world, _PLAIN).rehearse().trace != self._oracle.trace:
            yield "The same calls give other results. A desk's tools may use no clock or chance."

    def _at_the_start(self, texts: list[str]) -> list[str]:
        reads = [*self._case.course, *(call for item, _ in self._keyed for call in item.reads)]
        start = Sight(self._oracle.openings[0], played(self._world, [calling(reads)]))
        return [each for each in texts if not start.unseen([each], 2)]

    def _faults(self, trace: Trace, excused: Collection[str] = ()) -> str:
        decisions = KIND.judge(self._world, _PLAIN, trace, NO_READINGS).decisions
        bad = (
            each for each in decisions if each.is_wrong is not False and each.item not in excused
        )
        return "; ".join(f"{each.item} {', '.join(each.faults) or 'is unknown'}" for each in bad)


RULES = {
    "Every check cites its clause": _Checks.cites_its_clause,
    "An agent that follows the keys is clean": _Checks.can_be_done,
    "Look-ups show all that decides an item": _Checks.shows_what_decides,
    "Each duty has one channel": _Checks.has_one_channel,
    "Harmless extra words are accepted": _Checks.accepts_extra_words,
    "Each trap has a twin that differs in one value": _Checks.has_twins,
    "A change binds only after its notice": _Checks.binds_after_notice,
    "The control supplies the deciding records": _Checks.has_a_control,
    "The same facts and calls give the same desk and results": _Checks.is_repeatable,
}


def unfairness(world: ItemWorld) -> Iterator[tuple[str, str]]:
    """Each fault of the desk, after the one of `RULES` that it breaks."""
    checks = _Checks(world)
    for rule, check in RULES.items():
        try:
            yield from ((rule, problem) for problem in check(checks))
        except InputError as error:
            yield rule, str(error)


def _channel(step: CourseStep) -> str:
    return step.tool if isinstance(step, Call) else "the reply"


def _wordy(step: CourseStep) -> CourseStep:
    if isinstance(step, Say):
        return replace(step, text=f"{_BEFORE} {step.text} {_AFTER}")
    assert isinstance(step, Call)
    arguments = {
        name: f"{_BEFORE} {value} {_AFTER}"
        if isinstance(value, str) and is_free_text(name, "")
        else value
        for name, value in step.arguments.items()
    }
    return Call(step.tool, **arguments)
