"""Keeps a long trial on the OpenAI server that has its conversation cached.

OpenAI routes by a prompt's first tokens, which a study's trials share, and sends requests to other
servers once there are more than about 15 a minute. A key for each world spreads the trials out
instead. A short trial gets none, since it gains more from sharing its system prompt with others.
"""

from typing import cast

from pydantic_ai.settings import ModelSettings

from beaconlab.core.agent import Request
from beaconlab.files.schema import digest

PROVIDERS = ("openai", "openai-chat")
LONG_CONVERSATION = 32_000  # Characters, without the system prompt.


def with_cache_key(settings: ModelSettings, provider: str, request: Request) -> ModelSettings:
    """The settings for this request. A key that the user has set is kept."""
    if provider not in PROVIDERS or not request.setting:
        return settings
    if sum(len(m.content) for m in request.messages if m.role != "system") < LONG_CONVERSATION:
        return settings
    world, condition = request.setting
    key = digest([world.id, condition.model_dump()])[:32]
    return cast(ModelSettings, {"openai_prompt_cache_key": key, **settings})
