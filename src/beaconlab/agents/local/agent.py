"""The `local/` agent: a Hugging Face chat model, run in this process."""

import asyncio
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic import ValidationError

from beaconlab.agents.speech import as_speech, with_speech
from beaconlab.core.agent import Agent, CallFailed, Request
from beaconlab.core.messages import Reply
from beaconlab.errors import InputError, missing_extra, one_of

try:
    # Imported first so that a missing torch raises. transformers would only print a warning.
    import torch  # noqa: F401

    from beaconlab.agents.local.checkpoint import Checkpoint
    from beaconlab.agents.local.grammar import BOUNDS
    from beaconlab.agents.local.sampling import Parameters
    from beaconlab.agents.local.worker import Worker
except ModuleNotFoundError as error:
    raise missing_extra("A local model", "local", error) from error


class LocalAgent(Agent):
    """Runs a chat model in a background thread. The weights load on the first reply.

    Args:
        name: A Hugging Face hub id, such as `HuggingFaceTB/SmolLM2-360M-Instruct`, or a folder.
        parameters: Any of `temperature`, `top_p` and `max_tokens`.
    """

    def __init__(self, name: str, *, parameters: Mapping[str, Any] | None = None) -> None:
        self._parameters = _read_parameters(parameters or {})
        self._checkpoint = Checkpoint.find(name)
        self._worker: Worker | None = None

    async def reply(self, request: Request) -> Reply:
        if not self._checkpoint.has_vision and any(each.pictures for each in request.messages):
            raise CallFailed(
                "incompatible",
                f"The local model {self._checkpoint.name!r} cannot see images. "
                "Choose a model that can, or set medium=text.",
            )
        if self._worker is None:
            self._worker = Worker(self._checkpoint, self._parameters)
        sent = with_speech(request) if request.can_speak else request
        reply = await asyncio.wrap_future(self._worker.submit(sent))
        return as_speech(request, reply) if request.can_speak else reply

    def describe(self) -> dict[str, Any]:
        return {
            "model": self._checkpoint.name,
            "revision": self._checkpoint.revision,
            **({} if self._checkpoint.revision else {"files": self._checkpoint.files()}),
            "dtype": str(self._checkpoint.dtype).removeprefix("torch."),
            "parameters": self._parameters.model_dump(),
            "tool_calls": "grammar",
            "grammar": {
                **asdict(BOUNDS),
                "whitespace": "fixed",
                "when_stalled": "closing tool only",
            },
        }

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            await asyncio.to_thread(worker.stop)


def _read_parameters(given: Mapping[str, Any]) -> Parameters:
    for name in given:
        one_of("local model parameter", name, Parameters.model_fields)
    try:
        return Parameters(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"The local model parameter {problem['loc'][0]!r} is {problem['input']!r}. "
            f"{problem['msg']}."
        ) from error
