"""What a service's failure means. Its own words go to the log, and ours to the client."""

import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from sagewire.core.errors import ModelError
from sagewire.stream import from_json, to_json

MAX_RETRY_WAIT = 60.0
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.5, 8.0
_MAX_DETAIL_CHARS = 1 << 14

_MESSAGES = {
    "blocked": "The model's service withheld the reply.",
    "context_length": "The input is too long for the model. Shorten it or start a new chat.",
    "cut_short": "The connection to the model ended before the reply did.",
    "invalid_reply": "The model's service sent something unreadable. Check the base URL.",
    "model_not_found": "The service has no such model. Check its name and the base URL.",
    "provider_error": "The model's service failed while it was replying.",
    "quota": "The account with the model's service is out of credit.",
    "rate_limited": "The model's service is limiting requests. Try again shortly.",
    "rejected": "The model's service refused the request. The server's log has its reason.",
    "stalled": "The model stopped responding.",
    "token_limit": "The reply was cut off at the model's token limit.",
    "unauthorized": "The model's service refused the API key.",
    "unavailable": "The model's service is unavailable. Try again shortly.",
}
_TRANSIENT = ("cut_short", "provider_error", "rate_limited", "unavailable")
_CODES = {
    401: "unauthorized",
    402: "quota",
    403: "unauthorized",
    404: "model_not_found",
    408: "unavailable",
    409: "unavailable",
    413: "context_length",
    429: "rate_limited",
}
# An error inside a 200 has no status of its own, but its type or code implies one.
_IMPLIED_STATUS = {
    "authentication_error": 401,
    "billing_error": 402,
    "insufficient_quota": 402,
    "invalid_prompt": 400,
    "invalid_request_error": 400,
    "not_found_error": 404,
    "overloaded_error": 529,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}
_TELLING_WORDS = {
    "quota": re.compile(r"insufficient_quota|credit balance is too low"),
    "unauthorized": re.compile(r"API_KEY_INVALID"),
    "blocked": re.compile(r'"code":"(content_filter|content_policy_violation)"'),
    "context_length": re.compile(
        r"context[ _](length|size|window)|prompt is too long|maximum number of tokens", re.I
    ),
}


class Failure(ModelError):
    """`detail` is what the service said. It may quote a key or a prompt, so it is never shown."""

    def __init__(
        self, code: str, detail: str = "", *, message: str = "", status: int | None = None
    ) -> None:
        super().__init__(message or _MESSAGES[code], code=code)
        self.detail = detail
        self.status = status
        self.transient = code in _TRANSIENT
        self.retry_after: float | None = None

    def wait(self, attempt: int) -> float | None:
        """Seconds to wait after failed attempt 0, 1, 2…, or None if trying again is pointless."""
        if not self.transient:
            return None
        if self.retry_after is not None:
            return self.retry_after if self.retry_after <= MAX_RETRY_WAIT else None
        return min(_FIRST_BACKOFF * 2.0**attempt, _LONGEST_BACKOFF) * random.uniform(0.75, 1)


def reported(body: bytes, status: int | None = None) -> Failure:
    """The failure that an error body describes. Without a status, it came inside a 200."""
    try:
        error = from_json(body)
        detail = to_json(error := _innermost(error)).decode()
    except ValueError:
        error, detail = None, body.decode(errors="replace")
    detail = detail[:_MAX_DETAIL_CHARS]
    implied = status or _implied_status(error)
    if implied is None:
        code = "provider_error"
    else:
        code = _CODES.get(implied, "unavailable" if implied >= 500 else "rejected")
    # llama.cpp and Ollama answer 500 to a request that the model can never serve.
    if implied == 500 and re.search("not support", detail):
        code = "rejected"
    if code != "unavailable":
        told = (name for name, words in _TELLING_WORDS.items() if words.search(detail))
        code = next((name for name in told if code != "rate_limited" or name == "quota"), code)
    return Failure(code, detail, status=status)


def refusal(status: int, headers: Mapping[str, str], body: bytes) -> Failure:
    """The failure of a response that is not a 200."""
    if 300 <= status < 400:
        message = "The model's service answered with a redirect. Use its final address instead."
        return Failure("rejected", headers.get("location", ""), message=message, status=status)
    failure = reported(body, status)
    failure.retry_after = _retry_after(headers)
    if (advice := headers.get("x-should-retry")) in ("true", "false"):
        failure.transient = advice == "true"
    return failure


def _innermost(body: object) -> object:
    if isinstance(body, list) and body:
        body = body[0]
    return (body.get("error") or body) if isinstance(body, dict) else body


def _implied_status(error: object) -> int | None:
    if not isinstance(error, dict):
        return None
    for key in ("status_code", "code", "type"):
        value = str(error.get(key))
        if re.fullmatch("[45][0-9][0-9]", value):
            return int(value)
        if value in _IMPLIED_STATUS:
            return _IMPLIED_STATUS[value]
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * seconds)
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
