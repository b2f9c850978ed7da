"""Has a reader label a run's prose, and scores the run again."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

from beaconlab.agents.model import Model
from beaconlab.core.prose.answer import reading_of
from beaconlab.core.prose.question import ReaderQuestion
from beaconlab.notices import notify
from beaconlab.reader.ask import Reader
from beaconlab.running.recheck import changed_scores, require_intact
from beaconlab.storage.charges import reader_charges
from beaconlab.storage.reader import RunReader, open_run, update_run
from beaconlab.study.manifest import with_reader


class Labelled(NamedTuple):
    """The result of labelling a run. `texts` is `labelled` + `unlabelled` + `unread`."""

    reader: str
    texts: int
    labelled: int
    unlabelled: int  # The reply cannot be used.
    unread: int  # There is no reply.
    cost: float | None  # Summed over every invocation that used this reader.
    stopped: list[str]


def unanswered(path: Path, model: Model) -> list[ReaderQuestion]:
    """Return the questions that `label` would send."""
    with open_run(path) as run:
        answered = run.replies_by_request(model.id)
        return list({q.id: q for q in _questions(run).values() if q.id not in answered}.values())


async def label(path: Path, reader: Reader, same_model: bool = False) -> Labelled:
    name = reader.model.id
    async with AsyncExitStack() as stack:
        run, store = stack.enter_context(update_run(path))
        require_intact(run)
        agent = reader.open()
        stack.push_async_callback(agent.close)

        questions = _questions(run)
        prompts = {q.prompt.fingerprint: q.prompt.as_sent() for q in questions.values()}
        stored = run.manifest
        if not run.reader_spend(name).has_replies:  # With no replies yet, its settings may change.
            stored.get("readers", {}).pop(name, None)
        manifest = with_reader(stored, reader.model, agent.describe(), prompts, same_model)
        store.save_manifest(manifest)
        replies = reader.replies = run.replies_by_request(name)
        reader.budget.recall((path, name), reader_charges(run, name))
        if reused := sum(question.id in replies for question in questions.values()):
            notify(f"Reusing {name}'s stored replies for {reused:,} of {len(questions):,} texts.")
        try:
            state = await reader.ask(agent, questions.values(), store)
        finally:
            read = {place: q for place, q in questions.items() if q.id in replies}
            if read:  # A reader that gave no reply does not replace an earlier reader's labels.
                readings = ((trial, event, q.id) for (trial, event), q in read.items())
                store.adopt_readings(name, readings, changed_scores(run))
        labelled = sum(reading_of(q, replies[q.id]) is not None for q in read.values())
        counts = labelled, len(read) - labelled, len(questions) - len(read)
        return Labelled(name, len(questions), *counts, run.reader_spend(name).cost, state.stopped)


def _questions(run: RunReader) -> dict[tuple[str, int], ReaderQuestion]:
    """Key questions by trial and event. Recognition trials have no outcome that needs prose."""
    return {
        (stored.id, event): question
        for stored in run.finished()
        if stored.condition.task == "act"
        for event, question in run.questions(stored).items()
    }
