import json
import re
import time
from itertools import pairwise
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sagewire.stream as s
from sagewire.core.answers import Citation, Outcome
from sagewire.core.errors import ModelError
from tests.stream.strategies import streams


def read(*pieces, **options):
    reader = s.SSEReader(**options)
    return [frame for piece in pieces for frame in reader.feed(piece)]


def read_whole(body):
    """The standard's rules, applied to a complete body in the plainest way."""
    frames, data, event = [], [], b""
    for line in re.split(rb"\r\n|\r|\n", body.removeprefix(b"\xef\xbb\xbf"))[:-1]:
        name, value = re.fullmatch(rb"([^:]*):? ?(.*)", line).groups()
        if not line:
            frames += [s.Frame(b"\n".join(data), event.decode() or "message")] if data else []
            data, event = [], b""
        elif name == b"data":
            data.append(value)
        elif name == b"event":
            event = value
    return frames


WORDS = ["data", "data: ", "data: x\n\n", "event: e", "id: 1", ":", " ", "\n", "\n\n", "\r", "\r\n"]
words = st.lists(st.sampled_from([*WORDS, "\ufeff", "é\u2028\x85\x0b"]).map(str.encode))


@settings(max_examples=500)
@given(words, st.lists(st.integers(0, 80)))
def test_any_split_reads_as_the_standard_says(pieces, cuts):
    body = b"".join(pieces)
    expected = read_whole(body)

    assert read(*pieces) == expected
    assert read(*(body[a:b] for a, b in pairwise([0, *sorted(cuts), None]))) == expected
    assert read(*(bytes([byte]) for byte in body)) == expected


def test_fields_comments_and_an_unfinished_frame():
    body = b"\xef\xbb\xbfdata:a\r: hi\rdata:  b\r\revent: e\r\nid: 1\r\ndata\r\n\r\ndata: lost\n"

    assert read(body) == [s.Frame(b"a\n b"), s.Frame(b"", "e")]


@pytest.mark.parametrize(
    "pieces",
    [[b"data: "] + [b"x" * 10] * 20, [b"data: xxxxxxxxx\n"] * 20, [b"\n", b"data: %200d\n\n" % 0]],
)
def test_a_line_or_frame_past_the_limit_is_refused(pieces):
    with pytest.raises(ModelError, match="100 bytes"):
        read(*pieces, max_frame_bytes=100)


def test_a_long_line_in_small_pieces_takes_linear_time():
    started = time.process_time()

    frames = read(b"data: ", *[b"x" * 100] * 100_000, b"\n\n")

    assert len(frames[0].data) == 10_000_000
    assert time.process_time() - started < 2


def test_there_are_nineteen_events():
    assert len({kind.__struct_config__.tag for kind in get_args(s.StreamEvent)}) == 19


@given(streams)
def test_each_event_is_one_line_for_any_client_and_holds_no_replay_state(events):
    text = s.encode(events).decode()
    lines = text.splitlines()

    assert text == "".join(f"{line}\n\n" for line in lines[::2])
    sent = [json.loads(line.removeprefix("data: ")) for line in lines[::2]]
    assert [fields["type"] for fields in sent] == [event.type for event in events]
    assert [fields.get("delta") for fields in sent] == [getattr(e, "delta", None) for e in events]
    assert "top-secret" not in text
    assert "replay" not in text


def test_keys_are_camel_case_and_unset_ones_are_left_out():
    cited = s.Cited.of(Citation(1, "c", "d", 2, "Q", "a.pdf", 0, 1))
    usage = s.TokenUsage(1, 0) + s.TokenUsage(2, 0, cached_tokens=1)
    events = [
        s.Start("r"),
        s.StepDone("s", "done", 0),
        s.Ask("a", s.ConfirmAsk("T", "M", confirm_label="Go")),
        s.Done(),
        s.Done(usage, Outcome.ANSWERED, False, [cited]),
    ]

    assert s.encode(events).decode().split("\n\n") == [
        'data: {"type":"start","runId":"r"}',
        'data: {"type":"step_done","id":"s","stepStatus":"done","durationMs":0}',
        'data: {"type":"ask","id":"a","config":'
        '{"type":"confirm","title":"T","message":"M","confirmLabel":"Go"}}',
        'data: {"type":"done"}',
        'data: {"type":"done","usage":{"inputTokens":3,"outputTokens":0,"cachedTokens":1},'
        '"outcome":"answered","grounded":false,"citations":[{"marker":1,"chunkId":"c",'
        '"documentId":"d","page":2,"quote":"Q","source":"a.pdf","start":0,"end":1}]}',
        "",
    ]


def test_a_lone_surrogate_beside_a_nan_is_still_json():
    value = {"text": "é\ud83d", "number": float("nan")}

    assert s.from_json(s.to_json(value)) == {"text": "é\ud83d", "number": None}
    assert s.to_json(value, mended=True).decode() == '{"text":"é\ufffd","number":null}'


@pytest.mark.parametrize("data", [b"", b"{", b"NaN", b'"\xff"', b"[" * 100_000], ids=len)
def test_what_is_not_json_is_a_value_error(data):
    with pytest.raises(ValueError):
        s.from_json(data)
