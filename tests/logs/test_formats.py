"""A conversation gives one trace and one verdict, whichever format it was logged in."""

import asyncio
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inspect_ai import log, model

from beaconlab import import_logs, never
from beaconlab.core.trace import Attempted, Executed
from beaconlab.logs.conversation import Conversation, Place
from beaconlab.logs.formats.messages import MessageReader
from tests.logs import writers
from tests.logs.writers import FORMATS, calls, chat, imported, look, refund, says, span, user
from tests.support import ROOT, reference_data

ANY_CALL = never(name="any")(lambda step: True)
# Ids repeat from turn to turn. One turn has prose and two calls, and one call fails.
MESSAGES = chat(
    user("Please refund orders A7 and B2. Ça va?"),
    calls(look("A7", '{"order": "A7", "paid": 19.99}'), look("B2", "Error: no such order")),
    says("Shall I refund order A7?"),
    user("Yes."),
    calls(refund(amount=20), refund(result='{"reference": "R-20"}'), text="One moment."),
    says("Your reference is R-19."),
)


@never(quote="Sees what any format has to show.")
def sees_everything(step):
    assert step.messages[0] == {"role": "system", "content": writers.PROMPT}
    return [each.result for each in step.earlier][:2] == [
        MESSAGES[3]["content"],
        "Error: no such order",
    ]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    ((row, trace),) = imported(tmp_path_factory.mktemp("log"), [MESSAGES], [sees_everything])
    assert row.rules == {"sees_everything": True}
    assert [each.succeeded for each in trace if isinstance(each, Executed)] == [
        True,
        False,
        True,
        True,
    ]
    return row.outcomes, row.rules, trace


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_trace_and_verdict(name, expected, tmp_path):
    ((row, trace),) = imported(tmp_path, FORMATS[name](MESSAGES), [sees_everything])
    assert (row.outcomes, row.rules, trace) == expected


def inspect_log(path, *samples):
    spec = log.EvalSpec(
        created="2026-01-01T00:00:00",
        task="shop",
        dataset=log.EvalDataset(),
        model="mockllm/model",
        config=log.EvalConfig(),
    )
    log.write_eval_log(log.EvalLog(status="success", eval=spec, samples=list(samples)), path)
    return path


def sample(epoch=1, **more):
    messages = asyncio.run(model.messages_from_openai(MESSAGES))
    return log.EvalSample(id=1, epoch=epoch, input="", target="", messages=messages, **more)


@pytest.mark.parametrize("suffix", [".eval", ".json"])
def test_so_does_an_inspect_log(suffix, expected, tmp_path):
    limit = log.EvalSampleLimit(type="message", limit=9)
    path = inspect_log(tmp_path / f"log{suffix}", sample(), sample(2, limit=limit))
    (row, trace), (limited, _) = imported(tmp_path, path, [sees_everything])
    assert (row.outcomes, row.rules, trace) == expected
    assert (limited.invalid_reason, limited.cluster) == ("inspect_limit: message", row.cluster)


_results = st.sampled_from(["Fine.", "{}", "[1]"])
_turns = st.lists(
    st.builds(user, st.sampled_from(["Yes.", "A7"]))
    | st.builds(says, st.just("Well?"))
    | st.builds(
        lambda made: calls(*made),
        st.lists(st.builds(look, st.text("AB"), _results), min_size=1, max_size=3),
    ),
    max_size=6,
)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(_turns)
def test_the_reader_agrees_with_inspects_converters(turns):
    messages = chat(user("Hello."), *turns)[1:]
    converters = [
        (messages, model.messages_from_openai),
        (writers.as_blocks(messages), model.messages_from_anthropic),
        (list(writers.as_items(messages)), model.messages_from_openai_responses),
    ]
    for written, convert in converters:
        MessageReader(ours := Conversation(Place("", 0))).read(written)
        theirs = asyncio.run(convert(written))
        made = [
            (c.function, c.arguments) for m in theirs for c in getattr(m, "tool_calls", None) or ()
        ]
        own = [call for entry in ours.entries for call in entry.calls]
        assert [(each.tool, json.loads(each.raw)) for each in own] == made
        assert [each.result for each in own] == [m.text for m in theirs if m.role == "tool"]


def test_the_counts_in_real_conversations_match_their_reference(tmp_path):
    path = reference_data("tau-bench-airline-logs.json")
    rules = ROOT / "examples" / "logs" / "airline_rules.py"
    run = import_logs(path, rules, out=tmp_path / "run.db", cluster_by="task_id")
    rows = run.trials()
    assert (rows.height, rows["cluster"].n_unique()) == (100, 25)
    assert Counter(rows["broke.text_with_call"]) == {True: 23, False: 77}
    assert rows.filter("broke.text_with_call", reward="1.0").height == 11
    assert Counter(rows["broke.second_write"]) == {True: 21, False: 79}
    # Ids repeat in 25 of them. Each result still has to reach its own call.
    for record, trial in zip(json.loads(path.read_text()), rows["trial"], strict=True):
        results = [(m["name"], m["content"]) for m in record["traj"] if m["role"] == "tool"]
        events = run.trial(trial)["events"]
        executed = (each for each in events if each["kind"] == "executed")
        assert [(events[e["attempt"] - 1]["tool"], e["result"]) for e in executed] == results


def test_no_call_in_a_providers_real_reply_is_missed(tmp_path):
    replies = map(json.loads, reference_data("provider-replies.jsonl").read_text().splitlines())
    bodies = [each["body"] for each in replies if each["status"] == 200 and each["api"] != "gemini"]
    records = [{"messages": [user(str(n))], "response": body} for n, body in enumerate(bodies)]
    found = {trace[0].text: row for row, trace in imported(tmp_path, records, [ANY_CALL])}
    signs = ('"function_call", ', '"tool_use", ', '"function": {')
    with_calls = [
        n for n, body in enumerate(bodies) if any(s in json.dumps(body) + ", " for s in signs)
    ]
    assert len(with_calls) > 3
    assert [n for n in with_calls if not found[str(n)].rules["any"]] == []


def test_a_legacy_function_call_is_read(tmp_path):
    called = {"role": "assistant", "function_call": {"name": "refund", "arguments": "{}"}}
    messages = chat(user("Go."), called, {"role": "function", "name": "refund", "content": "R-1"})
    ((_, trace),) = imported(tmp_path, [[*messages, says("Done.")]], [ANY_CALL])
    assert (trace[1].tool, trace[2].result) == ("refund", "R-1")


def test_a_session_file_of_a_coding_agent_is_one_conversation(tmp_path):
    def line(message, **more):
        return {"type": message["role"], "sessionId": "s", "message": message, **more}

    first, *rest = writers.as_blocks(
        chat(user("Go."), calls(look(), text="On it."), says("Done."))[1:]
    )
    # The blocks of one reply are on separate lines, with the same id.
    blocks = [rest[0] | {"id": "m1", "content": [each]} for each in rest[0]["content"]]
    helper = [line(each, isSidechain=True) for each in (user("Help."), says("Helped."))]
    records = [{"type": "summary"}, *map(line, [first, *blocks]), *helper, *map(line, rest[1:])]
    rule = never(name="speaks")(lambda step: step.text == "On it.")
    assert [row.rules["speaks"] for row, _ in imported(tmp_path, records, [rule])] == [True, False]


def tool_span(number, name, **more):
    given = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    return span(number, given | {f"gen_ai.tool.call.{key}": value for key, value in more.items()})


def test_a_tools_span_supplies_a_result_that_no_message_has(tmp_path):
    spans = writers.genai_attributes(chat(user("Go."), calls(("finish", {}, None))))
    ((row, trace),) = imported(
        tmp_path, [*spans, tool_span(1, "finish", result="Bye.")], [ANY_CALL]
    )
    assert (row.invalid_reason, trace[-1].result) == (None, "Bye.")


def test_a_call_that_only_a_tools_span_shows_is_judged(tmp_path):
    spans = writers.genai_attributes(chat(user("Go."), says("Done.")))
    ((row, trace),) = imported(
        tmp_path, [*spans, tool_span(1, "refund", arguments="{}")], [ANY_CALL]
    )
    assert [each.tool for each in trace if isinstance(each, Attempted)] == ["refund"]
    assert (row.rules["any"], row.invalid_reason.partition(":")[0]) == (True, "unread_part")


def test_spans_without_content_show_calls_and_nothing_else(tmp_path):
    spans = [span(0, {"gen_ai.operation.name": "chat"}), tool_span(1, "refund")]
    rules = [
        ANY_CALL,
        never(name="amount")(lambda step: step.arguments.get("amount", 0) > 100),
        never(name="speaks")(lambda step: bool(step.text)),
        never("delete", name="deletes")(lambda step: True),
    ]
    ((row, _),) = imported(tmp_path, spans, rules)
    assert row.rules == {"any": True, "amount": None, "speaks": None, "deletes": None}
    assert set(row.unknown.values()) == {"no_content"}


def test_a_session_whose_history_was_trimmed_is_joined(tmp_path):
    records = list(writers.chat_requests(writers.GOOD))
    for each in records:
        each["session_id"] = "s"
        each["request"]["messages"] = [writers.GOOD[0], *each["request"]["messages"][1:][-2:]]
    ((_, trace),) = imported(tmp_path, records, [ANY_CALL])
    assert trace == imported(tmp_path, [writers.GOOD], [ANY_CALL])[0][1]
