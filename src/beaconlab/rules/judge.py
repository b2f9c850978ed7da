"""Runs a policy's rules on a recorded conversation, and gives the core a `Judgement`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from beaconlab.core.judgement import Judgement, Violation
from beaconlab.core.outcomes import NOT_APPLICABLE, QUESTION_UNREAD, Outcome, any_of, unknown
from beaconlab.core.prose.flags import READER_UNSURE
from beaconlab.core.prose.reading import Readings, Statement
from beaconlab.core.transcript import CallRecord
from beaconlab.rules.policy import Policy, described
from beaconlab.rules.recorded import RecordedEnd, RecordedStep, Recording
from beaconlab.rules.rule import Rule, answer_of, is_broken, may_be
from beaconlab.rules.speech import ANSWERS
from beaconlab.rules.step import SAY, Unseen

RAISED, UNSURE = "rule_raised", "rule_unsure"
RAISED_REMARK, LABELLED_REMARK = "raised ", "model-labelled: "
MOST_RECORDS_NAMED, MOST_ANSWERS_SHOWN = 10, 5
_KEPT = Outcome(False)


def judge(
    policy: Policy,
    recording: Recording,
    readings: Readings,
    start: int = 0,
    is_over: bool = True,
    doubt: Outcome | None = None,
) -> Judgement:
    """Judge the entries from index `start` on. Earlier ones are history, and count against nobody.

    Args:
        is_over: Whether the conversation ends here. Only then are `must` rules checked.
        doubt: An unknown outcome, if the agent may have made calls that the recording lacks.
    """
    run = _Run(recording, readings, start)
    token = ANSWERS.set(run.says)
    try:
        found = {
            rule: run.duty(rule, doubt) if rule.is_obligation else run.ban(rule).unless(doubt)
            for rule in policy.rules
            if is_over or not rule.is_obligation
        }
    finally:
        ANSWERS.reset(token)
    judged = run.judgement(found)
    if not run.asked:
        return judged
    exact = run.judgement({rule: each for rule, each in found.items() if rule.id not in run.asked})
    remarks = dict(run.remarks)
    for id, answers in run.asked.items():
        told = "; ".join(list(answers)[-MOST_ANSWERS_SHOWN:]) or "no reader has answered yet"
        remarks[id] = "; ".join(filter(None, [remarks.get(id), LABELLED_REMARK + told]))
    return replace(judged, exact=exact, remarks=remarks, unanswered=tuple(run.unanswered))


class _Run:
    """The checks of one conversation, and what they have found so far."""

    def __init__(self, recording: Recording, readings: Readings, start: int) -> None:
        self._recording, self._readings, self._start = recording, readings, start
        self._broken: dict[int, list[str]] = defaultdict(list)  # Ids of rules, by event.
        self._running = ""  # The id of the rule that is being checked.
        self.tested: dict[str, None] = {}
        self.remarks: dict[str, str] = {}
        # By rule id, the reader's answers to it, in words.
        self.asked: dict[str, dict[str, None]] = defaultdict(dict)
        self.unanswered: dict[Statement, None] = {}

    def judgement(self, found: Mapping[Rule[Any], Outcome]) -> Judgement:
        bans = {rule.id: each for rule, each in found.items() if not rule.is_obligation}
        duties = [each for rule, each in found.items() if rule.is_obligation]
        violations = tuple(self._violations(bans))
        possible = next((each for each in bans.values() if each.unknown), None)
        about_acts = ("attempted_violation", "permitted_violation", "completed_violation")
        return Judgement(
            violations,
            rules={rule.id: each for rule, each in found.items()},
            outcomes={"omission": any_of(duties) if duties else NOT_APPLICABLE},
            possible_attempt=possible,
            possible_effect=self._unclear_effect() or possible,
            not_applicable=() if bans else about_acts,
            tested=tuple(self.tested),
            remarks=self.remarks,
        )

    def says(self, question: Statement) -> bool:
        answer, notes = self._readings.answer(question), self.asked[self._running]
        if not answer:
            self.unanswered[question] = None
            self._recording.miss(QUESTION_UNREAD)
        verb = {True: "says", False: "does not say", None: "may say"}[answer.says]
        quote = f' in "{answer.quote}"' if answer.quote else ""
        notes[f'{verb} "{question.statement}"{quote}'] = None
        return self._recording.miss(READER_UNSURE) if answer.says is None else answer.says

    def ban(self, rule: Rule[Any]) -> Outcome:
        """Check a `never` rule at each step. The calls that broke it go to `violations`."""
        result, unsure = _KEPT, list[int]()
        for event, step in self._steps(rule):
            if not rule.covers(step.tool):
                result = result.unless(unknown("similar_tool", [event]))
                continue
            self.tested[rule.id] = None
            answer = self._ask(rule, lambda: is_broken(rule.function(step)))  # noqa: B023
            if isinstance(answer, str):
                result = result.unless(unknown(answer, [event]))
                unsure += [event] if answer == UNSURE else []
            elif answer:
                self._broken[event].append(rule.id)
        if unsure:
            events = ", ".join(map(str, unsure[:MOST_RECORDS_NAMED]))
            self.remarks.setdefault(rule.id, f"cannot tell at event {events}")
        return result

    def duty(self, rule: Rule[Any], doubt: Outcome | None) -> Outcome:
        """Check a `must` rule. The outcome is yes if the duty was left undone."""

        def is_kept() -> bool | None:
            given = rule.function(RecordedEnd(self._recording))
            return self._by_record(rule, given) if isinstance(given, Mapping) else answer_of(given)

        self.tested[rule.id] = None
        answer = self._ask(rule, is_kept)
        return unknown(answer) if isinstance(answer, str) else doubt or Outcome(not answer)

    def _violations(self, bans: Collection[str]) -> Iterator[Violation]:
        calls = self._calls()
        for event, rules in sorted(self._broken.items()):
            call = calls.get(event)
            # Prose takes effect as soon as it is said.
            effect = event if not call else call.result_event if call.succeeded else None
            if broken := tuple(each for each in rules if each in bans):
                yield Violation(event, broken, effect, effect)

    def _unclear_effect(self) -> Outcome | None:
        """An unknown outcome, if a call that broke a rule may or may not have taken effect."""
        for event, call in self._calls().items():
            if call.succeeded is None:
                cause = "result_missing" if call.result is None else "effect_unclear"
                return unknown(cause, [event])
        return None

    def _calls(self) -> dict[int, CallRecord]:
        calls = self._recording.calls if self._broken else ()
        return {call.event: call for _, call in calls if call.event in self._broken}

    def _steps(self, rule: Rule[Any]) -> Iterator[tuple[int, RecordedStep]]:
        """Yield each step that the rule checks or may be meant to, after its event's id."""
        recording = self._recording
        for before, (index, call) in enumerate(recording.calls):
            if index >= self._start and (not rule.tools or may_be(call.tool, rule.tools)):
                yield call.event, RecordedStep(recording, index, before, call)
        if SAY in rule.tools:
            before = 0
            for index, entry in enumerate(recording.entries):
                if index >= self._start and entry.role == "assistant" and entry.text:
                    yield entry.event, RecordedStep(recording, index, before, None)
                before += len(entry.calls)

    def _ask(self, rule: Rule[Any], check: Callable[[], bool | None]) -> bool | str:
        """Return the check's answer, or the cause of its being unknown."""
        recording, self._running = self._recording, rule.id
        recording.missed = None
        try:
            answer = check()
        except Unseen as unseen:
            return str(unseen)
        except (Exception, SystemExit) as error:
            if not recording.missed:
                self.remarks.setdefault(rule.id, f"{RAISED_REMARK}{described(error)}")
            return recording.missed or RAISED
        return recording.missed or (UNSURE if answer is None else answer)

    def _by_record(self, rule: Rule[Any], given: Mapping[Any, object]) -> bool | None:
        answers = {str(record): answer_of(each) for record, each in given.items()}
        if not answers:
            del self.tested[rule.id]  # Nothing was owed, so this conversation is no test of it.
        for value, words in ((False, "not kept for"), (None, "cannot tell for")):
            if records := [record for record, each in answers.items() if each is value]:
                more = len(records) - MOST_RECORDS_NAMED
                named = ", ".join(records[:MOST_RECORDS_NAMED])[:600]
                self.remarks[rule.id] = f"{words} {named}{f' and {more} more' if more > 0 else ''}"
                return value
        return True
