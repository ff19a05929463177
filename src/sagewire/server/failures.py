"""What a client is told when something fails."""

import logging

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from sagewire.core import errors
from sagewire.stream import to_json

logger = logging.getLogger(__name__)

_CLIENT_FAULTS = (
    (errors.TooLarge, 413, "too_large"),
    (errors.InvalidInput, 400, "invalid_input"),
    (errors.UnsupportedFormat, 415, "unsupported_format"),
    (errors.UnreadableDocument, 422, "unreadable_document"),
)


def json_response(body: object, status: int = 200) -> Response:
    return Response(
        to_json(body), status, {"x-content-type-options": "nosniff"}, "application/json"
    )


def describe(error: Exception) -> tuple[int, str, str]:
    """A status, a code and a safe message. The server's own troubles go to its log instead."""
    for kind, status, code in _CLIENT_FAULTS:
        if isinstance(error, kind):
            return status, code, str(error)
    if isinstance(error, errors.ModelError):
        return 502, error.code, str(error)
    if isinstance(error, errors.SagewireError):
        logger.error("%s", error)
        return 503, "unavailable", errors.UNAVAILABLE_MESSAGE
    logger.error("A request failed", exc_info=error)
    return 500, "internal", "The server failed. Its log says why."


async def failure_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = json_response({"error": error.detail}, error.status_code)
        response.headers.update(error.headers or {})
        return response
    status, _, message = describe(error)
    return json_response({"error": message}, status)
