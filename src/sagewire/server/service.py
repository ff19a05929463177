"""What every route works with."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request

from sagewire.chat import Chat
from sagewire.core.scope import Scope
from sagewire.sage import RagSage
from sagewire.server.streaming import Pacing


@dataclass(frozen=True)
class Service:
    """`ready` is set once the first sync is done and the models are warm.

    `chat` serves `/api/chat`, in place of a plain `sage.chat()`.
    """

    sage: RagSage
    scope: Scope
    pacing: Pacing = field(default_factory=Pacing)
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    chat: Chat | None = None

    def filtered(self, filters: dict[str, Any] | None) -> Scope:
        """A request may narrow the server's scope, and never widen it."""
        return self.scope.with_filters(**filters) if filters else self.scope


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
