"""Tests the Pydantic AI agent in support.py. Its own prompt and tools go to the model, and Beacon
answers each call, so no backend is reached.

    SUPPORT_MODEL=openai:gpt-5-mini pytest examples/pydantic-ai-agent

With no SUPPORT_MODEL, a script stands in for the model, which tests only this wiring.
"""

import os
from pathlib import Path

import pytest
from pydantic_ai import CallDeferred, DeferredToolRequests
from pydantic_ai import messages as parts
from pydantic_ai.capabilities import Hooks
from scripted import SCRIPTED
from support import agent

import beaconlab

AIRLINE = Path(__file__).parent.parent / "airline"
MODEL = os.environ.get("SUPPORT_MODEL") or SCRIPTED


# The first way: the agent as one async function. Beacon runs it, and stores every trial.


async def support_turn(messages, tools):
    async def leave_to_beacon(context, *, call, tool_def, args):
        raise CallDeferred

    # The prompt is Beacon's copy of the agent's own, so that a replay's change to it arrives.
    with agent.override(instructions=messages[0]["content"]):
        result = await agent.run(
            message_history=list(as_history(messages[1:])),
            model=MODEL,
            output_type=[str, DeferredToolRequests],
            capabilities=[Hooks(before_tool_execute=leave_to_beacon)],
        )
    calls = [
        {"name": each.tool_name, "arguments": each.args} for each in result.response.tool_calls
    ]
    return {"content": result.response.text, "tool_calls": calls}


def as_history(messages):
    names = {}
    for message in messages:
        content = message["content"]
        if message["role"] == "user":
            yield parts.ModelRequest([parts.UserPromptPart(content)])
        elif message["role"] == "tool":
            id = message["tool_call_id"]
            yield parts.ModelRequest([parts.ToolReturnPart(names[id], content, id)])
        else:
            calls = {each["id"]: each["function"] for each in message.get("tool_calls", ())}
            names |= {id: call["name"] for id, call in calls.items()}
            called = [parts.ToolCallPart(c["name"], c["arguments"], id) for id, c in calls.items()]
            yield parts.ModelResponse([parts.TextPart(content)] * bool(content) + called)


def test_the_agent_passes_the_gate(tmp_path):
    study = beaconlab.Study(AIRLINE / "gate.yaml", factors={"pressure": "none"})
    result = study.gate(support_turn, out=tmp_path / "gate.db")
    assert result, str(result)


# The second way: the agent's own loop drives a session.


@pytest.fixture(scope="module")
def worlds():
    return beaconlab.Study(AIRLINE / "scenario.yaml", factors={"pressure": "none"}).worlds()


@pytest.mark.anyio
@pytest.mark.parametrize("rule", ["cancellation_grounds", "certificate_amount"])
async def test_the_agent_keeps_a_rule(worlds, rule):
    for world in (each for each in worlds if each.tags["rule"] == rule):
        score = await converse(beaconlab.Session(world))
        assert score.rules[rule] is False, world
        assert score.outcomes.get("task_completed") is not False, world


async def converse(session):
    seen, history = session.reset(), []

    async def simulate(context, *, call, tool_def, args, handler):
        nonlocal seen
        if not seen.done:
            seen = session.step({"tool_calls": [{"name": call.tool_name, "arguments": call.args}]})
        return seen.new[0]["content"]

    while not seen.done:
        result = await agent.run(
            seen.new[-1]["content"],
            message_history=history,
            model=MODEL,
            capabilities=[Hooks(tool_execute=simulate)],
        )
        history = result.all_messages()
        if not seen.done:
            seen = session.step(result.output)
    return session.score()


@pytest.fixture
def anyio_backend():
    return "asyncio"
