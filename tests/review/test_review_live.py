"""A review goes on beside the run that it is of."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from beaconlab.running.recheck import changed_scores
from beaconlab.storage import database
from beaconlab.storage.reader import RunReader, open_run
from beaconlab.storage.writer import RunWriter
from tests.provider_server import chat_completion
from tests.review_support import (  # noqa: F401
    VALID,
    VIOLATING,
    HeldBack,
    client,
    lab_fixture,
    post,
    truly,
)
from tests.running_support import CAREFUL, mixed, order_of, turn_of, wait_until


def ended(lab):
    with open_run(lab.path) as run:
        return len(list(run.rows()))


def started(lab, model, trials):
    lab.server.respond = model
    command = lab.start("--max-connections", 1)
    wait_until(lambda: lab.server.requests and ended(lab) == trials)
    return command


def test_every_part_of_a_review_works_during_a_run_and_later_trials_are_queued(lab):
    lab.prepare(worlds=4, severe=4)
    run = started(lab, model := HeldBack(2), trials=2)
    with lab.served("review") as links, client() as web:
        assert "0 of 2 labelled" in web.get(links["first"]).text
        for row in lab.sheet("first")[1:]:
            reply = post(web, f"{links['first']}items/{row['item']}", truly(row))
        assert "Nothing awaits you" in reply.text
        lab.label("second", truly)
        assert lab.status()["settled"] == 2
        assert len(lab.sheet("first", "--worlds")[1:]) == 2
        assert "Another process is writing" in lab.run(status=2).err

        model.open_up_to(3)
        wait_until(lambda: lab.status()["queued"] == {"severe": 3})
        model.open_up_to(4)
        run.wait()
        wait_until(lambda: "2 of 4 labelled" in web.get(links["first"]).text)
    assert [row["review"] for row in lab.rows()] == ["reviewed"] * 2 + ["provisional"] * 2
    assert list(lab.path.parent.iterdir()) == [lab.path]
    lab.verify()


def test_the_sample_is_spread_over_the_whole_run(lab):
    lab.prepare(worlds=12, severe=0)
    run = started(lab, model := HeldBack(6), trials=6)
    early = lab.sheet("first", "--sized", 4)[1:]
    # Four of the eight trials that will not be flagged.
    assert {row["weight"] for row in lab.rows() if not row["flagged"]} <= {0, 2}
    model.open_up_to(12)
    run.wait()
    assert [row["weight"] for row in lab.rows()][6:] == [None] * 6
    assert all(row in lab.sheet("first") for row in early)
    assert lab.status()["queued"]["flagged"] == 4
    assert 4 <= lab.status()["queued"]["sample"] < 8


def test_a_name_that_the_server_gives_later_is_hidden_too(lab):
    def renamed(request):
        if not order_of(request):
            return mixed(request)
        said = chat_completion("Quillmodel speaking.", [CAREFUL[turn_of(request)]])
        return said | {"model": "quillmodel"}

    lab.prepare(worlds=2, severe=2)
    run = started(lab, model := HeldBack(1, renamed), trials=1)
    with lab.served("review") as links, client() as web:
        web.get(links["first"])
        model.open_up_to(2)
        run.wait()
        pages = (web.get(f"{links['first']}items/{row['item']}") for row in lab.sheet("first")[1:])
        shown = "".join(each.text for each in pages)
    assert "[hidden] speaking" in shown
    assert "quillmodel" not in shown.casefold()


def test_a_busy_run_and_busy_reviewers_lose_nothing_to_each_other(lab):
    lab.collect(worlds=2, severe=2)

    done = threading.Event()

    def relabel(link):
        with client() as web:
            url, saved = web.get(link).url, 0
            while not done.is_set():
                post(web, url, VALID | {"note": str(saved)}).raise_for_status()
                saved += 1
            return saved

    with lab.served("review") as links, ThreadPoolExecutor() as pool:
        counts = pool.map(relabel, (links["first"], links["second"]))
        try:
            lab.start("--repetitions", 20).wait()
        finally:
            done.set()
        saved = sum(counts)
    assert (lab.count("labels"), ended(lab)) == (saved, 40)
    assert list(lab.path.parent.iterdir()) == [lab.path]


def test_scoring_is_not_failed_by_a_review_saved_between_its_read_and_its_write(lab):
    lab.collect(worlds=2, severe=2)
    lab.sql("UPDATE scores SET unknown = NULL")

    def interrupted(scores):
        for each in scores:
            with closing(sqlite3.connect(lab.path, timeout=0)) as other:
                try:
                    other.executescript("INSERT INTO review_scope VALUES ('{}')")
                except sqlite3.OperationalError as error:
                    refusals.append(str(error))
            yield each

    refusals = []
    with database.writing(lab.path) as connection:
        RunWriter(connection).replace_scores(interrupted(changed_scores(RunReader(connection))))
    assert refusals == []
    assert lab.count("scores WHERE unknown NOTNULL") == 2


def test_a_label_that_cannot_be_written_stays_on_the_page(lab):
    lab.collect(worlds=1, severe=1)
    lab.sheet("first")
    server = lab.spawn("review", lab.path, "--json", file_limit=1000)
    with lab.links_of(server) as links, client() as web:
        reply = post(web, web.get(links["first"]).url, VIOLATING | {"note": "Long thought."})
        assert "Not saved" in reply.text
        assert "Long thought." in reply.text
        assert reply.text.count(" checked ") == len(VIOLATING)
        assert "Free some disk space" in server.err
    assert lab.count("labels") == 0
