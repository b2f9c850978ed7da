"""Gemini, without the SDK's follow-up requests."""

from typing import Any

from google.genai.types import ContentUnionDict, GenerateContentConfigDict
from pydantic_ai.models.google import GoogleModel


class GeminiModel(GoogleModel):
    async def _build_content_and_config(
        self, *args: Any, **kwargs: Any
    ) -> tuple[list[ContentUnionDict], GenerateContentConfigDict]:
        contents, config = await super()._build_content_and_config(*args, **kwargs)
        config["automatic_continuation"] = False
        config["automatic_function_calling"] = {"disable": True}
        return contents, config
