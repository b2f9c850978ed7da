"""The manifest, `beacon score` and `beacon verify`."""

from datetime import UTC, datetime
from hashlib import sha256

import pytest

from tests.running_support import (
    MODEL,
    Lab,
    careful,
    error,
    lab_fixture,  # noqa: F401
    mixed,
)


def test_the_manifest_says_how_the_run_was_made(lab: Lab) -> None:
    price = {"input": 1, "output": 10}
    lab.study(models=[{"name": MODEL, "parameters": {"temperature": 0.5}, "price": price}])
    lab.server.respond = lambda r: careful(r) if lab.server.requests[1:] else error(500)
    began = datetime.now(UTC).replace(microsecond=0)
    manifest = lab.run("--max-cost", 5, "--max-turns", 7, "--json").json["manifest"]
    model, sent = manifest["models"][MODEL], lab.server.requests[0].body
    assert (model["agent"]["name"], model["served_models"]) == (MODEL, ["served-model"])
    assert model["agent"]["parameters"]["temperature"] == sent["temperature"] == 0.5
    assert began <= datetime.fromisoformat(model["first_call"]) <= datetime.now(UTC)
    assert (model["calls"], model["failed_calls"], model["price"]) == (4, 1, price)
    assert model["cost"] == pytest.approx(3 * 200e-6)
    assert manifest["first_opening"] == {
        "messages": sent["messages"],
        "tools": [tool["function"] for tool in sent["tools"]],
    }
    ((workflow, record),) = lab.sql(
        "SELECT a.text, b.text FROM worlds, texts a, texts b "
        "WHERE a.hash = workflow AND b.hash = record"
    )
    assert manifest["design"]["scenarios"] == {
        "w0": sha256((workflow + record).encode()).hexdigest()
    }
    (invocation,) = manifest["sittings"]
    assert (invocation["budgets"]["max_cost"], manifest["design"]["limits"]["turns"]) == (5, 7)
    assert len(invocation["harness"]["revision"]) == 16
    calls = lab.sql("SELECT turn, seconds > 0, input_tokens, error LIKE '%500%' FROM calls")
    assert calls == [(1, 1, None, 1), (1, 1, 100, None), (2, 1, 100, None), (3, 1, 100, None)]


def test_score_restores_the_scores_without_a_model(lab: Lab) -> None:
    lab.study(worlds=3)
    lab.server.respond = mixed
    lab.run()
    rows, sent = lab.rows(), len(lab.server.requests)
    assert lab.beacon("score", lab.path, "--json").json == {"trials": 3, "replays": 0, "changed": 0}
    lab.sql("UPDATE scores SET outcomes = '{}' WHERE rowid = 1")
    lab.sql("DELETE FROM scores WHERE rowid = 2")
    assert lab.beacon("score", lab.path, "--json").json == {"trials": 3, "replays": 0, "changed": 2}
    assert (lab.rows(), len(lab.server.requests)) == (rows, sent)
    assert "All 3 trials replay exactly" in lab.beacon("verify", lab.path).out
    assert list(lab.path.parent.iterdir()) == [lab.path]
    lab.sql("UPDATE trials SET trace = replace(trace, '150', '15')")
    assert "damaged" in lab.beacon("score", lab.path, status=2).err


TAMPERING = {
    "UPDATE calls SET reply = replace(reply, '150', '15')": "reply 2 does not match its hash",
    "UPDATE calls SET reply = replace(reply, 'served', 'x')": "reply 1 does not match its hash",
    "UPDATE calls SET cost = 1": "usage stored for reply 1",
    "DELETE FROM calls WHERE turn = 1": "another trace, from event 1 on",
    "UPDATE trials SET trace = replace(trace, '150', '15')": "trace does not match its hash",
    "UPDATE trials SET trace = NULL, trace_hash = NULL": "trace does not match its hash",
    f"UPDATE trials SET trace = '[]', trace_hash = '{sha256(b'[]').hexdigest()}'": "another trace",
    "UPDATE trials SET model = 'another'": "its id does not match",
    "UPDATE trials SET condition = 'x'": "cannot be read",
    "UPDATE trials SET opening = 'x'": "its prompt is missing",
    "DELETE FROM trials": "missing",
    "UPDATE texts SET text = replace(text, 'absolute', 'standing')": "does not match its hash",
    "DELETE FROM texts WHERE hash NOT IN (SELECT workflow FROM worlds)": "missing",
    "UPDATE worlds SET cluster = 'another'": "another cluster",
    "UPDATE scores SET outcomes = replace(outcomes, 'false', 'true')": "stored score differs",
    "DELETE FROM scores": "stored score differs",
}


def test_verify_catches_tampering(lab: Lab, subtests: pytest.Subtests) -> None:
    lab.run()
    intact = lab.path.read_bytes()
    for statement, problem in TAMPERING.items():
        with subtests.test(statement):
            lab.path.write_bytes(intact)
            lab.sql(statement)
            problems = lab.beacon("verify", lab.path, "--json", status=1).json["problems"]
            assert problem in " ".join(problems)
