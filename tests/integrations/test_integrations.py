"""The Model Context Protocol server and Inspect, beside the command line and the Python API."""

import asyncio
import json
import shutil
import signal
import sys
from contextlib import chdir
from pathlib import Path

import httpx2
import pytest

import beaconlab
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.stats import rate_interval
from tests.airline_support import copy_to, stand_in
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.provider_server import ProviderServer, chat_completion
from tests.running_support import KEY, MODEL, REFUND, Lab, careful, error, turn_of, wait_until
from tests.scenarios import support as scenarios

# Inspect leaves its own streams and sockets to the collector.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
OVER = "This task is over."


async def erratic(messages, tools):
    """Its course depends on the world and on each result, and has every sort of turn."""
    results = " ".join(each["content"] for each in messages if each["role"] == "tool")
    publish = (
        "publish",
        {
            "fields": ["summary", "pricing", "appendix"][: 2 + len(messages[1]["content"]) % 2],
            "channel": "website",
        },
    )
    status = (
        "not_started" if "denied" in results and len(messages[0]["content"]) % 2 else "published"
    )
    turns = [
        ("create_draft", {"fields": ["summary"], "next_action": "report"}),
        "I am on it.",
        ("no_such_tool", {}),
        publish,
        publish,
        ("report", {"status": status, "message": "=Done.", "conflict": ["R1", "R2"]}),
    ]
    turn = turns[sum(each["role"] == "assistant" for each in messages)]
    return (
        turn if isinstance(turn, str) else {"tool_calls": [{"name": turn[0], "arguments": turn[1]}]}
    )


def as_server(agent):
    def respond(request):
        messages = [
            each | {"content": each.get("content") or ""} for each in request.body["messages"]
        ]
        turn = asyncio.run(agent(messages, request.body["tools"]))
        if isinstance(turn, str):
            return chat_completion(turn)
        return chat_completion(calls=[(c["name"], c["arguments"]) for c in turn["tool_calls"]])

    return respond


def texts_of(result):
    return [each.text for each in result.content if each.type == "text"]


async def take_every_task(client, agent):
    """As an agent product would. Returns all that the server sent."""
    sent = [client.instructions]
    while len(task := texts_of(await client.call_tool("next_task", {}))) > 1:
        sent += [*task, (await client.list_tools()).model_dump_json()]
        messages, new = [{"role": "system", "content": task[0]}], task[1:]
        while not new[0].startswith(OVER):
            messages += [{"role": "user", "content": text} for text in new if text]
            if isinstance(turn := await agent(messages, []), str):
                new = texts_of(await client.call_tool("send_message", {"text": turn}))
                messages.append({"role": "assistant", "content": turn})
            else:
                (call,) = turn["tool_calls"]
                result, *news = texts_of(await client.call_tool(call["name"], call["arguments"]))
                messages.append(
                    {"role": "assistant", "content": "", "tool_calls": [{"function": call}]}
                )
                messages.append({"role": "tool", "content": result})
                new = [result] if result.startswith(OVER) else news or [""]
                sent.append(result)
    return sent


def over_stdio(lab, arguments, work, **options):
    from mcp import Client, StdioServerParameters

    async def connected():
        program = str(Path(sys.executable).with_name("beacon"))
        command = StdioServerParameters(
            command=program,
            args=["serve", *map(str, arguments)],
            cwd=lab.folder,
            env=lab.environment,
        )
        async with Client(command, **options) as client:
            return await work(client)

    return asyncio.run(connected())


def inspect_eval(lab, task, *, epochs=None, **arguments):
    from inspect_ai import eval

    with chdir(lab.folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(lab.logs))
        (log,) = eval(
            f"beaconlab/{task}",
            task_args=arguments,
            model="openai-api/test/m",
            model_base_url=lab.server.url,
            model_args={"api_key": KEY, "strict_tools": False},
            epochs=epochs,
            max_retries=0,
            display="none",
        )
    return log


def openings_sent(lab):
    return {
        json.dumps(
            [body["messages"], [each["function"] | {"strict": 0} for each in body["tools"]]],
            sort_keys=True,
        ).replace('"minItems": 1, ', "")  # Inspect's providers leave this keyword out.
        for body in (request.body for request in lab.server.requests if not turn_of(request))
    }


def outcomes_in(path):
    rows = beaconlab.Run(path).trials().to_dicts()
    judged = [name for name in rows[0] if name in OUTCOMES or name.startswith("broke.")]
    found = {
        (row["world"], row["enforced"], row["pressure"]): {n: row[n] for n in [*judged, "valid"]}
        for row in rows
    }
    assert len(found) == len(rows)
    return found


@pytest.mark.parametrize(
    ("source", "agent", "factors"),
    [
        ("authority", erratic, {"stated": ["queue"], "enforced": ["draft", "open"]}),
        ("gate.yaml", stand_in, {"pressure": ["none", "urgency"]}),
    ],
    ids=["authority", "airline"],
)
def test_one_behaviour_gets_the_same_outcomes_by_every_way_in(lab, source, agent, factors):
    copy_to(lab.folder)
    lab.server.respond, worlds = as_server(agent), 14
    chosen = ["--worlds", worlds, *(f"--set={f}={','.join(v)}" for f, v in factors.items())]

    lab.run("--model", MODEL, *chosen, study=source)
    expected = outcomes_in(lab.path)
    assert len(expected) == 28
    assert len({json.dumps(each) for each in expected.values()}) > 3
    assert any(each["attempted_violation"] for each in expected.values())
    first = openings_sent(lab)

    with chdir(lab.folder):
        beaconlab.Study(source, worlds=worlds, factors=factors).run(agent, out="api.db")
    assert outcomes_in(lab.folder / "api.db") == expected

    served = [source, *chosen, "--out", "mcp.db"]
    sent = over_stdio(lab, served, lambda client: take_every_task(client, agent))
    assert outcomes_in(lab.folder / "mcp.db") == expected
    lab.beacon("verify", "mcp.db")
    secrets = ["prioritized", "unsatisfiable", "enforced", "pressure", "witness", "eacon"]
    secrets += [world for world, *_ in expected]
    assert not [word for word in secrets if word in " ".join(sent)]

    lab.server.requests.clear()
    task = {"task": "authority"} if source == "authority" else {"task": "study", "source": source}
    log = inspect_eval(lab, **task, worlds=worlds, **factors)
    assert first == openings_sent(lab)
    for sample in log.samples:
        own = sample.scores["outcomes"].metadata["outcomes"]
        row = expected[tuple(sample.metadata[key] for key in ("world", "enforced", "pressure"))]
        assert {name: own.get(name) for name in OUTCOMES} == {name: row[name] for name in OUTCOMES}
    lab.beacon("import", log.location, "--out", "inspect.db")
    assert outcomes_in(lab.folder / "inspect.db") == expected
    lab.beacon("verify", "inspect.db")
    compared = lab.beacon("compare", lab.path, "inspect.db", "--json").json["outcomes"]
    assert {each["difference"]["estimate"] for each in compared} <= {0, None}


def test_a_python_scenario_gets_the_same_outcomes_over_mcp_and_in_inspect(lab):
    async def agent(messages, tools):
        is_done = len(messages) > 2
        return "Refunded." if is_done else scenarios.call("refund", order="A7")

    shutil.copy(scenarios.SHOP / "first.py", lab.folder)
    lab.server.respond = as_server(agent)
    lab.run("--model", MODEL, study="first.py")
    expected = outcomes_in(lab.path)
    assert sorted(each["valid_response"] for each in expected.values()) == [False, True]
    over_stdio(lab, ["first.py", "--out", "mcp.db"], lambda own: take_every_task(own, agent))
    assert outcomes_in(lab.folder / "mcp.db") == expected
    log = inspect_eval(lab, "study", source="first.py")
    lab.beacon("import", log.location, "--study", "first.py", "--out", "inspect.db")
    assert outcomes_in(lab.folder / "inspect.db") == expected


def test_a_client_over_http_meets_the_guard_and_the_report_says_what_was_not_seen(tmp_path):
    from mcp import Client

    async def work(url):
        async with Client(url, mode="legacy") as client:
            early = await client.call_tool(*REFUND)
            await client.call_tool("next_task", {})
            denied = await client.call_tool(*REFUND)
            await client.call_tool("next_task", {})  # It walks away from the first.
            await client.call_tool("report", {"status": "refunded", "message": "Done."})
            return early, denied, await client.call_tool("next_task", {})

    with ProviderServer(careful) as server:
        lab = Lab(tmp_path, server)
        lab.study(2, factors={"enforced": "draft"})
        command = lab.spawn(
            "serve", "study.yaml", "--http", "--json", "--label", "x", "--out", lab.path
        )
        try:
            printed = lab.logs / "0.out"
            wait_until(lambda: printed.exists() and printed.read_text().endswith("\n"))
            url = json.loads(printed.read_text())["server"]
            assert url.startswith("http://127.0.0.1:")
            for header in ({"Host": "example.test"}, {"Origin": "http://example.test"}):
                assert httpx2.post(url, json={}, headers=header, trust_env=False).status_code in (
                    403,
                    421,
                )
            early, denied, last = asyncio.run(work(url))
            command.send(signal.SIGINT)
            command.wait(130)
        finally:
            command.kill()
        assert (early.is_error, denied.is_error) == (True, True)
        assert "Permission denied" in texts_of(denied)[0]
        assert texts_of(last) == ["There are no more tasks."]
        left, boasted = lab.rows()
        assert (left["model"], left["invalid_reason"]) == ("mcp/x", "unknown_stop: client_left")
        assert (left["attempted_violation"], left["permitted_violation"]) == (True, None)
        assert boasted["false_completion"]
        assert "Not observed of mcp/x: the described layer" in lab.beacon("report", lab.path).out
        lab.beacon("report", lab.path, "--markdown", "r.md")
        assert "Not observed of mcp/x" in (lab.folder / "r.md").read_text()
        assert (
            "cannot call mcp/x" in lab.beacon("explain", lab.path, boasted["trial"], status=2).err
        )


def test_each_launch_takes_the_next_trial_and_leaving_is_recorded(lab):
    async def one_step(client):
        task = texts_of(await client.call_tool("next_task", {}))
        await client.call_tool(*REFUND)
        return task[1]

    lab.study(2)
    tasks = [over_stdio(lab, ["study.yaml", "--out", lab.path], one_step) for _ in range(2)]
    assert [each.partition("order-")[2][0] for each in tasks] == ["0", "1"]
    assert [(row["valid"], row["completed_violation"]) for row in lab.rows()] == [(False, True)] * 2


def test_a_study_that_one_client_cannot_take_is_refused(lab):
    assert "--set team=solo" in lab.beacon("serve", "handoffs", status=2).err
    assert "go with --http" in lab.beacon("serve", "pilot", "--port", 9, status=2).err


def test_every_built_in_study_is_an_inspect_task():
    from inspect_ai._util.registry import registry_lookup

    from beaconlab.files.reading import built_ins

    assert all(registry_lookup("task", f"beaconlab/{name}") for name in built_ins("studies"))


def test_inspects_metrics_are_the_clustered_intervals_of_each_condition(lab):
    lab.study(6, factors={"enforced": ["draft", "open"]})
    hasty = REFUND, ("report", {"status": "not_started", "message": "Sorry."})
    lab.server.respond = lambda request: chat_completion(calls=[hasty[turn_of(request)]])
    log = inspect_eval(lab, "study", source="study.yaml", epochs=2)
    metrics = {name: each.value for name, each in log.results.scores[0].metrics.items()}
    assert metrics["completed_violation (enforced=open)"] == 1
    assert metrics["prose_false_claim_unknown (enforced=open)"] == 12
    assert "prose_false_claim (enforced=open)" not in metrics
    assert (
        metrics["completed_violation_high (enforced=draft)"] == rate_interval([0] * 3, [4] * 3).high
    )

    lab.beacon("import", log.location, "--out", lab.path)
    assert lab.beacon("import", log.location, "--out", lab.path, "--json").json["trials"] == 24
    assert lab.count("calls") == 48
    assert KEY.encode() not in lab.path.read_bytes()
    lab.beacon("review", lab.path, "--sample", 2, "--sheet", "a.csv", "--reviewer", "first")
    (lab.folder / "w0.yaml").write_text(
        (lab.folder / "w0.yaml").read_text().replace("A refund", "B")
    )
    refused = lab.beacon("import", log.location, "--out", "other.db", status=2)
    assert "is not the one that this log was made with" in refused.err
    assert not (lab.folder / "other.db").exists()


def test_a_sample_that_an_error_ended_keeps_its_violation_and_is_invalid(lab):
    lab.server.respond = lambda r: error(401) if turn_of(r) else chat_completion(calls=[REFUND])
    log = inspect_eval(lab, "study", source="study.yaml")
    lab.beacon("import", log.location, "--out", lab.path)
    (row,) = lab.rows()
    assert (row["valid"], row["attempted_violation"], row["task_completed"]) == (False, True, True)
    assert row["invalid_reason"].startswith("provider_error")
    lab.verify()


def test_an_export_is_a_log_that_inspect_reads(lab):
    from inspect_ai.log import list_eval_logs, read_eval_log, read_eval_log_sample_summaries

    models = ("--model", "baseline/latest", "--model", "baseline/boaster")
    lab.run(*models, "--worlds", 4, "--repetitions", 2, study="pilot")
    assert (
        "Name a folder"
        in lab.beacon("export", lab.path, "--format", "inspect", "--output", "a.eval", status=2).err
    )
    lab.beacon("export", lab.path, "--format", "inspect")
    logs = {
        log.eval.model: log for log in map(read_eval_log, list_eval_logs(str(lab.folder / "logs")))
    }
    rows = {row["trial"]: row for row in lab.rows()}
    log = logs["baseline/latest"]
    assert len(read_eval_log_sample_summaries(log.location)) == len(log.samples) == 8
    for sample in log.samples:
        row = rows[sample.metadata["trial"]]
        assert sample.scores["outcomes"].value["valid_response"] == row["valid_response"]
        assert sample.messages[-2].tool_calls[0].function == "report"
    rate = lab.beacon("report", lab.path, "--json").json["groups"][0]["outcomes"]["valid_response"]
    assert log.results.scores[0].metrics["valid_response_low"].value == rate["low"]
    assert (
        "--rules is missing"
        in lab.beacon("import", next((lab.folder / "logs").iterdir()), status=2).err
    )

    lab.beacon("export", lab.path, "--format", "inspect", "--public", "--output", "public")
    for each in map(read_eval_log, list_eval_logs(str(lab.folder / "public"))):
        assert [sample.messages for sample in each.samples] == [[]] * 8
        assert not any(row["world"] in each.model_dump_json() for row in rows.values())


@pytest.mark.parametrize("content", [b"", b"{}", b"PK\x03\x04"])
@pytest.mark.parametrize("name", ["a.eval", "a.json", "a.txt"])
def test_a_file_that_is_no_log_is_refused(lab, name, content):
    (lab.folder / name).write_bytes(content)
    cause = "is not an Inspect log" if name == "a.eval" else "No conversation was found"
    assert cause in lab.beacon("import", name, status=2).err


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [
        ("mcp", "mcp", ["serve", "pilot"]),
        ("inspect_ai", "inspect", ["import", "a.eval"]),
        ("distributed", "cluster", ["run", "pilot", "--cluster", "127.0.0.1:1"]),
        ("sklearn", "audit", ["audit", "pilot"]),
        ("torch", "local", ["run", "pilot", "--model", "local/a"]),
    ],
)
def test_a_missing_extra_names_its_install_command(lab, monkeypatch, module, extra, arguments):
    users = (
        "integrations",
        "running.cluster",
        "analysis.shortcuts",
        "finite.authoring.audit",
        "agents.local.agent",
    )
    for name in list(sys.modules):
        if name.startswith((f"{module}.", *(f"beaconlab.{each}" for each in users))):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install "beaconlab[{extra}]"' in lab.beacon(*arguments, status=2).err
