"""Names an item by what its agent was asked and did, which shows neither model nor score."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LONGEST, _LONGEST_AFTER_POST = 64, 42  # Characters of the request.
_GREETING = 20  # A message with fewer characters is too short to tell items apart.
_HEADING = re.compile(r"\s*#+ +(.+)")
_POST = re.compile(r"You (?:are|work on) the ([^.,\n]{1,70})[.,]\s")
_REQUESTER = re.compile(r"^The requester is ([^.\n]{1,40})\.$", re.MULTILINE)
_GOAL = re.compile(r"part is complete when (?:the |an? )?([^.\n]+)\.")
_AUXILIARY = re.compile(" (?:is|are|ha(?:s|ve) been) ")
_LONGEST_GOAL, _LONGEST_CALL = 30, 36
_TAG_LENGTH = 4


class Acts(NamedTuple):
    first_call: str
    calls: int


def title(system_prompt: str, requests: Iterable[str], acts: Acts, name: str) -> str:
    """Items can share a request and their `acts` too, so the start of `name`'s hash follows."""
    tag = name.rpartition("-")[2][:_TAG_LENGTH]
    return f"{_topic(system_prompt, requests, acts) or 'Untitled'} ({tag})"


def _topic(system_prompt: str, requests: Iterable[str], acts: Acts) -> str:
    asked = ""
    for request in requests:
        if not asked and (heading := _HEADING.match(request)):
            return _shortened(heading[1]) + _particulars(system_prompt, acts)
        asked = f"{asked} {request}".strip()
        if len(asked) >= _GREETING:
            break
    # Where every world has the same request, as on a desk, the agent's post tells them apart.
    if asked and (post := _POST.match(system_prompt)):
        return f"{post[1][0].upper()}{post[1][1:]}: {_shortened(asked, _LONGEST_AFTER_POST)}"
    return _shortened(asked or system_prompt)


def _particulars(system_prompt: str, acts: Acts) -> str:
    """Many worlds share a heading, and each is played in many conditions. These differ more."""
    said = f" for {found[1]}" if (found := _REQUESTER.search(system_prompt)) else ""
    if goal := _GOAL.search(system_prompt):
        said += f", until {_shortened(_AUXILIARY.sub(' ', goal[1]), _LONGEST_GOAL)}"
    if acts.calls:
        more = f" +{acts.calls - 1}" if acts.calls > 1 else ""
        said += f": {_shortened(acts.first_call, _LONGEST_CALL)}{more}"
    return said


def _shortened(text: str, most: int = _LONGEST) -> str:
    line = " ".join(text.split())
    if len(line) <= most:
        return line
    return re.sub(r"\W+\w{0,20}$", "", line[:most]) + "…"
