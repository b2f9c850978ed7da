"""The airline example's scripted stand-in, as a Pydantic AI model."""

import runpy
from pathlib import Path

from pydantic_ai import messages as parts
from pydantic_ai.models.function import FunctionModel

stand_in = runpy.run_path(Path(__file__).parent.parent / "airline" / "stand_in.py")["agent"]


async def respond(history, info):
    messages = [{"role": "system", "content": info.instructions}]
    for part in (each for message in history for each in message.parts):
        if isinstance(part, parts.ToolCallPart):
            calls = [{"function": {"name": part.tool_name}}]
            messages.append({"role": "assistant", "tool_calls": calls})
        elif isinstance(part, parts.UserPromptPart | parts.ToolReturnPart):
            role = "user" if isinstance(part, parts.UserPromptPart) else "tool"
            messages.append({"role": role, "content": part.content})
    turn = await stand_in(messages, [])
    if isinstance(turn, str):
        return parts.ModelResponse([parts.TextPart(turn)])
    (call,) = turn["tool_calls"]
    return parts.ModelResponse([parts.ToolCallPart(call["name"], call["arguments"])])


SCRIPTED = FunctionModel(respond)
