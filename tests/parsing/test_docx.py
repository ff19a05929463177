import docx
import pytest

from sagewire.core.errors import TooLarge, UnreadableDocument
from sagewire.parsing import archives
from tests.parsing.containers import saved, word, zipped
from tests.parsing.files import parse, text_of


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def p(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{text if '<' in text else run(text)}</w:p>"


def item(text, key, level=0):
    return p(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{key}"/></w:numPr>')


def level(index, kind, template):
    return (
        f'<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{template}"/></w:lvl>'
    )


NUMBERING = (
    f'<w:abstractNum w:abstractNumId="0">{level(0, "decimal", "%1.")}'
    f"{level(1, 'lowerLetter', '%1(%2)')}{level(2, 'bullet', 'o')}</w:abstractNum>"
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
BOX = f"<w:drawing><w:txbxContent>{p('Boxed')}</w:txbxContent></w:drawing>"
BODIES = {
    "an outline level": (p("Fees", '<w:outlineLvl w:val="1"/>'), "## Fees"),
    "tracked changes": (
        p(f"{run('Pay ')}<w:del>{run('5')}</w:del><w:ins>{run('6')}</w:ins>")
        + p(f"<w:moveFrom>{run('Moved')}</w:moveFrom>"),
        "Pay 6",
    ),
    "a deleted paragraph end": (p("One ", "<w:rPr><w:del/></w:rPr>") + p("line"), "One line"),
    "links and fields": (
        p(f"<w:hyperlink>{run('Site')}</w:hyperlink><w:r><w:instrText>REF</w:instrText></w:r>"),
        "Site",
    ),
    "content controls": (
        f"<w:sdt><w:sdtContent>{p('Ann')}</w:sdtContent></w:sdt>"
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{p('Click')}</w:sdtContent>"
        "</w:sdt>",
        "Ann",
    ),
    "a text box": (
        p(
            f"{run('Text')}<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>"
        ),
        "Text\n\nBoxed",
    ),
    "hidden, raised and struck text": (
        p(
            run("m")
            + run("2", '<w:vertAlign w:val="superscript"/>')
            + run("x", "<w:vanish/>")
            + '<w:r><w:tab/><w:sym w:font="Wingdings" w:char="F0FC"/><w:tab/></w:r>'
            + run("o", "<w:strike/>")
            + run("ld", "<w:strike/>")
        ),
        "m² ✓ (struck out: old)",
    ),
    "lines of code": (p("a", '<w:pStyle w:val="Code"/>') * 2, "```\na\na\n```"),
    "a formula": (
        p(
            "<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
        ),
        "(a+b)/2",
    ),
}


@pytest.mark.parametrize(("body", "text"), BODIES.values(), ids=BODIES)
def test_a_document_reads_as_word_shows_it(body, text):
    assert text_of("a.docx", word(body)) == text


def test_lists_count_on_past_other_text_and_restart_when_told():
    body = item("a", 1) + item("b", 1, 1) + item("c", 1, 2) + p("Text") + item("d", 1)
    body += item("e", 1, 1) + item("f", 2) + item("g", 2)
    assert text_of("a.docx", word(body, numbering=NUMBERING)) == (
        "1. a\n  - 1(a) b\n    - c\n\nText\n\n2. d\n  - 2(a) e\n1. f\n2. g"
    )


def test_a_style_inherits_its_heading_level_and_number_but_a_clause_stays_quotable():
    styles = (
        '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/><w:basedOn w:val="Mine"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="Mine"><w:basedOn w:val="Titre1"/></w:style>'
    )
    clause = "The tenant shall pay the rent on the first working day of every month."
    body = "".join(p(text, '<w:pStyle w:val="Mine"/>') for text in ("Rent", clause))
    text = text_of("a.docx", word(body, styles=styles, numbering=NUMBERING))
    assert text == f"# 1. Rent\n\n2. {clause}"


def test_notes_follow_the_list_that_refers_to_them():
    marks = [f'<w:r><w:{kind}Reference w:id="7"/></w:r>' for kind in ("footnote", "endnote")]
    body = item(run("a") + marks[0], 1) + item(run("b") + marks[1], 1)
    body += p(run("End") + '<w:r><w:commentReference w:id="1"/></w:r>')
    content = word(
        body,
        numbering=NUMBERING,
        footnotes=f'<w:footnote w:id="7">{p("Foot")}</w:footnote>',
        endnotes=f'<w:endnote w:id="7">{p("Last")}</w:endnote>',
        comments=f'<w:comment w:id="1" w:author="Legal">{p("Why?")}</w:comment>',
        header=p("Acme Holdings"),
        footer=p("Page 1 of 2"),
    )
    assert text_of("a.docx", content).split("\n\n") == [
        "1. a (note 1)\n2. b (note 2)",
        "Note 1: Foot",
        "Note 2: Last",
        "End",
        "Comment by Legal: Why?",
        "Page header: Acme Holdings",
    ]


def test_merged_cells_are_spelled_out():
    document = docx.Document()
    document.add_heading("Shops", 0)
    table = document.add_table(4, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Town"
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Sales"
    table.cell(2, 0).merge(table.cell(3, 0)).text = "Ely"
    for index, text in enumerate(["In", "Out", "1", "2", "3", "4"]):
        table.cell(1 + index // 2, 1 + index % 2).text = text

    assert text_of("a.docx", saved(document)) == (
        "# Shops\n\n| Town | Sales In | Sales Out |\n|---|---|---|\n"
        "| Ely | 1 | 2 |\n| Ely | 3 | 4 |"
    )


def test_an_embedded_object_is_named_in_a_warning():
    (warning,) = parse("a.docx", word(p(run("a") + "<w:r><o:OLEObject/></w:r>"))).warnings
    assert "embedded object" in warning


def test_an_entity_is_not_fetched(tmp_path):
    (tmp_path / "other").write_text("outside")
    prologue = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    assert text_of("a.docx", word(p("Text&e;"), prologue)) == "Text"


COMPOUND = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.doc", COMPOUND, "old binary.*Save it as .docx"),
        ("a.ppt", COMPOUND, "old binary.*pptx"),
        ("a.docx", COMPOUND + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<m:encryption-data/>"}), "password"),
        ("a.docx", word(p("Cut short"))[:200], "corrupt"),
        ("a.docx", word("<w:p>"), "not valid XML"),
        ("a.pptx", word(p("Text")), "not a PowerPoint file"),
        ("a.epub", word(p("Text")), "missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(UnreadableDocument, match=cause):
        parse(name, content)


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(TooLarge, match="unpacks to 2 MiB"):
        parse("a.docx", word(" " * (2 << 20)))


def test_a_small_file_of_too_many_tags_is_refused():
    with pytest.raises(TooLarge, match="10,000,000 XML tags"):
        parse("a.docx", word("<w:p/>" * 10_000_000))


def test_nesting_past_the_limit_is_not_called_corruption():
    with pytest.raises(TooLarge, match="nests too deeply"):
        parse("a.docx", word("<w:sdt>" * 300 + p("Deep") + "</w:sdt>" * 300))
