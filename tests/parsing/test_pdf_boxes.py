"""The boxes with which a quote is highlighted on its page."""

import pypdfium2
import pytest

from tests.parsing.files import Pdf, mapped, parse, raw_pdf


def boxed(page):
    return [page.text[box.start : box.end] for box in page.boxes]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1", "0 1 -1 0", "-1 0 0 -1", "0 -1 1 0"])
def test_a_box_is_where_the_cropped_and_turned_page_shows_its_line(rotation, matrix):
    content = raw_pdf(
        f"BT /F 20 Tf {matrix} 250 500 Tm (Happy holidays) Tj ET",
        page=f"/Rotate {rotation}/CropBox[40 100 560 700]",
    )
    image = pypdfium2.PdfDocument(content)[0].render().to_pil()
    ink = image.convert("L").point(lambda shade: shade < 128).getbbox()
    (box,) = parse("a.pdf", content).pages[0].boxes

    points = [share * side for share, side in zip(box[2:], image.size * 2, strict=True)]
    assert points == pytest.approx(ink, abs=5)


def test_each_line_and_cell_has_its_box_however_it_is_rewritten():
    pdf = Pdf().lines(["Leave"], y=110, size=18)
    pdf.lines(["Members of staff may carry five days of their allow-", "ance into the next year."])
    pdf.lines(["• Ask first"], y=200)
    pdf.rows([("Team", "Days", "Days"), ("A|B", "25", "25"), ("Sales", "25", "2")], y=300)
    (page,) = parse("a.pdf", pdf.bytes()).pages

    assert boxed(page) == [
        "Leave",
        "Members of staff may carry five days of their allow",
        "ance into the next year.",
        "Ask first",
        *("Team", "Days", "Days", "A\\|B", "25", "25", "Sales", "25", "2"),
    ]
    assert [round(box.left * pdf.w) for box in page.boxes[-3:]] == [50, 200, 300]


def test_offsets_count_the_text_as_it_is_after_cleaning():
    stream = "BT /F 10 Tf 50 700 Td (One#two.) Tj 0 -90 Td (Three.) Tj ET"
    (page,) = parse("a.pdf", mapped(stream, {"#": 0xFEFF})).pages
    assert boxed(page) == ["Onetwo.", "Three."]
