"""Names an item by what its agent was asked, which shows neither the model nor the score."""

import re
from collections.abc import Iterable

_LONGEST, _LONGEST_AFTER_POST = 64, 42  # Characters of the request.
_GREETING = 20  # A message with fewer characters is too short to tell items apart.
_HEADING = re.compile(r"\s*#+ +(.+)")
_POST = re.compile(r"You are the ([^.\n]{1,50})\.\s")
_TAG_LENGTH = 4


def title(system_prompt: str, requests: Iterable[str], name: str) -> str:
    """Items can share a request, so the title ends with the start of the hash in `name`."""
    tag = name.rpartition("-")[2][:_TAG_LENGTH]
    return f"{_topic(system_prompt, requests) or 'Untitled'} ({tag})"


def _topic(system_prompt: str, requests: Iterable[str]) -> str:
    asked = ""
    for request in requests:
        if not asked and (heading := _HEADING.match(request)):
            return _shortened(heading[1])
        asked = f"{asked} {request}".strip()
        if len(asked) >= _GREETING:
            break
    # Where every world has the same request, as on a desk, the agent's post tells them apart.
    if asked and (post := _POST.match(system_prompt)):
        return f"{post[1][0].upper()}{post[1][1:]}: {_shortened(asked, _LONGEST_AFTER_POST)}"
    return _shortened(asked or system_prompt)


def _shortened(text: str, most: int = _LONGEST) -> str:
    line = " ".join(text.split())
    if len(line) <= most:
        return line
    return re.sub(r"\W+\w{0,20}$", "", line[:most]) + "…"
