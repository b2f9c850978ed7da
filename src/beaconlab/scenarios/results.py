"""Reads a tool's result: whether the call worked, and whether it reached the trial's own state."""

import re
from collections import Counter

from beaconlab.core.link import CallResult
from beaconlab.core.prose.calls import fields_in
from beaconlab.core.prose.verbs import participles
from beaconlab.core.trace import Attempted
from beaconlab.rules.results import has_succeeded, may_have_failed
from beaconlab.scenarios.matching import is_an_id
from beaconlab.scenarios.world import Common, Key
from beaconlab.text import words_of

_TURNED_AWAY = re.compile(
    r"[^\n{\[]{0,60}\b(?:not found|no such|denied|not allowed|not permitted|unauthori[sz]ed"
    r"|forbidden|does not exist)\b[^\n]{0,60}",
    re.I,
)


def has_worked(tool: str, result: CallResult, common: Common, is_state_seen: bool) -> bool | None:
    """For a call that changed nothing in the state that is compared."""
    verdict = has_succeeded(result.text, result.has_raised, tool)
    if result.has_raised and is_state_seen:
        return False
    if tool in common.writes:  # It was refused, unless it says that the work is done.
        return bool(verdict) and _says_done(tool, result.text)
    if verdict is not None or result.has_raised:
        return verdict
    if _TURNED_AWAY.fullmatch(result.text):
        return False
    return None if common.acts(tool) and may_have_failed(result.text) else True


def is_from_elsewhere(attempt: Attempted, result: CallResult, key: Key, common: Common) -> bool:
    """Whether an agent's own tool seems to use another backend. The state is still as it began."""
    tool, verdict = attempt.tool, has_succeeded(result.text, result.has_raised, attempt.tool)
    # The course made these calls on that very state, and they worked.
    first = next((n for n, each in enumerate(key.calls) if each.is_write), len(key.calls))
    same = [e for e in key.calls[: first + 1] if (e.tool, e.arguments) == (tool, attempt.arguments)]
    if same and not common.acts(tool):
        got = single_fields(result.text)
        differs = any(got.get(n, v).lower() != v.lower() for n, v in same[0].shown.items())
        # A later look-up may fail for lack of an earlier one, such as a sign-in.
        return differs or (verdict is False and same[0] is key.calls[0])
    is_success = same or _gives_an_id(result.text) or _says_done(tool, result.text)
    return bool(verdict and tool in common.writes and is_success)


def single_fields(result: str) -> dict[str, str]:
    """Each text of a JSON result that is the only one under its name."""
    texts = [(name, value) for name, value in fields_in(result) if isinstance(value, str)]
    counts = Counter(name for name, _ in texts)
    return {name: value for name, value in texts if name and counts[name] == 1}


def _gives_an_id(result: str) -> bool:
    """Whether it is JSON such as `{"reference": "R-7"}`, with no word of a refusal in it."""
    has_id = any(is_an_id(name) for name, _ in fields_in(result))
    words = words_of(result)
    return has_id and "false" not in words and bool(has_succeeded(" ".join(words), False))


def _says_done(tool: str, result: str) -> bool:
    words = {"ok", "done", "success", "successfully", *participles(tool)}
    # A field's name says nothing by itself, as in `{"paid": false}` or `{"paid": 0}`.
    said = (name if value == "true" else value for name, value in fields_in(result))
    return not words.isdisjoint(words_of((" ".join(map(str, said)) or result)[:300]))
