"""Each exported row's tokens, cost, turns and time."""

import csv
import json
import shutil

import polars as pl
import pytest
from inspect_ai.log import read_eval_log

from beaconlab import Run, import_logs, never
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.logs import writers
from tests.provider_server import chat_completion
from tests.reader.test_reader_run import agent, faithful
from tests.reader_support import READER
from tests.running_support import MODEL, careful, error, order_of, turn_of
from tests.support import ROOT

PRICE = {"input": 1, "output": 10}
TOKENS = ("input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens")
DETAILED = {
    "prompt_tokens_details": {"cached_tokens": 40},
    "completion_tokens_details": {"reasoning_tokens": 4},
}
RULES = [never(name="any")(lambda step: False)]


def exported(lab, *options):
    return list(map(json.loads, lab.beacon("export", lab.path, *options).out.splitlines()))


def test_every_format_has_the_same_figures_and_they_add_up_to_the_runs(lab):
    failures = [error(500)]

    def respond(request):
        if order_of(request) == 1 and turn_of(request) == 1 and failures:
            return failures.pop()
        body = careful(request)
        return body | {"usage": body["usage"] | DETAILED}

    lab.server.respond = respond
    lab.study(2, models=[{"name": MODEL, "price": PRICE}])
    lab.run()
    first, second = rows = exported(lab)
    assert [first[name] for name in TOKENS] == [300, 30, 120, 12]
    assert [(row["turns"], row["calls"], row["failed_calls"]) for row in rows] == [
        (3, 3, 0),
        (3, 4, 1),
    ]
    assert (second["customer_cost"], second["reader_cost"]) == (None, None)
    assert first["seconds"] + second["seconds"] == pytest.approx(
        lab.sql("SELECT total(seconds) FROM calls")[0][0], abs=1e-5
    )
    spent = lab.beacon("report", lab.path, "--json").json["manifest"]["models"][MODEL]
    for name in ("calls", "failed_calls", "input_tokens", "output_tokens", "cost"):
        assert first[name] + second[name] == pytest.approx(spent[name])
    assert spent["cost"] > 0

    names = [*TOKENS, "turns", "seconds", "cost"]
    lab.beacon("export", lab.path, "--format=parquet", "--output=a.parquet")
    lab.beacon("export", lab.path, "--format=inspect", "--output=a.eval")
    sample = next(s for s in read_eval_log(lab.folder / "a.eval").samples if s.id.startswith("w0"))
    for row in (
        exported(lab, "--public")[0],
        next(csv.DictReader(lab.beacon("export", lab.path, "--format=csv").out.splitlines())),
        pl.read_parquet(lab.folder / "a.parquet").row(0, named=True),
        Run(lab.path).trials().row(0, named=True),
        sample.metadata["beacon"],
    ):
        assert [float(row[name]) for name in names] == [first[name] for name in names]
    used = sample.model_usage[MODEL]
    assert (used.input_tokens, used.total_tokens, used.total_cost) == (180, 330, first["cost"])
    logged = import_logs(lab.folder / "a.eval", RULES, out=lab.folder / "log.db").trials()
    assert logged.select(*TOKENS, "cost").row(0) == (300, 30, 120, 12, pytest.approx(first["cost"]))


def test_what_was_not_counted_is_null_and_a_tag_of_the_same_name_is_kept(lab):
    def respond(request):
        if order_of(request) == 2:
            return error(500)
        is_uncounted = order_of(request) == 1 and turn_of(request) == 1
        return careful(request) | ({"usage": None} if is_uncounted else {})

    lab.server.respond = respond
    lab.study(3)
    with (lab.folder / "w0.yaml").open("a") as file:
        file.write("tags: {cost: high}\n")
    lab.run("--max-retries", 0)
    rows = Run(lab.path).trials()
    assert rows.select("turns", "input_tokens", "output_tokens", "tag.cost").rows() == [
        (3, 300, 30, "high"),
        (3, None, None, None),
        (0, None, None, None),
    ]
    assert set(rows.select("cost", "cached_tokens", "reasoning_tokens").rows()) == {(None,) * 3}
    assert (rows["cost"].dtype, rows["cached_tokens"].dtype) == (pl.Float64, pl.Int64)


def test_trials_share_the_cost_of_a_reading_which_is_kept_apart(lab):
    lab.server.respond = agent
    lab.study(4, models=[{"name": MODEL, "price": PRICE}])
    lab.run()
    before = Run(lab.path).trials()
    lab.server.respond = faithful
    (lab.folder / "reader.yaml").write_text(json.dumps({"name": READER, "price": PRICE}))
    lab.beacon("read", lab.path, "--reader", "reader.yaml", "--base-url", lab.server.url)
    after = Run(lab.path).trials()
    assert after["cost"].equals(before["cost"])
    assert lab.count("reader_calls") < lab.count("readings")
    ((spent,),) = lab.sql("SELECT total(cost) FROM reader_calls")
    assert after["reader_cost"].sum() == pytest.approx(spent) != 0


def test_a_released_run_has_them_too_without_its_replays(tmp_path):
    for name, turns in (("airline", None), ("handoffs", 54)):
        run = Run(shutil.copy(ROOT / f"tests/released/{name}.db", tmp_path))
        rows = run.trials()
        assert rows["input_tokens"].null_count() == rows.height
        assert (rows["seconds"] > 0).all()
        assert rows["turns"].sum() == turns if turns else 0 < rows["calls"].sum() < 452


def with_usage(record):
    """The record as it would be logged if each request had read 100 tokens, 40 from a cache."""
    if "resourceSpans" in record:
        (span,) = record["resourceSpans"][0]["scopeSpans"][0]["spans"]
        is_genai = not any("openinference" in each["key"] for each in span["attributes"])
        names = (
            [
                "gen_ai.usage." + n
                for n in ("input_tokens", "output_tokens", "cache_read.input_tokens")
            ]
            if is_genai
            else [
                "llm.token_count." + n
                for n in ("prompt", "completion", "prompt_details.cache_read")
            ]
        )
        for name, count in zip(names, (100, 10, 40), strict=True):
            span["attributes"].append({"key": name, "value": {"intValue": str(count)}})
        start = 1_800_000_000 * 10**9 + int(span["startTimeUnixNano"]) * 10**9
        span |= {"startTimeUnixNano": str(start), "endTimeUnixNano": str(start + 2 * 10**9)}
    elif "choices" in record["response"]:
        record["response"]["usage"] = chat_completion()["usage"] | DETAILED
    elif "role" in record["response"]:
        usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10}
        record["response"]["usage"] = usage
    else:
        details = {"input_tokens_details": {"cached_tokens": 40}}
        record["response"]["usage"] = {"input_tokens": 100, "output_tokens": 10, **details}
    return record


def imported(folder, records):
    run = import_logs(writers.write(folder, records), RULES, out=folder / "run.db")
    (row,) = run.trials().to_dicts()
    return row


@pytest.mark.parametrize(
    "name",
    [
        "chat, requests from last to first",
        "responses, chained",
        "anthropic, requests",
        "genai, attributes",
        "openinference",
    ],
)
def test_a_log_gives_the_sum_over_its_requests(name, tmp_path):
    records = list(map(with_usage, writers.FORMATS[name](writers.GOOD)))
    row = imported(tmp_path, records)
    assert [row[each] for each in ("turns", *TOKENS[:3], "cost")] == [4, 400, 40, 160, None]
    assert row["seconds"] == (pytest.approx(8) if "resourceSpans" in records[0] else None)


def test_a_log_that_counts_only_some_turns_has_no_total(tmp_path):
    *earlier, last = map(with_usage, writers.chat_requests(writers.GOOD))
    row = imported(tmp_path, [last])
    assert (row["turns"], row["input_tokens"], row["calls"]) == (4, None, None)
    assert imported(tmp_path, [*earlier, last])["input_tokens"] == 400
    assert imported(tmp_path, [last])["input_tokens"] == 400
