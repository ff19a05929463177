"""`/api/ask` and `/api/search`."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from typing import Annotated, Any, assert_never

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from sagewire.core.answers import (
    AnswerComplete,
    AnswerEvent,
    AnswerToken,
    Citation,
    Turn,
    Usage,
    checked_question,
)
from sagewire.core.limits import MAX_SEARCH_RESULTS
from sagewire.sage.reports import result_json
from sagewire.server.bodies import json_body
from sagewire.server.failures import describe, json_response
from sagewire.server.service import service_of
from sagewire.server.streaming import EventStream
from sagewire.stream import to_json


class Question(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt `filters` must not quietly mean "everything", so unknown keys are refused."""

    question: str
    history: list[Turn] | None = None
    filters: dict[str, Any] | None = None


class Search(msgspec.Struct, forbid_unknown_fields=True):
    query: str
    k: Annotated[int, msgspec.Meta(ge=1, le=MAX_SEARCH_RESULTS)] = 5
    filters: dict[str, Any] | None = None


async def ask(request: Request) -> Response:
    service = service_of(request)
    if request.method == "POST":
        asked, tail = await json_body(request, Question), b"\n\n"
    elif "last-event-id" in request.headers:
        # An EventSource comes back whenever a body ends. It shows that by sending the id that
        # its frames were given below, and 204 is the one polite way to tell it to stop.
        return Response(status_code=204)
    else:
        asked, tail = Question(request.query_params.get("question", "")), b"\nid: asked\n\n"
    question, scope = checked_question(asked.question), service.filtered(asked.filters)

    has_ended = False

    async def frames() -> AsyncGenerator[tuple[str, object], None]:
        nonlocal has_ended
        async with aclosing(
            service.sage.stream(question, scope, history=asked.history or ())
        ) as events:
            async for event in events:
                has_ended = isinstance(event, AnswerComplete)
                yield _named(event)

    def fail(error: Exception) -> tuple[str, object] | None:
        _, code, message = describe(error)
        return None if has_ended else ("error", {"message": message, "code": code})

    def encode(frame: tuple[str, object] | None) -> bytes:
        return (
            b"event: %b\ndata: %b%b" % (frame[0].encode(), to_json(frame[1]), tail)
            if frame
            else b""
        )

    return EventStream(frames(), service.pacing, encode=encode, fail=fail, after=service.ready)


async def search(request: Request) -> Response:
    service, asked = service_of(request), await json_body(request, Search)
    query, scope = checked_question(asked.query), service.filtered(asked.filters)
    await service.ready.wait()
    found = await service.sage.search(query, scope, k=asked.k)
    return json_response({"results": [result_json(one) for one in found]})


def _named(event: AnswerEvent) -> tuple[str, dict[str, Any]]:
    match event:
        case AnswerToken():
            return "token", {"text": event.text}
        case Citation():
            return "citation", asdict(event)
        case Usage():
            return "usage", asdict(event)
        case AnswerComplete():
            return "complete", {
                "outcome": event.outcome,
                "grounded": event.grounded,
                "text": event.text,
                "unsupported": event.unsupported,
            }
    assert_never(event)
