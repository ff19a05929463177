"""Asking a provider that is pointed at a scripted service, and the other formats' frames."""

from dataclasses import dataclass

import sagewire.stream as s
from sagewire.providers import OpenAIChat
from tests.providers.upstream import Upstream, frame

KEY = "sk-test-0123456789"
HI = s.StreamOptions([s.Message.user("Hi")])
SEARCH = s.Tool("search", "Find text", {"type": "object", "properties": {"q": {"type": "string"}}})


@dataclass
class Exchange:
    events: list
    requests: list

    @property
    def parts(self):
        return s.fold(self.events).parts

    @property
    def text(self):
        return s.fold(self.events).text

    @property
    def ending(self):
        """The error's code, or "done"."""
        return getattr(self.events[-1], "code", self.events[-1].type)

    @property
    def sent(self):
        return self.requests[-1].json

    def follow_up(self):
        """The next request of a tool loop, built as the chat loop builds it."""
        turn = s.fold(self.events)
        calls = [part for part in turn.parts if isinstance(part, s.ToolCallPart)]
        results = [s.ToolResultPart(call.id, call.tool_name, "Found") for call in calls]
        return s.StreamOptions([*HI.messages, turn, s.Message("user", results)], tools=[SEARCH])


def rebuilt(call_id="c1"):
    """A follow-up whose assistant turn was made again from a client's tool result."""
    return Exchange([s.ToolCallDone(call_id, "search", {"q": "x"})], []).follow_up()


async def collect(provider, options=HI):
    return [event async for event in provider.stream(options)]


async def talk(*responses, kind=OpenAIChat, options=HI, **settings):
    async with (
        Upstream(*responses) as upstream,
        kind("m", base_url=upstream.url, api_key=KEY, **settings) as provider,
    ):
        return Exchange(await collect(provider, options), upstream.requests)


def named(kind, **fields):
    return f"event: {kind}\n".encode() + frame({"type": kind, **fields})


def block(index, start, *deltas):
    """An Anthropic content block."""
    return b"".join(
        [
            named("content_block_start", index=index, content_block=start),
            *(named("content_block_delta", index=index, delta=delta) for delta in deltas),
            named("content_block_stop", index=index),
        ]
    )


def text_block(text):
    return block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": text})


def stop(reason="end_turn"):
    return named("message_delta", delta={"stop_reason": reason}) + named("message_stop")


def candidate(*parts, **fields):
    """A Gemini chunk."""
    return frame({"candidates": [{"content": {"role": "model", "parts": parts}, **fields}]})
