"""Finds an assessment in an answer that was given as plain text."""

import json
import re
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
