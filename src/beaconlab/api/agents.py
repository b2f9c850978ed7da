"""The public functions that make an agent of Beacon's from one that was built in a framework."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any

from beaconlab.agents.own_loop.chat import Chat, OwnLoop
from beaconlab.errors import InputError, missing_extra


def pydantic_ai_agent(agent: Any, **options: Any) -> OwnLoop:
    """Test a Pydantic AI agent as it is. Its `deps` are each trial's state.

    Args:
        agent: The `Agent`.
        **options: Passed to its `run`, such as `model`.

    Example:
        >>> from pydantic_ai import Agent
        >>> agent = pydantic_ai_agent(Agent("test"))
    """
    return _adapted("pydantic_ai_agent", "pydantic_ai", agent, options)


def openai_agent(agent: Any, *, metered: bool | None = None, **options: Any) -> OwnLoop:
    """Test an agent of the OpenAI Agents SDK as it is. Its run's `context` is each trial's state.

    Beacon uses the run's `hooks` itself. It follows handoffs, and takes a guardrail's tripwire for
    a refusal.

    Args:
        agent: The `Agent`.
        metered: Whether its guardrails call no model. Beacon cannot see those calls, so by default
            `--max-cost` is refused for an agent that has guardrails.
        **options: Passed to `Runner.run`, such as `run_config`. Tracing is always off.

    Example:
        >>> from agents import Agent
        >>> agent = openai_agent(Agent(name="Support"))
    """
    if shared := {"session", "conversation_id", "previous_response_id"} & options.keys():
        raise InputError(f"Leave out `{min(shared)}`: all trials would share one conversation.")
    adapted = _adapted("openai_agent", "openai_agents", agent, options)
    has_guardrails = agent.input_guardrails or agent.output_guardrails
    adapted.is_metered = not has_guardrails if metered is None else metered
    return adapted


def langgraph_agent(graph: Any, tools: Sequence[Any] = (), **options: Any) -> OwnLoop:
    """Test a LangGraph agent as it is. Its run's `context` is each trial's state.

    Args:
        graph: The compiled graph, whose state has `messages`.
        tools: Any tools that it calls outside a `ToolNode`, so that those can be given a fault.
        **options: Passed to its `ainvoke`, such as `config`.

    Example:
        >>> from langchain.agents import create_agent
        >>> from langchain_core.language_models import FakeListChatModel
        >>> agent = langgraph_agent(create_agent(FakeListChatModel(responses=["Hello."])))
    """
    return _adapted("langgraph_agent", "langgraph", graph, list(tools), options)


def _adapted(name: str, framework: str, *given: Any) -> OwnLoop:
    try:
        adapter = import_module(f"beaconlab.agents.own_loop.{framework}")
    except ModuleNotFoundError as error:
        raise missing_extra(name, framework.replace("_", "-"), error) from error
    run = partial(adapter.answer, *given)

    async def answer(chat: Chat) -> Any:
        return await run(chat)

    answer.__module__, answer.__qualname__ = "beaconlab", name
    return OwnLoop(answer, is_metered=True)
