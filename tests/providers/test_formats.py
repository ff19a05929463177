"""Anthropic, Gemini and Responses, and how each of the four formats spells a conversation."""

import json

import pytest

import sagewire.stream as s
from sagewire.providers import Anthropic, Gemini, OpenAIChat, OpenAIResponses
from tests.providers.talk import (
    HI,
    KEY,
    SEARCH,
    block,
    candidate,
    named,
    rebuilt,
    stop,
    talk,
    text_block,
)
from tests.providers.upstream import frame, refuse, says, stream

OVERLOADED = named("error", error={"type": "overloaded_error", "message": "Overloaded"})
HALF = {
    Anthropic: text_block("Refunds take"),
    Gemini: candidate({"text": "Refunds take"}),
    OpenAIResponses: named("response.output_text.delta", delta="Refunds take"),
}
WHOLE = {
    Anthropic: stream(HALF[Anthropic], stop()),
    Gemini: stream(HALF[Gemini], candidate(finishReason="STOP")),
    OpenAIResponses: stream(HALF[OpenAIResponses], named("response.completed", response={})),
    OpenAIChat: says("Refunds take"),
}
PNG = "data:image/png;base64,AAAA"
LINK = "https://pictures.invalid/cat.png?size=2"
RICH = s.StreamOptions(
    [
        s.Message("system", [s.TextPart("Later.")]),
        s.Message("user", [s.ImagePart(PNG), s.ImagePart(LINK), s.TextPart("What?")]),
        s.Message("assistant", []),
        s.Message("assistant", [s.ToolCallPart("c1", "search", {"q": "x"})]),
        s.Message("user", [s.ToolResultPart("c1", "search", "Down", failed=True)]),
    ],
    system_prompt="First.",
    tools=[SEARCH],
    tool_choice="none",
    max_tokens=50,
)


def incomplete(reason):
    return named("response.incomplete", response={"incomplete_details": {"reason": reason}})


async def test_an_overload_before_any_content_is_retried_unseen():
    first = stream(named("message_start", message={"usage": {"input_tokens": 9}}), OVERLOADED)

    got = await talk(first, WHOLE[Anthropic], kind=Anthropic)

    assert got.events[1:] == [s.Text("Refunds take"), s.Done()]


@pytest.mark.parametrize(
    ("kind", "then", "ending"),
    [
        (Anthropic, OVERLOADED, "unavailable"),
        (Anthropic, stop("max_tokens"), "token_limit"),
        (Anthropic, stop("refusal"), "blocked"),
        (Anthropic, stop("pause_turn"), "cut_short"),
        (Anthropic, named("something_new") + stop("stop_sequence"), "done"),
        (Gemini, candidate(finishReason="MAX_TOKENS"), "token_limit"),
        (Gemini, candidate(finishReason="RECITATION"), "blocked"),
        (Gemini, candidate(finishReason="MALFORMED_FUNCTION_CALL"), "provider_error"),
        (Gemini, json.dumps({"error": {"code": 503}}, indent=2).encode(), "unavailable"),
        (OpenAIResponses, incomplete("max_output_tokens"), "token_limit"),
        (OpenAIResponses, incomplete("content_filter"), "blocked"),
        (OpenAIResponses, named("response.failed", response={"error": {}}), "provider_error"),
        (OpenAIResponses, frame({"type": "error", "code": "rate_limit_exceeded"}), "rate_limited"),
    ],
)
async def test_the_text_appears_once_before_the_ending(kind, then, ending):
    got = await talk(stream(HALF[kind] + then), kind=kind)

    assert (got.text, got.ending, len(got.requests)) == ("Refunds take", ending, 1)


async def test_a_blocked_prompt_says_why_and_is_not_retried():
    got = await talk(stream(frame({"promptFeedback": {"blockReason": "SAFETY"}})), kind=Gemini)

    assert got.events[1:] == [
        s.Error("The model's service blocked the prompt (SAFETY).", "blocked")
    ]
    assert len(got.requests) == 1


async def test_anthropic_counts_cached_input_and_overwrites_running_totals():
    counts = {"input_tokens": 5, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 10}
    start = named("message_start", message={"usage": {**counts, "output_tokens": 1}})
    end = named("message_delta", delta={}, usage={"output_tokens": 7, "input_tokens": None})

    got = await talk(stream(start, text_block("Hi"), end, stop()), kind=Anthropic)

    assert got.events[-1].usage == s.TokenUsage(17, 7, cached_tokens=10)


async def test_anthropics_thinking_goes_back_unchanged_and_in_order():
    thinking = {"type": "thinking", "thinking": "", "signature": ""}
    redacted = {"type": "redacted_thinking", "data": "opaque"}
    call = {"type": "tool_use", "id": "t1", "name": "search", "input": {}}
    body = stream(
        block(0, thinking, {"thinking": "Look"}, {"signature": "old"}, {"signature": "sig-A"}),
        block(1, redacted),
        block(2, thinking, {"signature": "sig-B"}),
        block(3, call, {"partial_json": '{"q":'}, {"partial_json": '"x"}'}),
        stop("tool_use"),
    )
    first = await talk(body, kind=Anthropic)

    second = await talk(WHOLE[Anthropic], kind=Anthropic, options=first.follow_up(), thinking=2000)

    assert second.sent["messages"][1]["content"] == [
        thinking | {"thinking": "Look", "signature": "sig-A"},
        redacted,
        thinking | {"signature": "sig-B"},
        call | {"input": {"q": "x"}},
    ]
    assert second.sent["thinking"] == {"type": "enabled", "budget_tokens": 2000}


async def test_geminis_signature_goes_back_on_the_part_that_carried_it():
    signed = {"functionCall": {"name": "search", "args": {"q": "a"}}, "thoughtSignature": "sig-G"}
    unsigned = {"functionCall": {"name": "search", "args": {"q": "b"}, "id": "g2"}}
    body = stream(candidate(signed), candidate(unsigned, finishReason="STOP"))
    first = await talk(body, kind=Gemini)

    second = await talk(WHOLE[Gemini], kind=Gemini, options=first.follow_up())

    _, turn, results = second.sent["contents"]
    assert turn == {"role": "model", "parts": [signed, unsigned]}
    assert [part["functionResponse"].get("id") for part in results["parts"]] == [None, "g2"]


async def test_a_reasoning_item_goes_back_before_its_call():
    reasoning = {"type": "reasoning", "id": "rs_1", "encrypted_content": "gAAA", "summary": []}
    call = {"type": "function_call", "call_id": "c1", "name": "search", "arguments": '{"q":"x"}'}
    items = [
        named(f"response.output_item.{stage}", output_index=index, item=item)
        for index, item in enumerate([reasoning, call | {"id": "fc_1"}])
        for stage in ("added", "done")
    ]
    first = await talk(
        stream(*items, named("response.completed", response={})), kind=OpenAIResponses
    )

    second = await talk(WHOLE[OpenAIResponses], kind=OpenAIResponses, options=first.follow_up())

    assert second.sent["input"][1:3] == [reasoning, call]


@pytest.mark.parametrize(
    ("kind", "complaint", "key"),
    [
        (Anthropic, refuse(400, "adaptive thinking is not supported on this model"), "adaptive"),
        (Gemini, refuse(400, "Thinking is not enabled for models/m"), "includeThoughts"),
        (OpenAIResponses, refuse(400, "Verify first", param="reasoning.summary"), "summary"),
        (OpenAIResponses, refuse(400, "Not with this model", param="include"), "encrypted"),
    ],
)
async def test_a_model_that_cannot_show_its_thinking_still_answers(kind, complaint, key):
    got = await talk(complaint, WHOLE[kind], kind=kind, retries=0)

    assert got.ending == "done"
    assert [key in json.dumps(request.json) for request in got.requests] == [True, False]


async def test_a_chat_completions_request():
    got = await talk(WHOLE[OpenAIChat], options=RICH, extra_body={"temperature": 0})

    system, user, _, result = got.sent.pop("messages")
    assert got.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert system == {"role": "system", "content": "First.\n\nLater."}
    assert user["content"] == [
        {"type": "image_url", "image_url": {"url": PNG}},
        {"type": "image_url", "image_url": {"url": LINK}},
        {"type": "text", "text": "What?"},
    ]
    assert result == {"role": "tool", "tool_call_id": "c1", "content": "The tool failed: Down"}
    function = {"name": "search", "description": "Find text", "parameters": SEARCH.parameters}
    assert got.sent == {
        "model": "m",
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_tokens": 50,
        "tools": [{"type": "function", "function": function}],
        "tool_choice": "none",
        "temperature": 0,
    }


async def test_a_responses_request():
    got = await talk(WHOLE[OpenAIResponses], kind=OpenAIResponses, options=RICH)

    user, call, result = got.sent["input"]
    assert got.requests[0].target == "/v1/responses"
    assert [part["type"] for part in user["content"]] == [
        "input_image",
        "input_image",
        "input_text",
    ]
    assert call["call_id"] == result["call_id"] == "c1"
    assert (got.sent["store"], got.sent["tools"][0]["strict"]) == (False, False)
    assert (got.sent["instructions"], got.sent["max_output_tokens"]) == ("First.\n\nLater.", 50)


async def test_an_anthropic_request_does_not_think_after_an_unsigned_call():
    got = await talk(WHOLE[Anthropic], kind=Anthropic, options=RICH)

    user, _, results = got.sent.pop("messages")
    assert got.requests[0].target == "/v1/messages"
    assert got.requests[0].headers["x-api-key"] == KEY
    assert [part["source"] for part in user["content"][:2]] == [
        {"type": "base64", "media_type": "image/png", "data": "AAAA"},
        {"type": "url", "url": LINK},
    ]
    assert results["content"] == [
        {"type": "tool_result", "tool_use_id": "c1", "content": "Down", "is_error": True}
    ]
    assert got.sent == {
        "model": "m",
        "max_tokens": 50,
        "stream": True,
        "system": "First.\n\nLater.",
        "tools": [
            {"name": "search", "description": "Find text", "input_schema": SEARCH.parameters}
        ],
        "tool_choice": {"type": "none"},
    }


async def test_a_gemini_request_gives_an_unsigned_call_the_stand_in_signature():
    got = await talk(WHOLE[Gemini], kind=Gemini, options=RICH)

    user, turn, results = got.sent["contents"]
    assert got.requests[0].target == "/v1/models/m:streamGenerateContent?alt=sse"
    assert got.requests[0].headers["x-goog-api-key"] == KEY
    assert user["parts"][:2] == [
        {"inlineData": {"mimeType": "image/png", "data": "AAAA"}},
        {"fileData": {"mimeType": "image/png", "fileUri": LINK}},
    ]
    assert turn["parts"][0]["thoughtSignature"] == "skip_thought_signature_validator"
    assert results["parts"] == [
        {"functionResponse": {"name": "search", "response": {"error": "Down"}}}
    ]
    assert got.sent["toolConfig"] == {"functionCallingConfig": {"mode": "NONE"}}


@pytest.mark.parametrize("kind", WHOLE)
async def test_foreign_state_long_ids_and_half_characters_reach_no_service(kind):
    foreign = s.ThinkingPart("t", "private", "done", replay=s.Replay("other", "private"))
    _, turn, results = rebuilt("id:" * 30).messages
    messages = [
        s.Message.user("Hi \ud83d"),
        s.Message("assistant", [foreign, *turn.parts]),
        results,
    ]

    got = await talk(WHOLE[kind], kind=kind, options=s.StreamOptions(messages))

    sent = json.dumps(got.sent, ensure_ascii=False)
    assert "Hi \ufffd" in sent
    assert "private" not in sent
    assert "id:id:" not in sent


async def test_what_a_browser_drew_is_told_to_the_model_as_text():
    drawn = [
        s.ThinkingPart("t", "Hm", "done"),
        s.StepPart("s", "Search", "done"),
        s.ComponentPart("c", "card", {"title": "Tea"}, "done"),
        s.ArtifactPart("f", "Notes", "md", "```py```", "done"),
        s.AskPart("a", s.TextAsk("Name?"), "answered", "Tea"),
    ]
    messages = [*HI.messages, s.Message("assistant", drawn), s.Message.user("Go on")]

    got = await talk(WHOLE[OpenAIChat], options=s.StreamOptions(messages))

    assert [message["content"] for message in got.sent["messages"]] == [
        "Hi",
        '[Shown to the user: card {"title":"Tea"}]\n\nNotes\n``````md\n```py```\n``````\n\n'
        '[Asked the user: {"type":"text","title":"Name?"}]',
        '[The user answered: "Tea"]\n\nGo on',
    ]


@pytest.mark.parametrize(
    "parts", [[], [s.TextPart(" ")], [s.ImagePart("file:///cat.png")], [s.ImagePart("blob:1")]]
)
async def test_an_empty_chat_or_an_unusable_image_is_refused_before_any_request(parts):
    got = await talk(WHOLE[OpenAIChat], options=s.StreamOptions([s.Message("user", parts)]))

    assert (got.ending, got.requests) == ("rejected", [])
