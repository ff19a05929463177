"""The one loop behind every hosted chat model: ask, read, translate, guard, and try again."""

import logging
import re
from abc import abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence, Set
from typing import Any, ClassVar, Self, TypedDict

from sagewire.core.errors import InvalidInput
from sagewire.providers.endpoint import Endpoint
from sagewire.providers.failures import Failure
from sagewire.providers.history import Conversation
from sagewire.providers.reply import Reply
from sagewire.stream import BatchingProvider, Error, Guard, StreamEvent, StreamOptions

log = logging.getLogger("sagewire.providers")

Json = dict[str, Any]

NO_TOOLS = "no tools"


class Settings(TypedDict, total=False):
    """What every hosted client accepts. `extra_body` overrides keys of each request's JSON."""

    stall_timeout: float
    retries: int
    extra_body: Mapping[str, Any]


class Client:
    """A named connection to a hosted model. Close it, or use it in `async with`."""

    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        *,
        stall_timeout: float = 60,
        retries: int = 2,
        extra_body: Mapping[str, Any] | None = None,
    ) -> None:
        from sagewire.providers.transport import Transport

        if not stall_timeout > 0:
            raise InvalidInput(f"stall_timeout must be positive, not {stall_timeout}.")
        self.name = name
        self._extra_body = dict(extra_body or {})
        self._transport = Transport(name, endpoint, stall_timeout, retries)

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class HostedProvider(Client, BatchingProvider):
    """Its stream is well formed, and reports every failure as an `error` event."""

    CONCESSIONS: ClassVar[Mapping[str, re.Pattern[str]]] = {}
    """Changes to a request, each with the words of the refusal that calls for it.

    Models differ in what they accept, and a table of model names is soon out of date. So we ask
    for what is best, give way when told to, and remember what worked.
    """

    _conceded: frozenset[str] = frozenset()

    @abstractmethod
    def _request(self, chat: Conversation, options: StreamOptions, conceded: Set[str]) -> Json: ...

    @abstractmethod
    def _reply(self) -> Reply: ...

    async def batches(self, options: StreamOptions) -> AsyncGenerator[Sequence[StreamEvent], None]:
        guard, conceded, attempt, begun = Guard(), self._conceded, 0, False
        while True:
            reply, events = self._reply(), []
            try:
                body = await self._transport.open(self._payload(options, conceded))
                try:
                    self._remember(conceded)
                    while True:
                        events = reply.feed(await body.read())
                        if reply.over:
                            break
                        if events:
                            begun, body.idle = True, None
                            yield guard.feed(events)
                            events, body.idle, body.hasty = [], 0, not reply.thinking
                    if not reply.failure:
                        await body.linger()
                finally:
                    body.close()
            except Failure as raised:
                reply.fail(raised)
            if not (failure := reply.failure):
                break
            if not (begun or events) and (more := self._concession(failure, options, conceded)):
                conceded |= {more}
                continue
            self._transport.report(failure)
            if begun or events or not await self._transport.back_off(failure, attempt):
                events.append(Error(str(failure), failure.code))
                break
            attempt += 1
        yield guard.feed(events)

    def _payload(self, options: StreamOptions, conceded: Set[str]) -> Json:
        return self._request(Conversation.of(options), options, conceded) | self._extra_body

    def _concession(
        self, failure: Failure, options: StreamOptions, conceded: frozenset[str]
    ) -> str | None:
        if failure.status not in (400, 422, 500):
            return None
        for name, words in self.CONCESSIONS.items():
            if words.search(failure.detail) and (
                self._payload(options, conceded | {name}) != self._payload(options, conceded)
            ):
                log.warning("%s refused a request, so it is sent again with %s", self.name, name)
                return name
        return None

    def _remember(self, conceded: frozenset[str]) -> None:
        # A refusal can quote a request's own tools, so one client could switch off everyone's.
        self._conceded |= conceded - {NO_TOOLS}
