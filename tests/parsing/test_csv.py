import csv
import re
from io import StringIO

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sagewire.core.errors import UnreadableDocument
from tests.parsing.files import parse, text_of

STAFF = "| Name | Pay |\n|---|---|\n| Zoë | 10 |\n| Bo, Jr | 20 |"


def outline(source):
    """The page, with `/` for each line end and the tables' rows as they are written in CSV."""
    text = re.sub(r" \|\n\|---.*", " #", text_of("a.csv", source.replace(" / ", "\n")))
    lines = (
        re.sub(r" \| ", ",", line).replace("| ", "").replace(" |", "") for line in text.split("\n")
    )
    return " / ".join(filter(None, lines))


@pytest.mark.parametrize(
    "source",
    [
        'Name,Pay\nZoë,10\n"Bo, Jr",20',
        "Name;Pay\r\nZoë;10\r\nBo, Jr;20\r\n",
        "Name\tPay\rZoë\t10\rBo, Jr\t20\r",
        "Name|Pay\nZoë|10\nBo, Jr|20\n",
        "sep=:\nName:Pay\nZoë:10\nBo, Jr:20\n",
        '"Name", "Pay"\n"Zoë" , "10"\n"Bo,\nJr", "20"\n',
        ',,,\n,Name,Pay,\n\n,Zoë,10,\n  \n,"Bo, Jr",20,\n,,,\n',
        'Name,,Pay\nZoë,,10\n"Bo, Jr",,20',
        "Name;Pay\nZoë;10\nBo, Jr;20".encode("utf-16"),
        "Name;Pay\nZoë;10\nBo, Jr;20".encode("utf-8-sig"),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(source):
    assert text_of("a.csv", source) == STAFF


# ` #` ends a header row.
LAYOUTS = {
    "a title": ("Pay, 2024 /  / N;A;B / x;1;2", "Pay, 2024 / N,A,B # / x,1,2"),
    "a title and a note": ("Pay / In euros. / N,A / x,1", "### Pay / In euros. / N,A # / x,1"),
    "details above": ("By,Ana / On,4 May / N,A,B / x,1,2", "By: Ana / On: 4 May / N,A,B # / x,1,2"),
    "details apart": ("By,Ana / For,Bo /  / N,A,B / x,1,2", "By: Ana / For: Bo / N,A,B # / x,1,2"),
    "scattered notes": (
        "see,,,me / or,ask,,Bo / N,A,B,C / x,1,2,3",
        "see: me / or: ask, Bo / N,A,B,C # / x,1,2,3",
    ),
    "notes below": ("N,A / x,1 / y / Source: us /  / End", "N,A # / x,1 / y, / Source: us / End"),
    "ragged rows": ("N,A,B / x,1 / y,2,3,4", "N,A,B, # / x,1,, / y,2,3,4"),
    "a short header": ("N,A / x,1,2,3 / y,4,5,6", "N,A,, # / x,1,2,3 / y,4,5,6"),
    "empty cells": ("N,A,B / x,,1 / ,2, / z,3,4", "N,A,B # / x,,1 / ,2, / z,3,4"),
    "an empty corner": (
        ",Mon,Tue / Ana,early,late / Bo,off,on",
        ",Mon,Tue # / Ana,early,late / Bo,off,on",
    ),
    "years as names": ("Land,2023,2024 / x,5,6 / y,7,8", "Land,2023,2024 # / x,5,6 / y,7,8"),
    "one year as a name": ("Land,2023 / x,5.5 / y,7.1", "Land,2023 # / x,5.5 / y,7.1"),
    "dates as names": ("N,2024-01,2024-02 / x,5,6", "N,2024-01,2024-02 # / x,5,6"),
    "groups": (
        ",Sales,,Cost, / N,Q1,Q2,Q1,Q2 / x,1,2,3,4",
        "N,Sales Q1,Sales Q2,Cost Q1,Cost Q2 # / x,1,2,3,4",
    ),
    "years as groups": (
        "N,2023,,2024, / ,A,B,A,B / x,1,2,3,4",
        "N,2023 A,2023 B,2024 A,2024 B # / x,1,2,3,4",
    ),
    "units": ("N,Mass,Pay / ,kg,$ / x,1,2", "N,Mass kg,Pay $ # / x,1,2"),
    "words in a first record": ("N,A / x,soon / y,2 / z,3", "N,A # / x,soon / y,2 / z,3"),
    "no header": ("x,1,2 / y,3,4", ",, # / x,1,2 / y,3,4"),
    "no header, a repeat": ("Ana,Ops,Rome / Bo,Ops,Oslo", ",, # / Ana,Ops,Rome / Bo,Ops,Oslo"),
    "no header, codes": ("K-1,a,b / K-2,c,d", ",, # / K-1,a,b / K-2,c,d"),
    "a form": ("Total,40 / Tax,8", "Total: 40 / Tax: 8"),
    "a mixed form": (
        "Name,Ana / Born,4 May / Age,9 / Town,Rome",
        "Name: Ana / Born: 4 May / Age: 9 / Town: Rome",
    ),
    "one titled column": ("Ducks / Year / 2019 / 2020", "Ducks / Year # / 2019 / 2020"),
    "a list": ("Ana / Bo", "Ana / Bo"),
    "a column of decimal commas": ("Pay / 1,5 / 2,25", "Pay # / 1,5 / 2,25"),
    "a gap among words": ("N,T / a,b /  / c,d / e,f", "N,T # / a,b / c,d / e,f"),
    "a gap before a blank": ("N,A / x,1 /  / y,n/a / z,3", "N,A # / x,1 / y,n/a / z,3"),
    "a gap before a remark": ("N,A / X,1 /  / Y,away / Z,3", "N,A # / X,1 / Y,away / Z,3"),
    "a nameless record": ("N,T,A / ,Ops,soon / y,IT,2", "N,T,A # / ,Ops,soon / y,IT,2"),
    "a total": ("N,T,A / x,a,1 / y,b,2 /  / Total,,3", "N,T,A # / x,a,1 / y,b,2 / Total,,3"),
    "sections": ("N,A / North / x,1 /  / South / y,2", "N,A # / North, / x,1 / South, / y,2"),
    "stacked": ("N,A / x,1 /  / Two / M,B / y,2", "N,A # / x,1 / Two / M,B # / y,2"),
    "stacked tight": ("N,A / x,1 / Two / M,B / y,2", "N,A # / x,1 / Two / M,B # / y,2"),
    "stacked words": (
        "One / N,T / a,b /  / Two / M,U / c,d",
        "One / N,T # / a,b / Two / M,U # / c,d",
    ),
    "side by side": ("N,A,,M,B / x,1,,y,2 / z,3", "N,A # / x,1 / z,3 / M,B # / y,2"),
    "side by side, titled": (
        "One,,,Two / N,A,,M,B / x,1,,y,2",
        "One / N,A # / x,1 / Two / M,B # / y,2",
    ),
    "side by side, alike": ("N,A,,N,A / x,1,,y,2", "N,A # / x,1 / N,A # / y,2"),
    "a spacer": ("N,A,,B,C / x,1,,2,3 / y,4", "N,A,B,C # / x,1,2,3 / y,4,,"),
    "escaped quotes": ('N,A / "say \\"hi\\", ok",1', 'N,A # / say "hi", ok,1'),
}


@pytest.mark.parametrize(("source", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_value_stands_under_its_own_name(source, expected):
    assert outline(source) == expected


def test_a_stray_quote_is_reported_and_swallows_no_rows():
    parsed = parse("a.csv", 'Name,Pay\n"Zoë,10\nBo,20\n')

    assert parsed.pages[0].text.endswith('| "Zoë | 10 |\n| Bo | 20 |')
    assert parsed.warnings[0].startswith("Line 2 opens a quote")


def test_a_cell_may_hold_a_whole_article():
    assert "word " * 40_000 in text_of("a.csv", f'Id,Text\n1,"{"word " * 40_001}"\n')


def test_bare_separators_are_no_text():
    with pytest.raises(UnreadableDocument, match="No text"):
        parse("a.csv", ",,\n,,\n")


@given(
    st.lists(
        st.tuples(st.text('ab ,;"\n', max_size=6), st.integers(0, 999)), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t"),
)
@example([(";\n;", 0)], ",")
def test_whatever_a_writer_quotes_comes_back(records, separator):
    file = StringIO()
    rows = [(f"x{text}x", number, 1) for text, number in records]
    csv.writer(file, delimiter=separator).writerows([("Name", "Pay", "Grade"), *rows])

    header, _, *lines = text_of("a.csv", file.getvalue()).split("\n")
    assert header == "| Name | Pay | Grade |"
    assert lines == [f"| {' '.join(text.split())} | {pay} | 1 |" for text, pay, _ in rows]


@given(st.lists(st.lists(st.sampled_from(["", "", "word", "7", "year"]), max_size=7), max_size=9))
def test_no_layout_loses_a_cell(grid):
    def cell(kind, at):
        return {"": "", "word": f"w{chr(0x4E00 + at)}", "7": f"{at}.5", "year": f"{1950 + at}"}[
            kind
        ]

    rows = [[cell(kind, r * 7 + c) for c, kind in enumerate(row)] for r, row in enumerate(grid)]
    text = text_of("a.csv", "\n".join(["sep=,", *map(",".join, rows), "", "End"]))

    assert {cell for row in rows for cell in row if cell} <= set(re.findall(r"[\w.]+", text))
