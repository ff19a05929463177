"""OpenAI chat completions, and the many servers that imitate it: the request."""

import re
from collections.abc import Iterator, Set
from typing import ClassVar, Unpack

from sagewire.providers.endpoint import openai_endpoint
from sagewire.providers.gemini import FOREIGN_SIGNATURE
from sagewire.providers.history import Conversation, Turn, result_text, short_id, state_of
from sagewire.providers.hosted import NO_TOOLS, HostedProvider, Json, Settings
from sagewire.providers.openai_chunks import OWNER, ChatReply
from sagewire.stream import (
    ImagePart,
    StreamOptions,
    TextPart,
    ToolCallPart,
    ToolResultPart,
    to_json,
)

_MAX_ID_CHARS = 40
_NO_USAGE = "no stream_options"
_NEW_LIMIT = "max_completion_tokens"
_NO_REASONING = "no reasoning sent back"
_BLANK_REASONING = "blank reasoning_content on tool calls"
_FOREIGN_SIGNATURE = "a stand-in thought signature"
_SHORT_IDS = "nine-character tool call ids"


class OpenAIChat(HostedProvider):
    """Set `starts_thinking` for a model whose chat template writes `<think>` into the prompt."""

    CONCESSIONS: ClassVar = {
        _NO_USAGE: re.compile("stream_options|include_usage"),
        _NEW_LIMIT: re.compile("max_completion_tokens"),
        _NO_REASONING: re.compile(
            "(?is)^(?=.*reasoning)(?=.*(unsupported|not permitted|unknown (field|param)|unrecogni))"
        ),
        _BLANK_REASONING: re.compile("reasoning_content"),
        _FOREIGN_SIGNATURE: re.compile("thought_signature"),
        _SHORT_IDS: re.compile("(?i)tool call id.*length"),
        NO_TOOLS: re.compile("does not support tools|requires --(jinja|enable-auto-tool-choice)"),
    }

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        starts_thinking: bool = False,
        name: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        endpoint = openai_endpoint(base_url, "chat/completions", api_key)
        super().__init__(name or f"openai:{model}", endpoint, **settings)
        self._model = model
        self._starts_thinking = starts_thinking

    def _reply(self) -> ChatReply:
        return ChatReply(starts_thinking=self._starts_thinking)

    def _request(self, chat: Conversation, options: StreamOptions, conceded: Set[str]) -> Json:
        messages: list[Json] = [{"role": "system", "content": chat.system}] if chat.system else []
        for turn in chat.turns:
            messages += [_assistant(turn, conceded)] if turn.by_model else _user(turn, conceded)
        request: Json = {"model": self._model, "messages": messages, "stream": True}
        if _NO_USAGE not in conceded:
            request["stream_options"] = {"include_usage": True}
        if options.max_tokens:
            request[_NEW_LIMIT if _NEW_LIMIT in conceded else "max_tokens"] = options.max_tokens
        if options.tools and NO_TOOLS not in conceded:
            request["tools"] = [{"type": "function", "function": tool} for tool in options.tools]
            if options.tool_choice == "none":
                request["tool_choice"] = "none"
        return request


def _user(turn: Turn, conceded: Set[str]) -> Iterator[Json]:
    for result in turn.all(ToolResultPart):
        call_id = _call_id(result.id, conceded)
        yield {"role": "tool", "tool_call_id": call_id, "content": result_text(result)}
    if turn.all(ImagePart):
        content = [
            {"type": "text", "text": part.text}
            if isinstance(part, TextPart)
            else {"type": "image_url", "image_url": {"url": part.url}}
            for part in turn.parts
            if isinstance(part, TextPart | ImagePart)
        ]
        yield {"role": "user", "content": content}
    elif text := turn.text:
        yield {"role": "user", "content": text}


def _assistant(turn: Turn, conceded: Set[str]) -> Json:
    calls = turn.all(ToolCallPart)
    if not calls:
        return {"role": "assistant", "content": turn.text}
    spelled = [_call(call, conceded) for call in calls]
    message: Json = {"role": "assistant", "content": turn.text or None, "tool_calls": spelled}
    if _FOREIGN_SIGNATURE in conceded:
        spelled[0].setdefault("extra_content", {"google": {"thought_signature": FOREIGN_SIGNATURE}})
    if _NO_REASONING not in conceded:
        if _BLANK_REASONING in conceded:
            message["reasoning_content"] = " "
        if state := state_of(calls[0], OWNER):
            message |= state.message
    return message


def _call(call: ToolCallPart, conceded: Set[str]) -> Json:
    function = {"name": call.tool_name, "arguments": to_json(call.args, mended=True).decode()}
    spelled = {"id": _call_id(call.id, conceded), "type": "function", "function": function}
    return spelled | state.call if (state := state_of(call, OWNER)) else spelled


def _call_id(call_id: str, conceded: Set[str]) -> str:
    fits = 0 < len(call_id) <= _MAX_ID_CHARS and _SHORT_IDS not in conceded
    return call_id if fits else short_id(call_id)
