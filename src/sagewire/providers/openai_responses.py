"""OpenAI's Responses API. Nothing is stored there, so reasoning comes back to us encrypted."""

import re
from collections.abc import Iterator, Set
from typing import Any, ClassVar, Unpack

import msgspec

from sagewire.providers.endpoint import openai_endpoint
from sagewire.providers.failures import Failure, reported
from sagewire.providers.history import Conversation, Turn, plain_id, result_text, state_of
from sagewire.providers.hosted import HostedProvider, Json, Settings
from sagewire.providers.openai_chunks import Details, token_usage
from sagewire.providers.reply import Call, Reply
from sagewire.stream import (
    ImagePart,
    Replay,
    StreamOptions,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolResultPart,
    to_json,
)
from sagewire.stream.codec import decode

_OWNER = "openai-responses"
_NO_SUMMARY = "no reasoning summary"
_NO_ENCRYPTED = "no encrypted reasoning"


class OpenAIResponses(HostedProvider):
    """Asks to see the reasoning that the model does anyway, and leaves its effort alone."""

    CONCESSIONS: ClassVar = {
        _NO_ENCRYPTED: re.compile(r'"param":"include|(?i:encrypted.content is not supported)'),
        _NO_SUMMARY: re.compile(r'"param":"reasoning|reasoning[. ]summar'),
    }

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        endpoint = openai_endpoint(base_url, "responses", api_key)
        super().__init__(f"openai:{model}", endpoint, **settings)
        self._model = model

    def _reply(self) -> Reply:
        return _Reply()

    def _request(self, chat: Conversation, options: StreamOptions, conceded: Set[str]) -> Json:
        items = [item for turn in chat.turns for item in _items(turn)]
        request: Json = {"model": self._model, "input": items, "stream": True, "store": False}
        if chat.system:
            request["instructions"] = chat.system
        if _NO_SUMMARY not in conceded:
            request["reasoning"] = {"summary": "auto"}
        if _NO_ENCRYPTED not in conceded:
            request["include"] = ["reasoning.encrypted_content"]
        if options.max_tokens:
            request["max_output_tokens"] = options.max_tokens
        if options.tools:
            # Strict mode, the default here, would make every optional parameter required.
            request["tools"] = [
                {"type": "function", **msgspec.structs.asdict(tool), "strict": False}
                for tool in options.tools
            ]
            request["tool_choice"] = options.tool_choice
        return request


def _items(turn: Turn) -> Iterator[Json]:
    content: list[Json] = []
    for part in turn.parts:
        match part:
            case TextPart() if part.text and turn.by_model:
                yield {"role": "assistant", "content": part.text}
            case TextPart() if part.text:
                content.append({"type": "input_text", "text": part.text})
            case ImagePart():
                content.append({"type": "input_image", "image_url": part.url, "detail": "auto"})
            case ThinkingPart() if item := state_of(part, _OWNER):
                yield item
            case ToolCallPart():
                yield {
                    "type": "function_call",
                    "call_id": plain_id(part.id),
                    "name": part.tool_name,
                    "arguments": to_json(part.args, mended=True).decode(),
                }
            case ToolResultPart():
                output = result_text(part)
                yield {
                    "type": "function_call_output",
                    "call_id": plain_id(part.id),
                    "output": output,
                }
    if content:
        yield {"role": "user", "content": content}


class _Item(msgspec.Struct):
    type: str = ""
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    status: str | None = None
    summary: Any = None
    encrypted_content: str | None = None


class _Usage(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: Details | None = None
    output_tokens_details: Details | None = None


class _Response(msgspec.Struct):
    status: str | None = None
    usage: _Usage | None = None
    error: Any = None
    incomplete_details: Json | None = None


class _Event(msgspec.Struct, gc=False):
    type: str = ""
    delta: Any = None
    output_index: int = 0
    summary_index: int = 0
    item: _Item | None = None
    response: _Response | None = None
    error: Any = None


_EVENT = msgspec.json.Decoder(_Event)


class _Reply(Reply):
    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[int, Call] = {}
        self._refused = False

    def read(self, data: bytes) -> None:
        event = decode(_EVENT, data)
        delta = event.delta if isinstance(event.delta, str) else ""
        match event.type:
            case "response.output_text.delta" if delta:
                self.say(delta)
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.think(delta)
            case "response.function_call_arguments.delta" if event.output_index in self._calls:
                self.extend_call(self._calls[event.output_index], delta)
            case "response.reasoning_summary_part.added" if event.summary_index:
                self.think("\n\n")
            case "response.refusal.delta":
                self._refused = True
                self.say(delta)
            case "response.output_item.added" if event.item:
                self._begin(event.output_index, event.item)
            case "response.output_item.done" if event.item:
                self._complete(event.output_index, event.item)
            case "response.completed" | "response.incomplete" | "response.failed" if event.response:
                self._conclude(event.type.removeprefix("response."), event.response)
            case kind if kind == "error" or event.error:
                raise reported(data)

    def _begin(self, index: int, item: _Item) -> None:
        if item.type == "reasoning":
            self.think()
        elif item.type == "function_call" and item.name:
            self._calls[index] = self.begin_call(item.call_id, item.name)

    def _complete(self, index: int, item: _Item) -> None:
        if item.type == "reasoning" and item.encrypted_content:
            state = {key: getattr(item, key) for key in ("type", "id", "encrypted_content")}
            self.think()
            self.end_thinking(Replay(_OWNER, state | {"summary": item.summary or []}))
        elif item.type == "reasoning":
            self.end_thinking()
        elif item.status != "incomplete" and (call := self._calls.pop(index, None)):
            if not call.pieces and isinstance(item.arguments, str):
                self.extend_call(call, item.arguments)
            self.end_call(call)

    def _conclude(self, outcome: str, response: _Response) -> None:
        if "failed" in (outcome, response.status):
            raise reported(to_json(response.error))
        if "incomplete" in (outcome, response.status):
            reason = str((response.incomplete_details or {}).get("reason"))
            codes = {"max_output_tokens": "token_limit", "content_filter": "blocked"}
            raise Failure(codes.get(reason, "provider_error"), f"incomplete: {reason}")
        if self._refused:
            raise Failure("blocked", message="The model declined to answer.")
        if response.usage:
            self.usage = token_usage(*msgspec.structs.astuple(response.usage))
        self.finish()
