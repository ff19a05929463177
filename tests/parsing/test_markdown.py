import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire.core.segments import Kind, named_cells, segment
from tests.parsing.files import text_of

CASES = {
    "emphasis and links": ("A **b** _c_ [d](http://e.test)\nf \\* &amp;", "A b c d f * &"),
    "inline code": ("Run `a **b**` now", "Run `a **b**` now"),
    "setext headings": ("One\n===\nTwo\n---\ntext", "# One\n\n## Two\n\ntext"),
    "nested lists": ("* a\n  wraps\n    3) b\n\n  4) c\n* d", "- a wraps 3) b\n  4. c\n- d"),
    "numbering": ("1. a\n1. b\n\n   more\n1. c", "1. a\n2. b\n\n  more\n\n3. c"),
    "code in a list": ("- a\n  ```sh\n  ls\n  ```", "- a\n\n```sh\nls\n```"),
    "indented code": ("    a  *b*\n    ```", "````\na  *b*\n```\n````"),
    "quotes": ("> [!NOTE]\n> Mind *this*", "Note: Mind this"),
    "tables": ("a|b\n-|:-:\n**1**|x\\|y<br>z", "| a | b |\n|---|---|\n| 1 | x\\|y z |"),
    "images": ("![A *duck*](d.png) <img src=x alt=swims>", "A duck swims"),
    "footnotes": (
        "We serve tea[^1].\n\n[^1]: It is green.",
        "We serve tea (note 1).\n\nNote 1: It is green.",
    ),
    "struck text": ("Pay ~~5~~ 6", "Pay (struck out: 5) 6"),
    "inline html": ("<u>a</u> m<sup>2</sup><!-- no -->", "a m²"),
    "literal angles": ("List<Order> <b>or</b> Map<B> <file>", "List<Order> or Map<B> <file>"),
    "html blocks": (
        '<div align="center">\n<h2>Hi</h2><p>a\nb &lt;<script>x()</script><ul><li>c</ul></div>',
        "## Hi\n\na b <\n\n- c",
    ),
    "html tables": (
        "<table><tr><th>a<th>b<tr><td>\n\n*1*\n\n<td>2</table>",
        "| a | b |\n|---|---|\n| 1 | 2 |",
    ),
    "labelled lines": (
        "**Owner:** Ops\nDue date: May\nor June",
        "Owner: Ops\n\nDue date: May or June",
    ),
    "a colon in prose": ("We have\ntwo aims: speed", "We have two aims: speed"),
    "hard breaks": ("a  \nb<br>c", "a\n\nb\n\nc"),
    "front matter": (
        "---\r\ntitle: Leave\r\ntags: [a, b]\r\nv: 1.10\r\n---\r\nText",
        "# Leave\n\ntags: a, b\n\nv: 1.10\n\nText",
    ),
    "front matter under a heading": ("---\ntitle: A\n---\n# B", "# B\n\ntitle: A"),
    "broken front matter": ("---\ntitle: a: b\nby: me\n---\nText", "title: a: b\n\nby: me\n\nText"),
    "front matter with aliases": ("---\na: &x [1]\nb: *x\n---\nc", "a: &x [1]\n\nb: *x\n\nc"),
    "an opening rule": ("---\n\nNot: data\n\n---\nText", "Not: data\n\nText"),
}


@pytest.mark.parametrize(("source", "text"), CASES.values(), ids=CASES)
def test_markdown_keeps_its_structure_and_loses_its_markup(source, text):
    assert text_of("a.md", source) == text


def test_escaped_marks_do_not_become_structure():
    text = text_of("a.md", "\\# of staff\n\n\\`\\`\\`\n\nEnd")
    assert [piece.kind for piece in segment(text)] == [Kind.SENTENCE] * 3


def test_a_pipe_in_a_cell_comes_back_whole():
    text = text_of("a.md", "a|b\n-|-\n`x\\|y`|2")
    row = segment(text)[1]
    assert named_cells(text[row.start : row.end], text) == [("a", "`x|y`"), ("b", "2")]


MARKS = ["# ", "- ", "1. ", "> ", "**", "`", "\n", "\n\n", "    ", "<br>", "<![", "---\n"]
TAGS = [
    f"<{end}{tag}>" for end in ("", "/") for tag in ("table", "tr", "td", "ul", "li", "h1", "pre")
]


@given(st.lists(st.sampled_from([*MARKS, *TAGS, " word "]), max_size=30))
def test_no_word_is_lost_however_marks_and_tags_nest(pieces):
    source = "Start\n\n" + "".join(pieces)
    assert text_of("a.md", source).count("word") == source.count("word")
