import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire import Chunk, ScoredChunk
from sagewire.rag.citations import answer_from
from sagewire.rag.markers import find_markers

PAGE = "Preamble. Leave is 20 days a year. Pay comes monthly. Dogs are welcome."
SOURCES = [ScoredChunk(Chunk(f"c{n}", "d", PAGE[10:], 1, n, start=10), 1) for n in range(1, 13)]


def cite(text, sources):
    return asyncio.run(answer_from(text, sources)).citations


def cited(text):
    return [citation.marker for citation in cite(text, SOURCES)]


@pytest.mark.parametrize(
    ("text", "markers"),
    [
        ("Both plans include it [2, 5, 12].", [2, 5, 12]),
        ("One [3][1], two [1;4] and [5-7].", [3, 1, 4, 5, 6, 7]),
        ("年假二十天【2】。", [2]),
        ("None is [0] or [13] or [2024] or [1-9999], but [2, 99] has one.", [2]),
        ("Use `rows[1]` or ``a`[3]`` as shown [2].", [2]),
        ("See [1].\n\n```py\ngrid[2][3]\n```\n\nAnd [4].", [1, 4]),
        ("See [1].\n\n```py\ngrid[2][3]", [1]),
        ("1. Run:\n   ~~~\n   x[2]\n   ~~~\n2. Done [3].", [3]),
        ("Code:\n\n    x[2]\n\nProse [1].", [1]),
        ("A stray ` tick [1].\n\nAnother ` one [2].", [1, 2]),
        ("```\nx\n``` [2]", []),
    ],
)
def test_c3_c5_markers_are_read_in_prose_and_never_in_code(text, markers):
    assert cited(text) == markers


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("You get 20 days of leave [1].", "Leave is 20 days a year."),
        ("You are paid monthly. [1] Ask about dogs.", "Pay comes monthly."),
        ("Sure. Bring your dogs.[1]", "Dogs are welcome."),
        ("Pay comes monthly [1]. Dogs are welcome [1].", "Pay comes monthly. Dogs are welcome."),
        ("Indeed [1].", PAGE[10:]),
    ],
)
def test_the_quote_is_what_supports_the_marked_sentence(text, quote):
    (citation,) = cite(text, SOURCES)
    assert (citation.quote, citation.supported) == (quote, None)


@given(st.lists(st.sampled_from([*"[]`, .\n12", "```", "[1]", "leave", "Dogs"])).map("".join))
def test_any_text_gives_distinct_citations_that_can_be_checked(text):
    citations = cite(text, SOURCES)
    assert len({citation.marker for citation in citations}) == len(citations)
    assert all(one.quote and one.quote == PAGE[one.start : one.end] for one in citations)
    assert all(text[one.start] == "[" and text[one.end - 1] == "]" for one in find_markers(text))
