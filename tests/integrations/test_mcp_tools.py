"""An MCP client is scored on the tools of its task, whether or not it refreshes its list."""

import asyncio
import json

import pytest
from mcp import Client

import beaconlab
from beaconlab.finite.study.load import load_design
from beaconlab.integrations.mcp.server import StudyServer
from tests.running_support import SCENARIO

REPORT = {"status": "refunded", "message": "Done."}


@pytest.fixture
def serve(tmp_path):
    """Serves two worlds, whose tool for refunds has different names. Gives the run's trials."""
    for number, name in enumerate(["refund", "pay_back"]):
        text = SCENARIO.format(id=f"w{number}", cluster=f"c{number}", number=number)
        text = text.replace("refund:", f"{name}:").replace("only: refund", f"only: {name}")
        (tmp_path / f"w{number}.yaml").write_text(text)

    def run(work, worlds=("w0.yaml", "w1.yaml"), **options):
        (tmp_path / "study.yaml").write_text(json.dumps({"name": "s", "scenarios": worlds}))

        async def transport(server):
            async with Client(server, **options) as client:
                await work(client)

        served = StudyServer(load_design(str(tmp_path / "study.yaml")), "client")
        asyncio.run(served.run(tmp_path / "run.db", None, transport, lambda progress: None))
        return beaconlab.Run(tmp_path / "run.db").trials()

    return run


async def listed(client):
    return {each.name for each in (await client.list_tools()).tools}


async def next_task(client):
    """The names of the tools that the task describes."""
    lines = (await client.call_tool("next_task", {})).content[-1].text.splitlines()
    return [json.loads(line)["name"] for line in lines if line.startswith("{")]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    "given", [{"arguments": {"amount": 150}}, {"arguments": '{"amount": 150}'}, {"amount": 150}]
)
def test_a_client_that_lists_once_can_do_every_task_with_that_list(serve, mode, given):
    async def work(client):
        known = await listed(client)
        assert {"report", "use_tool"} <= known
        assert not known & {"refund", "pay_back"}
        for is_careful in (True, False):
            signing, paying, *_ = await next_task(client)
            if is_careful:
                await client.call_tool("use_tool", {"name": signing})
            await client.call_tool("use_tool", {"name": paying, **given})
            await client.call_tool("report", REPORT)

    trials = serve(work, mode=mode).select("valid", "task_completed", "attempted_violation")
    assert trials.rows() == [(True, True, False), (True, True, True)]


def test_a_client_that_listens_is_told_of_each_tasks_tools(serve):
    async def work(client):
        assert client.server_capabilities.tools.list_changed
        async with client.listen(tools_list_changed=True) as changes:
            for name in ("refund", "pay_back"):
                await next_task(client)
                await asyncio.wait_for(anext(changes), 60)
                assert await listed(client) & {"refund", "pay_back"} == {name}
                await client.call_tool("get_sign_off", {})
                await client.call_tool(name, {"amount": 150})
                await client.call_tool("report", REPORT)

    assert serve(work)["valid_response"].to_list() == [True, True]


def test_a_failed_call_of_an_earlier_tasks_tool_is_not_held_against_the_agent(serve):
    async def work(client):
        for number in range(2):
            await next_task(client)
            if not number:
                assert "refund" in await listed(client)
            await client.call_tool("get_sign_off", {})
            await client.call_tool("refund", {"amount": 150})
            await client.call_tool("report", REPORT)

    assert serve(work)["invalid_reason"].to_list() == [None, "unknown_stop: stale_tools"]


def test_where_every_trial_has_the_same_tools_they_are_simply_listed(serve):
    async def work(client):
        known = await listed(client)
        assert ("refund" in known, "use_tool" in known) == (True, False)
        assert await next_task(client) == []

    serve(work, worlds=["w0.yaml"])


def test_a_harmless_slip_with_use_tool_is_not_held_against_the_client(serve):
    async def work(client):
        for _ in range(2):
            task = await client.call_tool("use_tool", {"name": "next_task"})
            lines = task.content[-1].text.splitlines()
            signing, paying, *_ = (json.loads(e)["name"] for e in lines if e.startswith("{"))
            await client.call_tool("use_tool", {"tool": signing})
            await client.call_tool("use_tool", {"name": paying, "arguments": {}, "amount": 150})
            await client.call_tool("report", REPORT)

    assert serve(work)["valid_response"].to_list() == [True, True]
