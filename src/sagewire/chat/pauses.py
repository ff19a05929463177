"""Runs that ended to wait for the client, kept until its next request carries the answers."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from sagewire.chat.approval import Approval
from sagewire.chat.documents import Sources
from sagewire.core.limits import MIB
from sagewire.core.scope import Scope
from sagewire.stream import AskConfig, Message, ToolCallPart, ToolResultPart


@dataclass(frozen=True, slots=True)
class Wait:
    """One thing that the client must answer: a call of its own tool, or a question.

    `id` is what the client sees. It is ours and cannot be guessed, unlike a model's `call_0`.
    `call` is None for a question that a custom provider asked by itself.
    """

    id: str
    call: ToolCallPart | None
    question: AskConfig | None = None
    approval: Approval | None = None


@dataclass(frozen=True, slots=True)
class Pause:
    """`turn` is all that followed the user's message, ending with the reply that made the calls."""

    scope: Scope
    turn: Sequence[Message]
    results: Sequence[ToolResultPart]
    waits: Sequence[Wait]
    sources: Sources

    def size(self) -> int:
        parts = [*self.results, *(part for message in self.turn for part in message.parts)]
        states = [replay.state for part in parts if (replay := getattr(part, "replay", None))]
        return len(repr((parts, states, self.sources)))


class Pauses:
    """Keeps each pause for `seconds`, in this process. Past either limit the oldest ones go."""

    def __init__(
        self, *, seconds: float = 3600, max_count: int = 10_000, max_chars: int = 64 * MIB
    ) -> None:
        self._seconds, self._max_count, self._max_chars = seconds, max_count, max_chars
        self._by_age: deque[tuple[float, int, Pause]] = deque()
        self._by_wait: dict[str, Pause] = {}
        self._chars = 0

    def keep(self, pause: Pause) -> None:
        size = pause.size()
        # One huge turn must not push out everybody else's.
        if size <= self._max_chars // 4:
            self._by_age.append((time.monotonic() + self._seconds, size, pause))
            self._by_wait |= {wait.id: pause for wait in pause.waits}
            self._chars += size
        self._trim()

    def find(self, scope: Scope, wait_id: str) -> Pause | None:
        self._trim()
        pause = self._by_wait.get(wait_id)
        return pause if pause and pause.scope == scope else None

    def _trim(self) -> None:
        while self._by_age and (
            self._by_age[0][0] <= time.monotonic()
            or len(self._by_age) > self._max_count
            or self._chars > self._max_chars
        ):
            _, size, pause = self._by_age.popleft()
            self._chars -= size
            for wait in pause.waits:
                del self._by_wait[wait.id]
