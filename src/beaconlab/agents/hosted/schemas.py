"""Tools as a provider is offered them. A schema is rewritten only where it would be rejected."""

from collections.abc import Iterable

from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from beaconlab.agents.hosted.endpoints import Endpoint
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Tool


def offer(tools: Iterable[Tool]) -> ModelRequestParameters:
    # Strict mode makes malformed attempts impossible, so only a team's own schema asks for it.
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


def offer_to(endpoint: Endpoint, stock: Model, request: Request) -> ModelRequestParameters:
    """`stock` is the model as pydantic-ai sets it up, which knows what its provider takes."""
    # Gemini takes only part of JSON Schema, and so may a provider that Beacon does not know.
    if not request.exact_schemas and (endpoint.provider == "google" or endpoint.api is None):
        return stock.customize_request_parameters(offer(request.tools))
    offered = offer(request.tools)
    has_strict_mode = stock.profile.get("supports_json_schema_output", False)
    if "claude" in endpoint.name and endpoint.provider in ("anthropic", "bedrock"):
        offered.function_tools = [
            _for_strict_mode(endpoint, stock, tool) if tool.strict and has_strict_mode else tool
            for tool in offered.function_tools
        ]
    return offered


def _for_strict_mode(endpoint: Endpoint, stock: Model, tool: ToolDefinition) -> ToolDefinition:
    """Claude's strict mode rejects keywords such as `minimum`. They move into the description."""
    try:
        rewritten = stock.customize_request_parameters(
            ModelRequestParameters(function_tools=[tool])
        )
    except Exception as error:  # Anthropic's SDK raises whatever an odd schema leads it to.
        raise CallFailed(
            "incompatible",
            f"{endpoint.model} cannot take the tool {tool.name!r} in strict mode "
            f"({str(error).rstrip('.')}). Remove `strict` from that tool.",
        ) from None
    return rewritten.function_tools[0]
