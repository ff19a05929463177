"""Every fault of the outside mock server."""

import asyncio
import runpy
import time

import pytest

from sagewire.providers import OpenAIChat, provider_for
from tests.outside import SHARED, needs_shared
from tests.providers.talk import Exchange, collect

pytestmark = needs_shared


@pytest.fixture
async def mock():
    tool = runpy.run_path(str(SHARED / "tools" / "mock_llm.py"))
    mock = tool["Mock"]()
    async with await asyncio.start_server(mock.connection, "127.0.0.1", 0, backlog=512) as server:
        mock.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        mock.text = lambda tokens: tool["Plan"](tokens).text()
        yield mock


@pytest.mark.parametrize(
    ("fault", "tokens", "ending"),
    [
        ("", 20, "done"),
        ("split", 20, "done"),
        ("cut", 10, "cut_short"),
        ("eof", 10, "cut_short"),
        ("error200", 10, "provider_error"),
        ("stall", 10, "stalled"),
        ("length", 10, "token_limit"),
    ],
)
async def test_a_fault_keeps_the_text_and_is_not_retried(mock, fault, tokens, ending):
    async with OpenAIChat(
        f"tokens=20,fault={fault}", base_url=mock.url, stall_timeout=0.3
    ) as model:
        got = Exchange(await collect(model), [])

    assert (got.text, got.ending) == (mock.text(tokens), ending)
    assert mock.stats.requests == 1


async def test_a_rate_limit_is_waited_out(mock):
    started = time.monotonic()

    async with provider_for("openai:tokens=20,fault=429", base_url=mock.url) as model:
        got = Exchange(await collect(model), [])

    assert (got.text, got.ending) == (mock.text(20), "done")
    assert time.monotonic() - started >= 0.99
