"""Paragraphs, headings, reading order and forms."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.parsing.files import Pdf, raw_pdf, text_of

OPENING = ["Members of staff may take their leave in", "any month, provided that they have asked"]
ENDING = ["their manager at least two weeks before", "the first day."]
SENTENCE = " ".join(OPENING + ENDING)


def test_headings_paragraphs_items_and_code_are_told_apart():
    pdf = Pdf().lines(["Handbook"], y=100, size=20).lines(["Leave"], y=130, style="B")
    pdf.lines(OPENING + ENDING).lines(["• Ask first", "• Then book", "1. Pack"], y=210)
    pdf.lines(["if ok:", "    go()"], y=260, font="courier")

    assert pdf.blocks() == [
        "# Handbook",
        "## Leave",
        SENTENCE,
        "- Ask first",
        "- Then book",
        "1. Pack",
        "```\nif ok:\n    go()\n```",
    ]


def test_a_sentence_runs_on_into_the_next_column_past_a_caption():
    pdf = Pdf().lines(OPENING).lines(["Figure 1. A calendar"], y=300).lines(ENDING, x=320)
    assert pdf.blocks() == [SENTENCE, "Figure 1. A calendar"]


def test_columns_drawn_line_by_line_are_read_one_after_the_other():
    left = [*OPENING, "their manager at least two weeks before"]
    right = [
        "the first day of the leave, and have been",
        "given an answer in writing by the end of",
        "the week in which they asked.",
    ]
    pdf = Pdf().rows(zip(left, right, strict=True), xs=(50, 320))
    assert pdf.blocks() == [" ".join(left + right)]


def test_what_stands_above_is_read_first_whenever_it_was_drawn():
    pdf = Pdf().lines(["A note at the foot."], y=800).lines(OPENING + ENDING)
    pdf.lines(["Handbook"], y=60, size=20)
    assert pdf.blocks() == ["# Handbook", SENTENCE, "A note at the foot."]


@pytest.mark.parametrize(
    ("start", "end", "word"),
    [
        ("docu", "ment", "document"),
        ("self", "service", "self-service"),
        ("Anglo", "Saxon", "Anglo-Saxon"),
        ("co", "op", "co-op"),
    ],
)
def test_a_word_broken_at_a_line_end_is_mended(start, end, word):
    pdf = Pdf().lines([f"The members of the co-op all like the {start}-", f"{end} rule."])
    assert pdf.blocks() == [f"The members of the co-op all like the {word} rule."]


def test_labelled_lines_stay_apart():
    lines = ["Warehouse: Distribution Centre East", "Prepared by: Stock Control Office", "Due: May"]
    assert Pdf().lines(lines).blocks() == lines


def test_a_raised_mark_does_not_change_its_number():
    pdf = Pdf().lines(["Staff 450"])
    pdf.lines(["1"], x=50 + pdf.get_string_width("Staff 450"), y=146, size=6)
    assert pdf.blocks() == ["Staff 450 ¹"]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_is_read_upright(angle):
    pdf = Pdf()
    with pdf.rotation(angle, 297, 420):
        pdf.lines(OPENING + ENDING, y=300).rows(
            [["Item", "Cost"], ["Tea", "3"], ["Jam", "4"]], y=400
        )
    assert pdf.blocks() == [SENTENCE, "| Item | Cost |\n|---|---|\n| Tea | 3 |\n| Jam | 4 |"]


def test_a_watermark_stays_out_of_the_sentence():
    pdf = Pdf().lines(OPENING)
    with pdf.rotation(30, 60, 200):
        pdf.lines(["DRAFT"], x=60, y=200, size=50)
    blocks = pdf.lines(ENDING, y=174).blocks()
    assert sorted(blocks) == ["DRAFT", SENTENCE]


def test_line_numbers_in_the_margin_are_dropped():
    pdf = Pdf()
    for index, line in enumerate((OPENING + ENDING) * 6):
        pdf.rows([[str(index + 1), line]], xs=(30, 60), y=100 + 24 * index)
    assert pdf.blocks() == [SENTENCE] * 6


def test_running_headers_are_kept_once_and_page_numbers_never():
    pdf = Pdf()
    for number, word in enumerate(["One.", "Two.", "Three."], 1):
        pdf.lines([f"Handbook, page {number}"], y=30).lines([word]).lines([str(number)], y=810)
        pdf.add_page()
    assert pdf.texts() == ["Handbook, page 1\n\nOne.", "Two.", "Three.", ""]


def form(stream, *fields):
    references = " ".join(f"{7 + index} 0 R" for index in range(len(fields)))
    return raw_pdf(
        stream,
        page=f"/Annots[{references}]",
        catalog=f"/AcroForm<</Fields[{references}]>>",
        objects=[f"<</Type/Annot/Subtype/Widget{field}>>" for field in fields],
    )


def test_form_values_stand_beside_their_labels():
    content = form(
        "BT /F 10 Tf 50 700 Td (Town:) Tj 200 0 Td (County) Tj -180 -30 Td (Insured) Tj"
        " -20 -30 Td (Remarks) Tj ET",
        "/FT/Tx/T(a)/V(Leeds)/Rect[90 697 200 710]",
        "/FT/Tx/T(b)/V(Yorkshire)/Rect[290 697 400 710]",
        "/FT/Btn/T(c)/V/On/AS/On/AP<</N<</On 4 0 R>>>>/Rect[50 668 60 678]",
        "/FT/Tx/T(d)/V(None)/Rect[50 600 400 635]",
        "/FT/Tx/T(e)/TU(Reference)/V(X1)/Rect[50 300 400 315]",
        "/FT/Tx/T(f)/Ff 8192/V(masked)/Rect[50 200 400 215]",
    )
    assert text_of("a.pdf", content).split("\n\n") == [
        "Town: Leeds",
        "County: Yorkshire",
        "Insured: checked",
        "Remarks: None",
        "Reference: X1",
    ]


def test_form_values_fill_the_cells_of_a_table():
    content = form(
        "50 680 100 20 re 150 680 100 20 re 50 700 100 20 re 150 700 100 20 re S"
        " BT /F 10 Tf 55 705 Td (Item) Tj 100 0 Td (Cost) Tj ET",
        "/FT/Tx/T(a)/V(Tea)/Rect[52 682 148 698]",
        "/FT/Tx/T(b)/V(3)/Rect[152 682 248 698]",
    )
    assert text_of("a.pdf", content) == "| Item | Cost |\n|---|---|\n| Tea | 3 |"


SPOTS = st.tuples(st.integers(0, 7), st.integers(0, 14))


@given(
    st.dictionaries(
        SPOTS,
        st.sampled_from(["{}", "W{}", "• w{}", "1. w{}-", "$ {}", "{} ......"]),
        min_size=1,
        max_size=40,
    ),
    st.lists(st.tuples(SPOTS, st.integers(1, 3), st.integers(1, 4)), max_size=8),
)
def test_no_word_is_lost_wherever_words_and_boxes_stand(words, boxes):
    pdf = Pdf()
    for (x, y), width, height in boxes:
        pdf.rect(46 + 60 * x, 140 + 13 * y, 60 * width, 13 * height)
    for number, ((x, y), pattern) in enumerate(words.items()):
        pdf.text(50 + 60 * x, 150 + 13 * y, pattern.format(7000 + 2 * number))
    (text,) = pdf.texts()
    assert [n for n in range(len(words)) if str(7000 + 2 * n) not in text] == []
