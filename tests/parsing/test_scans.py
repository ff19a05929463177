"""Scanned pages and image files: by OCR, for a model, or reported."""

import io
import os
import struct
import subprocess
import sys
import zlib

import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont

from sagewire.core.documents import RawSource
from sagewire.core.errors import TooLarge, UnreadableDocument, UnsupportedFormat
from sagewire.parsing import FileParser
from tests.outside import SHARED, needs_ocr, needs_shared
from tests.parsing.files import Pdf, mapped, raw_pdf

pytestmark = needs_ocr

SENTENCE = "Staff get 25 days of leave."
REMEDY = r"OCR.*sagewire\[ocr\].*--vision"


def parse(name, content, scans="ocr"):
    return FileParser(scans=scans).parse(RawSource(name, content))


def picture(text=SENTENCE, size=(420, 160)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((30, 30), text, "black", ImageFont.load_default(24))
    return image


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def scanned(content, crop=(0, 0, 0, 0)):
    return pypdfium2.PdfDocument(content)[0].render(2, crop=crop).to_pil()


def add_scan(pdf):
    pdf.image(picture(size=(600, 850)), 0, 0, pdf.w, pdf.h)
    return pdf


def test_a_pdf_of_images_is_refused_with_the_remedy_when_there_is_no_ocr():
    pdf = add_scan(Pdf())
    pdf.add_page()
    with pytest.raises(UnreadableDocument, match=f"No text was found on pages 1-2.*{REMEDY}"):
        parse("a.pdf", add_scan(pdf).bytes(), "none")


def test_scanned_pages_are_named_and_blank_ones_are_not():
    pdf = Pdf().lines(["Typed"])
    for kind in ("scan", "blank", "stamped scan", "scan"):
        pdf.add_page()
        if "scan" in kind:
            add_scan(pdf)
        pdf.lines(["Filed 4 May" if "stamped" in kind else " "], y=30)
    parsed = parse("a.pdf", pdf.bytes(), "none")

    assert [page.text for page in parsed.pages] == ["Typed", "", "", "Filed 4 May", ""]
    assert [page.location for page in parsed.pages] == [f"page {n}" for n in range(1, 6)]
    (warning,) = parsed.warnings
    assert "pages 2, 4-5," in warning

    parsed = parse("a.pdf", pdf.bytes(), "image")
    assert [page.text for page in parsed.pages] == ["Typed", "", "", "", ""]
    assert [page.number for page in parsed.pages if page.image] == [2, 4, 5]
    assert max(Image.open(io.BytesIO(parsed.pages[1].image.data)).size) == 2000
    assert not parsed.warnings


def test_text_over_a_background_or_from_an_earlier_ocr_is_enough():
    pdf = add_scan(Pdf()).lines([SENTENCE] * 8)
    pdf.add_page()
    add_scan(pdf).text_mode = "INVISIBLE"
    assert not parse("a.pdf", pdf.lines([SENTENCE]).bytes(), "none").warnings


def test_a_stamped_scan_is_read_by_ocr():
    (page,) = parse("a.pdf", add_scan(Pdf()).lines(["Filed 4 May"], y=820).bytes()).pages
    assert page.text.replace("# ", "") == f"{SENTENCE}\n\nFiled 4 May"


def broken_font(first_code):
    words = "the tenant pays rent on the first"
    letters = dict.fromkeys(words.replace(" ", ""))
    pairs = {letter: first_code + index for index, letter in enumerate(letters)}
    return mapped(f"BT /F 12 Tf 50 700 Td ({words}) Tj ET", pairs)


def font_without_a_map():
    """A font whose shapes are numbered as in most TrueType files, 29 below their letters."""
    numbers = "".join(f"{ord(letter) - 29:04x}" for letter in SENTENCE)
    composite = (
        "<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType2/BaseFont/X/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)>>>>]>>"
    )
    content = raw_pdf(f"BT /F 12 Tf 50 700 Td <{numbers}> Tj ET", objects=[composite])
    return content.replace(b"/F 5 0 R", b"/F 7 0 R")


@pytest.mark.parametrize("content", [broken_font(0xE000), broken_font(33), font_without_a_map()])
def test_garbage_from_a_broken_font_counts_as_no_text(content):
    with pytest.raises(UnreadableDocument, match=REMEDY):
        parse("a.pdf", content, "none")


def test_ocr_reads_what_a_broken_font_draws():
    assert parse("a.pdf", broken_font(33)).pages[0].text == "the tenant pays rent on the first"


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 7, -12])
def test_a_turned_or_skewed_scan_is_read_and_its_box_is_on_the_ink(degrees):
    image = picture().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    (page,) = parse("a.png", saved(image)).pages
    ink = image.convert("L").point(lambda shade: shade < 128).getbbox()

    assert page.text == SENTENCE
    (box,) = page.boxes
    assert box[:2] == (0, len(SENTENCE))
    pixels = [share * side for share, side in zip(box[2:], image.size * 2, strict=True)]
    assert pixels == pytest.approx(ink, abs=10)


def test_scanned_columns_are_read_in_order_and_a_table_by_rows():
    left = [
        "The tenant pays the rent on the",
        "first day of every month, and the",
        "landlord then sends a receipt to",
        "the address that is given above.",
    ]
    right = [
        "Repairs to the roof and the walls",
        "are paid for by the owner, unless",
        "the damage was done on purpose",
        "by the tenant or one of the guests.",
    ]
    pdf = Pdf().lines(left, y=50).lines(right, x=230, y=50)
    pdf.rows([("Room", "Floor", "Rent"), ("Attic", "3", "400"), ("Studio", "1", "650")], y=150)
    (page,) = parse("a.png", saved(scanned(pdf.bytes(), (0, 630, 180, 0)))).pages

    assert page.text.split("\n\n") == [
        " ".join(left),
        " ".join(right),
        "| Room | Floor | Rent |\n|---|---|---|\n| Attic | 3 | 400 |\n| Studio | 1 | 650 |",
    ]


def sideways_photo():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(picture().rotate(90, expand=True), "JPEG", exif=exif)


def ink_on_nothing():
    image = Image.new("LA", picture().size)
    image.putalpha(picture().convert("L").point(lambda shade: 255 - shade))
    return saved(image)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.webp", saved(picture(), "WEBP")),
        ("a.bmp", saved(picture().convert("P"), "BMP")),
        ("a.JPG", sideways_photo()),
        ("clear.png", ink_on_nothing()),
        ("deep.png", saved(picture().convert("I").point(lambda v: v * 256).convert("I;16"))),
        ("fax.tif", saved(picture().resize((420, 80)), "TIFF", dpi=(200, 100))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_is_taken_as_a_viewer_shows_it(name, content):
    (page,) = parse(name, content, "image").pages
    shown = Image.open(io.BytesIO(page.image.data))

    assert (shown.size, page.location) == (picture().size, "")
    assert parse("a.jpg", page.image.data).pages[0].text == SENTENCE


def test_each_frame_of_a_tiff_is_a_page():
    rest = [picture(""), picture("Rent is due in May.")]
    parsed = parse("a.tiff", saved(picture(), "TIFF", save_all=True, append_images=rest))

    assert [page.text for page in parsed.pages] == [SENTENCE, "", "Rent is due in May."]
    assert (parsed.pages[2].location, parsed.warnings) == ("page 3", [])


@pytest.mark.parametrize(
    "image",
    [
        Image.effect_mandelbrot((400, 300), (-2, -1, 1, 1), 50),
        picture("Save", (96, 96)),
        picture("8"),
    ],
    ids=["picture", "icon", "stray mark"],
)
def test_an_image_without_text_is_not_a_document(image):
    with pytest.raises(UnsupportedFormat, match="no text"):
        parse("a.png", saved(image))


def test_without_ocr_an_image_is_skipped_with_the_remedy():
    assert [FileParser(scans=s).reads_scans for s in ("ocr", "none")] == ["ocr", ""]
    with pytest.raises(UnsupportedFormat, match=REMEDY):
        parse("a.png", saved(picture()), "none")


@needs_shared
def test_a_script_that_ocr_lacks_is_reported_and_not_indexed():
    arabic = scanned((SHARED / "data/documents/pdf-rtl-arabic.pdf").read_bytes(), (0, 560, 0, 0))
    with pytest.raises(UnreadableDocument, match=r"script.*page 1.*--vision") as refusal:
        parse("a.png", saved(arabic))
    assert refusal.type is UnreadableDocument


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [15_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    content = bytearray(saved(picture()))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(TooLarge, match="pixels"):
        parse("a.png", bytes(content))


@pytest.mark.parametrize("content", [b"<html>", saved(picture())[:900]], ids=["other", "cut"])
def test_a_broken_image_fails_with_its_cause(content):
    with pytest.raises(UnreadableDocument, match=r"corrupt|damaged") as refusal:
        parse("a.png", content)
    assert refusal.type is UnreadableDocument


def test_ocr_loads_only_when_needed_and_uses_no_network(tmp_path):
    program = """
import os, sys
from sagewire.core.documents import RawSource
from sagewire.parsing import FileParser

def watch(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo")
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"

sys.addaudithook(watch)
parser = FileParser()
assert parser.reads_scans == "ocr" and "rapidocr" not in sys.modules
print(parser.parse(RawSource("a.png", sys.stdin.buffer.read())).pages[0].text)
"""
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, input=saved(picture()), capture_output=True, env=environment)
    assert (done.stdout.decode().strip(), done.stderr) == (SENTENCE, b"")
