"""The real app on a loopback socket, in front of a scripted model service."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
import uvicorn

from sagewire.chat import Chat
from sagewire.providers import provider_for
from sagewire.server import Pacing, create_chat_app
from sagewire.server.listening import listen
from sagewire.stream import Message, StreamOptions, encode
from tests.providers.upstream import DONE, Upstream, call_chunk, finish, stream


class Custom:
    """A custom provider that gives each request its next list of events."""

    name = "custom"

    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    async def stream(self, options):
        self.requests.append(options)
        for event in self.replies.pop(0):
            yield event


@dataclass
class Rig:
    chat: Chat
    upstream: Upstream

    def told(self, request=-1):
        """The tool results that the model got in one of its requests."""
        return [one["content"] for one in self.sent(request) if one["role"] == "tool"]

    def sent(self, request=-1):
        return self.upstream.requests[request].json["messages"]

    def offered(self, request=-1):
        tools = self.upstream.requests[request].json.get("tools", [])
        return {one["function"]["name"]: one["function"] for one in tools}


@asynccontextmanager
async def rig(*responses, **settings):
    async with (
        Upstream(*responses) as upstream,
        provider_for("openai:test", base_url=upstream.url) as provider,
    ):
        yield Rig(Chat(provider, **settings), upstream)


@asynccontextmanager
async def serving(app, pacing=None):
    """Yields the URL of `/api/chat`. Given a chat, serves it with no documents."""
    if isinstance(app, Chat):
        app = create_chat_app(app, pacing=pacing)
    listener = listen("127.0.0.1", 0, pacing or Pacing())
    config = uvicorn.Config(app, lifespan="off", log_config=None, ws="none")
    config.load()
    # Serving without uvicorn's main loop saves its fifth of a second at every shutdown.
    state = uvicorn.server.ServerState()
    server = await asyncio.get_running_loop().create_server(
        lambda: config.http_protocol_class(config, state, {}), sock=listener
    )
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/api/chat"
    finally:
        server.close()
        for connection in list(state.connections):
            connection.transport.abort()
        async with asyncio.timeout(2):
            await asyncio.gather(*state.tasks)


def user(text):
    return {"role": "user", "parts": [{"type": "text", "text": text}]}


def events_in(body):
    return [json.loads(one[6:]) for one in body.split(b"\n\n") if one.startswith(b"data: ")]


async def post(url, *messages, **keys):
    body = {"messages": messages or [user("Go")], **keys}
    async with aiohttp.request("POST", url, json=body) as response:
        assert response.status == 200, await response.text()
        return events_in(await response.read())


async def run(chat, *messages, scope=(), **options):
    """The events of a run through the library, in their wire form."""
    request = StreamOptions(messages or [Message.user("Go")], **options)
    return events_in(encode([event async for event in chat.stream(request, *scope)]))


def writes(name, text, size=3, id="c1", before=()):
    """A reply whose one call has exactly this argument text, in pieces of `size`."""
    pieces = (call_chunk(text[at : at + size]) for at in range(0, len(text), size))
    return stream(*before, call_chunk(name=name, id=id), *pieces, finish("tool_calls"), DONE)


def types(events):
    """The events' types, with a run of deltas as one."""
    kinds = [event["type"] for event in events]
    repeats = ("text", "component_delta", "artifact_delta", "thinking_delta")
    return [
        k for k, before in zip(kinds, ["", *kinds], strict=False) if k != before or k not in repeats
    ]


def only(events, kind):
    (found,) = (event for event in events if event["type"] == kind)
    return found


def joined(events, kind="text"):
    return "".join(event["delta"] for event in events if event["type"] == kind)
