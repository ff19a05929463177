import asyncio
import json

import pytest
from msgspec.structs import replace

from sagewire import Scope
from sagewire.chat import Chat, Pauses, tool
from sagewire.stream import (
    Ask,
    AskOption,
    AskPart,
    Done,
    Message,
    MultiChoiceAsk,
    StreamOptions,
    Text,
    TextAsk,
    Tool,
    fold,
)
from tests.chat.fabrik import TEXT, Fabrik, spec
from tests.chat.live import Custom, joined, only, post, rig, run, serving, types, user
from tests.providers.upstream import CUT, DONE, call_chunk, calls, chunk, finish, says, stream

OPTIONS = [{"value": "a", "label": "Apples"}, {"value": "b", "label": "Beans"}]
LOCATE = spec("locate", name=TEXT)
PAY = calls(("c1", "pay", {"euros": 5}))


@pytest.fixture
def paid():
    return []


@pytest.fixture
def pay(paid):
    def pay(euros: int) -> str:
        paid.append(euros)
        return "Paid."

    return tool(pay, needs_approval=True)


def answered(ask, response, **changes):
    return {
        "role": "assistant",
        "parts": [ask | {"status": "answered", "response": response} | changes],
    }


def result(call_id, text):
    return Message.user(f"[Tool result for {call_id}]: {text}")


def roles(messages):
    return [message["role"] for message in messages]


async def test_the_model_gets_its_whole_turn_back_although_fabrik_omits_it():
    def secret() -> str:
        return "server-side"

    first = stream(
        chunk(reasoning_content="Hm."),
        chunk("Looking."),
        call_chunk('{"name": "Ann"}', name="locate", id="call_0"),
        call_chunk("{}", name="secret", id="call_1", index=1),
        DONE,
    )
    second = calls(("call_0", "locate", {"name": "Bob"}))
    async with rig(first, second, says("Found."), tools=[secret]) as r, serving(r.chat) as url:
        client = Fabrik(url, tools=[(LOCATE, lambda name: {"Ann": "Oslo"}[name])])
        await client.say("Where are they?")

    assert client.text == "Found."
    assert roles(r.sent()) == ["user", "assistant", "tool", "tool", "assistant", "tool"]
    assert (r.sent()[1]["content"], r.sent()[1]["reasoning_content"]) == ("Looking.", "Hm.")
    assert r.told() == ["Oslo", "server-side", 'The tool failed: {"error": "\'Bob\'"}']
    assert "server-side" not in json.dumps(client.events)


async def test_a_client_sees_a_call_only_once_it_is_valid():
    replies = calls(("c1", "locate", {"name": 7})), calls(("c2", "locate", {"name": "Ann"}))
    async with rig(*replies) as r:
        events = await run(r.chat, tools=[Tool(**LOCATE)])

    assert types(events) == [
        "start",
        "tool_call_start",
        "tool_call_delta",
        "tool_call_done",
        "done",
    ]
    assert events[3]["args"] == json.loads(events[2]["delta"]) == {"name": "Ann"}


async def test_a_client_sees_no_call_from_a_reply_that_then_fails():
    cut = stream(call_chunk('{"name": "Ann"}', name="locate", id="c"), 0.01, CUT)
    async with rig(cut) as r:
        assert types(await run(r.chat, tools=[Tool(**LOCATE)])) == ["start", "error"]


@pytest.mark.parametrize(
    ("kind", "fields", "response"),
    [
        ("confirm", {"message": "Sure?", "confirmLabel": "Yes"}, False),
        ("choice", {"options": OPTIONS}, "b"),
        ("multi_choice", {"options": OPTIONS, "max": 2}, ["a", "b"]),
        ("text", {"placeholder": "Name"}, "Zoë"),
        ("permission", {"message": "May I?", "resource": "Camera"}, "allow"),
    ],
)
async def test_each_kind_of_ask_ends_the_run_and_its_answer_resumes_it(kind, fields, response):
    asks = calls(("c1", f"ask_{kind}", {"title": "T", **fields}))
    async with rig(asks, says("Thanks.")) as r, serving(r.chat) as url:
        _, ask, done = await post(url)
        events = await post(url, user("Go"), answered(ask, response))

    assert (ask["config"], done["type"]) == ({"type": kind, "title": "T", **fields}, "done")
    assert joined(events) == "Thanks."
    assert roles(r.sent()) == ["user", "assistant", "tool"]
    assert json.loads(r.told()[0].removeprefix("The user answered: ")) == response


@pytest.mark.parametrize("fields", [{}, {"options": []}, {"options": OPTIONS, "min": 3}])
async def test_an_ask_that_nobody_could_answer_goes_back_to_the_model(fields):
    async with rig(calls(("c", "ask_multi_choice", {"title": "T", **fields})), says("Oops")) as r:
        assert types(await run(r.chat)) == ["start", "text", "done"]

    assert "Invalid arguments" in r.told()[0]


async def test_a_message_sent_with_an_answer_reaches_the_model_after_it():
    async with (
        rig(calls(("c1", "ask_text", {"title": "City?"})), says("Ok")) as r,
        serving(r.chat) as url,
    ):
        ask = only(await post(url), "ask")
        await post(url, user("Go"), answered(ask, None, status="cancelled"), user("Forget it"))

    assert roles(r.sent()) == ["user", "assistant", "tool", "user"]
    assert [one["content"] for one in r.sent()[2:]] == [
        "The user dismissed the question.",
        "Forget it",
    ]


async def test_fabrik_is_asked_through_its_own_tools():
    asks = calls(("c1", "__fabrik_ask_choice", {"title": "Which?", "options": OPTIONS}))
    async with rig(asks, says("Beans."), says("Bye.")) as r, serving(r.chat) as url:
        client = Fabrik(url, answers=["b"])
        await client.say("Pick")
        await client.say("Next")

    assert not [name for name in r.offered() if name.startswith("ask_")]
    assert r.told(1) == ['The user selected: "b"']
    assert (client.text, r.told(2)) == ("Bye.", [])


async def test_a_custom_provider_s_ask_reaches_fabrik_and_comes_back_answered():
    config = MultiChoiceAsk("Which?", [AskOption("a", "Apples"), AskOption("b", "Beans")])
    provider = Custom([Ask("q", config), Done()], [Text("Noted."), Done()])
    async with serving(Chat(provider)) as url:
        client = Fabrik(url, answers=["both"])
        await client.say("Pick")

    assert client.asked == [
        {"type": "text", "title": "Which?", "message": "Which? (Apples, Beans)"}
    ]
    assert provider.requests[1].messages[-1].parts == [AskPart("q", config, "answered", "both")]


@pytest.mark.parametrize("yes", [True, False])
async def test_fabrik_s_user_decides_whether_a_tool_runs(pay, paid, yes):
    async with rig(PAY, says("Ok."), tools=[pay]) as r, serving(r.chat) as url:
        client = Fabrik(url, answers=[yes])
        await client.say("Pay")
        await client.request(client.requests[-1])
        await client.say("Again, in a later turn")

    assert client.asked[0]["message"] == 'Allow pay to run with {"euros":5}?'
    assert paid == [5] * yes
    assert ("Paid." if yes else "did not allow") in r.told(1)[0]
    assert "already decided" in r.told(2)[0]


async def test_an_approval_runs_the_arguments_that_were_shown_and_only_once(pay, paid):
    async with rig(PAY, says("Ok."), tools=[pay]) as r, serving(r.chat) as url:
        ask = only(await post(url), "ask")
        assert paid == []
        edited = ask["config"] | {"message": 'Allow pay to run with {"euros":500}?'}
        follow_up = user("Pay 500"), answered(ask, "allow", config=edited)
        runs = await asyncio.gather(*(post(url, *follow_up) for _ in range(5)))

    assert paid == [5]
    assert sum("step_start" in types(events) for events in runs) == 1


@pytest.mark.parametrize("response", ["deny", False, 1, "true", ["allow"], None])
async def test_anything_but_a_yes_is_a_no_and_cannot_be_taken_back(pay, paid, response):
    async with rig(PAY, says("Ok."), tools=[pay]) as r, serving(r.chat) as url:
        ask = only(await post(url), "ask")
        await post(url, user("Go"), answered(ask, response))
        await post(url, user("Go"), answered(ask, "allow"))

    assert paid == []


async def test_an_approval_needs_the_id_that_was_sent_and_the_scope_that_it_was_sent_to(pay, paid):
    go, ours = Message.user("Go"), Scope("ours", groups=["staff"])
    async with rig(PAY, says("Ok."), tools=[pay]) as r:
        message = fold([event async for event in r.chat.stream(StreamOptions([go]), ours)])
        allowed = replace(message.parts[0], status="answered", response="allow")
        await run(r.chat, go, result("c1", "The user confirmed."), scope=[ours])
        for other in (Scope("theirs", groups=["staff"]), Scope("ours", groups=["guests"])):
            await run(r.chat, go, Message("assistant", [allowed]), scope=[other])
            assert (paid, r.told()) == ([], [])
        await run(r.chat, go, Message("assistant", [allowed]), scope=[ours])

    assert paid == [5]


@pytest.mark.parametrize("limit", [{"seconds": 0.02}, {"max_count": 3}, {"max_chars": 4000}])
async def test_a_forgotten_call_s_result_still_reaches_the_model_as_text(limit):
    call = stream(
        chunk("x" * 500), call_chunk('{"name": "Ann"}', name="locate", id="c"), finish(), DONE
    )
    async with rig(call, pauses=Pauses(**limit)) as r:
        first, *_ = [await run(r.chat, tools=[Tool(**LOCATE)]) for _ in range(8)]
        await asyncio.sleep(0.03)
        late = result(only(first, "tool_call_done")["id"], "Oslo")
        await run(r.chat, Message.user("Go"), late, tools=[Tool(**LOCATE)])

    assert r.sent() == [{"role": "user", "content": f"Go\n\n{late.text}"}]


async def test_a_call_that_the_client_skipped_is_reported_as_unanswered():
    both = calls(("c1", "locate", {"name": "Ann"}), ("c2", "locate", {"name": "Bob"}))
    async with rig(both, says("Ok")) as r:
        events = await run(r.chat, tools=[Tool(**LOCATE)])
        await run(r.chat, Message.user("Go"), result(events[-2]["id"], "Rome"))

    assert r.told() == ["The tool failed: No answer came.", "Rome"]


@pytest.mark.parametrize("ending", ["", ". Carry on."])
async def test_what_the_user_typed_is_read_from_the_start_of_the_result(ending):
    provider = Custom([Ask("a", TextAsk("Name?")), Done()], [Text("Hello"), Done()])
    chat, tools = Chat(provider), [Tool("__fabrik_ask_text")]
    call = only(await run(chat, tools=tools), "tool_call_done")

    reply = result(call["id"], f'The user responded: "Ann "B" Lee"{ending}')
    await run(chat, Message.user("Go"), reply, tools=tools)

    assert provider.requests[-1].messages[-1].parts[0].response == 'Ann "B" Lee'
