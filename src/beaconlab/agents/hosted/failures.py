"""Turns a provider's error into a `CallFailed`, or into a reply if the model's output caused it."""

import re
from decimal import Decimal
from typing import Any

import aiohttp
import httpx2
from pydantic_ai import exceptions as errors
from pydantic_ai.messages import ModelResponse
from pydantic_ai.usage import RequestUsage

from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.agents.hosted.repairs import MISSING_FIELD
from beaconlab.agents.sdk_errors import GATEWAY_TIMEOUTS, RETRY_DELAY, with_causes
from beaconlab.core.agent import CallFailed, Request

LONGEST_DETAIL = 500
NOT_SENT = (
    *(aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError),
    *(httpx2.ConnectError, httpx2.ConnectTimeout),
)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# pydantic-ai classifies the major providers' errors. These patterns cover other servers' wordings.
BLOCKED = _any_of(
    r"content[_ ](management )?(filter|policy)",
    r"usage polic",
    r"(cyber|bio)_policy",
    r"for safety reasons",
    r"data_inspection_failed",
    r"content exists risk",
    r"prohibited_content",
    r"flagged (for|by|as)",
)
NO_TOOLS = _any_of(
    r"(not|n't) support (tool|function)(s\b| use| call)",
    r"no endpoints found that support tool use",
    r"(tools|(tool|function)[ _](use|call(s|ing)))\W{1,2}(is |are )?(not |un)(supported|enabled)",
    r"enable-auto-tool-choice",
    r"requires --jinja",
)
NO_IMAGES = _any_of(
    r"(not|n't|that) support (\w+ )?(image|vision|multi-?modal)",
    r"(image|vision)[\w ]{0,20}\W{1,2}(is |are )?(not |un|only )(supported|enabled)",
    r"not a (multi-?modal|vision)",
    r"required for image input",
    r"unknown variant \W*image_url",
    r"content must be a string",
)
TOO_LONG = _any_of(
    r"context[_ ](length|window|size|limit)",
    r"maximum (model|prompt) length",
    r"(prompt|input) is too long",
    r"request too large",
    r"reduce the length of the messages",
    r"input token count",
)
OUT_OF_CREDIT = _any_of(
    r"insufficient[_ ](quota|balance|credit|funds)",
    r"credit[_ ]balance",
    r"(billing_hard|spend|usage)_limit_(reached|exceeded)",
    r"out of credits",
    r"per[-_ ]?day",
    r"\bdaily\b",
)
BAD_SETUP = _any_of(
    r"(unsupported|unknown|unrecognized|invalid)[_ ](parameter|request argument)",
    r"unsupported[_ ]value",
    r"temperature|top_p|top_k|max_(completion_|output_)?tokens|reasoning.effort",
    r"api.key",
    r"(invalid|unknown|not a valid) model|model_not_found",
)


def as_response(error: Exception) -> ModelResponse | None:
    """Turn an error into a reply if it reports a content filter or an unparsable tool call."""
    if not isinstance(error, errors.ModelAPIError):
        return None
    fields = _error_object(error.body)
    code = fields.get("code")
    if code == "tool_use_failed":
        details = {"finish_reason": code, "unparsed": str(fields.get("failed_generation") or "")}
        return ModelResponse([], usage=_unbilled(), provider_details=details)
    # A 403 that cites a policy usually means a suspended account, not a blocked conversation. The
    # exception is OpenRouter's 403 whose metadata says what was flagged.
    metadata = fields.get("metadata")
    is_flagged = isinstance(metadata, dict) and bool(metadata.keys() & {"reasons", "flagged_input"})
    no_access = isinstance(error, errors.ModelAuthenticationError | errors.ModelConnectionError)
    if no_access or not (is_flagged or _status(error) in (None, 400, 422, 451)):
        return None
    code = code if isinstance(code, str) else error.provider_error_code or ""
    if blocked := BLOCKED.search(f"{code} {_error_text(error)}"):
        details = {"finish_reason": code or blocked[0]}
        return ModelResponse(
            [], usage=_unbilled(), finish_reason="content_filter", provider_details=details
        )
    return None


def mark_if_unbilled(response: ModelResponse, status: int | None) -> None:
    """Set the cost to zero if pydantic-ai built this response from an error.

    It does so for Azure's content filter and Groq's unparsable tool calls. `status` is the HTTP
    status, or None if the SDK used its own HTTP client.
    """
    was_error = status >= 400 if status else response.finish_reason == "error"
    if was_error and not response.usage.input_tokens:
        response.usage = _unbilled()


def _unbilled() -> RequestUsage:
    """An error costs nothing, whereas a reply that has no usage has an unknown cost."""
    return RequestUsage(cost=Decimal(0))


def classify(error: Exception, model: str, secrets: Secrets, request: Request) -> CallFailed:
    """The `CallFailed` whose kind tells the runner to retry, give up on the trial, or stop."""
    is_first_turn = all(each.role != "assistant" or each.scripted for each in request.messages)
    detail = secrets.clean_error(_detail(error))[:LONGEST_DETAIL].rstrip(".")
    status = _status(error)
    wait = _retry_after(error)
    text = _error_text(error)

    def message(cause: str, fix: str = "") -> str:
        return f"{model} {cause} ({f'HTTP {status}: ' if status else ''}{detail}). {fix}".strip()

    if any(each.pictures for each in request.messages) and NO_IMAGES.search(text):
        fix = "Choose a model that can, or set medium=text."
        return CallFailed("incompatible", message("cannot see images", fix))
    if isinstance(error, errors.ModelFeatureUnsupportedError) or NO_TOOLS.search(text):
        fix = "Choose a model that can, or turn on tool calling in its server."
        return CallFailed("incompatible", message("cannot call tools", fix))
    over_quota = isinstance(error, errors.ModelQuotaExceededError)
    if over_quota or status == 402 or OUT_OF_CREDIT.search(text):
        fix = "Add credit, or wait for the quota to reset."
        return CallFailed("unavailable", message("has no credit or quota left", fix))
    if status == 429 or isinstance(error, errors.ModelRateLimitError):
        return CallFailed("rate_limit", message("is rate limited"), wait)
    if status in (401, 403) or isinstance(error, errors.ModelAuthenticationError):
        fix = "Check the API key, and that it may use this model."
        return CallFailed("unavailable", message("refused the credentials", fix))
    if status == 404 or isinstance(error, errors.ModelNotFoundError):
        fix = "Check the model's name and the base URL."
        return CallFailed("unavailable", message("was not found", fix))
    overflow = isinstance(error, errors.ModelContextWindowExceededError)
    if overflow or status == 413 or TOO_LONG.search(text):
        return CallFailed("trial", message("cannot fit the conversation in its context"))
    if status is not None and 300 <= status < 400:
        return CallFailed("unavailable", message("has moved", "Check the base URL."))
    if status == 400 and MISSING_FIELD.search(text):  # `RepairingTransport` fixes the retry.
        return CallFailed("transient", message("needs the reasoning of an earlier turn"))

    rejected = isinstance(error, errors.ModelRequestRejectedError | errors.UserError)
    if rejected or (status is not None and 400 <= status < 500 and status not in (408, 409, 425)):
        # After the first turn, this conversation is a likelier cause than the setup, so only the
        # trial fails and the run goes on.
        if is_first_turn or BAD_SETUP.search(text):
            fix = "Check the model's name and parameters."
            return CallFailed("unavailable", message("rejected the request", fix))
        return CallFailed("trial", message("rejected this conversation"))
    was_sent = not any(isinstance(each, NOT_SENT) for each in with_causes(error))
    may_be_billed = status in GATEWAY_TIMEOUTS or (status is None and was_sent)
    return CallFailed("transient", message("gave no reply"), wait, may_be_billed)


def _error_object(body: object) -> dict[str, Any]:
    """The error object in a body, which some SDKs have already unwrapped."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {}
    error = body.get("error", body)
    return error if isinstance(error, dict) else {"message": error}


def _status(error: Exception) -> int | None:
    if isinstance(error, errors.ModelHTTPError):
        return error.status_code
    if isinstance(status := getattr(error.__cause__, "status_code", None), int):
        return status  # For a redirect, only the SDK's error has the status.
    # A gateway that fails after sending its 200 header puts the real status in the body.
    code = _error_object(getattr(error, "body", None)).get("code")
    return code if isinstance(code, int) and 400 <= code < 600 else None


def _retry_after(error: Exception) -> float | None:
    waits = [getattr(error, "retry_after", None)]
    # pydantic-ai reads `Retry-After` as a date or whole seconds. Some servers send fractions.
    if isinstance(error, errors.ModelHTTPError):
        header = (error.headers or {}).get("retry-after", "")
        waits.append(float(header) if re.fullmatch(r"\d+\.\d+", header) else None)
    # Gemini gives the delay in the body, which a gateway may quote as a string inside its own.
    if delay := RETRY_DELAY.search(_error_text(error)):
        waits.append(float(delay[1]))
    return max((wait for wait in waits if wait is not None), default=None)


def _error_text(error: Exception) -> str:
    """The provider's error text, without the rest of a 200 body, which may be model output."""
    if isinstance(error, errors.ModelHTTPError):
        return str(error.body)
    if isinstance(error, errors.ModelAPIError) and isinstance(error.body, dict):
        return str(error.body.get("error", ""))
    return str(error) if getattr(error, "provider_error_code", None) else ""


def _detail(error: Exception) -> str:
    if isinstance(error, TimeoutError | errors.ModelTimeoutError) and _status(error) is None:
        return "timed out"
    if isinstance(error, errors.ModelConnectionError) and error.__cause__:
        return str(error.__cause__.__cause__ or error)  # The SDKs say only "Connection error".
    if isinstance(error, errors.ModelAPIError):
        return str(_error_object(error.body).get("message") or error.body or error)
    return f"{type(error).__name__}: {error}"
