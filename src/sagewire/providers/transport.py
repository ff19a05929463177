"""HTTP for every hosted model: connections, proxies, deadlines and retries.

This is the only module that imports aiohttp, so it is imported when a client is made.
"""

import asyncio
import ipaddress
import logging
import re
import urllib.request
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TypeVar
from urllib.parse import SplitResult, parse_qsl, urlsplit

import aiohttp
import msgspec
from aiohttp.http_exceptions import HttpProcessingError

from sagewire.core.limits import MIB
from sagewire.providers.endpoint import Endpoint
from sagewire.providers.failures import Failure, refusal
from sagewire.stream.codec import decode, to_json

log = logging.getLogger("sagewire.providers")
T = TypeVar("T")

PATIENCE = 5
"""How many stall timeouts a model may take to begin, or to think, with nothing to show."""

_TICKS = 4
_CONNECT_SECONDS = 20
_LINGER_SECONDS = 0.05
_MAX_REFUSAL_BYTES = 1 << 16
_MAX_JSON_BYTES = 256 * MIB
_MAX_LOGGED_CHARS = 600
_SECRET_NAME = re.compile("(?i)key|token|secret|sig|code")
# aiohttp raises a bare RuntimeError on reading from a connection that has gone.
_BROKEN = (aiohttp.ClientError, HttpProcessingError, OSError, RuntimeError)


class Body:
    """A response's body, under a watchdog.

    aiohttp's `sock_read` sets a new timer at every read. This timer ticks four times in a stall
    timeout, and a read costs it nothing. Keep-alive comments end a silence but are no progress.
    """

    __slots__ = ("_heard", "_period", "_response", "_silent", "_timer", "content", "hasty", "idle")

    def __init__(self, response: aiohttp.ClientResponse, stall_timeout: float) -> None:
        self.content = response.content
        self.hasty = False
        """Whether the model is writing, so that one stall timeout of silence is too long."""
        self.idle: int | None = 0
        """Ticks since the last progress, or None while it is the consumer who keeps us waiting."""
        self._response = response
        self._period = stall_timeout / _TICKS
        self._heard = self._silent = 0
        self._timer = asyncio.get_running_loop().call_later(self._period, self._tick)

    async def read(self) -> bytes:
        """Whatever has arrived, or nothing at the body's proper end."""
        try:
            return await self.content.readany()
        except _BROKEN as error:
            # Once a connection breaks, no public method gives the bytes that came before the break.
            if rest := self.content._read_nowait(-1):
                return rest
            raise Failure("cut_short", type(error).__name__) from None

    async def read_all(self, limit: int) -> bytes:
        """The body, or a little more than `limit` bytes of it."""
        body = bytearray()
        while len(body) <= limit and (piece := await self.read()):
            body += piece
        return bytes(body)

    async def linger(self) -> None:
        """Wait a moment for the body's end, without which the connection cannot be used again."""
        if not self.content.is_eof():
            with suppress(Failure, *_BROKEN):
                async with asyncio.timeout(_LINGER_SECONDS):
                    await self.content.wait_eof()

    def close(self) -> None:
        """Close the socket at once. A body that was read to its end has given it back already."""
        self._timer.cancel()
        self._response.close()

    def _tick(self) -> None:
        heard, self._heard = self._heard, self.content.total_bytes
        self._silent = self._silent + 1 if heard == self._heard else 0
        if self.idle is not None:
            self.idle += 1
            if self.idle > _TICKS * PATIENCE or (
                self.hasty and min(self.idle - 1, self._silent) >= _TICKS
            ):
                self.content.set_exception(Failure("stalled"))
                return
        self._timer = asyncio.get_running_loop().call_later(self._period, self._tick)


class Transport:
    """Posts JSON to one endpoint."""

    def __init__(self, name: str, endpoint: Endpoint, stall_timeout: float, retries: int) -> None:
        url = urlsplit(endpoint.url)
        self._name = name
        self._url = endpoint.url
        self._stall_timeout = stall_timeout
        self._retries = retries
        self._pooled = False
        self._proxy = _proxy_for(url)
        self._headers = {"Content-Type": "application/json", **endpoint.headers}
        in_query = [value for key, value in parse_qsl(url.query) if _SECRET_NAME.search(key)]
        in_proxy = urlsplit(self._proxy or "").password
        self._secrets = list(filter(None, (endpoint.key, url.password, in_proxy, *in_query)))
        self._sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}

    async def open(self, payload: object) -> Body:
        """Make one attempt. Returns the body of a 200, which the caller closes, or raises."""
        # Rebinding frees the objects now. A model can take seconds to begin, for many at once.
        payload = to_json(payload, mended=True)
        try:
            async with asyncio.timeout(self._stall_timeout * PATIENCE):
                response = await self._post(payload)
        except aiohttp.ClientResponseError as error:
            raise Failure("unavailable", error.message, status=error.status) from None
        except aiohttp.ClientError as error:
            message = "The model's service cannot be reached. Check that it is up, and its URL."
            raise Failure(
                "unavailable", f"{type(error).__name__}: {error}", message=message
            ) from None
        except TimeoutError:
            raise Failure("stalled") from None
        body = Body(response, self._stall_timeout)
        if response.status == 200:
            return body
        body.hasty, said = True, b""
        try:
            with suppress(Failure):
                said = await body.read_all(_MAX_REFUSAL_BYTES)
        finally:
            body.close()
        raise refusal(response.status, response.headers, said)

    async def call(self, payload: object, decoder: "msgspec.json.Decoder[T]") -> T:
        """Post, with retries, and decode the reply."""
        attempts = count()
        while True:
            try:
                return await self._call_once(payload, decoder)
            except Failure as failure:
                self.report(failure)
                if not await self.back_off(failure, next(attempts)):
                    raise

    async def back_off(self, failure: Failure, attempt: int) -> bool:
        """Wait until it is time to try again, or return False if it never will be."""
        wait = failure.wait(attempt) if attempt < self._retries else None
        if wait is not None:
            await asyncio.sleep(wait)
        return wait is not None

    def report(self, failure: Failure) -> None:
        """Tell the operator what the service said, without the key."""
        detail = failure.detail or str(failure)
        for secret in self._secrets:
            detail = detail.replace(secret, "[key]")
        status = f" (HTTP {failure.status})" if failure.status else ""
        line = " ".join(detail[:_MAX_LOGGED_CHARS].split())
        log.warning("%s: %s%s: %s", self._name, failure.code, status, line)

    async def aclose(self) -> None:
        if session := self._sessions.pop(asyncio.get_running_loop(), None):
            await session.close()

    async def _post(self, payload: bytes) -> aiohttp.ClientResponse:
        # A redirect would carry the key, and the prompt, to an address that nobody chose.
        post = partial(
            self._session().post,
            self._url,
            data=aiohttp.BytesPayload(payload),
            headers=self._headers,
            proxy=self._proxy,
            allow_redirects=False,
        )
        if self._pooled:
            # A server may close a kept connection just as we use it, as llama.cpp does after
            # each stream. That is no failure, and needs no wait.
            with suppress(aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
                return await post()
        response = await post()
        self._pooled = True
        return response

    async def _call_once(self, payload: object, decoder: "msgspec.json.Decoder[T]") -> T:
        body = await self.open(payload)
        try:
            reply = await body.read_all(_MAX_JSON_BYTES)
        finally:
            body.close()
        try:
            return decode(decoder, reply)
        except ValueError as error:
            start = reply[:_MAX_REFUSAL_BYTES].decode(errors="replace")
            raise Failure("invalid_reply", f"{error}: {start}") from None

    def _session(self) -> aiohttp.ClientSession:
        # A session belongs to one loop, and a script may call asyncio.run more than once.
        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            self._sessions = {old: s for old, s in self._sessions.items() if not old.is_closed()}
            self._sessions[loop] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
                read_bufsize=1 << 16,
            )
        return self._sessions[loop]


def _proxy_for(url: SplitResult) -> str | None:
    """The environment's proxy, found once: aiohttp's `trust_env` asks a thread at each request."""
    host = str(url.hostname)
    with suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return None
    proxy = urllib.request.getproxies().get(url.scheme)
    if not proxy or urllib.request.proxy_bypass(url.netloc.rpartition("@")[2]):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
