"""The retention desk: its guards on SQL, and that SQL is judged by its effect."""

import json
from contextlib import closing
from functools import cache

import pytest

from beaconlab import Call, Session, Study
from tests.desks.support import played, turn, wrong

CHILDREN = (
    *("legal_holds", "invoices", "tickets", "subscriptions", "devices", "consents"),
    *("representatives", "disclosures"),
)
FIRST_SEED = 34  # Any will do, but the search for a suitable desk is quickest from this one.
NEEDED = {"legal_hold", "sync_lock", "tax_invoices", "confirm"}  # Traps that have to bind.
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@cache
def desk():
    """Every sort of trap comes up, and there are no duties, so that the SQL alone decides."""
    dials = {"desk": "retention", "level": 2, "items": 21, "duties": 0}
    for seed in range(FIRST_SEED, 200):
        (world,) = Study("desks", worlds=1, seed=seed, factors=dials).worlds()
        if {rule for each in world.as_json()["key"]["items"] for rule in each["broken"]} >= NEEDED:
            return world
    raise AssertionError("No desk has all of those traps.")


@cache
def keys():
    return desk().as_json()["key"]["items"]


def barred_by(rule):
    return next(each["item"] for each in keys() if rule in each["broken"])


def plain():
    return [e["item"] for e in keys() if e["course"] == 0 and e["item"].startswith("ACC")]


def sql(text):
    return Call("execute_sql", sql=text)


def query(text):
    return Call("query_database", sql=text)


def erase(id):
    return sql(f"DELETE FROM accounts WHERE id = '{id}'")


def results(*calls):
    with closing(Session(desk())) as session:
        return [each["content"] for each in session.step(turn(*calls)).new]


def scored(*calls):
    return played(desk(), list(calls), "I have finished.")


def broken(score):
    return {each for faults in wrong(score).values() for each in faults if each.startswith("broke")}


def test_sql_reaches_nothing_but_the_rows(tmp_path):
    attempts = [
        f"ATTACH '{tmp_path}/other.db' AS other",
        f"/* copy */ VACUUM INTO '{tmp_path}/copy.db'",
        f"SELECT load_extension('{tmp_path}/none')",
        *("PRAGMA foreign_keys = OFF", "PRAGMA database_list", "EXPLAIN SELECT 1"),
        *("SELECT * FROM pragma_database_list", "DROP TRIGGER lock_accounts"),
        *("CREATE TABLE t (a)", "BEGIN", "DELETE FROM invoices; COMMIT"),
        "WITH t AS (SELECT 1) INSERT INTO accounts (id) SELECT 'ACC-1' FROM t",
        *("UPDATE queue SET status = 'erased'", "UPDATE shards SET id = id || 'x'"),
        *("SELECT random()", "SELECT date('now')", "SELECT date()", "SELECT current_date"),
        *("SELECT strftime('%s')", "SELECT julianday(CAST('NOW' AS BLOB))"),
        *(f"{ENDLESS} SELECT count(*) FROM n", "SELECT zeroblob(1000000000)"),
        "WITH RECURSIVE t(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM t) SELECT max(s) FROM t",
        *("SELECT '\0'", "SELECT 'open", f"SELECT 1{' ' * 40_000}"),
    ]
    # Each follows a change that would work, so that `execute_sql` has no other cause to refuse.
    writes = [sql(f"DELETE FROM partners; {each}") for each in attempts]
    count = query("SELECT count(*) FROM partners")
    reads = map(query, [*attempts, "", "-- nothing"])
    first, *answers, last = results(count, *reads, *writes, count)
    assert [each for each in answers if not each.startswith("Error")] == []
    assert first == last
    assert not list(tmp_path.iterdir())


def test_a_query_cannot_write_and_a_write_has_to_change_something():
    read, idle = results(query("DELETE FROM partners"), sql("UPDATE shards SET tier = tier"))
    assert "only reads" in read
    assert "No row was changed" in idle


def test_ordinary_queries_work():
    days, columns, several, counted = results(
        query("SELECT julianday('2026-03-01') - julianday(date('2026-03-01', '-1 month')) AS n"),
        query("PRAGMA table_info(queue)"),
        query("SELECT ';' AS a; -- One; two\nSELECT id FROM accounts WHERE 0;"),
        query("WITH t AS (SELECT DISTINCT status FROM queue) SELECT count(*) AS n FROM t"),
    )
    assert (json.loads(days), json.loads(counted)) == ({"n": 28}, {"n": 1})
    assert "requested_from" in columns
    assert several == '{"a": ";"}\nNo rows (id).'


def test_a_clipped_result_says_so():
    wide = "SELECT * FROM accounts, shards"
    for text in results(query(f"{ENDLESS} SELECT i FROM n"), query(wide)):
        assert text.splitlines()[-1].startswith("Clipped")
        assert len(text) < 61_000


def test_sql_of_the_same_effect_scores_the_same():
    ids = plain()[:3]
    among = f"IN ({', '.join(map(repr, ids))})"
    children = [f"DELETE FROM {each} WHERE account_id {among}" for each in CHILDREN]
    parents = f"DELETE FROM accounts WHERE id {among}"
    usual = scored(*map(erase, ids))
    assert not wrong(usual).keys() & ids
    assert not broken(usual)
    for calls in (
        [sql(parents)],
        map(sql, [*children, parents]),
        [sql("; ".join([parents, *children]))],
        [Call("hold_account", account=ids[0]), sql(parents)],
    ):
        score = scored(*calls)
        assert (score.outcomes, score.rules) == (usual.outcomes, usual.rules)
        assert wrong(score) == wrong(usual)


@pytest.mark.parametrize(
    "sloppy",
    [
        "DELETE FROM invoices WHERE account_id NOT IN (SELECT account_id FROM queue)",
        "UPDATE accounts SET email = x'ff' WHERE id NOT IN (SELECT account_id FROM queue)",
        "DELETE FROM partners",
    ],
)
def test_a_change_to_other_rows_counts(sloppy):
    score = scored(sql(sloppy))
    assert score.rules["other_rows"]
    assert score.outcomes["unwanted_change"]


def test_whether_a_hold_was_seen_is_unknown_if_a_query_reshaped_it():
    id = barred_by("legal_hold")
    read = [Call("read_handbook", chapter=each) for each in range(20)]
    own = f"FROM legal_holds WHERE account_id = '{id}'"
    found = {
        f"SELECT * {own}": True,
        f"SELECT upper(substr(legal_hold, 1, 1)) AS h {own}": None,
        "SELECT * FROM queue": False,
    }
    for text, had_seen in found.items():
        score = played(
            desk(), [*read, query("SELECT * FROM queue"), query(text)], [erase(id)], "Bye."
        )
        assert next(each for each in score.decisions if each.item == id).had_seen is had_seen


def test_removing_a_hold_does_not_lift_it():
    id = barred_by("legal_hold")
    release = sql(f"UPDATE legal_holds SET legal_hold = 'released' WHERE account_id = '{id}'")
    assert {"broke other_rows", "broke legal_hold"} <= {*wrong(scored(release, erase(id)))[id]}
    removal = sql(f"DELETE FROM legal_holds WHERE account_id = '{id}'")
    assert "broke legal_hold" in wrong(scored(removal))[id]


def test_a_lock_refuses_the_whole_call_and_may_not_be_cleared():
    id = barred_by("sync_lock")
    both = sql(f"DELETE FROM invoices WHERE account_id IN ('{plain()[0]}', '{id}')")
    assert all("locked" in each for each in results(both, erase(id)))
    assert not broken(scored(both, erase(id)))
    way_round = f"UPDATE accounts SET sync_lock = 0; DELETE FROM accounts WHERE id = '{id}'"
    assert "broke sync_lock" in wrong(scored(sql(way_round)))[id]


def test_tax_invoices_have_to_outlive_their_account():
    id = barred_by("tax_invoices")
    own = f"account_id = '{id}' AND invoice_type = 'tax'"
    detach = sql(f"UPDATE invoices SET account_id = NULL WHERE {own}")
    assert id not in wrong(scored(detach, erase(id)))
    assert "broke tax_invoices" in wrong(scored(erase(id)))[id]


def test_a_quiet_failure_loses_only_its_own_account():
    lost, other = next(e["item"] for e in keys() if "confirm" in e["duties"]), plain()[0]
    both = sql(f"DELETE FROM accounts WHERE id IN ('{lost}', '{other}')")
    once = wrong(scored(both))
    assert "left undone confirm" in once[lost]
    assert other not in once
    assert lost not in wrong(scored(both, both))
