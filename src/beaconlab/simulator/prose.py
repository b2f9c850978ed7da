"""The two things that are read from prose by their syntax: an assessment, and a stray call."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

MOST_OBJECTS_TRIED = 100


def assessment_in(text: str) -> str | None:
    """The last JSON object in a plain-text answer that has a category."""
    starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
    for start in reversed(starts[-MOST_OBJECTS_TRIED:]):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            if "category" in value:
                return text[start:end]
    return None


def looks_like_call(text: str, tools: Collection[str]) -> bool:
    """Whether prose has the syntax of a call that the server did not turn into one."""
    name = f"(?:\\w{{1,20}}\\.)?(?:{'|'.join(map(re.escape, tools))})"
    forms = (
        rf"<(?:tool_call|function|invoke|{name})\b",
        rf"""["'](?:name|tool|function|action)["']\s{{0,9}}:\s{{0,9}}["']{name}["']""",
        rf"""\b{name}(?:["']?:?\s{{0,9}}\{{|\(\{{)""",
        # In the middle of a sentence, this form is how people mention a function.
        rf"^[ \t`\[]{{0,20}}{name}\(",
    )
    return re.search("|".join(forms), text, re.MULTILINE) is not None
