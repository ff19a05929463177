"""The routes, and what stands in front of them."""

from collections.abc import Collection

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from sagewire.core.errors import SagewireError
from sagewire.server import documents, questions
from sagewire.server.failures import failure_response, json_response
from sagewire.server.same_site import SameSiteOnly
from sagewire.server.service import Service, service_of


def create_app(service: Service, *, allow_origins: Collection[str] = ()) -> Starlette:
    """`allow_origins` are the other sites whose pages may call the API."""
    middleware = [Middleware(SameSiteOnly, allow_origins)]
    if allow_origins:
        cors = Middleware(CORSMiddleware, allow_origins, allow_methods="*", allow_headers="*")
        middleware.append(cors)
    app = Starlette(
        routes=[
            Route("/api/ask", questions.ask, methods=["GET", "POST"]),
            Route("/api/search", questions.search, methods=["POST"]),
            Route("/api/documents", documents.list_or_upload, methods=["GET", "POST"]),
            Route("/api/documents/{id}", documents.delete, methods=["DELETE"]),
            Route("/api/documents/{id}/pages/{number:int}", documents.page),
            Route("/healthz", _alive),
            Route("/readyz", _ready),
            Route("/", _hint),
        ],
        middleware=middleware,
        exception_handlers={
            HTTPException: failure_response,
            SagewireError: failure_response,
            ClientDisconnect: _nobody_to_tell,
            Exception: failure_response,
        },
    )
    app.state.service = service
    return app


async def _alive(request: Request) -> Response:
    return json_response({"status": "alive"})


async def _ready(request: Request) -> Response:
    if not service_of(request).ready.is_set():
        raise HTTPException(503, "The first sync is not done, or the models are still loading.")
    return json_response({"status": "ready"})


async def _hint(request: Request) -> Response:
    example = f"curl -N {request.base_url}api/ask -G --data-urlencode 'question=…'"
    return PlainTextResponse(f"sagewire is running. Ask it a question:\n\n    {example}\n")


async def _nobody_to_tell(request: Request, error: Exception) -> Response:
    return Response(status_code=400)
