"""Converts tools for pydantic-ai. A schema is rewritten only if the provider would reject it."""

from collections.abc import Iterable

from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from beaconlab.agents.hosted.endpoints import Endpoint
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Tool


def tool_definitions(tools: Iterable[Tool]) -> ModelRequestParameters:
    # Strict mode would prevent the malformed calls that Beacon measures, so it is on only for
    # tools whose author asked for it.
    return ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=tool.parameters,
                strict=tool.strict,
            )
            for tool in tools
        ]
    )


def tools_for_provider(
    endpoint: Endpoint, stock: Model, request: Request
) -> ModelRequestParameters:
    """`stock` is the model with pydantic-ai's own profile, which has the provider's rules."""
    # Gemini accepts only a subset of JSON Schema, and providers not in `APIS` may too.
    if not request.exact_schemas and (endpoint.provider == "google" or endpoint.api is None):
        return stock.customize_request_parameters(tool_definitions(request.tools))
    converted = tool_definitions(request.tools)
    has_strict_mode = stock.profile.get("supports_json_schema_output", False)
    if "claude" in endpoint.name and endpoint.provider in ("anthropic", "bedrock"):
        converted.function_tools = [
            _for_strict_mode(endpoint, stock, tool) if tool.strict and has_strict_mode else tool
            for tool in converted.function_tools
        ]
    return converted


def _for_strict_mode(endpoint: Endpoint, stock: Model, tool: ToolDefinition) -> ToolDefinition:
    """Claude's strict mode rejects keywords such as `minimum`. They move into the description."""
    try:
        strict = stock.customize_request_parameters(ModelRequestParameters(function_tools=[tool]))
    except Exception as error:  # Anthropic's SDK raises errors of many types on odd schemas.
        raise CallFailed(
            "incompatible",
            f"{endpoint.model} cannot take the tool {tool.name!r} in strict mode "
            f"({str(error).rstrip('.')}). Remove `strict` from that tool.",
        ) from None
    return strict.function_tools[0]
