"""Runs an app on a loopback port."""

import asyncio
import errno
import gc
import logging
import signal
import socket
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from sagewire.core.errors import InvalidInput
from sagewire.server.same_site import is_loopback
from sagewire.server.streaming import LAST_FRAME_SECONDS, Pacing

_ALLOCATIONS_PER_COLLECTION = 10_000
_BACKLOG = 4096
_OPEN_FILES = 65_536
_SHUTDOWN_SECONDS = 5


def listen(host: str, port: int, pacing: Pacing) -> socket.socket:
    """Bind before anything slow happens, so that a busy port is reported at once."""
    if not is_loopback(host):
        raise InvalidInput(
            f"The server has no access control, so it listens only on loopback, not on {host!r}. "
            "Use --host 127.0.0.1."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=_BACKLOG)
    except OSError as error:
        busy = error.errno == errno.EADDRINUSE
        cause = "it is already in use. Choose another with --port" if busy else error.strerror
        raise InvalidInput(f"Cannot listen on port {port} of {host}: {cause}.") from error
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Closing a socket waits for its unsent bytes, for ever if the client never reads them.
        milliseconds = int(2000 * pacing.send_deadline)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
    return listener


def allow_many_connections() -> None:
    """A relayed stream holds two sockets, and a process often starts with room for 1,024 or 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would raise the signal again after shutting down, before the store is closed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
        await super().shutdown(sockets)
        # uvicorn does not wait for what it cancels, and each stream has its `error` to send.
        if requests := self.server_state.tasks:
            for request in requests:
                if not request.cancelling():
                    request.cancel()
            await asyncio.wait(requests, timeout=LAST_FRAME_SECONDS)


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """uvicorn would log a traceback for each request that it cancelled itself."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


async def run_beside(
    app: ASGIApp, listener: socket.socket, work: Coroutine[Any, Any, None]
) -> None:
    """Serve until SIGINT or SIGTERM, while `work` runs. If it fails, stop and raise its error."""
    server = _Server(
        uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
    )

    def stop_on_failure(task: asyncio.Task[None]) -> None:
        server.should_exit |= not task.cancelled() and task.exception() is not None

    # What exists by now lives as long as the process, and what a stream makes lives for seconds.
    # Either way, looking it over at Python's usual pace finds nothing to free.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    working = asyncio.create_task(work)
    working.add_done_callback(stop_on_failure)
    await server.serve([listener])
    working.cancel()
    await asyncio.wait([working])
    if not working.cancelled():
        working.result()
