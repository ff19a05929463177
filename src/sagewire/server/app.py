"""The routes, and what stands in front of them."""

from collections.abc import Collection

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from sagewire.chat import Chat
from sagewire.chat.chat import DEFAULT_SCOPE
from sagewire.core.errors import SagewireError
from sagewire.core.scope import Scope
from sagewire.server import documents, questions
from sagewire.server.chat import ChatEndpoint
from sagewire.server.failures import failure_response, json_response
from sagewire.server.same_site import SameSiteOnly
from sagewire.server.service import Service, service_of
from sagewire.server.streaming import Pacing

_DOCUMENT_ROUTES = (
    Route("/api/ask", questions.ask, methods=["GET", "POST"]),
    Route("/api/search", questions.search, methods=["POST"]),
    Route("/api/documents", documents.list_or_upload, methods=["GET", "POST"]),
    Route("/api/documents/{id}", documents.delete, methods=["DELETE"]),
    Route("/api/documents/{id}/pages/{number:int}", documents.page),
    Route("/api/sync", documents.sync_status),
)


def create_app(service: Service, *, allow_origins: Collection[str] = ()) -> ASGIApp:
    """`allow_origins` are the other sites whose pages may call the API."""
    chat = service.chat or service.sage.chat()
    rest = _routed(*_DOCUMENT_ROUTES, Route("/readyz", _ready), Route("/", _hint))
    rest.state.service = service
    endpoint = ChatEndpoint(chat, service.scope, service.pacing, service.ready)
    return _app(endpoint, rest, allow_origins)


def create_chat_app(
    chat: Chat,
    scope: Scope = DEFAULT_SCOPE,
    *,
    pacing: Pacing | None = None,
    allow_origins: Collection[str] = (),
) -> ASGIApp:
    """An app with `/api/chat`, and no routes for documents."""
    rest = _routed(
        *(Route(route.path, _no_documents, methods=route.methods) for route in _DOCUMENT_ROUTES),
        Route("/readyz", _ready_at_once),
        Route("/", _chat_hint),
    )
    return _app(ChatEndpoint(chat, scope, pacing or Pacing()), rest, allow_origins)


def _app(chat: ChatEndpoint, rest: Starlette, allow_origins: Collection[str]) -> ASGIApp:
    middleware = [Middleware(SameSiteOnly, allow_origins)]
    if allow_origins:
        cors = Middleware(CORSMiddleware, allow_origins, allow_methods="*", allow_headers="*")
        middleware.append(cors)
    # The chat reports its own failures, so its tokens skip Starlette's two layers for that.
    return Router([Route("/api/chat", chat)], default=rest, middleware=middleware)


def _routed(*routes: Route) -> Starlette:
    return Starlette(
        routes=[*routes, Route("/healthz", _alive)],
        exception_handlers={
            HTTPException: failure_response,
            SagewireError: failure_response,
            ClientDisconnect: _nobody_to_tell,
            Exception: failure_response,
        },
    )


async def _alive(request: Request) -> Response:
    return json_response({"status": "alive"})


async def _ready(request: Request) -> Response:
    if not service_of(request).ready.is_set():
        raise HTTPException(503, "The first sync is not done, or the models are still loading.")
    return await _ready_at_once(request)


async def _ready_at_once(request: Request) -> Response:
    return json_response({"status": "ready"})


async def _hint(request: Request) -> Response:
    example = f"curl -N {request.base_url}api/ask -G --data-urlencode 'question=…'"
    return PlainTextResponse(f"sagewire is running. Ask it a question:\n\n    {example}\n")


async def _chat_hint(request: Request) -> Response:
    body = '{"messages": [{"role": "user", "parts": [{"type": "text", "text": "Hello"}]}]}'
    example = f"curl -N {request.base_url}api/chat --json '{body}'"
    return PlainTextResponse(f"sagewire is running. Chat with it:\n\n    {example}\n")


async def _no_documents(request: Request) -> Response:
    raise HTTPException(404, "This server has no documents. Serve without --no-documents for them.")


async def _nobody_to_tell(request: Request, error: Exception) -> Response:
    return Response(status_code=400)
