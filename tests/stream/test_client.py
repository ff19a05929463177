import asyncio
from contextlib import aclosing

import pytest

import sagewire.stream as s
from sagewire.core.answers import Outcome
from tests.providers.upstream import CUT, HANG, Response, Upstream, reply, stream

HI = s.StreamOptions([s.Message.user("Hi")], "Be brief.", [s.Tool("now")])
BEGINNING = [s.Start("run-1"), s.Text("So \u2028 far \ud83d")]


async def read(response, **options):
    async with Upstream(response) as server:
        client = s.ChatClient(f"{server.origin}/api/chat", **options)
        return [event async for event in client.stream(HI)], server.requests[0]


async def test_a_stream_is_read_back_into_the_events_that_were_sent():
    choice = s.MultiChoiceAsk("Which?", [s.AskOption("a", "A")], max=1)
    last = [s.Ask("a", choice), s.Done(s.TokenUsage(1, 2), Outcome.NOT_FOUND, False, [])]
    noise = s.HEARTBEAT + b'id: 1\n\ndata: {"type":"ui_start","id":"u"}\n\n'

    events, request = await read(
        stream(s.encode(BEGINNING), noise, s.encode([*last, s.Text("late")])), api_key="k"
    )

    assert events == BEGINNING + last
    assert request.headers["authorization"] == "Bearer k"
    assert s.parse_messages(request.json["messages"]) == HI.messages
    assert request.json["systemPrompt"] == "Be brief."
    assert request.json["tools"][0]["parameters"] == {"type": "object", "properties": {}}


async def test_a_chat_endpoint_that_is_down_is_an_error():
    async with Upstream() as server:
        pass

    assert [event.code async for event in s.ChatClient(server.url).stream(HI)] == ["unavailable"]


@pytest.mark.parametrize(
    ("then", "code"),
    [
        (b"", "cut_short"),
        (b'data: {"type":"done"}', "cut_short"),
        (CUT, "cut_short"),
        (HANG, "stalled"),
        (b'data: {"type":"text"}\n\n', "invalid_reply"),
        (b"data: [DONE]\n\n", "invalid_reply"),
    ],
)
async def test_a_body_without_a_terminal_event_is_an_error(then, code):
    events, _ = await read(stream(s.encode(BEGINNING), 0.02, then), timeout=0.3)

    assert events[:-1] == BEGINNING
    assert events[-1].code == code


async def test_a_refusal_is_an_error_with_the_servers_message():
    assert (await read(reply({"error": "No key."}, 401)))[0] == [s.Error("No key.", "http_401")]
    assert "502" in (await read(Response((b"<html>",), 502)))[0][0].message


async def test_leaving_closes_the_connection():
    async with Upstream(stream(s.encode(BEGINNING), HANG)) as server:
        async with aclosing(s.ChatClient(server.url).stream(HI)) as events:
            await anext(events)

        await asyncio.wait_for(server.left.wait(), 1)
