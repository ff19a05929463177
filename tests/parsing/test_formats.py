import random
import subprocess
import sys

import pytest

from sagewire.core.documents import Document, RawSource
from sagewire.core.errors import TooLarge, UnreadableDocument, UnsupportedFormat
from sagewire.parsing import FileParser
from tests.parsing.files import Pdf, parse, text_of

CHINESE = "员工每年享有二十天带薪年假，须提前两周向主管申请。"


@pytest.mark.parametrize("name", ["a.txt", "A.TXT", "a.rst", "a.log", "LICENSE", "v1.2/README"])
def test_plain_text_stays_as_it_is(name):
    FileParser().check(name)
    assert text_of(name, "Title\n=====\n\n  **kept**  \n") == "Title\n=====\n\n  **kept**  \n"


def test_a_log_loses_its_terminal_colours():
    assert text_of("a.log", "\x1b[1;31mERROR\x1b[0m the disk is full") == "ERROR the disk is full"


def test_the_suffix_chooses_the_format_and_the_media_type_stands_in():
    def read(name, media_type):
        return parse(name, "**a** word", media_type=media_type).pages[0].text

    assert read("a.MD", "text/plain") == "a word"
    assert read("upload", "Text/Markdown; charset=utf-8") == "a word"
    assert parse("blob.bin", Pdf().lines(["Hi"]).bytes(), media_type="application/pdf").pages


def test_a_path_is_read_and_identified_by_its_content(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"one\r\ntwo")
    parsed = FileParser().parse(RawSource("a.txt", path=str(tmp_path / "a.txt")))

    assert parsed.document == Document.of("a.txt", b"one\r\ntwo")
    assert parsed.pages[0].text == "one\ntwo"


def test_an_unknown_suffix_is_refused_unopened_in_one_short_line():
    with pytest.raises(UnsupportedFormat, match=r"\.exe files are not read.*PDF.{,40}$"):
        FileParser().check("absent/setup.exe")


@pytest.mark.parametrize(
    "content", [random.Random(1).randbytes(4000), b"a" + bytes(499) + b"ustar"]
)
def test_binary_content_is_not_taken_for_text(content):
    with pytest.raises(UnsupportedFormat, match="binary"):
        parse("README", content)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.pdf", b"", "empty"), ("a.txt", b" \n", "No text"), ("a.md", b"<!-- x -->", "No text")],
)
def test_a_file_without_text_is_refused_with_the_cause_alone(name, content, cause):
    with pytest.raises(UnreadableDocument, match=cause) as refusal:
        parse(name, content)
    assert name not in str(refusal.value)


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, e) for e in ("gbk", "utf-16", "utf-8-sig", "utf-32")),
        ("Tea[^1] and +AGE-2", "ascii"),
        ("Urlop wynosi dwadzieścia sześć dni, część można przenieść.", "cp1250"),
        ("Yıllık izin süresi yirmi gündür, beş gün devredilir.", "cp1254"),
        *(("Café – 3 €", e) for e in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")),
        ("The naïve résumé costs £20.", "cp1252"),
        ("Café prices rose by 5% – that’s €3.", "cp1252"),
        ("El niño comió piña en España.", "cp1252"),
        ("Сотрудники получают двадцать дней отпуска в год.", "cp1251"),
        ("従業員は毎年二十日の有給休暇を取得できます。", "cp932"),
        ("Use coding: latin-1 for a café", "utf-8"),
    ],
)
def test_text_reads_the_same_in_any_encoding(name, text, encoding):
    assert text_of(name, text.encode(encoding)) == text


def test_a_format_loads_its_libraries_only_when_it_is_read():
    program = """
import sys
from sagewire.core.documents import RawSource
from sagewire.parsing import FileParser
heavy = {"pypdfium2", "markdown_it", "chardet", "yaml"}
FileParser().check("a.pdf")
print(*heavy & set(sys.modules))
FileParser().parse(RawSource("a.txt", b"Hello"))
print(*heavy & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.splitlines() == ["", "chardet"]


def test_a_name_can_say_what_a_suffix_does_not():
    assert text_of("Apache-2.0", b"Licensed.") == "Licensed."
    assert text_of("Makefile", b"# Build\nall:\n\tcc a.c").startswith("```")


def test_markdown_nested_past_the_limit_is_refused_rather_than_dropped():
    assert "Deep." in text_of("a.md", b"> " * 50 + b"Deep.")
    with pytest.raises(TooLarge, match="100 levels"):
        parse("a.md", b"Shallow.\n\n" + b"> " * 200 + b"Deep.")
