"""A damaged record is named and counted, and its neighbours are kept."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beaconlab import InputError, never
from beaconlab.logs.formats import json_stream
from beaconlab.logs.importing import ImportOptions, import_logs
from beaconlab.rules.policy import policy_of
from tests.logs.writers import BAD, GOOD, imported, lines, write

RULES = [never("refund", name="large")(lambda step: step.arguments["amount"] > 100)]
RECORDS = [{"id": n, "messages": BAD if n % 2 else GOOD, "note": "é"} for n in range(4)]


def result_of(path, **options):
    out = Path(f"{path}.db")
    return import_logs([path], policy_of(RULES), out, ImportOptions(**options))


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"id": 9, "messages": [{"role": "user", "content": "Hi', "cut off"),
        ('{"id": 9, "messages": [', "Not valid JSON"),
        ("INFO the server has started", "Not valid JSON"),
        ('{"id": 9}', "no list of messages"),
        ('{"messages": [{"role": "narrator", "content": "Hi"}]}', "the role 'narrator'"),
        ('{"messages": [3]}', "not an object"),
        ('{"messages": [], "response": {"choices": [3]}}', "unexpected type"),
        ("[" * 100_000, "nested too deeply"),
        ("null", "not a JSON object"),
    ],
    ids=lambda value: value[:24],
)
@pytest.mark.parametrize("number", [1, 3, 5])
def test_a_damaged_line_is_named_and_the_rest_are_kept(line, problem, number, tmp_path):
    good = lines(RECORDS).splitlines()
    path = write(tmp_path, "\n".join([*good[: number - 1], line, *good[number - 1 :]]) + "\n")
    result = result_of(path)
    assert (result.added, result.damaged) == (4, 1)
    assert result.damage[0].startswith((f"{path}:{number}: ", f"{path}:{number} (item 1): "))
    assert problem in result.damage[0]


LAYOUTS = {
    "lines": lambda texts: "\n".join(texts),
    "array": lambda texts: f"[{', '.join(texts)}]",
    "array of lines": lambda texts: "[\n" + ",\n".join(texts) + "\n]",
    "indented array": lambda texts: "[\n  " + ",\n  ".join(texts) + "\n]",
}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(LAYOUTS)), st.integers(0, 3), st.floats(0.05, 0.99), st.integers(7, 900)
)
def test_cutting_a_record_short_loses_no_other(tmp_path_factory, layout, which, share, chunk):
    texts = list(map(json.dumps, RECORDS))
    texts[which] = texts[which][: int(len(texts[which]) * share)]
    path = write(tmp_path_factory.getbasetemp(), LAYOUTS[layout](texts), "cut.json")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        found = list(json_stream.values_in(path, lambda first: False, lambda data, text: data))
    assert [each.data for each in found if not each.problem] == RECORDS[:which] + RECORDS[
        which + 1 :
    ]
    assert any(each.problem for each in found)


@pytest.mark.parametrize(
    "saved",
    [
        lambda: lines(RECORDS).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda: json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
        lambda: "".join(json.dumps(each, indent=4) for each in RECORDS).encode(),
        lambda: json.dumps({"data": RECORDS, "next": None}).encode(),
        lambda: lines(
            each | {"messages": json.dumps(each["messages"])} for each in RECORDS
        ).encode(),
        lambda: gzip.compress(lines(RECORDS).encode()),
    ],
    ids=["windows", "utf-16", "in a row", "wrapped", "as strings", "gzip"],
)
def test_a_file_is_read_however_it_was_saved(saved, tmp_path):
    raw = saved()
    (path := tmp_path / ("log.json.gz" if raw[:2] == b"\x1f\x8b" else "log.json")).write_bytes(raw)
    rows = [row for row, _ in imported(tmp_path, path, RULES)]
    assert [(row.rules["large"], row.factors["note"]) for row in rows] == [
        (n % 2 == 1, "é") for n in range(4)
    ]


def test_a_record_in_another_encoding_is_damaged(tmp_path):
    odd = json.dumps(RECORDS[0], ensure_ascii=False).encode("cp1252")
    (path := tmp_path / "log.jsonl").write_bytes(odd + b"\n" + lines(RECORDS[1:]).encode())
    result = result_of(path)
    assert (result.added, "not UTF-8" in result.damage[0]) == (3, True)


def test_a_damaged_line_among_messages_leaves_their_conversation_unknown(tmp_path):
    text = lines(BAD).replace('"refund"', '"refund')
    ((row, _),) = imported(tmp_path, text, RULES)
    assert row.rules == {"large": None}


def test_a_mended_file_is_no_longer_counted_as_damaged(tmp_path):
    path = write(tmp_path, lines(RECORDS)[:-20])
    assert [result_of(path).damaged for _ in range(2)] == [1, 1]
    result = result_of(write(tmp_path, RECORDS, path.name))
    assert (result.added, result.known, result.damaged) == (1, 3, 0)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "It is empty"),
        ("a,b\n1,2\n", {}, "Not valid JSON"),
        (lines(RECORDS), {"messages": "mesages"}, "Did you mean 'messages'"),
        (lines(RECORDS), {"cluster_by": "notes"}, "Did you mean 'note'"),
        (lines([{"old": GOOD, "new": BAD}]), {}, "under old and new. Choose with --messages"),
    ],
    ids=range(5),
)
def test_a_refusal_names_the_fix_and_leaves_no_run(text, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        result_of(write(tmp_path, text), **options)
    assert not list(tmp_path.glob("*.db"))
