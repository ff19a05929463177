import asyncio
from contextlib import aclosing

import pytest
from hypothesis import given, settings

import sagewire.stream as s
from sagewire.core.documents import PageImage
from sagewire.core.errors import InvalidInput, ModelError
from sagewire.core.ports import LLMClient
from tests.stream.strategies import streams

HI = s.StreamOptions([s.Message.user("Hi")])


class Scripted:
    name = "scripted"

    def __init__(self, *steps):
        self.steps = steps
        self.closed = False

    async def stream(self, options):
        self.options = options
        try:
            for step in self.steps:
                if isinstance(step, BaseException):
                    raise step
                yield step
        finally:
            self.closed = True


async def run(*steps):
    return [event async for event in s.guarded(Scripted(*steps), HI, run_id="run-1")]


def through_guard(events):
    guard = s.Guard("run-1")
    return guard.feed(events) + guard.end()


@settings(max_examples=300)
@given(streams)
def test_any_events_come_out_well_formed(events):
    first, *middle, last = through_guard(events)

    assert first == s.Start("run-1")
    assert isinstance(last, s.Done | s.Error)
    open_parts = set()
    for event in middle:
        assert not isinstance(event, s.Start | s.Done | s.Error)
        kind, _, stage = event.type.rpartition("_")
        if kind:
            assert ((kind, event.id) in open_parts) == (stage != "start")
            (open_parts.discard if stage == "done" else open_parts.add)((kind, event.id))
    assert not {kind for kind, _ in open_parts} & {"thinking", "step"}
    if isinstance(last, s.Done):
        assert not open_parts
        assert last is next(event for event in events if isinstance(event, s.Done | s.Error))
    else:
        assert last.code


@given(streams)
def test_text_before_the_end_is_kept_and_a_second_guard_changes_nothing(events):
    end = next((n for n, e in enumerate(events) if isinstance(e, s.Done | s.Error)), len(events))
    once = through_guard(events)

    assert s.fold(once).text == s.fold(e for e in events[:end] if e.type == "text").text
    assert through_guard(once) == once


async def test_the_greeting_card_passes_under_the_servers_run_id():
    card = [s.ComponentStart("c1", "greeting_card"), s.ComponentDone("c1", {"message": "Hello!"})]

    events = await run(s.Start("mine"), s.Text("Hello"), *card, s.Done())

    assert events == [s.Start("run-1"), s.Text("Hello"), *card, s.Done()]


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([s.Text("Half")], "cut_short"),
        ([s.Done()], "empty_reply"),
        ([s.Text(" \n"), s.Done()], "empty_reply"),
        ([s.ThinkingStart("t"), s.ThinkingDelta("t", "Hm"), s.Done()], "empty_reply"),
        ([s.Text("See"), s.ArtifactStart("a", "Plan", "md"), s.Done()], "cut_short"),
        ([s.Text("See"), s.ToolCallStart("c", "search"), s.Done()], "cut_short"),
        ([s.Error("No.")], "provider_error"),
        ([ModelError("Too slow.", code="stalled")], "stalled"),
        ([InvalidInput("Bad question.")], "failed"),
        (["Hello", s.Done()], "invalid_reply"),
        ([s.Text(5), s.Done()], "invalid_reply"),
        ([s.ThinkingStart("t"), s.ThinkingDelta("t", None)], "invalid_reply"),
        ([s.ComponentStart("c", "card"), s.ComponentDone("c", {"x": object()})], "invalid_reply"),
    ],
)
async def test_a_reply_that_is_not_whole_ends_in_an_error(steps, code):
    events = await run(*steps)

    assert events[-1].code == code
    assert s.encode(events)


async def test_an_exception_is_logged_and_not_shown(caplog):
    events = await run(s.Text("So far"), s.StepStart("s", "Search"), KeyError("sk-secret"))

    assert [e.type for e in events] == ["start", "text", "step_start", "step_done", "error"]
    assert events[-2].step_status == "failed"
    assert b"sk-secret" not in s.encode(events)
    assert "sk-secret" in caplog.text


async def test_events_may_be_spelled_as_on_the_wire():
    events = await run({"type": "text", "delta": "Hi"}, {"type": "done"})

    assert events[1:] == [s.Text("Hi"), s.Done()]


async def test_cancellation_is_not_turned_into_an_event():
    class Silent:
        name = "silent"

        async def stream(self, options):
            yield await asyncio.Future()

    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.01):
            [event async for event in s.guarded(Silent(), HI)]


@pytest.mark.parametrize("until", [s.Text, s.Done])
async def test_leaving_or_finishing_closes_the_provider(until):
    provider = Scripted(s.Text("a"), s.Done(), s.Text("never read"))

    async with aclosing(s.guarded(provider, HI)) as events:
        while not isinstance(await anext(events), until):
            pass

    assert provider.closed


async def generate(*steps):
    return [piece async for piece in s.ProviderLLM(Scripted(*steps)).generate("Hi")]


async def test_the_text_view_gives_whole_characters_and_no_thinking():
    thinking = s.ThinkingStart("t"), s.ThinkingDelta("t", "Hm"), s.ThinkingDone("t", 1)

    assert await generate(*thinking, s.Text("a\ud83d"), s.Text("\ude42"), s.Done()) == ["a", "🙂"]
    assert isinstance(s.ProviderLLM(Scripted()), LLMClient)


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([s.Text("Half")], "cut_short"),
        ([s.Text("Half"), s.Error("Limit.", "token_limit")], "token_limit"),
        ([s.Done()], "empty_reply"),
        ([s.Ask("a", s.TextAsk("Who?")), s.Done()], "empty_reply"),
        ([OSError("disk")], "internal"),
    ],
)
async def test_the_text_view_raises_with_the_code(steps, code):
    with pytest.raises(ModelError) as raised:
        await generate(*steps)

    assert raised.value.code == code


async def test_the_text_view_transcribes_an_image():
    provider = Scripted(s.Text("Page "), s.Text("one"), s.Done())
    llm = s.ProviderLLM(provider)

    assert await llm.transcribe(PageImage("p1", b"\xff\xd8\xff")) == "Page one"
    assert provider.options.messages[0].parts[0] == s.ImagePart("data:image/jpeg;base64,/9j/")
    with pytest.raises(InvalidInput, match="PNG"):
        await llm.transcribe(PageImage("p2"))
