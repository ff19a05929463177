import pytest

from tests.parsing.files import Pdf, raw_pdf, raw_stream, text_of

HEADER = ["Item", "Origin", "Cost"]
ROWS = [["Tea", "India", "3"], ["Plum jam", "Kent", "4.50"], ["Oat cakes", "Fife", "12"]]


def piped(header, *rows):
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


@pytest.mark.parametrize(
    "borders", ["ALL", "NONE", "INTERNAL", "MINIMAL", "HORIZONTAL_LINES", "NO_HORIZONTAL_LINES"]
)
@pytest.mark.parametrize("align", ["LEFT", "CENTER", "RIGHT"])
def test_a_table_is_read_with_any_borders(borders, align):
    pdf = Pdf()
    with pdf.table([HEADER, *ROWS], borders_layout=borders, text_align=align):
        pass
    assert pdf.blocks() == [piped(HEADER, *ROWS)]


@pytest.mark.parametrize("borders", ["ALL", "NONE"])
def test_a_table_that_continues_gets_its_header_again(borders):
    pdf = Pdf()
    rows = [[str(n), f"Part {n}", "In stock"] for n in range(1, 100)]
    with pdf.table([HEADER, *rows], borders_layout=borders, repeat_headings=0):
        pass
    pages = [text.splitlines() for text in pdf.texts()]

    assert [lines[0] for lines in pages] == ["| Item | Origin | Cost |"] * 3
    assert [line for lines in pages for line in lines[2:]] == piped(HEADER, *rows).splitlines()[2:]


def test_a_new_table_on_the_next_page_keeps_its_own_header():
    pdf = Pdf().rows([HEADER], y=136, style="B").rows(ROWS)
    pdf.add_page()
    pdf.rows([["Gift", "From", "Worth"]], y=136, style="B").rows(ROWS)
    assert pdf.texts()[1] == piped(["Gift", "From", "Worth"], *ROWS)


def test_merged_cells_are_spelled_out_and_header_rows_become_one():
    pdf = Pdf()
    with pdf.table(num_heading_rows=2) as table:
        top = table.row()
        top.cell("Shop", rowspan=2)
        top.cell("Sales", colspan=2)
        table.row(["2023", "2024"])
        first = table.row()
        first.cell("York", rowspan=2)
        first.cell("1")
        first.cell("2")
        table.row(["3", "4"])
    assert pdf.blocks() == [
        piped(["Shop", "Sales 2023", "Sales 2024"], ["York", "1", "2"], ["York", "3", "4"])
    ]


def test_a_wrapped_cell_and_a_wrapped_header_are_put_together():
    pdf = Pdf().rows([["Item", "Place of", "Cost"], ["", "origin", "(GBP)"]], y=122, style="B")
    pdf.rows([["Tea", "Assam and", "3"], ["", "Darjeeling"], ["Jam", "Kent", "4"]])
    assert pdf.blocks() == [
        piped(
            ["Item", "Place of origin", "Cost (GBP)"],
            ["Tea", "Assam and Darjeeling", "3"],
            ["Jam", "Kent", "4"],
        )
    ]


def test_a_table_drawn_column_by_column_is_read_by_rows():
    pdf = Pdf()
    for x, column in zip((50, 200, 300), zip(HEADER, *ROWS, strict=True), strict=True):
        pdf.lines(column, x)
    assert pdf.blocks() == [piped(HEADER, *ROWS)]


def test_a_statement_keeps_its_sections_and_currency_signs():
    pdf = Pdf().rows([["", "2024", "2023"]], xs=(50, 330, 430), y=136)
    rows = [
        ["Revenue:"],
        ["Products", "$", "1,200", "$", "900"],
        ["Services", "", "300", "", "(20)"],
    ]
    pdf.rows(rows, xs=(50, 300, 330, 400, 430))
    assert pdf.blocks() == [
        piped(
            ["", "2024", "2023"],
            ["Revenue:", "", ""],
            ["Products", "$ 1,200", "$ 900"],
            ["Services", "300", "(20)"],
        )
    ]


def test_borders_are_found_inside_an_embedded_form():
    drawing = (
        "0 0 40 20 re 40 0 40 20 re S 0 10 m 80 10 l S"
        " BT /F 4 Tf 2 13 Td (Item) Tj 40 0 Td (Cost) Tj 0 -10 Td (3) Tj -40 0 Td (Tea) Tj ET"
    )
    form = (
        "<</Subtype/Form/BBox[0 0 99 99]/Resources<</Font<</F 5 0 R>>>>" + raw_stream(drawing)[2:]
    )
    content = raw_pdf("2 0 0 2 100 500 cm /X Do", objects=[form])
    content = content.replace(b"/Resources<<", b"/Resources<</XObject<</X 7 0 R>>", 1)
    assert text_of("a.pdf", content) == piped(["Item", "Cost"], ["Tea", "3"])


def test_labels_and_values_are_all_rows():
    rows = [["Customer", "Acme Ltd"], ["Terms", "Thirty days"], ["Status", "Paid"]]
    assert Pdf().rows(rows).blocks() == [piped(["", ""], *rows)]


def test_text_around_a_table_stays_outside_it():
    before, after = (
        "These are the prices that apply from May until further notice.",
        "Prices include tax.",
    )
    pdf = Pdf().lines([before], y=130).rows([HEADER, *ROWS]).lines([after], y=212)
    assert pdf.blocks() == [before, piped(HEADER, *ROWS), after]


ORDERS = [["Bolt", "7", "Acme"], ["Hex nut", "1,250", "Brown & Co"], ["Washer", "38", "Zenith"]] * 2


def printed_sheet(rows):
    """Figures to the right of their cells and words to the left, with next to no padding."""
    pdf = Pdf()
    pdf.c_margin = 1
    for row in rows:
        for cell in row:
            pdf.cell(90, 13, cell, align="R" if cell[0].isdigit() else "L")
        pdf.ln()
    return pdf


@pytest.mark.parametrize("header", [["Item", "Quantity", "Supplier"], []])
def test_a_figure_is_parted_from_the_words_in_the_next_cell(header):
    pdf = printed_sheet([header, *ORDERS])
    assert pdf.blocks() == [piped(header or [""] * 3, *ORDERS)]


@pytest.mark.parametrize(
    "values", [["1 200", "200", "35 200", "900"], ["5 kg", "120 kg", "18 kg", "7 kg"]]
)
def test_words_that_line_up_inside_a_column_stay_together(values):
    rows = [[f"Crate {name}", value, "4"] for name, value in zip("ABCD", values, strict=True)]
    assert printed_sheet(rows).blocks() == [piped([""] * 3, *rows)]


def test_a_date_is_parted_from_the_words_in_the_next_cell():
    rows = [[f"2024-03-1{day}", what, "40"] for day, what in enumerate(["Rent", "Taxi", "Coffee"])]
    assert printed_sheet(rows).blocks() == [piped([""] * 3, *rows)]


def test_thousands_stay_together_beside_a_hanging_bracket():
    pdf, values = Pdf(), ["1 200", "(35 400)", "900", "2 750"]
    for index, value in enumerate(values):
        x = 300 - pdf.get_string_width(value.rstrip(")"))
        pdf.rows([["Sales", value]], xs=(50, x), y=150 + 14 * index)
    assert pdf.blocks() == [piped(["", ""], *(["Sales", value] for value in values))]


def test_a_name_under_a_note_still_heads_the_figures_to_its_right():
    (text,) = printed_sheet([["Made by", "Ana"], ["Item", "Qty", "Supplier"], *ORDERS]).texts()
    assert "| Item | Qty | Supplier |" in text
    assert "| Bolt | 7 | Acme |" in text


def test_a_sentence_across_the_columns_is_read_once():
    sentence = "All of these prices were agreed with the growers at the meeting in May"
    rows = [["Note", sentence], [*HEADER, "Stock"], *([*row, "9"] for row in ROWS)]
    (text,) = Pdf().rows(rows).texts()
    assert text.count(sentence) == 1


def test_among_labels_in_lower_case_a_row_with_an_empty_cell_is_its_own():
    rows = [["tea", "India", "low"], ["jam", "Kent", "high"], ["oats", "Fife", ""]]
    assert Pdf().rows([HEADER, *rows]).blocks() == [piped(HEADER, *rows)]
