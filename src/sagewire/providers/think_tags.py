"""Telling reasoning from the answer, for models that write it between <think> tags."""

from collections.abc import Callable
from enum import Enum, auto

_OPEN, _CLOSE = "<think>", "</think>"


class _Place(Enum):
    START = auto()
    THOUGHT = auto()
    GAP = auto()
    ANSWER = auto()


class ThinkTags:
    """Only a tag that opens the reply counts, so an answer can still talk about the tags.

    `inside` is for chat templates that write the opening tag into the prompt.
    """

    __slots__ = ("_held", "_inside", "_place", "_say", "_space", "_think", "answering")

    def __init__(
        self, think: Callable[[str], None], say: Callable[[str], None], *, inside: bool = False
    ) -> None:
        self.answering = False
        self._think, self._say = think, say
        self._inside = inside
        self._place = _Place.START
        self._held = ""
        self._space: list[str] = []

    def feed(self, text: str) -> None:
        text, self._held = self._held + text, ""
        if self._place is _Place.START:
            text = self._start(text)
        if self._place is _Place.THOUGHT:
            text = self._thought(text)
        if self._place is _Place.GAP and (text := text.lstrip()):
            self._place = _Place.ANSWER
        if self._place is _Place.ANSWER:
            self.answering = True
            self._say(text)

    def flush(self) -> None:
        """What was held back as the possible start of a tag turned out to be none."""
        if self._held:
            thought = self._inside or self._place is _Place.THOUGHT
            (self._think if thought else self._say)("".join(self._space) + self._held)
            self._held = ""

    def _start(self, text: str) -> str:
        words = text.lstrip()
        self._space.append(text[: len(text) - len(words)])
        for tag, place in ((_OPEN, _Place.THOUGHT), (_CLOSE, _Place.GAP)):
            if words.startswith(tag):
                self._place, self._space = place, []
                return words[len(tag) :]
            if tag.startswith(words):
                self._held = words
                return ""
        self._place = _Place.THOUGHT if self._inside else _Place.ANSWER
        text, self._space = "".join(self._space) + words, []
        return text

    def _thought(self, text: str) -> str:
        thought, closed, rest = text.partition(_CLOSE)
        if closed:
            self._place = _Place.GAP
        elif (at := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[at:]):
            thought, self._held = thought[:at], thought[at:]
        if thought:
            self._think(thought)
        return rest
