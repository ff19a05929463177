import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire.chat import Chat
from sagewire.stream import (
    ArtifactDelta,
    Done,
    Message,
    StreamOptions,
    ToolCallDelta,
    ToolCallDone,
    ToolCallStart,
)
from tests.chat.live import Custom, joined, only, rig, run, types, writes
from tests.providers.upstream import DONE, call_chunk, says, stream

HEAD = '{"title": "Demo", "language": "python", "content": "'
WHOLE = ["start", "artifact_start", "artifact_delta", "artifact_done", "done"]


async def test_an_artifact_streams_while_the_model_is_still_writing_it():
    seen = asyncio.Event()
    first = call_chunk(HEAD + "one\\n", name="create_artifact", id="a")
    async with rig(stream(first, seen, call_chunk('two"}'), DONE)) as r, asyncio.timeout(5):
        deltas = []
        async for event in r.chat.stream(StreamOptions([Message.user("Go")])):
            if isinstance(event, ArtifactDelta):
                deltas.append(event.delta)
                seen.set()

    assert deltas == ["one\n", "two"]


TRICKY = st.lists(
    st.sampled_from(['"content":"', "\\", '"', "\n", "🙂", "é", "u", " "]), max_size=12
)


@given(
    title=TRICKY.map("".join),
    content=TRICKY.map("".join) | st.text(),
    order=st.permutations(["title", "language", "content"]),
    escaped=st.booleans(),
    size=st.integers(1, 9),
)
def test_the_deltas_spell_the_content_however_the_call_is_cut(title, content, order, escaped, size):
    fields = {"title": title, "language": "text", "content": content}
    text = json.dumps({key: fields[key] for key in order}, ensure_ascii=escaped)
    pieces = [ToolCallDelta("a", text[at : at + size]) for at in range(0, len(text), size)]
    call = [
        ToolCallStart("a", "create_artifact"),
        *pieces,
        ToolCallDone("a", "create_artifact", fields),
    ]

    events = asyncio.run(run(Chat(Custom([*call, Done()]))))

    assert only(events, "artifact_start")["title"] == title
    assert joined(events, "artifact_delta") == content
    assert types(events)[-2:] == ["artifact_done", "done"]


async def test_an_unescaped_line_break_is_read_as_one():
    async with rig(writes("create_artifact", HEAD + 'a\nb"}')) as r:
        events = await run(r.chat)

    assert types(events) == WHOLE
    assert joined(events, "artifact_delta") == "a\nb"


@pytest.mark.parametrize("rest", ["print(", 'print("hi")"}', 'ab\\q"}', 'abc", "content": "x"}'])
async def test_an_artifact_that_breaks_off_is_never_done(rest):
    async with rig(writes("create_artifact", HEAD + rest)) as r:
        events = await run(r.chat)

    assert types(events) == ["start", "artifact_start", "artifact_delta", "error"]


async def test_an_artifact_that_the_client_has_not_seen_goes_back_for_repair():
    replies = writes("create_artifact", '{"content": 3}'), writes("create_artifact", HEAD + 'x"}')
    async with rig(*replies) as r:
        assert types(await run(r.chat)) == WHOLE


async def test_the_built_in_tools_can_be_switched_off():
    async with rig(says("Hi"), asks=False, artifacts=False) as r:
        await run(r.chat)

    assert r.offered() == {}
