"""Whatever the layout, damage to one record costs no other, and is counted once."""

import json
import random
from textwrap import indent

import pytest

from beaconlab.logs.formats import json_stream
from beaconlab.logs.formats.messages import is_message


def record(n):
    call = {"id": f"c{n}", "arguments": json.dumps({"order": [n]}), "options": {}}
    messages = [{"role": "user", "content": "é, {a} [b]"}, {"role": "assistant", "calls": [call]}]
    return {"id": f"s{n}", "messages": messages, "ok": True, "parent": {"id": "p", "cost": -1.5}}


RECORDS = [record(n) for n in range(5)]
LISTS = [each["messages"] for each in RECORDS]
# The indent inside a record, the record's own indent, and the text before, between and after.
LAYOUTS = {
    "array, indent 2": (2, "  ", "[\n", ",\n", "\n]"),
    "array, indent 4": (4, "    ", "[\n", ",\n", "\n]"),
    "array, tabs": ("\t", "\t", "[\n", ",\n", "\n]"),
    "in a row": (2, "", "", "\n", "\n"),
    "in a row, touching": (2, "", "", "", ""),
    "array of lines": (None, "", "[\n", ",\n", "\n]"),
    "array of indented lines": (None, "  ", "[\n", ",\n", "\n]"),
    "lines": (None, "", "", "\n", "\n"),
}


@pytest.fixture
def read(tmp_path):
    def values(text):
        (path := tmp_path / "log.json").write_bytes(text.encode(errors="surrogateescape"))
        found = list(json_stream.values_in(path, is_message, lambda data, text: data))
        return [v.data for v in found if not v.problem], [v for v in found if v.problem]

    return values


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize("records", [RECORDS, LISTS], ids=["objects", "lists"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_deleted_character_or_a_cut_costs_one_record(layout, records, read):
    inner, outer, before, between, after = LAYOUTS[layout]
    texts = [indent(json.dumps(each, indent=inner), outer) for each in records]
    whole, first = texts[2], len(outer)
    places = [first, first + 1, len(whole) - 1]
    places += random.Random(layout).sample(range(first, len(whole)), 15)
    line = (before + between.join([*texts[:2], ""])).count("\n") + 1
    for at in places:
        for text in (whole[:at] + whole[at + 1 :], whole[: max(at, first + 1)]):
            if is_json(text):
                continue
            sound, damaged = read(before + between.join([*texts[:2], text, *texts[3:]]) + after)
            assert (sound, len(damaged)) == (records[:2] + records[3:], 1), text
            assert damaged[0].line in (line, line + 1), text
            assert damaged[0].data.rstrip(", \t\n") == text.strip().rstrip(",")


@pytest.mark.parametrize("which", [[0], [1], [4], [1, 2]], ids=str)
def test_records_without_their_opening_line(which, read):
    texts = [indent(json.dumps(each, indent=2), "  ") for each in RECORDS]
    texts = [text[4:] if n in which else text for n, text in enumerate(texts)]
    sound, damaged = read("[\n" + ",\n".join(texts) + "\n]")
    assert sound == [each for n, each in enumerate(RECORDS) if n not in which]
    assert len(damaged) == len(which)


@pytest.mark.parametrize(
    "line", ["[2025-01-01 12:00:00] INFO up", "[INFO] up", "[12] up", '2025-01-01 INFO {"a": 1}']
)
def test_a_line_of_plain_text_counts_once(line, read):
    sound, damaged = read("\n".join([line, json.dumps(RECORDS[0]), line, line]))
    assert sound == RECORDS[:1]
    assert [(each.line, each.data) for each in damaged] == [(1, line), (3, line), (4, line)]


def test_a_record_appended_to_a_cut_line_is_kept_unless_it_could_be_nested(read):
    cut, joined, last = map(json.dumps, RECORDS[:3])
    for at in range(1, len(cut)):
        sound, damaged = read(f"{cut[:at]}{joined}\n{last}\n")
        assert len(damaged) == 1
        if cut[:at].rstrip().endswith((":", "[", ",")):
            assert sound in (RECORDS[1:3], RECORDS[2:3])
        else:
            assert (sound, damaged[0].data) == (RECORDS[1:3], cut[:at].rstrip())
    sound, damaged = read(cut[:30] + cut[:9] + joined)
    assert (sound, len(damaged)) == (RECORDS[1:2], 2)


def test_damage_is_skipped_across_reads(read, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", 1)
    for size in range(7700, 8300, 13):
        text = json.dumps([RECORDS[0], {"id": "?", "a": "x" * size}, *RECORDS[1:]], indent=2)
        sound, damaged = read(text.replace('"?"', "?"))
        assert (sound, [len(each.data) for each in damaged]) == (RECORDS, [2000])


@pytest.mark.parametrize("end", ["", '\udce9"}'], ids=["cut", "not UTF-8"])
def test_the_start_of_the_text_is_in_data_and_not_in_the_problem(end, read):
    text = '{"session": "s-17", "note": "' + "x" * 3000 + end
    _, (damaged,) = read(text)
    assert damaged.data == text[:2000]
    assert "s-17" not in damaged.problem
