"""Finds the calls that a provider ran in a response of pydantic-ai, which calls them native."""

from collections.abc import Iterator
from typing import Any

from pydantic_ai.messages import (
    ModelResponse,
    NativeToolCallPart,
    NativeToolReturnPart,
    TextPart,
    WebCitationSource,
)

from beaconlab.agents.provider_calls import LISTING, ProviderCall, calls_in_blocks, search_behind


def native_calls(response: ModelResponse) -> list[ProviderCall]:
    texts = (part for part in response.parts if isinstance(part, TextPart))
    sources = (source for part in texts for each in part.citations or () for source in each.sources)
    urls = [each.url for each in sources if isinstance(each, WebCitationSource)]
    return calls_in_blocks(_blocks(response)) or search_behind(urls)


def _blocks(response: ModelResponse) -> Iterator[dict[str, Any]]:
    """Its native parts, as LangChain's standard blocks."""
    for part in response.parts:
        if isinstance(part, NativeToolCallPart):
            name = part.tool_name
            given: Any = part.args
            if name.startswith("mcp_server") and isinstance(given, dict):
                is_listing = given.get("action") == "list_tools"
                name = LISTING if is_listing else given.get("tool_name") or name
                given = given.get("tool_args", given)
            yield {"type": "server_tool_call", "id": part.tool_call_id, "name": name, "args": given}
        elif isinstance(part, NativeToolReturnPart):
            about = {"id": part.tool_call_id, "name": part.tool_name}
            yield {"type": "server_tool_result", "output": part.model_response_str(), **about}
