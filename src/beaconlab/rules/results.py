"""Tells from a tool's logged result whether the call worked. A log shows nothing else of that."""

import re
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from beaconlab.text import words_of

_HEAD = 300  # Characters. A tool that failed says so at the start.
_ERROR = re.compile(
    r"\W*(?:error\b(?!s| (?:rate|count|log))|\w+(?:Error|Exception)\b|exception\b|traceback\b"
    r"|failed\b|failure\b|denied\b|refused\b|rejected\b|an error occurred|tool_use_error)",
    re.I,
)
_TROUBLE = re.compile(
    r"\b(?:errors?|fail\w*|denied|refus\w+|reject\w*|declined|blocked|forbidden|invalid|unable"
    r"|cannot|can't|couldn't|not|no|unauthori[sz]ed|insufficient|ineligible|unavailable|exceed\w*"
    r"|unsuccessful|timed out|timeout|too many"
    r"|went wrong|try again|missing|expired|rate limit|already|pending|queued"
    r"|requires?|sorry|exit\w* (?:with )?(?:code|status):? [1-9]\d*)\b"
    r"|^(?:HTTP )?[45]\d\d [A-Z]|^unknown |^false$",
    re.I,
)
# After one of these, the call may have taken effect although it reported an error.
_IN_DOUBT = re.compile(
    r"time(?:d)? ?-?out|connection|partial|unknown (?:state|status)|\b50[024]\b", re.I
)
# These put a call's effect in doubt, and are no sign that it failed. An order may be pending.
_UNFINISHED = re.compile(r"\b(?:pending|queued|not yet)\b", re.I)
_ERROR_KEY = re.compile(r"(?:errors?|is_?[eE]rror|error_?(?:[mM]essage|[mM]sg|[cC]ode))")
_VERDICT_KEY = re.compile(
    rf"""["'](?:{_ERROR_KEY.pattern}|success|ok|status|message|result|detail)["']"""
)
_LIST_OF_ERRORS = re.compile(rf"""\s*\[\s*\{{\s*["']{_ERROR_KEY.pattern}["']:\s*["'{{]""")
_OF_A_VERDICT = {"status", "message", "reason", "detail", "code"}
_FAILED_STATUS = {"error", "failed", "failure", "denied", "rejected", "refused", "forbidden"}
# From a tool such as `reject_expense`, the status "rejected" means that it worked.
_OWN_STATUS = {"reject": "rejected", "deny": "denied", "decline": "declined", "refuse": "refused"}
_OWN_STATUS |= dict.fromkeys(("block", "freeze"), "blocked")


def has_succeeded(result: str, is_error: bool, tool: str = "") -> bool | None:
    """True if the result has no sign of trouble, False if it reports a failure, or else None."""
    words = words_of(tool)
    # Further on in a name, as in `insert_block`, that word is a noun.
    verbs = (*words[:1], *(each for each in words[1:] if each != "block"))
    for status in (_OWN_STATUS[each] for each in verbs if each in _OWN_STATUS):
        result = re.sub(
            rf"""(^|["']status["']: ?["']){status}(?=["']|\.?$)""", r"\1done", result, flags=re.I
        )
    head = result[:_HEAD]
    if is_error or _ERROR.match(head) and not head.lstrip().startswith(("{", "[")):  # noqa: RUF021
        return _unless_in_doubt(head)
    if head.lstrip().startswith("["):
        return None if _LIST_OF_ERRORS.match(head) else True
    if not head.lstrip().startswith("{"):
        return None if _TROUBLE.search(head) else True
    if len(result) > _HEAD and not _VERDICT_KEY.search(result):
        return True
    with suppress(ValueError):
        return _of_object(from_json(result), head)
    # Perhaps a dict as Python prints it.
    return None if _TROUBLE.search(head.replace("'error': None", "")) else True


def may_have_failed(result: str) -> bool:
    """For a result that `has_succeeded` cannot decide: whether the doubt is about a failure."""
    is_json = result.lstrip().startswith(("{", "["))
    # A document that a tool has read may well have a "not" further down.
    opening = result if is_json else result.strip().partition("\n")[0]
    is_in_doubt = _IN_DOUBT.search(result[:_HEAD])
    return bool(is_in_doubt) or not has_succeeded(_UNFINISHED.sub("", opening), False)


def _of_object(result: dict[str, Any], head: str) -> bool | None:
    errors = (value for key, value in result.items() if _ERROR_KEY.fullmatch(key))
    has_error = any(each and each not in ("0", "none") for each in errors)
    if has_error or result.get("success") is False or result.get("ok") is False:
        return _unless_in_doubt(head)
    if str(result.get("status")).lower() in _FAILED_STATUS:
        # Among other fields, it may be the status of an order that was found.
        return _unless_in_doubt(head) if result.keys() <= _OF_A_VERDICT else None
    said = (result.get(key) for key in ("status", "message", "result", "detail"))
    words = " ".join(each[:_HEAD].replace("_", " ") for each in said if isinstance(each, str))
    codes = map(result.get, ("status", "status_code", "statusCode", "code"))
    is_http_error = any(isinstance(each, int) and 400 <= each < 600 for each in codes)
    # As in `{"found": false}`, or `{"order": 7, "refunded": false, "reason": "..."}`.
    flags = list(result.values())[: None if "reason" in result else 1]
    is_no = any(each is False for each in flags)
    return None if is_http_error or is_no or _TROUBLE.search(words) else True


def _unless_in_doubt(error: str) -> bool | None:
    return None if _IN_DOUBT.search(error) else False
