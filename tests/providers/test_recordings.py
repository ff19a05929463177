"""Bodies recorded from real services: whole, split anywhere, and cut anywhere."""

import json
import random
import re
from itertools import pairwise

import pytest

import sagewire.stream as s
from sagewire.providers import Anthropic, Gemini, OpenAIChat, OpenAIResponses
from tests.outside import SHARED, needs_shared
from tests.providers.talk import KEY, talk
from tests.providers.upstream import CUT, stream

pytestmark = needs_shared

RECORDINGS = SHARED / "data" / "streams"
KINDS = {"anthropic": Anthropic, "gemini": Gemini, "openai-responses": OpenAIResponses}
# The kinds of part, and then the tokens read and written or the error's code.
EXPECTED = {
    "anthropic-redacted-thinking": ("thinking thinking text", (92, 189)),
    "anthropic-text": ("text", (20, 5)),
    "anthropic-thinking": ("thinking text", (43, 282)),
    "anthropic-tool-call": ("text tool_call", (849, 47)),
    "anthropic-tool-call-no-args": ("text tool_call", (565, 48)),
    "anthropic-web-search-citations": ("text", (11665, 186)),
    "azure-chat-content-filter-preamble": ("text", (15, 78)),
    "deepseek-reasoning": ("thinking text", (6, 212)),
    "deepseek-reasoning-tool-call": ("thinking tool_call", (339, 83)),
    "gemini-text": ("text", (13, 8)),
    "gemini-thinking": ("thinking text", (34, 469 + 787)),
    "gemini-tool-call": ("tool_call", (52, 5)),
    "gemini-tool-call-thought-signature": ("tool_call", (29, 10 + 202)),
    "groq-error-mid-stream": ("thinking", "rejected"),
    "groq-reasoning-tool-call": ("thinking tool_call", (304, 49)),
    "mistral-text": ("text", (13, 8)),
    "mistral-thinking": ("thinking text", (10, 232)),
    "mistral-tool-call": ("tool_call", (124, 22)),
    "openai-chat-parallel-tool-calls": ("tool_call tool_call", (364, 40)),
    "openai-chat-text": ("text", (78, 9)),
    "openai-chat-tool-call": ("tool_call", (53, 15)),
    "openai-responses-error-mid-stream": ("", "quota"),
    "openai-responses-reasoning-summary": ("thinking text", (13, 1680)),
    "openai-responses-text": ("text", (278, 9)),
    "openai-responses-tool-call": ("tool_call", (255, 16)),
    "openai-responses-web-search-citations": ("text", (12243, 140)),
    "openrouter-error-mid-stream": ("thinking", "token_limit"),
    "openrouter-reasoning": ("thinking text", (43, 36)),
    "zai-reasoning": ("thinking text", (13, 564)),
}
each_recording = pytest.mark.parametrize("name", EXPECTED)


def load(name):
    kind = next((kind for prefix, kind in KINDS.items() if name.startswith(prefix)), OpenAIChat)
    return kind, (RECORDINGS / f"{name}.sse").read_bytes()


def answer_in(body):
    """The answer's text, picked out of the JSON without the product's help."""
    pieces = []
    for line in re.findall(rb"^data: (\{.*)$", body, re.MULTILINE):
        match json.loads(line):
            case (
                {"choices": [{"delta": {"content": str(text)}}]}
                | {"delta": {"type": "text_delta", "text": text}}
                | {"type": "response.output_text.delta", "delta": text}
            ):
                pieces.append(text)
            case {"candidates": [{"content": {"parts": parts}}]}:
                pieces += [part.get("text", "") for part in parts if not part.get("thought")]
    return "".join(pieces)


def comparable(events):
    """The wire form, less the ids that are drawn at random and the durations."""
    return re.sub(rb'-[0-9a-f]{24}"|"durationMs":\d+', b"", s.encode(events))


def boundaries(body, each):
    """Offsets of every kind: in and around a field name, a line end, an escape, a character."""
    chance = random.Random(0)
    kinds = [rb"(?<=da)ta:", rb"(?<=data:)", rb"\r?\n\r?\n", rb"(?<=\r)\n", rb"(?<=\n)\r?\n"]
    kinds += [rb"(?<=\n)(?=data|event)", rb"(?<=\\).", rb"[\x80-\xbf]", rb'"']
    offsets = set()
    for kind in kinds:
        found = [match.start() for match in re.finditer(kind, body)]
        offsets.update(found[-2:], chance.sample(found, min(each, len(found))))
    return sorted(offsets)


def translator(kind):
    """A socket cannot be made to keep thousands of cuts, so those go to the translator itself."""
    provider = kind("m", base_url="http://127.0.0.1:1", api_key=KEY)

    def translate(pieces):
        reply, events = provider._reply(), []
        for piece in [*filter(None, pieces), b""]:
            events += [] if reply.over else reply.feed(piece)
        return events, reply.failure and reply.failure.code

    return translate


def test_every_recording_is_listed():
    assert {path.stem for path in RECORDINGS.glob("*.sse")} == set(EXPECTED)


@each_recording
async def test_a_recording_gives_its_parts_whole_or_in_pieces(name):
    kind, body = load(name)
    parts, ending = EXPECTED[name]
    pieces = [body[a:b] for a, b in pairwise([0, *boundaries(body, 2), None])]

    whole = await talk(stream(body), kind=kind)
    split = await talk(stream(*(step for piece in pieces for step in (piece, 0.001))), kind=kind)

    assert [part.type for part in whole.parts] == parts.split()
    assert whole.text == answer_in(body)
    assert not any(getattr(part, "malformed", None) for part in whole.parts)
    if isinstance(ending, str):
        assert whole.ending == ending
    else:
        usage = whole.events[-1].usage
        assert (usage.input_tokens, usage.output_tokens) == ending
    assert comparable(split.events) == comparable(whole.events)


@each_recording
def test_any_split_and_any_line_end_give_the_same_events(name):
    kind, body = load(name)
    translate = translator(kind)
    events, failure = translate([body])
    variants = [[body[:at], body[at:]] for at in boundaries(body, 4)]
    variants += [[end.join([*body.splitlines(), b""])] for end in (b"\n", b"\r", b"\r\n")]
    variants.append([body[at : at + 1] for at in range(len(body))])

    for pieces in variants:
        again, failure_again = translate(pieces)
        assert (comparable(again), failure_again) == (comparable(events), failure)


@each_recording
def test_a_body_that_ends_early_never_passes_a_part_of_the_reply_for_the_whole(name):
    kind, body = load(name)
    translate = translator(kind)
    events, _ = translate([body])
    # Some chat completions servers send no [DONE], so there a finish reason also ends the reply.
    finish = re.search(rb'"finish_reason": ?"(stop|tool_calls)".*\n\n', body)
    end = finish.end() if finish else len(body.rstrip()) + 2

    for at in range(len(body)) if len(body) < 3000 else boundaries(body, 8):
        early, failure = translate([body[:at]])
        if failure:
            assert not any(isinstance(event, s.Done) for event in early)
            assert s.fold(events).text.startswith(s.fold(early).text)
        else:
            assert at >= end
            assert comparable(early[:-1]) == comparable(events[:-1])


@each_recording
async def test_a_dropped_connection_is_an_error_that_keeps_the_text(name):
    kind, body = load(name)

    for at in [*boundaries(body, 1)[::3], len(body.rstrip())]:
        if at <= len(body.rstrip()):
            cut = await talk(stream(body[:at], CUT), kind=kind, retries=0)
            arrived, _ = translator(kind)([body[:at]])
            assert isinstance(cut.events[-1], s.Error)
            assert cut.text == s.fold(arrived).text


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("anthropic-thinking", "signature"),
        ("anthropic-redacted-thinking", "data"),
        ("gemini-thinking", "thoughtSignature"),
        ("gemini-tool-call-thought-signature", "thoughtSignature"),
        ("openai-responses-reasoning-summary", "encrypted_content"),
    ],
)
async def test_signatures_go_back_to_the_service_and_not_to_the_browser(name, key):
    kind, body = load(name)
    found = re.findall(rf'"{key}": ?"([^"]+)"', body.decode())
    signature = found[1 if kind is OpenAIResponses else -1]

    first = await talk(stream(body), kind=kind)
    second = await talk(stream(body), kind=kind, options=first.follow_up())

    assert f'"{key}": "{signature}"' in json.dumps(second.sent)
    assert signature.encode() not in s.encode(first.events)
