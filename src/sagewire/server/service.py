"""What every route works with."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from starlette.requests import Request

from sagewire.chat import Chat
from sagewire.core.scope import Scope
from sagewire.core.syncing import SyncReport
from sagewire.sage import RagSage
from sagewire.server.streaming import Pacing


@dataclass
class SyncStatus:
    """How far the running sync is, and the report of the last one that found any news."""

    state: Literal["syncing", "idle", "failed"] = "idle"
    done: int = 0
    total: int = 0
    report: SyncReport = field(default_factory=SyncReport)

    def advance(self, done: int, total: int) -> None:
        self.state, self.done, self.total = "syncing", done, total

    def finish(self, report: SyncReport) -> None:
        old = self.report
        files = sorted(old.added + old.changed + old.unchanged)
        if report != replace(old, added=[], changed=[], removed=[], unchanged=files):
            self.report = report
        self.state = "idle"

    def fail(self) -> None:
        self.state = "failed"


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
    sync: SyncStatus = field(default_factory=SyncStatus)

    def filtered(self, filters: dict[str, Any] | None) -> Scope:
        """A request may narrow the server's scope, and never widen it."""
        return self.scope.narrowed(filters) if filters else self.scope


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
