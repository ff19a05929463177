"""OpenAI chat completions, and the many servers that imitate it: the reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from sagewire.providers.failures import Failure, reported
from sagewire.providers.hosted import Json
from sagewire.providers.reply import Call, Reply
from sagewire.providers.think_tags import ThinkTags
from sagewire.stream import Replay, TokenUsage, from_json, to_json
from sagewire.stream.codec import decode

OWNER = "openai-chat"

# Servers pass on their model's own finish reasons, such as "content_filter: RECITATION". They have
# as many words for a proper end, so an unknown reason is no failure.
_FAILED = {
    "provider_error": re.compile("(?i)abort|cancel|error|insufficient|malformed|time_?out"),
    "token_limit": re.compile("(?i)length|max_?(output_?)?tokens|context_window"),
    "blocked": re.compile(
        "(?i)block|filter|guardrail|prohibited|recitation|refus|safety|sensitive"
    ),
}


class Echo(NamedTuple):
    """Keys that the server wants back, on the assistant's message and on one of its calls."""

    message: Json
    call: Json


class _Function(msgspec.Struct, frozen=True):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _Fragment(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None


class _Piece(msgspec.Struct):
    """Mistral's content is a list of these while its model reasons."""

    text: str | None = None
    thinking: "str | list[_Piece] | None" = None


class _Delta(msgspec.Struct, gc=False):
    content: str | list[_Piece] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None
    tool_calls: list[_Fragment] | None = None


class _Choice(msgspec.Struct, gc=False):
    delta: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class Details(msgspec.Struct, frozen=True):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: Details | None = None
    completion_tokens_details: Details | None = None


class _Chunk(msgspec.Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


_CHUNK = msgspec.json.Decoder(_Chunk)


def token_usage(
    read: int | None, written: int | None, of_read: Details | None, of_written: Details | None
) -> TokenUsage:
    cached = of_read and of_read.cached_tokens
    reasoning = of_written and of_written.reasoning_tokens
    return TokenUsage(read or 0, written or 0, cached or 0, reasoning or 0)


@dataclass(slots=True)
class _Slot:
    """A call as the server labels it. It has begun once it has a name."""

    id: str | None
    call: Call | None = None
    early: list[str] = field(default_factory=list)
    echo: Json = field(default_factory=dict)

    def continues(self, call_id: str | None, name: str | None, text: str) -> bool:
        """Some servers give parallel calls one index, or none, and some give them no id."""
        if not (name and self.call):
            return True
        if name != self.call.name or (call_id and self.id and call_id != self.id):
            return False
        closed = self.call.pieces and self.call.pieces[-1].rstrip().endswith("}")
        return not (closed and text.lstrip().startswith("{") and self.call.arguments() is not None)


class ChatReply(Reply):
    def __init__(self, *, starts_thinking: bool = False) -> None:
        super().__init__()
        self._tags: ThinkTags | None = ThinkTags(self.think, self.say, inside=starts_thinking)
        self._refused = False
        self._slots: list[_Slot] = []
        self._latest: dict[int | tuple[int | None, str | None] | None, _Slot] = {}
        self._reasoning_key = ""
        self._reasoning: list[str] = []
        self._details: list[Json] = []

    def read(self, data: bytes) -> None:
        if data[:6] == b"[DONE]":
            return self.finish()
        chunk = decode(_CHUNK, data)
        if chunk.error or (chunk.choices is None and from_json(data).get("object") == "error"):
            raise reported(data)
        if usage := chunk.usage:
            self.usage = token_usage(*msgspec.structs.astuple(usage))
        if not chunk.choices:
            return None
        choice = chunk.choices[0]
        if delta := choice.delta:
            if delta.reasoning_content or delta.reasoning or delta.reasoning_details:
                self._read_reasoning(delta)
            if content := delta.content:
                if self._tags is None and type(content) is str:
                    self.say(content)
                else:
                    self._read_content(content)
            if delta.refusal:
                self._refused = True
                self.say(delta.refusal)
            if delta.tool_calls:
                self._read_calls(delta.tool_calls)
        if choice.error:
            raise reported(to_json(choice.error))
        if reason := choice.finish_reason:
            for code, words in _FAILED.items():
                if words.search(reason):
                    raise Failure(code, f"finish_reason is {reason}")
            self.whole = True
        return None

    def fail(self, failure: Failure) -> None:
        self._flush()
        super().fail(failure)

    def finish(self, replay: Replay | None = None) -> None:
        self._flush()
        if self._refused:
            raise Failure("blocked", message="The model declined to answer.")
        # Fragments of several calls can interleave, so none is known to be whole before now.
        reasoning = self._reasoning_echo() if self._slots else {}
        for slot in self._slots:
            if slot.call is None:
                raise Failure("invalid_reply", "A tool call has no name")
            echo = Replay(OWNER, Echo(reasoning, slot.echo)) if reasoning or slot.echo else None
            self.end_call(slot.call, echo)
        super().finish()

    def _flush(self) -> None:
        if self._tags:
            self._tags.flush()
            self._tags = None

    def _read_content(self, content: str | Sequence[_Piece]) -> None:
        if not isinstance(content, str):
            for piece in content:
                if isinstance(thought := piece.thinking, list):
                    thought = "".join(inner.text or "" for inner in thought)
                if thought:
                    self.think(thought)
                if piece.text:
                    self._read_content(piece.text)
        elif self._tags is None:
            self.say(content)
        else:
            self._tags.feed(content)
            if self._tags.answering:
                self._tags = None

    def _read_reasoning(self, delta: _Delta) -> None:
        details = delta.reasoning_details or []
        self._details += details
        # The same words can come under several keys, so only one is read.
        if text := delta.reasoning_content or delta.reasoning:
            self._reasoning_key = "reasoning_content" if delta.reasoning_content else "reasoning"
            self._reasoning.append(text)
        if text := text or "".join(str(d.get("text") or d.get("summary") or "") for d in details):
            self.think(text)

    def _read_calls(self, fragments: Sequence[_Fragment]) -> None:
        for fragment in fragments:
            function = fragment.function or _Function()
            name, text = function.name, function.arguments
            text = to_json(text).decode() if isinstance(text, dict) else text or ""
            slot = self._slot_for(fragment, name, text)
            if fragment.extra_content:
                slot.echo = {"extra_content": fragment.extra_content}
            if slot.call is None:
                slot.early.append(text)
                if not name:
                    continue
                slot.call, text = self.begin_call(slot.id, name), "".join(slot.early)
            self.extend_call(slot.call, text)

    def _slot_for(self, fragment: _Fragment, name: str | None, text: str) -> _Slot:
        index, call_id = fragment.index, fragment.id
        slot = self._latest.get((index, call_id)) or self._latest.get(index)
        if slot is None and self._slots and not (call_id or name):
            slot = self._slots[-1]
        if slot is None or not slot.continues(call_id, name, text):
            self._slots.append(slot := _Slot(call_id))
        self._latest[index] = slot
        if call_id:
            self._latest[index, call_id] = slot
        return slot

    def _reasoning_echo(self) -> Json:
        if self._details:
            return {"reasoning_details": _whole_details(self._details)}
        return {self._reasoning_key: "".join(self._reasoning)} if self._reasoning else {}


def _whole_details(fragments: list[Json]) -> list[Json]:
    """OpenRouter streams each block of reasoning in fragments, and wants the blocks back."""
    blocks: list[Json] = []
    for (kind, _), run in groupby(fragments, lambda one: (one.get("type"), one.get("index"))):
        pieces = list(run)
        if kind not in ("reasoning.text", "reasoning.summary"):
            blocks += pieces
            continue
        key = kind.removeprefix("reasoning.")
        block = {k: v for piece in pieces for k, v in piece.items() if v not in (None, "")}
        blocks.append(block | {key: "".join(str(piece.get(key) or "") for piece in pieces)})
    return blocks
