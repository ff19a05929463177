import asyncio
import json
import socket
import time
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import aiohttp
import pytest
from fastapi import FastAPI, Request
from starlette.middleware.gzip import GZipMiddleware

from sagewire import Scope
from sagewire.chat import Chat
from sagewire.providers import provider_for
from sagewire.server import ChatEndpoint, Pacing, create_chat_app
from sagewire.stream import Text
from tests.chat.live import events_in, joined, post, rig, serving, user
from tests.providers.upstream import (
    DONE,
    HANG,
    Response,
    calls,
    chunk,
    finish,
    says,
    silence,
    stream,
)

GO = {"messages": [user("Go")]}


@asynccontextmanager
async def connected(url, body=GO, length=None):
    """A bare socket that has sent a request, and reads only when told to."""
    target, data = urlsplit(url), json.dumps(body).encode()
    reader, writer = await asyncio.open_connection(target.hostname, target.port)
    head = (
        f"POST /api/chat HTTP/1.1\r\nHost: {target.netloc}\r\nContent-Length: {length or len(data)}"
    )
    writer.write(f"{head}\r\n\r\n".encode() + data)
    try:
        yield reader, writer
    finally:
        writer.close()


async def test_a_word_arrives_through_gzip_middleware_while_the_model_waits():
    seen = asyncio.Event()
    async with (
        rig(stream(chunk("One"), seen, chunk(" two"), finish(), DONE)) as r,
        serving(GZipMiddleware(create_chat_app(r.chat), minimum_size=1)) as url,
        aiohttp.request("POST", url, json=GO, headers={"Accept-Encoding": "gzip"}) as response,
        asyncio.timeout(5),
    ):
        body = await response.content.readuntil(b"One")
        seen.set()
        body += await response.content.read()

    assert joined(events_in(body)) == "One two"
    assert "Content-Encoding" not in response.headers
    assert response.headers["Content-Type"].startswith("text/event-stream")
    assert response.headers["Cache-Control"] == "no-cache, no-transform"
    assert response.headers["X-Accel-Buffering"] == "no"


async def test_heartbeats_fill_the_silence_before_the_headers_and_in_mid_answer():
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"
    pieces = head + chunk("One"), chunk(" two") + finish() + DONE

    async def slow_model(reader, writer):
        await reader.readuntil(b"Go")
        for piece in pieces:
            await asyncio.sleep(2)
            writer.write(piece)
        await reader.read()
        writer.close()

    async with await asyncio.start_server(slow_model, "127.0.0.1", 0) as model:
        base_url = f"http://127.0.0.1:{model.sockets[0].getsockname()[1]}/v1"
        impatient = aiohttp.ClientTimeout(sock_read=1)
        async with (
            provider_for("openai:test", base_url=base_url) as provider,
            serving(Chat(provider), Pacing(heartbeat=0.2)) as url,
            aiohttp.request("POST", url, json=GO, timeout=impatient) as response,
        ):
            body = await response.read()

    assert all(half.count(b"\n\n: ping") >= 3 for half in body.split(b"One"))
    assert (joined(events_in(body)), events_in(body)[-1]["type"]) == ("One two", "done")


@pytest.mark.parametrize("tokens", [None, 0, 3])
async def test_a_disconnect_closes_the_upstream_connection_at_once(tokens):
    hanging = silence() if tokens is None else stream(*[chunk("word ")] * tokens, HANG)
    async with rig(hanging) as r, serving(r.chat) as url, asyncio.timeout(5):
        before = asyncio.all_tasks()
        async with connected(url) as (reader, _):
            await r.upstream.asked.wait()
            for _ in range(tokens or 0):
                await reader.readuntil(b"word")
        left = time.monotonic()
        await r.upstream.left.wait()

        assert time.monotonic() - left < 0.1
        await asyncio.sleep(0.05)
        assert asyncio.all_tasks() == before


class Endless:
    """Never waits for anything."""

    name = "endless"

    def __init__(self, size):
        self.size, self.written, self.closed = size, 0, asyncio.Event()

    async def stream(self, options):
        try:
            while True:
                self.written += self.size
                yield Text("x" * self.size)
        finally:
            self.closed.set()


async def test_a_disconnect_stops_a_provider_that_never_waits():
    provider = Endless(1)
    async with serving(Chat(provider)) as url, asyncio.timeout(5):
        async with connected(url) as (reader, _):
            await reader.readuntil(b"x")
        await provider.closed.wait()

    assert provider.written < 10_000


async def test_a_client_that_stops_reading_is_dropped_and_others_flow_meanwhile():
    written = 0

    def flood():
        nonlocal written
        while written < 200_000_000:
            written += 50_000
            yield chunk("x" * 50_000)

    async with (
        rig(Response(flood()), says("Hello")) as r,
        serving(r.chat, Pacing(send_deadline=0.4)) as url,
        asyncio.timeout(10),
    ):
        before = asyncio.all_tasks()
        async with connected(url) as (_reader, writer):
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            await r.upstream.asked.wait()
            assert joined(await post(url)) == "Hello"
            # One task stays: the model's service, waiting on the second client's idle connection.
            while len(asyncio.all_tasks() - before) > 1:
                await asyncio.sleep(0.05)

    assert 1_000_000 < written < 30_000_000


async def test_unicode_line_separators_arrive_whole_and_escaped():
    text = "a\u2028b\u2029c\x85d"
    async with (
        rig(says(text)) as r,
        serving(r.chat) as url,
        aiohttp.request("POST", url, json=GO) as response,
    ):
        body = await response.read()

    assert events_in(body)[1] == {"type": "text", "delta": text}
    assert body.isascii()


def with_messages(**keys):
    return json.dumps(GO | keys)


BAD_BODIES = {
    "empty": ("", 400),
    "not json": ("{", 400),
    "not utf-8": (b'{"messages": "\xff"}', 400),
    "a list": ("[]", 400),
    "no messages": ("{}", 400),
    "no message": ('{"messages": []}', 400),
    "messages as text": ('{"messages": "Hi"}', 400),
    "no parts": ('{"messages": [{"role": "user", "content": "Hi"}]}', 400),
    "unknown role": ('{"messages": [{"role": "tool", "parts": []}]}', 400),
    "half a character as a key": ('{"\\ud83d": 1}', 400),
    "deep": ("[" * 100_000, 400),
    "prompt as a number": (with_messages(systemPrompt=3), 400),
    "nameless tool": (with_messages(tools=[{}]), 400),
    "strange tool name": (with_messages(tools=[{"name": "a b"}]), 400),
    "too many tools": (with_messages(tools=[{"name": f"t{n}"} for n in range(500)]), 400),
    "huge tool": (with_messages(tools=[{"name": "t", "description": "x" * 2**20}]), 413),
    "too many parts": (with_messages(more=[{}] * 600_000), 413),
}


@pytest.mark.parametrize("case", BAD_BODIES)
async def test_a_bad_body_gets_a_json_refusal_and_the_model_is_not_asked(case):
    body, status = BAD_BODIES[case]
    data = aiohttp.BytesPayload(body if isinstance(body, bytes) else body.encode())
    async with (
        rig(says("Hi")) as r,
        serving(r.chat) as url,
        aiohttp.request("POST", url, data=data) as response,
    ):
        assert response.status == status
        assert 0 < len((await response.json())["error"]) < 400

    assert r.upstream.requests == []


async def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_so():
    async def unannounced():
        for _ in range(33):
            yield b" " * 2**20

    async with rig(says("Hi")) as r, serving(r.chat) as url, asyncio.timeout(5):
        async with connected(url, length=2**30) as (reader, _):
            assert b" 413 " in await reader.readuntil(b"32 MiB")
        async with aiohttp.request("POST", url, data=unannounced()) as response:
            assert response.status == 413


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "chat", {}, 405),
        ("PUT", "chat", {}, 405),
        ("POST", "chat", {"Origin": "https://elsewhere.example"}, 403),
        ("POST", "ask", {}, 404),
        ("GET", "documents", {}, 404),
        ("DELETE", "documents/1", {}, 404),
    ],
)
async def test_a_request_that_cannot_be_served_is_told_why_in_json(method, path, headers, status):
    async with (
        rig(says("Hi")) as r,
        serving(r.chat) as url,
        aiohttp.request(method, url.replace("chat", path), headers=headers) as response,
    ):
        assert response.status == status
        assert ("no documents" in (await response.json())["error"]) == (status == 404)


async def test_an_image_reaches_the_model_and_a_request_cannot_pick_the_model():
    image = {"type": "image", "url": "data:image/png;base64," + "A" * 6_000_000}
    async with rig(says("A cat.")) as r, serving(r.chat) as url:
        keys = {"model": "dearer", "baseUrl": "/other", "tools": None, "systemPrompt": None}
        events = await post(url, {"role": "user", "parts": [image]}, **keys)

    assert joined(events) == "A cat."
    assert r.upstream.requests[0].json["model"] == "test"
    assert r.sent()[0]["content"][0]["image_url"]["url"] == image["url"]


async def test_the_endpoint_serves_from_another_framework_with_a_scope_for_each_user():
    def whoami(scope: Scope) -> str:
        return scope.namespace

    async with rig(calls(("c", "whoami", {})), says("Hi"), tools=[whoami]) as r:
        app, endpoint = FastAPI(), ChatEndpoint(r.chat)

        @app.post("/api/chat")
        async def chat(request: Request):
            return await endpoint.respond(request, Scope("ann"))

        async with serving(app) as url:
            assert joined(await post(url)) == "Hi"

    assert r.told() == ["ann"]
