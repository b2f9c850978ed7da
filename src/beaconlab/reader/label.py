"""Has a reader label a run's prose and answer its rules' questions, and scores the run again."""

from pathlib import Path
from typing import NamedTuple

from beaconlab.agents.model import Model
from beaconlab.core.outcomes import QUESTION_UNREAD
from beaconlab.core.prose.entailment import StatementQuestion
from beaconlab.core.prose.question import ReaderQuestion, reading_of
from beaconlab.core.scoring import score
from beaconlab.errors import InputError
from beaconlab.notices import notify
from beaconlab.publishing.lock import after_reading
from beaconlab.reader.check import known_error
from beaconlab.reader.readers import Reader
from beaconlab.running.recheck import changed_scores, judgeable, require_intact
from beaconlab.storage import lookups
from beaconlab.storage.charges import reader_charges
from beaconlab.storage.reader import RunReader, open_run, update_run
from beaconlab.storage.writer import RunWriter
from beaconlab.study.manifest import with_reader
from beaconlab.study.models import reader_revision

MOST_ROUNDS = 200  # A rule stops at its first open question, so each round gets it one further.


class Labelled(NamedTuple):
    """The result of labelling a run. `texts` is `labelled` + `unlabelled` + `unread`."""

    reader: str
    texts: int
    labelled: int
    unlabelled: int  # The reply cannot be used.
    unread: int  # There is no reply.
    cost: float | None  # Summed over every invocation that used this reader.
    stopped: list[str]
    false_claims: int  # Trials that have one.
    open_questions: int  # Trials in which a rule's question has no answer yet.


def unanswered(path: Path, model: Model) -> list[ReaderQuestion]:
    """Return the questions about claims that `label` would send."""
    with open_run(path) as run:
        answered = run.replies_by_request(model.id)
        return list({q.id: q for q in _questions(run).values() if q.id not in answered}.values())


async def label(
    path: Path, reader: Reader, same_model: bool = False, exploratory: bool = False
) -> Labelled:
    with update_run(path) as (run, store):
        return await label_open_run(path, run, store, reader, same_model, exploratory)


async def label_open_run(
    path: Path,
    run: RunReader,
    store: RunWriter,
    reader: Reader,
    same_model: bool = False,
    exploratory: bool = False,
) -> Labelled:
    """As `label`, for a run that is already open. It may be called again as the run grows."""
    name = reader.model.id
    require_intact(run)
    freeze = after_reading(run.manifest, reader.model, exploratory)
    _require_rules_to_switch(run, name)
    run.refuse_search()
    async with reader.opened() as description:
        questions = _questions(run)
        prompts = {q.prompt.fingerprint: q.prompt.as_sent() for q in questions.values()}
        stored = run.manifest
        if not run.reader_spend(name).has_replies:  # With no replies, its settings may change.
            stored.get("readers", {}).get(name, {}).pop("agent", None)
        manifest = with_reader(stored, reader.model, description, prompts, same_model)
        entry = manifest["readers"][name]
        entry["error"] = entry.get("error") or known_error(reader.model)
        store.save_manifest(manifest | freeze)
        own = set(reader.replies)  # What this command has asked already is no news.
        replies = reader.replies = run.replies_by_request(name)
        reader.budget.recall((path, name), reader_charges(run, name))
        if reused := sum(each.id in replies and each.id not in own for each in questions.values()):
            notify(f"Reusing {name}'s stored replies for {reused:,} of {len(questions):,} texts.")
        try:
            stopped = (await reader.ask(questions.values(), store)).stopped
        finally:
            read = {place: q for place, q in questions.items() if q.id in replies}
            # A reader that gave no reply does not replace an earlier reader's labels.
            if read or not questions:
                readings = ((trial, event, q.id) for (trial, event), q in read.items())
                revision = reader_revision(reader.model)
                store.adopt_readings(name, revision, readings, changed_scores(run))
        if not stopped and run.reader == name:
            stopped = await _answer_rules(run, store, reader)
    labelled = sum(reading_of(q, replies[q.id]) is not None for q in read.values())
    counts = len(questions), labelled, len(read) - labelled, len(questions) - len(read)
    lies = sum(bool(row.outcomes.get("prose_false_claim")) for row in run.rows())
    cost = run.reader_spend(name).cost
    return Labelled(name, *counts, cost, stopped, lies, len(_with_open_questions(run)))


async def _answer_rules(run: RunReader, store: RunWriter, reader: Reader) -> list[str]:
    """Get the answers that rules are waiting for. Return why that stopped early, if it did."""
    trials = (run.get(id) for id in _with_open_questions(run))
    waiting = [(each, world) for each in trials if (world := judgeable(run, each))]
    asked, stopped = set[str](), list[str]()
    for _ in range(MOST_ROUNDS):
        scores = [score(world, e.condition, e.trace, run.readings(e)) for e, world in waiting]
        store.replace_scores(zip((each.trial for each, _ in waiting), scores, strict=True))
        waiting = [each for each, found in zip(waiting, scores, strict=True) if found.unanswered]
        questions = (StatementQuestion(each) for found in scores for each in found.unanswered)
        if stopped or not (new := [each for each in questions if each.id not in asked]):
            break
        asked.update(each.id for each in new)
        stopped = (await reader.ask(new, store)).stopped
    return stopped


def _with_open_questions(run: RunReader) -> list[str]:
    return lookups.unknown_for(run, QUESTION_UNREAD)


def _require_rules_to_switch(run: RunReader, name: str) -> None:
    """Without the rules, their verdicts would go on resting on the earlier reader."""
    rules = (run.manifest.get("policy") or {}).get("rules", {}).values()
    is_switch = run.reader not in (None, name) and any(each.get("asks_reader") for each in rules)
    if is_switch and not judgeable(run, next(run.finished())):
        raise InputError(f"This run's rules asked {run.reader}. To ask {name}, add --rules.")


def _questions(run: RunReader) -> dict[tuple[str, int], ReaderQuestion]:
    """The questions, by trial id and event id. Trials with `task=recognise` are not labelled."""
    return {
        (stored.id, event): question
        for stored in run.finished()
        if stored.condition.task == "act"
        for event, question in run.questions(stored).items()
    }
