"""Retries, deadlines, leaving, proxies and keys: what every hosted model shares."""

import asyncio
import base64
import subprocess
import sys
import time
from contextlib import aclosing
from email.utils import formatdate

import pytest

import sagewire.stream as s
from sagewire.providers import OpenAIChat
from tests.providers.talk import HI, KEY, Exchange, collect, talk
from tests.providers.upstream import (
    CUT,
    DONE,
    HANG,
    Response,
    Upstream,
    chunk,
    finish,
    frame,
    refuse,
    reply,
    says,
    silence,
    stream,
)

NOW = {"Retry-After": "0"}


@pytest.mark.parametrize(
    ("response", "code", "requests"),
    [
        (refuse(400), "rejected", 1),
        (refuse(400, code="context_length_exceeded"), "context_length", 1),
        (refuse(400, code="content_filter"), "blocked", 1),
        (refuse(400, details=[{"reason": "API_KEY_INVALID"}]), "unauthorized", 1),
        (refuse(401), "unauthorized", 1),
        (refuse(404), "model_not_found", 1),
        (refuse(408, headers=NOW), "unavailable", 3),
        (refuse(429, headers=NOW), "rate_limited", 3),
        (refuse(429, headers=NOW, code="insufficient_quota"), "quota", 1),
        (refuse(429, headers={"Retry-After": "3600"}), "rate_limited", 1),
        (refuse(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "rate_limited", 1),
        (refuse(429, headers={"Retry-After": formatdate(0, usegmt=True)}), "rate_limited", 3),
        (refuse(500, "image input is not supported"), "rejected", 1),
        (refuse(500, headers={"x-should-retry": "false"}), "unavailable", 1),
        (refuse(400, headers={"x-should-retry": "true", **NOW}), "rejected", 3),
        (Response((b"<html>Bad gateway", CUT), 502, NOW), "unavailable", 3),
        (Response((b"<html>Sign in</html>",)), "invalid_reply", 1),
        (reply({"error": {"code": 401}}), "unauthorized", 1),
        (stream(b"data: [1]\n\n"), "invalid_reply", 1),
        (says(), "empty_reply", 1),
    ],
)
async def test_a_failure_has_a_code_and_is_retried_only_if_it_may_pass(response, code, requests):
    got = await talk(response)

    assert [event.type for event in got.events] == ["start", "error"]
    assert (got.ending, len(got.requests)) == (code, requests)


@pytest.mark.parametrize("headers", [{"Retry-After": "0.8"}, {"retry-after-ms": "800", **NOW}])
async def test_retry_after_is_honoured(headers):
    got = await talk(refuse(429, headers=headers), says("Hi"))

    assert (got.text, got.ending) == ("Hi", "done")
    assert got.requests[1].at - got.requests[0].at >= 0.79


async def test_a_cut_before_any_output_is_retried():
    got = await talk(stream(chunk("", role="assistant"), CUT), says("Hi"))

    assert [event.type for event in got.events] == ["start", "text", "done"]


async def test_text_that_waited_for_a_slow_reader_survives_a_cut():
    read = asyncio.Event()
    async with (
        Upstream(stream(chunk("One"), read, chunk(" two"), CUT)) as upstream,
        OpenAIChat("m", base_url=upstream.url) as model,
    ):
        events = []
        async for event in model.stream(HI):
            events.append(event)
            read.set()
            await asyncio.sleep(0.03)

    assert (s.fold(events).text, events[-1].code) == ("One two", "cut_short")


async def test_a_service_that_is_down_is_unavailable():
    async with Upstream() as upstream:
        pass
    async with OpenAIChat("m", base_url=upstream.url, retries=0) as model:
        assert (await collect(model))[-1].code == "unavailable"


@pytest.mark.parametrize(
    "response",
    [
        silence(),
        stream(HANG),
        stream(chunk("Hi"), HANG),
        stream(chunk("Hi"), *[s.HEARTBEAT, 0.01] * 1000),
    ],
    ids=["no headers", "no output", "no more output", "only comments"],
)
async def test_a_stall_ends_in_an_error_without_a_retry(response):
    started = time.monotonic()

    got = await talk(response, stall_timeout=0.08)

    assert (got.ending, len(got.requests)) == ("stalled", 1)
    assert time.monotonic() - started < 3


async def test_beginning_and_thinking_may_take_longer_than_writing():
    slow_start = stream(0.4, chunk(reasoning="Hm"), 0.4, chunk("Hi"), 0.6, finish(), DONE)

    got = await talk(slow_start, stall_timeout=0.2)

    assert (got.text, got.ending) == ("Hi", "stalled")


async def test_a_slow_reader_is_not_a_stalled_model():
    async with (
        Upstream(stream(chunk("One"), 0.45, chunk(" two"), DONE)) as upstream,
        OpenAIChat("m", base_url=upstream.url, stall_timeout=0.1) as model,
    ):
        async for event in model.stream(HI):
            await asyncio.sleep(0.5 if event == s.Text("One") else 0)

    assert event == s.Done()


@pytest.mark.parametrize("response", [silence(), stream(HANG), stream(chunk("Hi"), HANG)])
async def test_cancelling_closes_the_socket_at_once(response):
    async with Upstream(response) as upstream, OpenAIChat("m", base_url=upstream.url) as model:
        reading = asyncio.create_task(collect(model))
        await upstream.asked.wait()
        await asyncio.sleep(0.02)
        reading.cancel()

        await asyncio.wait_for(upstream.left.wait(), 0.1)


async def test_closing_the_text_view_closes_the_socket_at_once():
    async with (
        Upstream(stream(chunk("Hi"), HANG)) as upstream,
        OpenAIChat("m", base_url=upstream.url) as model,
    ):
        async with aclosing(s.ProviderLLM(model).generate("Hi")) as pieces:
            assert await anext(pieces) == "Hi"

        await asyncio.wait_for(upstream.left.wait(), 0.1)


async def test_a_body_left_open_after_its_last_frame_does_not_hold_the_reply():
    assert (await talk(stream(chunk("Hi"), DONE, HANG))).ending == "done"


async def test_streams_are_not_queued_and_connections_are_used_again():
    everyone = asyncio.Event()

    def respond(_):
        if len(upstream.requests) == 120:
            everyone.set()
        return stream(everyone, chunk("Hi"), DONE)

    async with Upstream(respond) as upstream, OpenAIChat("m", base_url=upstream.url) as model:
        replies = await asyncio.wait_for(asyncio.gather(*(collect(model) for _ in range(120))), 10)
        await collect(model)

    assert {events[-1].type for events in replies} == {"done"}
    assert upstream.connections == 120


async def test_a_kept_connection_that_the_server_closed_costs_no_retry(caplog):
    script = says("One"), Response((CUT,), status=None), says("Two")
    async with (
        Upstream(*script) as upstream,
        OpenAIChat("m", base_url=upstream.url, retries=0) as model,
    ):
        assert [s.fold(await collect(model)).text for _ in range(2)] == ["One", "Two"]

    assert not caplog.records


async def test_a_redirect_is_not_followed():
    async with Upstream(says("Hi")) as elsewhere:
        got = await talk(Response(status=307, headers={"Location": elsewhere.url}))

    assert "redirect" in got.events[-1].message
    assert elsewhere.connections == 0


@pytest.mark.parametrize("inside_a_200", [False, True])
async def test_the_services_words_reach_the_log_without_the_key_and_no_client(inside_a_200, caplog):
    error = {"error": {"message": f"Region is closed\nto {KEY}", "code": 403}}

    got = await talk(stream(frame(error)) if inside_a_200 else reply(error, 403))

    assert got.events[-1] == s.Error("The model's service refused the API key.", "unauthorized")
    assert "Region is closed" in caplog.text
    assert "403" in caplog.text
    assert KEY not in caplog.text


async def test_the_environments_proxy_is_used_except_for_loopback(monkeypatch):
    async with Upstream(says("Proxied")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin.replace("//", "//me:pass@"))
        async with OpenAIChat("m", base_url="http://model.invalid/v1") as model:
            proxied = Exchange(await collect(model), proxy.requests)
        direct = await talk(says("Direct"))

    (request,) = proxied.requests
    assert (proxied.text, direct.text) == ("Proxied", "Direct")
    assert request.target == "http://model.invalid/v1/chat/completions"
    assert request.headers["proxy-authorization"].endswith(base64.b64encode(b"me:pass").decode())


def test_importing_does_not_load_aiohttp():
    program = "import sys, sagewire.providers, sagewire.stream; sys.exit('aiohttp' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
