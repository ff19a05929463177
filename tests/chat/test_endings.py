"""A stream that is stopped from outside still ends with exactly one terminal event."""

import asyncio
import json

import pytest

from sagewire import Scope
from sagewire.chat import Chat
from sagewire.server import ChatEndpoint, Service, create_app
from sagewire.stream import Error, Text
from tests.chat.live import Custom, events_in, run, types, user
from tests.processes import frames_of
from tests.wiring import quick_sage

GO = {"messages": [user("Go")]}


async def stopped(app, path, body):
    """What a client gets from a request that the server cancels once it has come to rest."""
    incoming, sent = asyncio.Queue(), []
    incoming.put_nowait({"type": "http.request", "body": json.dumps(body).encode()})
    headers = [(b"host", b"localhost")]
    connection = {
        "type": "http",
        "scheme": "http",
        "method": "POST",
        "path": path,
        "headers": headers,
    }

    async def send(message):
        sent.append(message)

    request = asyncio.create_task(app(connection, incoming.get, send))
    await asyncio.sleep(0.05)
    request.cancel()
    with pytest.raises(asyncio.CancelledError):
        await request
    assert not sent[-1].get("more_body")
    return b"".join(message.get("body", b"") for message in sent)


async def test_a_chat_that_is_stopped_before_it_began_still_opens_and_ends():
    endpoint = ChatEndpoint(Chat(Custom()), ready=asyncio.Event())

    assert types(events_in(await stopped(endpoint, "/api/chat", GO))) == ["start", "error"]


async def test_a_chat_that_is_stopped_after_its_end_says_no_more():
    class SlowToClose:
        name = "slow"

        async def stream(self, options):
            try:
                yield Text("Hi")
                yield Error("No.", "blocked")
            finally:
                await asyncio.sleep(0.2)

    events = events_in(await stopped(ChatEndpoint(Chat(SlowToClose())), "/api/chat", GO))

    assert (types(events), events[-1]["code"]) == (["start", "text", "error"], "blocked")


async def test_an_answer_that_is_stopped_ends_in_an_error_frame(tmp_path):
    async with quick_sage(tmp_path / "store.db") as sage:
        app = create_app(Service(sage, Scope("default")))
        body = await stopped(app, "/api/ask", {"question": "Why?"})

    ((name, payload),) = frames_of(body.decode())
    assert (name, payload["code"]) == ("error", "unavailable")


async def test_a_provider_whose_own_work_is_cancelled_has_failed():
    class Abandoned:
        name = "abandoned"

        async def stream(self, options):
            yield Text("Half")
            work = asyncio.create_task(asyncio.sleep(5))
            work.cancel()
            await work

    events = await run(Chat(Abandoned()))

    assert (types(events), events[-1]["code"]) == (["start", "text", "error"], "internal")
