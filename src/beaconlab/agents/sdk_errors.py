"""Whether an exception from an agent function is worth a retry.

The function may call any SDK, and Beacon imports none of them to find out. They agree closely
enough on how they name their exceptions, and on where they keep the HTTP status and headers.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

from beaconlab.core.agent import CallFailed

_RATE_LIMIT = re.compile(r"RateLimit|TooManyRequests|ResourceExhausted|Throttling")
_TIMEOUT = re.compile(r"Timeout|DeadlineExceeded")
_OUTAGE = re.compile(
    r"Overloaded|(Service|Model)Unavailable|ServerError|Connect(ion)?Error|NetworkError"
    r"|RemoteProtocolError|ChunkedEncodingError|ClientPayloadError"
)
_NEVER_SENT = re.compile(r"ConnectError|ConnectorError|ConnectionRefused|Overloaded|Unavailable")
_SPENT = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|credit balance|out of credits|per[-_ ]?day"
    r"|\bdaily\b|(Quota|Budget)ExceededError",
    re.IGNORECASE,
)
# OpenAI says "exceeded your current quota" when credit has run out. Google says it for ordinary
# rate limits too, and its errors are recognised by their status.
_OVER_QUOTA, _GOOGLES_STATUS = "exceeded your current quota", "RESOURCE_EXHAUSTED"
RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_TRANSIENT_STATUSES = {408, 409, 425, 429, *range(500, 600)} - {501, 505}
GATEWAY_TIMEOUTS = (504, 524)  # The model behind the gateway may have gone on writing.


def failure_of(error: BaseException, described: str) -> CallFailed:
    """Classify an error, given in words as `described`. An unrecognised error stops the run."""
    if isinstance(error, BaseExceptionGroup):
        failures = [failure_of(each, described) for each in error.exceptions]
        return next((each for each in failures if each.kind == "unavailable"), failures[0])
    chain = list(with_causes(error))
    status = next(filter(None, map(_status, chain)), None)
    names = " ".join(kind.__name__ for each in chain for kind in type(each).__mro__)
    said = " ".join([names, *map(_text_of, chain)])
    is_spent = _SPENT.search(said) or (_OVER_QUOTA in said and _GOOGLES_STATUS not in said)
    if status == 402 or (is_spent and (status or _RATE_LIMIT.search(names))):
        return CallFailed("unavailable", f"It has no credit or quota left. {described}")
    if status and status not in _TRANSIENT_STATUSES:
        return CallFailed("unavailable", described)
    wait = next((max(0.0, each) for each in _waits(chain, said)), None)
    if status == 429 or _RATE_LIMIT.search(names):
        return CallFailed("rate_limit", described, wait)
    if _TIMEOUT.search(names):
        return CallFailed("transient", f"It timed out. {described}", wait, may_be_billed=True)
    if status or _OUTAGE.search(names):
        is_lost = status in GATEWAY_TIMEOUTS if status else not _NEVER_SENT.search(names)
        return CallFailed("transient", described, wait, may_be_billed=is_lost)
    if isinstance(chain[-1], BaseExceptionGroup):
        return failure_of(chain[-1], described)
    return CallFailed("unavailable", described)


def has_status(error: BaseException, statuses: Collection[int]) -> bool:
    return any(_status(each) in statuses for each in with_causes(error))


def with_causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and its `raise ... from` causes. An implicit `__context__` is not followed."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__


def _status(error: BaseException) -> int | None:
    places = (error, _attribute(error, "response"))
    given = (_attribute(p, name) for p in places for name in ("status_code", "code", "status"))
    return next((each for each in given if isinstance(each, int) and 400 <= each < 600), None)


def _text_of(error: BaseException) -> str:
    body, text = _attribute(error, "body"), _attribute(_attribute(error, "response"), "text")
    return f"{error} {body or ''} {text if isinstance(text, str) else ''}"


def _waits(chain: list[BaseException], said: str) -> Iterator[float]:
    """Every retry delay that the errors give, in seconds, with the most exact first."""
    for error in chain:
        response = _attribute(error, "response")
        headers = _attribute(response, "headers") or _attribute(error, "headers")
        items = headers.items() if isinstance(headers, Mapping) else ()
        named = {str(name).lower(): value for name, value in items}
        with suppress(KeyError, ValueError):
            yield float(named["retry-after-ms"]) / 1000
        for given in (named.get("retry-after"), _attribute(error, "retry_after")):
            with suppress(TypeError, ValueError):
                yield float(given)  # type: ignore[arg-type]
            with suppress(TypeError, ValueError):
                yield parsedate_to_datetime(str(given)).timestamp() - time()
    yield from map(float, RETRY_DELAY.findall(said))


def _attribute(holder: object, name: str) -> Any:
    try:
        return getattr(holder, name, None)
    except Exception:  # A property may raise, as a response's text does before it has been read.
        return None
