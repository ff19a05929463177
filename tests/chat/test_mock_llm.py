"""Every fault of the outside mock, through the real app."""

import asyncio
import runpy

import pytest

from sagewire.chat import Chat
from sagewire.providers import OpenAIChat
from tests.chat.live import joined, post, serving, types
from tests.outside import SHARED, needs_shared

pytestmark = needs_shared

HALF = 'The quick café fox, "jumps" over 日本 🙂.\n'


@pytest.fixture
async def mock_url():
    mock = runpy.run_path(str(SHARED / "tools" / "mock_llm.py"))["Mock"]()
    async with await asyncio.start_server(mock.connection, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("", None),
        ("split", None),
        ("429", None),
        ("cut", "cut_short"),
        ("eof", "cut_short"),
        ("error200", "provider_error"),
        ("stall", "stalled"),
        ("length", "token_limit"),
    ],
)
async def test_a_fault_keeps_the_text_so_far_and_never_passes_for_success(mock_url, fault, code):
    model = f"tokens=20,gap_ms=1,fault={fault}"
    async with (
        OpenAIChat(model, base_url=mock_url, stall_timeout=0.5) as provider,
        serving(Chat(provider)) as url,
    ):
        events = await post(url)

    assert types(events) == ["start", "text", "error" if code else "done"]
    assert joined(events) == (HALF if code else HALF * 2)
    assert events[-1].get("code") == code
    assert "crashed" not in events[-1].get("message", "")
