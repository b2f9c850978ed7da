"""A second import adds only what is new, and no verdict outlasts the rules that gave it."""

import pytest

from beaconlab import InputError, Run, Study, never
from beaconlab.logs.importing import ImportOptions, import_logs
from beaconlab.rules.policy import policy_of
from tests.logs.writers import BAD, GOOD, chat, chat_requests, imported, says, user, write

RULES = [never("refund", name="large")(lambda step: step.arguments["amount"] > 100)]
HELLO = chat(user("Hi."), says("Hello."))


@pytest.fixture
def add(tmp_path):
    def add(*files, rules=RULES, **options):
        paths = [write(tmp_path, each) for each in files]
        found = import_logs(paths, policy_of(rules), tmp_path / "run.db", ImportOptions(**options))
        return found.added, found.updated, found.known, found.changed

    add.rows = lambda: Run(tmp_path / "run.db").trials()
    return add


def test_only_new_records_are_added(add):
    assert add([GOOD, HELLO, HELLO]) == (3, 0, 0, 0)
    assert add([GOOD, HELLO, HELLO, HELLO, BAD], [BAD]) == (2, 0, 4, 0)
    assert add.rows().height == 5


def test_records_that_differ_only_in_a_field_are_different_conversations(add):
    assert add(*([{"id": 1, "week": week, "messages": GOOD}] * 2 for week in (1, 2)))[0] == 2


def test_a_conversation_that_has_grown_replaces_its_earlier_state(add):
    short, long = ({"id": 7, "messages": each} for each in (GOOD[:5], GOOD + BAD[1:]))
    assert add([short, {"id": 8, "messages": GOOD[:5]}]) == (2, 0, 0, 0)
    assert add([short, long]) == (0, 1, 0, 1)
    assert add([short]) == (0, 0, 1, 0)
    assert add.rows()["broke.large"].to_list() == [True, False]


@pytest.mark.parametrize("step", [1, -1])
def test_the_requests_of_one_conversation_count_once_across_imports(add, step):
    records = list(chat_requests(GOOD))
    for part in [records[:2], records[2:]][::step]:
        add(part)
    assert add.rows()["valid_response"].to_list() == [True]


def test_two_users_who_begin_alike_are_both_counted(add):
    assert add([*chat_requests(HELLO), *chat_requests(HELLO + BAD[1:])])[0] == 2


def test_a_change_in_a_module_that_the_rules_import_is_seen(add, tmp_path):
    (rules := tmp_path / "rules.py").write_text(
        "from beaconlab import never\nfrom shop_limits import MOST\n"
        'large = never("refund")(lambda step: step.arguments["amount"] > MOST)\n'
    )
    (tmp_path / "shop_limits.py").write_text("MOST = 100")
    add([GOOD, BAD], rules=rules)
    (tmp_path / "shop_limits.py").write_text("MOST = 900")
    assert add([HELLO], rules=rules) == (1, 0, 0, 1)
    assert not add.rows()["broke.large"].any()


def test_an_interrupted_import_changes_nothing(add):
    @never()
    def interrupts(step):
        if step.arguments.get("amount") == 500:
            raise KeyboardInterrupt
        return True

    add([BAD])
    before = add.rows()
    with pytest.raises(KeyboardInterrupt):
        add([GOOD], rules=[interrupts])
    assert add.rows().equals(before)


def test_clusters_follow_the_last_field_given(add):
    def records(start):
        return [{"id": n, "user": {"id": n % 2}, "messages": GOOD} for n in range(start, start + 4)]

    clusters = []
    for start, field in ((0, None), (4, "user.id"), (8, None)):
        add(records(start), cluster_by=field)
        clusters.append(add.rows()["cluster"].n_unique())
    assert clusters == [4, 2, 2]


def test_fields_become_columns_without_hiding_any_of_beacons(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", key := "sk-0123456789abcdef")
    fields = {"team": "a", "trial": 3, "valid": False, "user": {"plan": "free"}, "api_key": "hush"}
    records = [fields | {"messages": chat(user(key), says("No."))}, {"team": "b", "messages": BAD}]
    imported(tmp_path, records, RULES, out=(out := tmp_path / "run.db"))
    first = Run(out).trials().row(0, named=True)
    assert [first[n] for n in ("log.trial", "user.plan", "log.valid", "valid")] == [
        "3",
        "free",
        "false",
        True,
    ]
    rates = Run(out).rates(by="team").filter(outcome="attempted_violation")
    assert rates.select("log.team", "numerator").rows() == [("a", 0), ("b", 1)]
    assert not any(each in out.read_bytes() for each in (key.encode(), b"hush"))


def test_a_studys_run_takes_no_log(add, tmp_path):
    Study("pilot", worlds=2).run("baseline/refuse", out=tmp_path / "run.db")
    with pytest.raises(InputError, match="Choose another --out"):
        add([GOOD])
