import tracemalloc
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment

from sagewire.core.errors import TooLarge, UnreadableDocument
from sagewire.parsing.tabular.display import show
from tests.parsing.files import parse, text_of
from tests.parsing.workbooks import ods, raw_ods, raw_xlsx, saved, xls, xlsx

every_kind = pytest.mark.parametrize("write", [xlsx, xls, ods])


def lines_of(write, rows, **options):
    text = text_of(f"a.{write.__name__}", write(rows, **options))
    return [line for line in text.split("\n")[1:] if line and not line.startswith("|---")]


@every_kind
def test_merged_cells_name_every_column_and_fill_every_row(write):
    rows = [
        ["Budget"],
        ["Region", "Town", "Sales"],
        [None, None, "Plan", "Actual"],
        ["North", "Oslo", 1, 2],
        [None, "Bodø", 3],
    ]
    merges = [(0, 0, 0, 3), (1, 0, 2, 0), (1, 1, 2, 1), (1, 2, 1, 3), (3, 0, 4, 0), (4, 2, 4, 3)]

    assert lines_of(write, rows, merges=merges) == [
        "Budget",
        "| Region | Town | Sales Plan | Sales Actual |",
        "| North | Oslo | 1 | 2 |",
        "| North | Bodø | 3 | 3 |",
    ]


@every_kind
def test_bold_type_marks_a_header_where_nothing_else_does(write):
    rows = [["Name", "Team"], ["Ana", "Ops"], [], ["Town", "Land"], ["Oslo", "Norway"]]

    assert "\n\n| Town | Land |\n|---" in text_of(f"a.{write.__name__}", write(rows, bold=(0, 3)))


def test_a_bold_total_starts_no_table():
    rows = [["Name", "Pay"], ["Ana", 1], [], ["Total", 1], ["Tax", 2]]

    assert text_of("a.xlsx", xlsx(rows, bold=(0, 3))).count("|---|---|") == 1


def test_a_bold_first_record_is_no_header():
    rows = [[None, "Q1", "Q2"], ["Sales", 5, 6], ["Costs", 1, 2]]

    assert lines_of(xlsx, rows, bold=(1,))[:2] == ["|  | Q1 | Q2 |", "| Sales | 5 | 6 |"]


@pytest.mark.parametrize("write", [xlsx, xls])
def test_cells_read_as_they_are_shown(write):
    cells = [(0.256, "0.0%"), (1234.5, '"$"#,##0.00'), (date(2024, 3, 1), "d mmm yyyy"), True, 7.0]

    assert lines_of(write, [list("ABCDE"), cells])[1] == (
        "| 25.6% | $1,234.50 | 1 Mar 2024 | TRUE | 7 |"
    )


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2 / 3, "General", "0.6666666667"),
        (123456789012, "General", "123456789012"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (-1234.5, "#,##0", "-1,235"),
        (0.5, "#.##", ".5"),
        (501, "00000", "00501"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (1234567, '0.0,,"M"', "1.2M"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(5.00)"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"??_);_(@_)', "-"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (5, ";;;", "5"),
        (0.00004, "General", "0.00004"),
        (-1e-9, "General", "-0.000000001"),
        (1e-10, "General", "1E-10"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.00099999, "0.0E+00", "1.0E-03"),
        (1.75, "# ?/?", "1 3/4"),
        (1.75, '# ?/? "in"', "1 3/4 in"),
        (3, 'General" days"', "3 days"),
        (3, "0 \\d\\a\\y\\s", "3 days"),
        (45352.75, "m/d/yy h:mm AM/PM", "3/1/24 6:00 PM"),
        (45352, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Friday, March 01, 2024"),
        (45352, 'yyyy"年"m"月"d"日";@', "2024年3月1日"),
        (45352, '[$-411]ggge"年"m"月"d"日"', "2024年3月1日"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (1.5, "[h]:mm", "36:00"),
        (61.5 / 86400, "mm:ss.0", "01:01.5"),
        (1e12, "yyyy", "1000000000000"),
    ],
)
def test_a_number_follows_its_format(value, code, shown):
    assert lines_of(xlsx, [[(value, code)]]) == [shown]


@given(st.floats(), st.text('0#?.,%/@;"\\[]<$-_* Eehmsdy+1', max_size=12))
def test_no_format_fails_on_any_number(value, code):
    assert isinstance(show(value, code), str)


def test_the_date_that_excel_shows_in_the_readers_order_is_unambiguous():
    book = openpyxl.Workbook()
    book.epoch = datetime(1904, 1, 1)
    book.active["A1"] = date(2024, 3, 1)
    book.active["A1"].number_format = "mm-dd-yy"

    assert text_of("a.xlsx", saved(book)).endswith("2024-03-01")


def test_each_sheet_is_a_page_with_its_name_and_comments():
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    sheet = book.create_sheet("Old")
    sheet.sheet_state = "hidden"
    sheet["B2"] = "Rent"
    sheet["B2"].comment = Comment("Due in May", "Ana")

    assert [(page.location, page.text) for page in parse("a.xlsx", saved(book)).pages] == [
        ("sheet Empty", "## Empty"),
        ("sheet Old", "## Old (hidden)\n\nRent\n\nComment on B2: Due in May"),
    ]


def test_a_formula_gives_its_saved_result_or_a_warning():
    cells = '<c><f>1+1</f><v>2</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c><f>A1*2</f><v/></c>'
    parsed = parse("a.xlsx", raw_xlsx(f'<row>{cells}<c t="str"><f>""</f><v/></c></row>'))

    assert parsed.pages[0].text.endswith("| 2 | #DIV/0! | =A1*2 |")
    assert "Sheet Data has formulas with no saved result, in C1. " in parsed.warnings[0]


def test_rich_text_is_joined_without_its_pronunciation():
    text = "<r><t>東</t></r><r><t>京_x000D_都</t></r><rPh><t>トウ</t></rPh>"

    content = raw_xlsx(f'<row><c t="inlineStr"><is>{text}</is></c></row>')
    assert text_of("a.xlsx", content) == "## Data\n\n東京 都"


def test_a_huge_sparse_sheet_is_not_expanded():
    far = raw_xlsx(
        '<row><c><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>'
    )
    blank = '<t:table-cell t:number-columns-repeated="16000"/>'
    padded = raw_ods(
        f'<t:table-row t:number-rows-repeated="1000000">{blank}</t:table-row>'
        f"<t:table-row>{blank}<t:table-cell><x:p>a<x:s/>b</x:p></t:table-cell></t:table-row>"
    )
    parse("a.xlsx", far)
    tracemalloc.start()
    texts = text_of("a.xlsx", far), text_of("a.ods", padded)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert texts == ("## Data\n\n1\n\n2", "## Data\n\na b")
    assert peak < 2_000_000


def test_a_table_that_is_nearly_all_empty_names_only_its_filled_cells():
    rows = [["Who", *(f"Day {n}" for n in range(100))]]
    rows += [[f"P{n}", *[None] * n, 8] for n in range(100)]

    assert lines_of(xlsx, rows)[99] == "Who: P99; Day 99: 8"


def test_a_cell_repeated_past_the_limit_is_refused():
    cell = '<t:table-cell t:number-columns-repeated="1000"><x:p>1</x:p></t:table-cell>'

    with pytest.raises(TooLarge, match="10,000,000 filled cells"):
        parse("a.ods", raw_ods(f'<t:table-row t:number-rows-repeated="99999">{cell}</t:table-row>'))


def test_an_entity_is_not_fetched(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    row = "<t:table-row><t:table-cell><x:p>inside &e;</x:p></t:table-cell></t:table-row>"

    text = text_of("a.ods", raw_ods(row, doctype))
    assert "inside" in text
    assert "outside" not in text


@pytest.mark.parametrize(
    "content",
    [
        "N\tA\nx\t1",
        "<html><table><tr><th>N<th>A<tr><td>x<td>1</table></html>",
        xlsx([["N", "A"], ["x", 1]]),
    ],
    ids=["text", "html", "xlsx"],
)
def test_an_export_that_only_calls_itself_xls_is_read(content):
    assert text_of("a.xls", content).endswith("| N | A |\n|---|---|\n| x | 1 |")


@every_kind
def test_a_cut_or_blank_workbook_is_refused_with_the_cause(write):
    content = write([["Name", "Pay"]])

    with pytest.raises(UnreadableDocument, match="corrupt"):
        parse("a.xls", content[: len(content) // 2])
    with pytest.raises(UnreadableDocument, match="No text"):
        parse("a.xls", write([]))


def test_a_long_text_repeated_past_the_limit_is_refused():
    cell = f'<t:table-cell t:number-columns-repeated="1000"><x:p>{"x" * 9999}</x:p></t:table-cell>'

    with pytest.raises(TooLarge, match="characters"):
        parse("a.ods", raw_ods(f'<t:table-row t:number-rows-repeated="9000">{cell}</t:table-row>'))


def test_a_long_text_merged_past_the_limit_is_refused():
    spans = 't:number-rows-spanned="9000" t:number-columns-spanned="2"'
    first = f"<t:table-cell {spans}><x:p>{'x' * 99999}</x:p></t:table-cell>"
    cells = '<t:table-cell t:number-columns-repeated="2"/><t:table-cell><x:p>1</x:p></t:table-cell>'
    rest = f'<t:table-row t:number-rows-repeated="8999">{cells}</t:table-row>'

    with pytest.raises(TooLarge, match="characters"):
        parse("a.ods", raw_ods(f"<t:table-row>{first}</t:table-row>{rest}"))


def test_binary_content_under_a_spreadsheets_name_is_called_corrupt():
    with pytest.raises(UnreadableDocument, match="not a spreadsheet"):
        parse("a.xlsx", bytes(range(256)) * 8)
