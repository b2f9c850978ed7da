"""Turns a logged call's arguments and result into text, the same for every format."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from beaconlab.core.messages import without_surrogates

Json = Mapping[str, Any]
HIDDEN = "__REDACTED__"  # OpenInference writes this in place of content that it leaves out.

_ENCODE = json.JSONEncoder(ensure_ascii=False).encode
TEXT_TYPES = {"text", "input_text", "output_text", "refusal"}
RESULT_TYPE = re.compile(r"(?:_call_output|tool_result|call_response)$")


def text_of(value: Any) -> str:
    """Text as it is, and any other value as JSON."""
    text = value if isinstance(value, str) else _ENCODE(value)
    return without_surrogates(text)


def has_results(content: Any) -> bool:
    """Whether a tool's message wraps its results in parts, as OpenTelemetry's do."""
    parts = content if isinstance(content, list) else ()
    return any(isinstance(p, dict) and RESULT_TYPE.search(str(p.get("type"))) for p in parts)


def arguments_of(function: Json, call: Json) -> str | None:
    """The arguments as text, spaced in one way for every format. None if they were left out."""
    keys = ("arguments", "input", "args", "action", "parameters", "server_tool_call", "operation")
    given = next((function[key] for key in keys if function.get(key) is not None), None)
    if given is None:
        given = {key: call[key] for key in ("code", "queries") if key in call}
    if call.get("parse_error"):  # Inspect keeps arguments that are not JSON only here.
        return text_of(call["parse_error"])
    if given == HIDDEN:
        return None
    if isinstance(given, str):
        if "custom" in str(call.get("type")):  # Such a tool takes free text.
            return text_of({"input": given})
        value = parsed(given or "{}")
        value = parsed(value) if isinstance(value, str) else value  # Encoded twice.
        given = value if isinstance(value, dict) else given
    return text_of(given)


def result_text(content: Any) -> str:
    if isinstance(content, list) and content and all(map(_is_content_part, content)):
        texts = (p.get("text", p.get("content", f"[{p['type']}]")) for p in content)
        return "\n".join(map(text_of, texts))
    return text_of(content)


def _is_content_part(value: Any) -> bool:
    """Whether a list's item is a block of text or an image, and not a record that a tool found."""
    if not (isinstance(value, dict) and isinstance(kind := value.get("type"), str)):
        return False
    has_image = kind in ("image", "image_url", "input_image")
    return has_image or (
        kind in TEXT_TYPES and ("text" in value or value.keys() == {"type", "content"})
    )


def parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def decoded(value: Any) -> Any:
    """Parse a list or an object that was logged as a string of JSON."""
    is_encoded = isinstance(value, str) and value.lstrip().startswith(("[", "{"))
    return parsed(value) if is_encoded else value
