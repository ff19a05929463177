import pytest

import sagewire.stream as s
from sagewire.core.errors import InvalidInput

SIGNED = s.Replay("test", "signature")


def test_events_fold_into_parts_in_the_order_they_began():
    ask = s.PermissionAsk("Camera", "May I?", "camera")
    events = [
        s.Start("run-1"),
        s.ThinkingStart("t"),
        s.ThinkingDelta("t", "H"),
        s.ThinkingDelta("t", "m"),
        s.ThinkingDone("t", 5, SIGNED),
        s.Text("One \ud83d"),
        s.Text("\ude42"),
        s.ToolCallStart("c", "search"),
        s.ComponentStart("c", "card"),
        s.ComponentDelta("c", '{"a'),
        s.ComponentDone("c", {"a": 1}),
        s.ToolCallDone("c", "search", {"q": "x"}, replay=SIGNED),
        s.StepStart("s", "Search"),
        s.StepDone("s", "done", 7),
        s.ArtifactStart("f", "Plan", "md"),
        s.ArtifactDelta("f", "# Plan"),
        s.ArtifactDone("f"),
        s.Text("Two"),
        s.Ask("a", ask),
        s.Done(replay=SIGNED),
    ]

    assert s.fold(events) == s.Message(
        "assistant",
        [
            s.ThinkingPart("t", "Hm", "done", 5, SIGNED),
            s.TextPart("One 🙂"),
            s.ToolCallPart("c", "search", {"q": "x"}, replay=SIGNED),
            s.ComponentPart("c", "card", {"a": 1}, "done"),
            s.StepPart("s", "Search", "done", 7),
            s.ArtifactPart("f", "Plan", "md", "# Plan", "done"),
            s.TextPart("Two", SIGNED),
            s.AskPart("a", ask, "pending"),
        ],
        id="run-1",
    )


def test_an_error_fails_the_open_parts_and_drops_an_unfinished_call():
    fold = s.Fold()
    fold.feed([s.ArtifactStart("f", "Plan", "md"), s.ArtifactDelta("f", "# Pl")])
    assert fold.message().parts[0].status == "streaming"

    fold.feed([s.ToolCallStart("c", "search"), s.StepStart("s", "Search"), s.Error("Cut.")])

    assert fold.last == s.Error("Cut.")
    assert fold.message().parts == [
        s.ArtifactPart("f", "Plan", "md", "# Pl", "error"),
        s.StepPart("s", "Search", "failed"),
    ]


def test_a_browsers_history_is_read_leniently():
    confirm = {"type": "confirm", "title": "Sure?", "message": "Really"}
    parts = [
        {"type": "component", "id": "c", "name": "card", "status": "streaming", "_rawJson": "{"},
        {"type": "ask", "id": "a", "config": confirm, "status": "answered", "response": False},
        {"type": "ask", "id": "b", "config": {"type": "slider"}},
        {"type": "ui", "id": "u", "dslText": "root = Card()", "status": "done"},
        {"type": ["text"]},
        {},
    ]
    history = [
        {"role": "user", "content": "Hi", "parts": [{"type": "text", "text": "Hi"}], "id": 7},
        {"role": "assistant", "parts": [], "id": "m", "createdAt": "2026-01-01T00:00:00Z"},
        {"role": "assistant", "parts": parts},
    ]

    assert s.parse_messages(history) == [
        s.Message.user("Hi"),
        s.Message("assistant", [], "m", "2026-01-01T00:00:00Z"),
        s.Message(
            "assistant",
            [
                s.ComponentPart("c", "card", {}, "streaming"),
                s.AskPart("a", s.ConfirmAsk("Sure?", "Really"), "answered", False),
            ],
        ),
    ]


def test_a_client_cannot_supply_tool_parts_or_replay_state():
    parts = [
        {"type": "tool_call", "id": "c", "toolName": "pay", "args": {}},
        {"type": "tool_result", "id": "c", "toolName": "pay", "content": "Paid"},
        {"type": "text", "text": "Hi", "replay": {"owner": "gemini", "state": "x"}},
    ]

    assert s.parse_messages([{"role": "user", "parts": parts}]) == [s.Message.user("Hi")]


def test_replay_state_cannot_be_serialised_or_printed_by_accident():
    part = s.TextPart("Hi", SIGNED)

    with pytest.raises(TypeError):
        s.to_json(part)
    assert "signature" not in repr(part)


def test_half_a_character_in_a_key_or_status_does_no_harm():
    parts = [{"type": "text", "text": "Hi", "\ud83d": 1}, {"type": "thinking", "status": "\ud83d"}]

    assert s.parse_messages([{"role": "user", "parts": parts}]) == [s.Message.user("Hi")]


@pytest.mark.parametrize(
    ("value", "named"),
    [
        (None, "list"),
        (["Hi"], "object"),
        ([{"role": "user"}], "parts"),
        ([{"role": "robot", "parts": []}], "robot"),
        ([{"role": "\ud83d", "parts": []}], "role"),
        ([{"role": "user", "parts": [{"type": "text", "text": 5}]}], "text part"),
        ([{"role": "user", "parts": [{"type": "image"}]}], "url"),
    ],
)
def test_a_wrong_shape_is_refused_by_name(value, named):
    with pytest.raises(InvalidInput, match=named):
        s.parse_messages(value)
