import asyncio
import json
import time
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from sagewire.chat import CARD, CHART, SOURCES, TABLE, Chat, Component
from sagewire.stream import ComponentDone, ComponentStart, Done, Tool
from tests.chat.live import Custom, joined, only, rig, run, types, writes
from tests.providers.upstream import Upstream, calls, reply, says

SCHEMA = {"type": "object", "properties": {"degrees": {"type": "integer"}}, "required": ["degrees"]}
GOOD, BAD = '{"degrees": 21}', '{"degrees": "warm"}'


class Model(BaseModel):
    degrees: int


@dataclass
class Data:
    degrees: int


def weather(props=SCHEMA):
    return [Component("weather", props)]


@pytest.mark.parametrize("props", [Model, Data, SCHEMA, None])
async def test_props_stream_and_invalid_ones_are_repaired_under_the_same_id(props):
    replies = writes("show_weather", BAD), writes("show_weather", GOOD, id="c2")
    async with rig(*replies, components=weather(props) if props else []) as r:
        events = await run(r.chat, tools=[] if props else [Tool("show_weather", "", SCHEMA)])

    assert types(events) == [
        "start",
        "component_start",
        "component_delta",
        "component_done",
        "done",
    ]
    assert only(events, "component_start") == {
        "type": "component_start",
        "id": "c1",
        "name": "weather",
    }
    assert joined(events, "component_delta") == BAD
    assert events[-2] == {"type": "component_done", "id": "c1", "props": {"degrees": 21}}
    assert "$.degrees" in r.told()[0]
    assert len(r.upstream.requests) == 2


@pytest.mark.parametrize("then", [writes("show_weather", BAD), says("Never mind.")])
async def test_props_that_stay_invalid_are_never_done(then):
    async with rig(writes("show_weather", '{"degr'), then, components=weather()) as r:
        events = await run(r.chat)

    assert "component_done" not in types(events)
    assert events[-1]["code"] == "invalid_props"
    assert len(r.upstream.requests) <= 3


async def test_a_second_component_in_the_same_reply_is_not_taken_for_a_repair():
    first = calls(("c1", "show_weather", {}), ("c2", "show_weather", {"degrees": 2}))
    async with rig(first, calls(("c1", "show_weather", {"degrees": 1})), components=weather()) as r:
        events = await run(r.chat)

    done = {one["id"]: one["props"]["degrees"] for one in events if one["type"] == "component_done"}
    assert done == {"c1": 1, "c2": 2}


async def test_a_client_s_tool_waits_until_an_open_component_is_repaired():
    first = calls(("c1", "show_weather", {}), ("c2", "locate", {}))
    second = calls(("c3", "show_weather", {"degrees": 1}), ("c4", "locate", {}))
    async with rig(first, second, components=weather()) as r:
        events = await run(r.chat, tools=[Tool("locate")])

    assert types(events)[-5:-3] == ["component_done", "tool_call_start"]
    assert "not run" in r.told()[1]


@pytest.mark.parametrize(("degrees", "last"), [(3, "done"), ("warm", "error")])
async def test_a_custom_provider_s_component_is_checked_when_it_has_a_schema(degrees, last):
    own = [ComponentStart("c", "weather"), ComponentDone("c", {"degrees": degrees}), Done()]

    events = await run(Chat(Custom(own), components=weather()))

    assert events[-1]["type"] == last
    assert ("component_done" in types(events)) == (last == "done")


@pytest.mark.parametrize(
    ("component", "props"),
    [
        (TABLE, {"headers": ["a"], "rows": [["1"]]}),
        (CHART, {"kind": "pie", "data": [{"label": "a", "value": 1.5}]}),
        (CARD, {"title": "a", "content": "b"}),
        (SOURCES, {"sources": [{"marker": 1, "source": "a.txt"}]}),
    ],
)
async def test_each_shipped_component_takes_its_props_and_refuses_none(component, props):
    name = f"show_{component.name}"
    async with rig(calls(("a", name, {})), calls(("b", name, props)), components=[component]) as r:
        assert only(await run(r.chat), "component_done")["props"] == props


async def test_a_recursive_model_is_offered_as_an_object():
    class Tree(BaseModel):
        children: list["Tree"] = []

    async with rig(
        calls(("c", "show_tree", {"children": [{}]})), components=[Component("tree", Tree)]
    ) as r:
        events = await run(r.chat)

    assert r.offered()["show_tree"]["parameters"]["type"] == "object"
    assert only(events, "component_done")["props"] == {"children": [{"children": []}]}


async def test_local_references_and_javascript_patterns_are_honoured():
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"name": {"$ref": "#/definitions/word"}},
        "definitions": {"word": {"pattern": r"^\p{L}+$"}},
    }
    replies = (calls(("c", "show_it", {"name": name})) for name in ("Zoë 2", "Zoë"))
    async with rig(*replies) as r:
        events = await run(r.chat, tools=[Tool("show_it", "", schema)])

    assert only(events, "component_done")["props"] == {"name": "Zoë"}


async def test_a_reference_is_never_fetched():
    async with Upstream(reply({})) as elsewhere, rig(calls(("c", "show_it", {}))) as r:
        events = await run(r.chat, tools=[Tool("show_it", "", {"$ref": f"{elsewhere.url}/s.json"})])

    assert events[-1]["code"] == "invalid_schema"
    assert elsewhere.connections == 0


async def test_a_schema_that_never_finishes_ends_its_run_and_holds_up_nothing_else():
    doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    schemas = [
        {"patternProperties": {"^(a+)+$": {}}},
        {"$ref": "#/$defs/d0", "$defs": doubling | {"d40": {}}},
        {"$ref": "#"},
        {"type": "strnig"},
    ]
    async with rig(calls(("c", "it", {"a" * 60 + "!": 1}))) as r:
        runs = asyncio.gather(*(run(r.chat, tools=[Tool("it", "", one)]) for one in schemas))
        longest_pause = 0
        while not runs.done():
            before = time.monotonic()
            await asyncio.sleep(0.01)
            longest_pause = max(longest_pause, time.monotonic() - before)

    assert [types(events) for events in runs.result()] == [["start", "error"]] * 4
    assert {events[-1]["code"] for events in runs.result()} == {"invalid_schema"}
    assert longest_pause < 1
    assert "strnig" not in json.dumps(runs.result())
