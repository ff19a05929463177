import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire.core.errors import TooLarge, UnsupportedFormat
from tests.parsing.files import parse, text_of

TABLE = "| a | b |\n|---|---|\n| 1 | x |\n| 2 |  |"
CASES = {
    "records": ('[{"a": 1, "b": "x"}, {"a": 2, "b": null}]', TABLE),
    "lines": ('{"a": 1, "b": "x"}\r\n\r\n{"a": 2}\r\n', TABLE),
    "comments and commas": ('// Hi\n[{"a": 1, /* , */ "b": "x",}, {"a": 2}, // end\n]', TABLE),
    "a fence": ('```json\n[{"a": 1, "b": "x"}, {"a": 2}]\n```\n', TABLE),
    "marks inside strings": ('{"url": "http://a/*,]",}', "url: http://a/*,]"),
    "paths": ('{"db": {"tls": true, "ports": [1, 2]}}', "db.tls: true\n\ndb.ports: 1, 2"),
    "numbers as typed": ('{"v": 1.10, "n": NaN}', "v: 1.10\n\nn: NaN"),
    "empty values": ('{"a": null, "b": "", "c": []}', 'a: null\n\nb: ""\n\nc: []'),
    "a repeated key": ('[{"a": 1, "a": 2}]', "[0].a: 1\n\n[0].a: 2"),
    "a nested table": ('{"t": [{"a": {"b": 1}}]}', "t\n\n| a.b |\n|---|\n| 1 |"),
    "named members": (
        '{"teams": [{"name": "Ops", "staff": [{"n": 1}]}]}',
        "teams[Ops].name: Ops\n\nteams[Ops].staff\n\n| n |\n|---|\n| 1 |",
    ),
    "terminal colours": ('{"level": "\\u001b[32mINFO\\u001b[0m"}', "level: INFO"),
    "paragraphs": ('{"text": "One\\ntwo.\\n\\nThree."}', "text: One two.\n\nThree."),
}


@pytest.mark.parametrize(("source", "text"), CASES.values(), ids=CASES)
def test_json_reads_as_tables_and_labelled_lines(source, text):
    parsed = parse("a.json", source)

    assert (parsed.pages[0].text, list(parsed.warnings)) == (text, [])


def test_a_record_that_holds_an_article_is_prose():
    text = text_of("a.jsonl", json.dumps([{"title": "Leave", "body": "It is paid. " * 40}]))

    assert text.startswith("[Leave].title: Leave\n\n[Leave].body: It is paid. It")


@pytest.mark.parametrize(
    ("source", "line"), [('{\n "a": [\n  1,\n  2', 4), ('[\n{"a": 1},\n{"a": 2},\n{"a": 3', 4)]
)
def test_a_cut_file_is_kept_as_text_with_a_warning(source, line):
    parsed = parse("a.json", source)

    assert parsed.pages[0].text == f"```\n{source}\n```"
    assert f"at line {line}," in parsed.warnings[0]


def test_a_bad_row_is_named_and_spoils_no_other():
    parsed = parse("a.jsonl", '{"a": 1, "b": "x"}\n{"a": 9, "b\n{"a": 2}\n')

    assert parsed.pages[0].text == TABLE + '\n\n```\n{"a": 9, "b\n```'
    assert "at line 2," in parsed.warnings[0]


@pytest.mark.parametrize("depth", [150, 100_000])
def test_nesting_past_the_limit_is_refused(depth):
    with pytest.raises(TooLarge, match="100 levels"):
        parse("a.json", "[" * depth + "]" * depth)


def test_a_lock_file_is_skipped():
    with pytest.raises(UnsupportedFormat, match="lock file"):
        parse("package-lock.json", json.dumps({"name": "a", "lockfileVersion": 3}, indent=2))


VALUES = st.recursive(
    st.integers(100, 999).map(lambda number: f"v{number}"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=12,
)


@given(VALUES, st.integers(1, 200))
def test_no_value_is_lost_and_no_cut_is_silent(value, cut):
    source = json.dumps([value])
    parsed = parse("a.json", source[:cut])

    assert bool(parsed.warnings) == (cut < len(source))
    assert parsed.pages[0].text.count("v") == source[:cut].count("v")
