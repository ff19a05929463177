import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire.core.segments import Kind, leads_in, named_cells, segment

PIECES = ["# ", "- ", "1. ", "| a | b |", "|---|---|", "```", "===", "Word", "it", ". ", "。", " "]
pages = st.lists(
    st.sampled_from([*PIECES, "\n", "\n", "\n\n", "\t", "\u2028"]) | st.text(max_size=3)
)


def texts(page):
    return [page[one.start : one.end] for one in segment(page)]


@given(pages.map("".join))
def test_segments_hold_all_of_a_page_once_and_in_order(page):
    assert "".join("".join(texts(page)).split()) == "".join(page.split())
    assert all(text.strip() for text in texts(page))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. R. Smith lives in the U.S. and works, e.g. on Fig. 3.", "He is 1.8 m tall."],
        ["It ended in 2021.[11]", "Did it?", "“Yes!”", "So it did."],
        ["The hearing began at 1:01 p.m. on Monday.", "No. 7 was next."],
        ["A line that was wrapped by an editor at about this column goes\nOn here.", "The end."],
    ],
)
def test_sentences_end_where_a_reader_would_stop(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_sentences_need_no_spaces_in_chinese():
    assert texts("年假二十天。可以结转吗？可以！") == ["年假二十天。", "可以结转吗？", "可以！"]


def test_short_lines_stand_alone():
    assert texts("Wifi: Guest\nPassword: tea\nCall us") == [
        "Wifi: Guest",
        "Password: tea",
        "Call us",
    ]


def test_structure_is_told_apart():
    page = "Title\n=====\n\nDo:\n1. One. Two.\n2. Three\n\n"
    page += "| A | B |\n|---|---|\n| 1 | 2 |\n```\n# x\n```"
    assert [(one.kind, one.block) for one in segment(page)] == [
        (Kind.HEADING, 1),
        (Kind.SENTENCE, 2),
        *[(Kind.ITEM, 3)] * 3,
        (Kind.COLUMNS, 4),
        (Kind.ROW, 4),
        (Kind.CODE, 5),
    ]


def test_cells_are_paired_with_their_column_names():
    cells = named_cells(r"| Tea | | a \| b |", "| | Price | Note |\n|-|-|-|")
    assert cells == [("", "Tea"), ("Note", "a | b")]


@pytest.mark.parametrize("unit", [".", " ", "`", "| ", "-", "a. ", "a\n", "\n ", "[", "```\n"])
def test_repetitive_text_does_not_blow_up(unit):
    started = time.process_time()
    segment("x" + unit * 100_000)
    segment(unit * 100_000)
    assert time.process_time() - started < 20


def test_leader_dots_do_not_part_a_label_from_its_figure():
    lines = ["Freezer food ........ £300", "Cash ................ £500"]
    assert texts("\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("page", "introduces"),
    [
        ("MAKING A CLAIM\n\nCall us.", True),
        ("Actions\n- Order badges", True),
        ("Is there a deadline?\n\nYes.", True),
        ("```\n-k --keep\n```\n\nKeep the input.", True),
        ("```\nmake test\n```\n\nThen push.", False),
        ("Is there a deadline? Yes.", False),
        ("Dogs are the best\nI love blankets", False),
        ("Wifi: Guest\n\nCall us.", False),
    ],
)
def test_a_label_or_question_introduces_what_follows(page, introduces):
    assert leads_in(page, segment(page), 0) is introduces
