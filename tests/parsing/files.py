"""Making small files and reading them back."""

from fpdf import FPDF

from sagewire.core.documents import RawSource
from sagewire.parsing import FileParser


def parse(name, content, **options):
    content = content.encode() if isinstance(content, str) else content
    return FileParser().parse(RawSource(name, content, **options))


def text_of(name, content):
    (page,) = parse(name, content).pages
    return page.text


class Pdf(FPDF):
    """Measured in points, with one page begun."""

    def __init__(self):
        super().__init__(unit="pt")
        self.core_fonts_encoding = "cp1252"
        self.set_font("helvetica", size=10)
        self.add_page()

    def lines(self, lines, x=50, y=150, pitch=12, style="", size=10, font="helvetica"):
        self.set_font(font, style, size)
        for index, line in enumerate(lines):
            self.text(x, y + index * pitch, line)
        self.set_font("helvetica", "", 10)
        return self

    def rows(self, rows, xs=(50, 200, 300, 400), y=150, style=""):
        for index, row in enumerate(rows):
            for x, cell in zip(xs, row, strict=False):
                self.lines([cell], x, y + index * 14, style=style)
        return self

    def bytes(self):
        return bytes(self.output())

    def texts(self):
        return [page.text for page in parse("made.pdf", self.bytes()).pages]

    def blocks(self):
        (text,) = self.texts()
        return text.split("\n\n")


def raw_pdf(stream, *, page="", catalog="", font="", objects=(), kids="3 0 R", info=""):
    """A PDF with what fpdf2 cannot write. `objects` are numbered from 7."""
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {kids.count('R')}>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
        f"/Resources<</Font<</F 5 0 R>>>>{page}>>",
        raw_stream(stream),
        f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica{font}>>",
        f"<<{info}>>",
        *objects,
    ]
    numbered = "".join(f"{n} 0 obj\n{body}\nendobj\n" for n, body in enumerate(bodies, 1))
    return f"%PDF-1.7\n{numbered}trailer<</Root 1 0 R/Info 6 0 R>>\n%%EOF".encode("latin-1")


def mapped(stream, pairs):
    """A PDF whose font gives other characters for some letters."""
    entries = " ".join(f"<{ord(letter):02x}> <{code:04x}>" for letter, code in pairs.items())
    table = f"begincmap {len(pairs)} beginbfchar {entries} endbfchar endcmap"
    return raw_pdf(stream, font="/ToUnicode 7 0 R", objects=[raw_stream(table)])


def raw_stream(text):
    return f"<</Length {len(text)}>>stream\n{text}\nendstream"
