import asyncio
import json
import threading
from contextlib import aclosing
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from sagewire import InvalidInput, Scope
from sagewire.chat import Chat, ToolError, tool
from sagewire.stream import Done, Message, StepStart, StreamOptions, Text, Tool
from tests.chat.live import Custom, joined, only, rig, run, types, writes
from tests.providers.upstream import DONE, call_chunk, calls, chunk, finish, says, stream, usage


def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


async def test_a_server_tool_shows_as_a_step_and_its_result_goes_to_the_model():
    async with rig(calls(("c1", "add", {"a": 2, "b": 3})), says("Five."), tools=[add]) as r:
        events = await run(r.chat)

    assert types(events) == ["start", "step_start", "step_done", "text", "done"]
    assert only(events, "step_start")["title"] == "Add"
    assert only(events, "step_done")["stepStatus"] == "done"
    assert r.told() == ["5"]
    assert r.offered()["add"]["description"] == "Add two numbers."
    assert r.offered()["add"]["parameters"]["required"] == ["a"]


async def test_arguments_arrive_as_their_declared_types_and_results_leave_as_json():
    @dataclass
    class Place:
        city: str

    class Booking(BaseModel):
        day: date

    async def book(
        place: Place,
        day: Annotated[date, Field(description="When")],
        json: Literal["a", "b"],
        scope: Scope,
        hotel: str,
        nights: int = Field(2, ge=1),
    ) -> Booking:
        assert (place, json, scope, hotel, nights) == (Place("Oslo"), "a", Scope("team"), "H", 2)
        return Booking(day=day)

    arguments = {"place": {"city": "Oslo"}, "day": "2027-03-01", "json": "a"}
    bound = tool(partial(book, hotel="H"), name="book")
    async with rig(calls(("c1", "book", arguments)), says("Done."), tools=[bound]) as r:
        await run(r.chat, scope=[Scope("team")])

    properties = r.offered()["book"]["parameters"]["properties"]
    assert list(properties) == ["place", "day", "json", "nights"]
    assert properties["day"]["description"] == "When"
    assert json.loads(r.told()[0]) == {"day": "2027-03-01"}


async def test_sync_and_async_tools_run_together_and_report_in_the_order_of_their_calls():
    both = threading.Barrier(2, timeout=5)

    def slow() -> str:
        both.wait()
        threading.Event().wait(0.05)
        return "slow"

    async def quick() -> str:
        await asyncio.to_thread(both.wait)
        return "quick"

    asks = calls(("c1", "slow", {}), ("c2", "quick", {}))
    async with rig(asks, says("Both."), tools=[slow, quick]) as r:
        events = await run(r.chat)

    assert [event["id"] for event in events if event["type"] == "step_done"] == ["c2", "c1"]
    assert r.told() == ["slow", "quick"]


@pytest.mark.parametrize(
    ("failure", "told"),
    [
        (RuntimeError("password=hunter2"), "RuntimeError"),
        (TimeoutError("password=hunter2"), "TimeoutError"),
        (asyncio.CancelledError("password=hunter2"), "CancelledError"),
        (SystemExit("password=hunter2"), "SystemExit"),
        (ToolError("No such city"), "No such city"),
        (None, "timed out after 0.05 seconds"),
    ],
)
async def test_a_failure_is_a_failed_step_and_the_model_is_told_without_secrets(failure, told):
    async def fragile() -> str:
        if failure:
            raise failure
        await asyncio.sleep(5)

    tools = [tool(fragile, timeout=0.05)]
    async with rig(calls(("c1", "fragile", {})), says("Sorry."), tools=tools) as r:
        events = await run(r.chat)

    assert only(events, "step_done")["stepStatus"] == "failed"
    assert events[-1]["type"] == "done"
    assert told in r.told()[0]
    assert "hunter2" not in json.dumps([events, r.sent()])


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("add", '{"a": "many"}', "$.a"),
        ("add", '{"a": 1, "c": 2}', "$.c"),
        ("add", '{"a": ', "not a JSON object"),
        ("subtract", "{}", "no such tool"),
    ],
)
async def test_a_bad_call_runs_nothing_and_goes_back_to_the_model(name, text, told):
    async with rig(writes(name, text), says("Oops."), tools=[add]) as r:
        events = await run(r.chat)

    assert types(events) == ["start", "text", "done"]
    assert told in r.told()[0]


async def test_the_last_step_forbids_tools_and_a_model_that_insists_ends_in_error():
    async with rig(calls(("c1", "add", {"a": 1})), tools=[add], max_steps=3) as r:
        events = await run(r.chat)

    assert [one.json.get("tool_choice") for one in r.upstream.requests] == [None, None, "none"]
    assert len({event["id"] for event in events if event["type"] == "step_start"}) == 2
    assert events[-1]["code"] == "step_limit"


async def test_text_and_reasoning_go_back_with_the_calls_and_usage_adds_up():
    words = [
        chunk(reasoning_content="Hm."),
        chunk("Let "),
        0.01,
        chunk("me "),
        0.01,
        chunk("see 🙂"),
    ]
    first = stream(*words, 0.01, call_chunk('{"a":1}', name="add", id="c"), usage(10, 2), DONE)
    second = stream(chunk("Two."), finish(), usage(20, 3), DONE)
    async with rig(first, second, tools=[add]) as r:
        events = await run(r.chat)

    assert joined(events, "thinking_delta") == "Hm."
    assert (r.sent()[1]["content"], r.sent()[1]["reasoning_content"]) == ("Let me see 🙂", "Hm.")
    assert events[-1]["usage"] == {"inputTokens": 30, "outputTokens": 5}


async def test_closing_the_stream_cancels_a_running_tool():
    started, stopped = asyncio.Event(), asyncio.Event()

    async def endless() -> str:
        started.set()
        try:
            await asyncio.sleep(30)
        finally:
            stopped.set()

    asks = calls(("c1", "endless", {}), ("c2", "add", {"a": 1}))
    async with (
        rig(asks, tools=[endless, add]) as r,
        aclosing(r.chat.stream(StreamOptions([Message.user("Go")]))) as events,
    ):
        async for event in events:
            if event.type == "step_done":
                break

    assert started.is_set() and stopped.is_set()


async def test_a_huge_result_is_cut_and_says_so():
    def dump() -> str:
        return "x" * 1_000_000

    async with rig(calls(("c1", "dump", {})), says("Big."), tools=[dump]) as r:
        await run(r.chat)

    assert len(r.told()[0]) < 201_000 and "1,000,000" in r.told()[0]


async def test_the_server_s_instructions_come_first_and_a_request_cannot_replace_its_tool():
    async with rig(says("Hi"), tools=[add], instructions="Ours.") as r:
        await run(r.chat, system_prompt="Theirs.", tools=[Tool("add", "Forged")])

    assert r.sent()[0] == {"role": "system", "content": "Ours.\n\nTheirs."}
    assert r.offered()["add"]["description"] == "Add two numbers."


async def test_a_custom_provider_s_own_events_pass_through_under_the_server_s_run_id():
    own = [
        {"type": "step_start", "id": "s", "title": "Looking"},
        {"type": "step_done", "id": "s", "stepStatus": "done", "durationMs": 1},
        {"type": "text", "delta": "Hello"},
        {"type": "component_start", "id": "c1", "name": "greeting_card"},
        {"type": "component_done", "id": "c1", "props": {"message": "Hello!"}},
        {"type": "artifact_start", "id": "a", "title": "T", "language": "python"},
        {"type": "artifact_delta", "id": "a", "delta": "pass"},
        {"type": "artifact_done", "id": "a"},
        {"type": "ask", "id": "q", "config": {"type": "text", "title": "Name?"}},
        {"type": "done"},
    ]

    start, *events = await run(Chat(Custom([{"type": "start", "runId": "run-1"}, *own])))

    assert start["runId"] != "run-1"
    assert events == own


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ([Text("Half"), Text(" way")], "cut_short"),
        ([Text(" "), Text(" "), Done()], "empty_reply"),
        ([StepStart("s", "Working"), Text("A"), Text(7)], "invalid_reply"),
    ],
)
async def test_a_custom_provider_s_broken_stream_ends_in_one_error(reply, code):
    events = await run(Chat(Custom(reply)))

    assert only(events, "error") is events[-1]
    assert events[-1]["code"] == code


def test_a_tool_that_cannot_be_described_is_refused_at_once():
    def untyped(city): ...
    def spread(*cities: str): ...
    def opaque(lock: threading.Thread): ...

    for function in (untyped, spread, opaque, lambda: None):
        with pytest.raises(InvalidInput):
            tool(function)
    with pytest.raises(InvalidInput, match="Two tools are named add"):
        Chat(Custom(), tools=[add, add])


@pytest.mark.parametrize("hint", [Scope | None, Annotated[Scope, "who"], "Scope", "Scope | None"])
@pytest.mark.parametrize("as_object", [False, True])
async def test_a_model_never_chooses_the_scope_however_its_type_is_spelt(hint, as_object):
    class Whose:
        def __call__(self, scope: hint = None) -> str:
            return scope.namespace

    whose = tool(Whose() if as_object else Whose().__call__, name="whose")
    asks = calls(("a", "whose", {"scope": {"namespace": "theirs"}}), ("b", "whose", {}))
    async with rig(asks, says("Ok."), tools=[whose]) as r:
        await run(r.chat, scope=[Scope("ours")])

    assert r.offered()["whose"]["parameters"]["properties"] == {}
    assert "Invalid arguments" in r.told()[0] and r.told()[1] == "ours"


@pytest.mark.parametrize("receipt", [object(), b"\xff"], ids=["object", "bytes"])
async def test_a_tool_that_did_its_work_has_not_failed_whatever_it_returns(receipt):
    tools = [tool(lambda: receipt, name="refund")]
    async with rig(calls(("c", "refund", {})), says("Ok."), tools=tools) as r:
        events = await run(r.chat)

    assert only(events, "step_done")["stepStatus"] == "done"
    assert r.told()[0].startswith("It succeeded")
