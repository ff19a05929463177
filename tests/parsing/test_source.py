import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire.core.errors import UnsupportedFormat
from sagewire.core.segments import Kind, segment
from tests.parsing.files import parse, text_of


def blocks_of(name, source):
    text = text_of(name, source)
    segments = segment(text)
    assert {one.kind for one in segments} == {Kind.CODE}
    return [text[one.start : one.end].split("\n", 1)[1].rsplit("\n", 1)[0] for one in segments]


def function(name, indent=""):
    lines = ["# Why.", "@cached", f"def {name}():", *["    total = total + 1"] * 10, ""]
    lines += ["    total = total * 2"] * 10
    return "\n".join(line and indent + line for line in lines)


@pytest.mark.parametrize("name", ["a.py", "a.YAML", "a.toml", "a.sh"])
def test_a_short_file_is_one_block_exactly(name):
    source = "# Not a heading\n\n\tkey:  **1**  \n```"

    assert blocks_of(name, source) == [source]


def test_a_definition_stays_whole_with_its_comment_and_decorator():
    functions = [function(name) for name in "abc"]

    assert blocks_of("a.py", "\n\n\n".join(functions)) == functions


def test_a_long_class_is_cut_between_its_methods():
    first, second = function("a", "    "), function("b", "    ")

    assert blocks_of("a.py", f"class A:\n{first}\n\n{second}") == [f"class A:\n{first}", second]


def test_without_blank_lines_a_block_still_ends_with_its_brace():
    body = "int f() {\n" + "  total += 1;\n" * 30 + "}"

    assert blocks_of("a.c", f"{body}\n{body}") == [body, body]


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("app.js", "/* v1 */\n" + "function a(b){return b+1};" * 200, "minified"),
        ("app.css", "a{color:red}" * 200, "minified"),
        ("pnpm-lock.yaml", "lockfileVersion: '9.0'\n", "lock file"),
    ],
    ids=["script", "styles", "lock"],
)
def test_what_no_person_wrote_is_skipped_with_the_reason(name, source, cause):
    with pytest.raises(UnsupportedFormat, match=cause):
        parse(name, source)


def test_a_long_line_of_data_is_not_taken_for_a_bundle():
    source = "INSERT INTO t VALUES " + "(1,'a')," * 500

    assert blocks_of("a.sql", source) == [source]


@given(st.lists(st.sampled_from(["", "}", "# c", "a" * 200, "  " + "b" * 200, "\tc", "```"])))
def test_every_line_is_kept_in_order_in_short_blocks(lines):
    blocks = blocks_of("a.py", "\n".join(["x", *lines]))

    assert list(filter(None, "\n".join(blocks).split("\n"))) == ["x", *filter(None, lines)]
    assert max(map(len, blocks)) < 1000
