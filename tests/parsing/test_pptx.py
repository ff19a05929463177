from datetime import date
from io import BytesIO

import pytest
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.parsing.containers import saved
from tests.parsing.files import parse, text_of

BULLETS, TITLE_ONLY, BLANK = 1, 5, 6


@pytest.fixture
def deck():
    return Presentation()


def slide_in(deck, title, layout=TITLE_ONLY):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return slide


def write(shapes, text, x, y, width=90):
    shapes.add_textbox(x, y, width, 90).text = text


def test_each_slide_is_a_page_with_its_title_bullets_and_notes(deck):
    slide = slide_in(deck, "Plan", BULLETS)
    slide.placeholders[1].text = "Hire\nCooks"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Start in May."
    slide_in(deck, "", BLANK)
    write(slide_in(deck, "", BLANK).shapes, "Thanks", 0, 0)

    assert [(page.location, page.text) for page in parse("a.pptx", saved(deck)).pages] == [
        ("slide 1", "# Plan\n\n- Hire\n  - Cooks\n\nSpeaker notes:\n\nStart in May."),
        ("slide 2", ""),
        ("slide 3", "# Slide 3\n\nThanks"),
    ]


def test_columns_and_groups_are_read_in_order_whenever_they_were_drawn(deck):
    shapes = slide_in(deck, "T").shapes
    write(shapes, "f", 0, 400, width=200)
    write(shapes, "e", 100, 200)
    write(shapes, "d", 100, 100)
    write(shapes, "b", 0, 100)
    write(shapes.add_group_shape().shapes, "c", 0, 200)
    write(shapes, "a", 0, 0, width=200)
    assert text_of("a.pptx", saved(deck)).split()[2:] == list("abcdef")


def test_labels_are_read_beside_their_values(deck):
    shapes = slide_in(deck, "T").shapes
    for index, text in reversed(list(enumerate("abcdef"))):
        write(shapes, text, index % 2 * 100, index // 2 * 100)
    assert text_of("a.pptx", saved(deck)).split()[2:] == list("abcdef")


def test_merged_cells_are_spelled_out(deck):
    table = slide_in(deck, "T").shapes.add_table(3, 2, 0, 0, 900, 900).table
    for index, text in enumerate(["Town", "Who", "Ely", "Ann", "", "Bo"]):
        table.cell(*divmod(index, 2)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert text_of("a.pptx", saved(deck)).endswith("Who |\n|---|---|\n| Ely | Ann |\n| Ely | Bo |")


def test_a_chart_gives_its_data_as_it_is_shown(deck):
    data = CategoryChartData()
    data.categories = [date(2024, 1, 31), date(2024, 2, 29)]
    data.add_series("Share", [None, 0.07], "0%")
    data.add_series("Sales", [4.4, 12])
    frame = slide_in(deck, "T").shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 900, 900, data)
    frame.chart.chart_title.text_frame.text = "Growth"

    assert text_of("a.pptx", saved(deck)) == (
        "# T\n\nGrowth\n\n|  | Share | Sales |\n|---|---|---|\n"
        "| 2024-01-31 |  | 4.4 |\n| 2024-02-29 | 7% | 12 |"
    )


def test_a_slide_that_is_only_a_picture_is_named(deck):
    picture = BytesIO()
    Image.new("L", (2, 2)).save(picture, "PNG")
    slide_in(deck, "T")
    slide_in(deck, "", BLANK).shapes.add_picture(picture, 0, 0)
    (warning,) = parse("a.pptx", saved(deck)).warnings
    assert warning.startswith("The picture on slide 2 was not read.")
