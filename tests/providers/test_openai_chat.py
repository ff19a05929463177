import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sagewire.stream as s
from sagewire.providers import OpenAIChat
from sagewire.providers.think_tags import ThinkTags
from tests.providers.talk import HI, SEARCH, collect, rebuilt, talk
from tests.providers.upstream import (
    DONE,
    Upstream,
    call_chunk,
    calls,
    chunk,
    finish,
    frame,
    refuse,
    says,
    stream,
    usage,
)

REFUNDS, SHIPPING = '{"q": "refunds"}', '{"q": "shipping"}'


async def test_unicode_line_separators_arrive_whole_and_leave_escaped():
    got = await talk(says("a\u2028b\u2029c\x85d"))

    assert got.events[1:-1] == [s.Text("a\u2028b\u2029c\x85d")]
    assert rb'"a\u2028b\u2029c\u0085d"' in s.encode(got.events)


async def test_an_emoji_split_between_deltas_is_joined():
    halves = [
        b'data: {"choices":[{"delta":{"content":"\\u%b"}}]}\n\n' % h for h in (b"d83d", b"de42")
    ]

    assert (await talk(stream(*halves, DONE))).text == "🙂"


async def test_an_error_inside_a_200_is_retried_and_then_reported():
    got = await talk(stream(frame({"error": {"message": "queue full"}}), DONE), retries=1)

    assert (got.ending, len(got.requests)) == ("provider_error", 2)


@pytest.mark.parametrize(
    ("then", "ending"),
    [
        (b"", "cut_short"),
        (DONE, "done"),
        (finish(), "done"),
        (finish("length") + DONE, "token_limit"),
        (finish("content_filter") + DONE, "blocked"),
        (finish("eos") + DONE, "done"),
        (finish("MAX_TOKENS") + DONE, "token_limit"),
        (finish("content_filter: RECITATION") + DONE, "blocked"),
        (finish("refusal") + DONE, "blocked"),
        (finish("function_call_filter: MALFORMED_FUNCTION_CALL") + DONE, "provider_error"),
        (finish("cancelled") + DONE, "provider_error"),
        (finish("error") + DONE, "provider_error"),
        (finish() + frame({"error": "late"}) + DONE, "provider_error"),
        (frame({"object": "error", "message": "No", "code": 400}) + DONE, "rejected"),
        (b'error: {"code":500,"message":"No slot"}\n\n' + DONE, "unavailable"),
        (b"event: error\ndata: Out of memory\n\n" + DONE, "provider_error"),
        (b"data: {broken\n\n" + DONE, "invalid_reply"),
        (call_chunk("{}") + DONE, "invalid_reply"),
    ],
)
async def test_how_a_body_ends_decides_the_ending_and_the_text_stays(then, ending):
    got = await talk(stream(chunk("The limit is") + then))

    assert (got.text, got.ending, len(got.requests)) == ("The limit is", ending, 1)


async def test_a_refusal_is_shown_and_is_no_success():
    got = await talk(stream(chunk(refusal="I can't."), finish(), DONE))

    assert (got.text, got.ending) == ("I can't.", "blocked")


async def test_chunks_without_choices_or_a_delta_are_passed_over():
    preamble = frame({"id": "", "model": "", "choices": [], "prompt_filter_results": [{}]})
    filtered = frame({"choices": [{"index": 0, "content_filter_results": {}}]})
    call = call_chunk(REFUNDS, name="search", id="c1")

    got = await talk(stream(preamble, chunk("Hi"), filtered, call, finish(), usage(9, 2), DONE))

    assert got.parts == [s.TextPart("Hi"), s.ToolCallPart("c1", "search", {"q": "refunds"})]
    assert got.events[-1] == s.Done(s.TokenUsage(9, 2))


@pytest.mark.parametrize(
    ("deltas", "starts_thinking", "texts"),
    [
        (
            ["<th", "ink>is 5 > 3?</", "think", ">Yes, and 2 <"],
            False,
            ["is 5 > 3?", "Yes, and 2 <"],
        ),
        (["Hm</thi", "nk>\n\nYes"], True, ["Hm", "Yes"]),
        (["\n<think>Hm</think>Yes"], True, ["Hm", "Yes"]),
        (["</think>", "Yes"], False, ["Yes"]),
        (["Write <think> and </think>"], False, ["Write <think> and </think>"]),
        ([" ", "<", "th"], False, [" <th"]),
    ],
)
async def test_think_tags_part_reasoning_from_the_answer(deltas, starts_thinking, texts):
    got = await talk(says(*deltas), starts_thinking=starts_thinking)

    assert [part.text for part in got.parts] == texts
    assert (got.text, got.ending) == (texts[-1], "done")


@given(
    st.lists(st.sampled_from(["<think>", "</think>", "<", "</th", "a", " "])).map("".join),
    st.lists(st.integers(0, 40)),
    st.booleans(),
)
def test_think_tags_are_found_wherever_the_deltas_break(text, cuts, inside):
    def part(pieces):
        thought, said = [], []
        tags = ThinkTags(thought.append, said.append, inside=inside)
        for piece in pieces:
            tags.feed(piece)
        tags.flush()
        return "".join(thought), "".join(said)

    assert part(text[a:b] for a, b in pairwise([0, *sorted(cuts), None])) == part([text])


def head(arguments="", **labels):
    return call_chunk(arguments, name="search", **labels)


@pytest.mark.parametrize(
    "fragments",
    [
        [head(REFUNDS, id="c1"), head(SHIPPING, id="c2")],
        [head(REFUNDS, id="c1", index=None), head(SHIPPING, id="c2", index=None)],
        [head(id="c1"), call_chunk(REFUNDS), head(id="c2"), call_chunk(SHIPPING)],
        [head(id="c1"), head(id="c2", index=1), call_chunk(SHIPPING, index=1), call_chunk(REFUNDS)],
        [head(id="c1"), head(id="c2"), call_chunk(REFUNDS, id="c1"), call_chunk(SHIPPING, id="c2")],
        [head(REFUNDS, id=""), head(SHIPPING, id="")],
        [head(REFUNDS, id="c1"), head(SHIPPING, id="c1", index=1)],
        [head(REFUNDS[:5], id="c1"), head(REFUNDS[5:], id="c1"), head(SHIPPING, id="c2")],
        [call_chunk(REFUNDS[:5], id="c1"), head(REFUNDS[5:]), head(SHIPPING, id="c2", index=1)],
        [head(id="c1"), call_chunk(REFUNDS, index=1), head(json.loads(SHIPPING), id="c2", index=2)],
    ],
    ids=[
        "one index",
        "no index",
        "one index in fragments",
        "interleaved",
        "interleaved by id",
        "no ids",
        "one id",
        "name repeated",
        "name late",
        "index drifts and arguments are an object",
    ],
)
async def test_parallel_calls_stay_apart_however_they_are_labelled(fragments):
    got = await talk(stream(*fragments, finish("stop"), DONE))

    assert [(call.tool_name, call.args["q"]) for call in got.parts] == [
        ("search", "refunds"),
        ("search", "shipping"),
    ]
    assert len({call.id for call in got.parts if call.id}) == 2


@pytest.mark.parametrize("arguments", ['{"q": ', "[1]", "{'q': 1}"])
async def test_arguments_that_are_no_json_object_are_marked(arguments):
    got = await talk(stream(head(arguments, id="c1"), finish("tool_calls"), DONE))

    assert got.parts == [s.ToolCallPart("c1", "search", {}, malformed=arguments)]


async def test_a_call_cut_off_by_the_token_limit_is_never_done():
    got = await talk(stream(head(REFUNDS, id="c1"), finish("length"), DONE))

    assert (got.parts, got.ending) == ([], "token_limit")


def like_deepseek(request):
    if request.json["messages"][1].get("reasoning_content"):
        return says("Yes")
    return refuse(400, "The `reasoning_content` in the thinking mode must be passed back.")


async def test_reasoning_content_goes_back_with_the_call():
    thoughts = chunk(reasoning_content="Look ", reasoning="Look "), chunk(reasoning_content="it up")
    first = await talk(stream(*thoughts, head(REFUNDS, id="c1"), finish("tool_calls"), DONE))

    second = await talk(like_deepseek, options=first.follow_up())

    assert (first.parts[0].text, first.text) == ("Look it up", "")
    assert (second.ending, len(second.requests)) == ("done", 1)
    function = {"name": "search", "arguments": '{"q":"refunds"}'}
    assert second.sent["messages"][1:] == [
        {
            "role": "assistant",
            "content": None,
            "reasoning_content": "Look it up",
            "tool_calls": [{"id": "c1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "Found"},
    ]


async def test_reasoning_details_and_signatures_go_back_whole():
    def detail(**fields):
        return chunk(reasoning_details=[{"type": "reasoning.text", "index": 0, **fields}])

    signed = {"google": {"thought_signature": "sig-G"}}
    details = detail(text="Lo", signature=""), detail(text="ok"), detail(signature="sig-A")
    first = await talk(stream(*details, head(id="c1", extra_content=signed), DONE))

    turn = (await talk(says("Yes"), options=first.follow_up())).sent["messages"][1]

    assert first.parts[0].text == "Look"
    assert turn["reasoning_details"] == [
        {"type": "reasoning.text", "index": 0, "text": "Look", "signature": "sig-A"}
    ]
    assert turn["tool_calls"][0]["extra_content"] == signed


async def test_reasoning_is_left_out_for_a_server_that_refuses_its_own_field():
    first = await talk(stream(chunk(reasoning_content="Hm"), head(id="c1"), DONE))
    refusal = refuse(400, "property 'reasoning_content' is unsupported")

    second = await talk(refusal, says("Yes"), options=first.follow_up())

    assert "reasoning_content" not in second.sent["messages"][1]


@pytest.mark.parametrize(
    ("complaint", "before", "after"),
    [
        ("Missing `reasoning_content` field", "", '"reasoning_content": " "'),
        ("Function call is missing a thought_signature", "", "skip_thought_signature_validator"),
        ("Tool call id was c1 but must be a-z, A-Z, 0-9, with a length of 9.", '"c1"', ""),
        ("Unrecognized request argument supplied: stream_options", "stream_options", ""),
        ("Use 'max_completion_tokens' instead.", '"max_tokens"', "max_completion_tokens"),
    ],
)
async def test_a_server_gets_the_change_it_asks_for_from_then_on(complaint, before, after):
    options = s.StreamOptions(rebuilt().messages, max_tokens=50)
    async with (
        Upstream(refuse(400, complaint), says("Yes")) as upstream,
        OpenAIChat("m", base_url=upstream.url, retries=0) as model,
    ):
        endings = [(await collect(model, options))[-1].type for _ in range(2)]

    first, second, third = (json.dumps(request.json) for request in upstream.requests)
    assert endings == ["done", "done"]
    assert second == third
    for words, in_first in [(before, True), (after, False)]:
        assert not words or (words in first, words in second) == (in_first, not in_first)


async def test_a_change_that_did_not_help_is_not_kept():
    complaint = refuse(400, "Invalid tool name 'stream_options'")
    async with (
        Upstream(complaint, complaint, says("Yes")) as upstream,
        OpenAIChat("m", base_url=upstream.url) as model,
    ):
        assert (await collect(model))[-1].code == "rejected"
        await collect(model)

    assert ["stream_options" in request.json for request in upstream.requests] == [
        True,
        False,
        True,
    ]


async def test_a_model_without_tools_still_answers_and_is_offered_them_again():
    options = s.StreamOptions(HI.messages, tools=[SEARCH])
    script = refuse(400, "gemma does not support tools"), says("Hi"), calls(("c1", "search", {}))
    async with Upstream(*script) as upstream, OpenAIChat("m", base_url=upstream.url) as model:
        assert s.fold(await collect(model, options)).text == "Hi"
        await collect(model, options)

    assert ["tools" in request.json for request in upstream.requests] == [True, False, True]
