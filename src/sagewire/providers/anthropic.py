"""Anthropic's Messages API."""

import re
from collections.abc import Iterator, Set
from typing import Any, ClassVar, Unpack

import msgspec

from sagewire.providers.endpoint import Endpoint, find_key, join
from sagewire.providers.failures import Failure, reported
from sagewire.providers.history import Conversation, Turn, inline_image, plain_id, state_of
from sagewire.providers.hosted import HostedProvider, Json, Settings
from sagewire.providers.reply import Call, Reply
from sagewire.stream import (
    ImagePart,
    Replay,
    StreamOptions,
    TextPart,
    ThinkingPart,
    TokenUsage,
    ToolCallPart,
    ToolResultPart,
    to_json,
)
from sagewire.stream.codec import decode

_OWNER = "anthropic"
_MAX_TOKENS = 16_384
_NO_THINKING = "no thinking"
_FAILED = {
    "max_tokens": "token_limit",
    "model_context_window_exceeded": "token_limit",
    "refusal": "blocked",
    "pause_turn": "cut_short",
}


class Anthropic(HostedProvider):
    """`thinking` is True to let the model decide where it can, a budget of tokens, or False."""

    CONCESSIONS: ClassVar = {
        _NO_THINKING: re.compile(r"(?i)adaptive|thinking\.(type|display)|support(ed)? thinking")
    }

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        thinking: bool | int = True,
        **settings: Unpack[Settings],
    ) -> None:
        key = find_key(api_key, ["ANTHROPIC_API_KEY"])
        url = join(base_url or "https://api.anthropic.com", "messages", version="v1")
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
        super().__init__(f"anthropic:{model}", Endpoint(url, headers, key), **settings)
        self._model = model
        self._thinking = thinking

    def _reply(self) -> Reply:
        return _Reply()

    def _request(self, chat: Conversation, options: StreamOptions, conceded: Set[str]) -> Json:
        request: Json = {
            "model": self._model,
            "max_tokens": options.max_tokens or _MAX_TOKENS,
            "stream": True,
            "messages": [
                {"role": "assistant" if turn.by_model else "user", "content": list(_blocks(turn))}
                for turn in chat.turns
            ],
        }
        if chat.system:
            request["system"] = chat.system
        if options.tools:
            request["tools"] = [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": {"type": "object", **tool.parameters},
                }
                for tool in options.tools
            ]
            request["tool_choice"] = {"type": options.tool_choice}
        if self._thinking and _NO_THINKING not in conceded and _may_think(chat):
            if self._thinking is True:
                request["thinking"] = {"type": "adaptive", "display": "summarized"}
            else:
                request["thinking"] = {"type": "enabled", "budget_tokens": self._thinking}
                request["max_tokens"] += self._thinking
        return request


def _may_think(chat: Conversation) -> bool:
    """A tool loop may go on thinking only if its own signed thinking is there to be sent back."""
    opening = None
    for turn in reversed(chat.turns):
        if turn.by_model:
            opening = turn
        elif not turn.all(ToolResultPart):
            break
    return opening is None or any(state_of(part, _OWNER) for part in opening.all(ThinkingPart))


def _blocks(turn: Turn) -> Iterator[Json]:
    for part in turn.parts:
        match part:
            case TextPart() if part.text.strip():
                yield {"type": "text", "text": part.text}
            case ImagePart() if inline := inline_image(part):
                source = {"type": "base64", "media_type": inline[0], "data": inline[1]}
                yield {"type": "image", "source": source}
            case ImagePart():
                yield {"type": "image", "source": {"type": "url", "url": part.url}}
            case ThinkingPart() if block := state_of(part, _OWNER):
                yield block
            case ToolCallPart(id, name, args):
                yield {"type": "tool_use", "id": plain_id(id), "name": name, "input": args}
            case ToolResultPart(id, _, content, failed):
                result = {"type": "tool_result", "tool_use_id": plain_id(id), "content": content}
                yield result | {"is_error": True} if failed else result


class _Block(msgspec.Struct, frozen=True, gc=False):
    """The start of a content block, or a delta: no key means two things."""

    type: str = ""
    text: str = ""
    thinking: str = ""
    signature: str | None = None
    data: Any = None
    id: str | None = None
    name: str = ""
    input: Any = None
    partial_json: str = ""
    stop_reason: str | None = None


class _Message(msgspec.Struct):
    usage: Json | None = None


class _Event(msgspec.Struct, gc=False):
    type: str = ""
    index: int = 0
    delta: _Block = _Block()
    content_block: _Block = _Block()
    message: _Message | None = None
    usage: Json | None = None


_EVENT = msgspec.json.Decoder(_Event)


class _Reply(Reply):
    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[int, tuple[Call, object]] = {}
        self._thought: list[str] = []
        self._signature: str | None = None
        self._counts: dict[str, int] = {}

    def read(self, data: bytes) -> None:
        event = decode(_EVENT, data)
        match event.type:
            case "content_block_delta":
                self._extend(event.index, event.delta)
            case "content_block_start":
                self._begin(event.index, event.content_block)
            case "content_block_stop":
                self._complete(event.index)
            case "message_start" if event.message:
                self._count(event.message.usage)
            case "message_delta":
                self._count(event.usage)
                if (reason := event.delta.stop_reason) in _FAILED:
                    raise Failure(_FAILED[reason], f"stop_reason is {reason}")
            case "message_stop":
                self.finish()
            case "error":
                raise reported(data)

    def _begin(self, index: int, block: _Block) -> None:
        if block.type == "tool_use":
            self._calls[index] = self.begin_call(block.id, block.name), block.input
        elif block.type == "redacted_thinking":
            self.think()
            self.end_thinking(Replay(_OWNER, {"type": block.type, "data": block.data}))
        elif block.type in ("thinking", "text"):
            if block.type == "thinking":
                self.think()
            self._extend(index, block)

    def _extend(self, index: int, delta: _Block) -> None:
        if delta.text:
            self.say(delta.text)
        if delta.thinking:
            self._thought.append(delta.thinking)
            self.think(delta.thinking)
        if delta.signature:
            self._signature = delta.signature
        # The service's own tools, such as web search, stream their input too.
        if delta.partial_json and index in self._calls:
            self.extend_call(self._calls[index][0], delta.partial_json)

    def _complete(self, index: int) -> None:
        if index in self._calls:
            call, given = self._calls.pop(index)
            if given and not call.pieces:
                self.extend_call(call, to_json(given).decode())
            self.end_call(call)
        elif self.thinking:
            text = "".join(self._thought)
            block = {"type": "thinking", "thinking": text, "signature": self._signature}
            self.end_thinking(Replay(_OWNER, block) if self._signature else None)
            self._thought, self._signature = [], None

    def _count(self, usage: Json | None) -> None:
        """The counts are running totals, and the input's leaves out what the cache held."""
        self._counts |= {key: n for key, n in (usage or {}).items() if isinstance(n, int)}
        if count := self._counts:
            cached = count.get("cache_read_input_tokens", 0)
            read = count.get("input_tokens", 0) + count.get("cache_creation_input_tokens", 0)
            self.usage = TokenUsage(read + cached, count.get("output_tokens", 0), cached)
