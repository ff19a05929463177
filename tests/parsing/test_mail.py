from email.message import EmailMessage

import pytest
from fpdf.enums import EncryptionMethod

from sagewire.core.documents import RawSource
from sagewire.core.errors import UnreadableDocument
from sagewire.parsing import FileParser
from tests.parsing.files import Pdf, parse, text_of


def mail(subject="Fees", text="See below."):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(text)
    return message


def attach(message, name, content):
    message.add_attachment(content, "application", "octet-stream", filename=name)


def test_a_message_opens_with_its_subject_and_headers():
    source = (
        "Date: 4 May\r\nTo: a@b.test,\r\n c@d.test\r\nFrom: Zoë <z@b.test>\r\n"
        "Subject: =?utf-8?q?Caf=C3=A9?=\r\n\r\n> It opens\r\n> at nine."
    )
    assert text_of("a.eml", source).split("\n\n") == [
        "# Café",
        "From: Zoë <z@b.test>",
        "To: a@b.test, c@d.test",
        "Date: 4 May",
        "It opens\nat nine.",
    ]


@pytest.mark.parametrize(("html", "text"), [("<ul><li>Rich", "- Rich"), ("<img src=a>", "Plain")])
def test_one_alternative_is_read(html, text):
    message = mail(text="Plain")
    message.add_alternative(html, subtype="html")
    assert text_of("a.eml", bytes(message)) == f"# Fees\n\n{text}"


@pytest.mark.parametrize(
    ("charset", "saved"), [("iso-8859-1", "cp1252"), ("us-ascii", "utf-8"), ("unknown", "utf-8")]
)
def test_a_body_is_read_despite_a_wrong_charset(charset, saved):
    source = f"Content-Type: text/plain; charset={charset}\n\nThe café costs 3 €"
    assert text_of("a.eml", source.encode(saved)) == "The café costs 3 €"


def test_attachments_are_further_pages_and_unreadable_ones_are_named():
    pdf = Pdf().lines(["One"])
    pdf.add_page()
    pdf.lines(["Two"]).set_encryption("owner", "open", EncryptionMethod.RC4)
    inner, message = mail("Earlier"), mail()
    inner.add_attachment("Grüße", filename="note.txt", charset="latin-1")
    attach(message, "report.pdf", pdf.bytes())
    attach(message, "setup.exe", b"MZ")
    message.add_attachment(inner, filename="old.eml")
    parsed = FileParser(passwords=["open"]).parse(RawSource("a.eml", bytes(message)))

    assert [(page.location, page.text.strip().split("\n")[-1]) for page in parsed.pages] == [
        ("", "See below."),
        ("attachment report.pdf, page 1", "One"),
        ("attachment report.pdf, page 2", "Two"),
        ("attachment old.eml", "See below."),
        ("attachment old.eml, attachment note.txt", "Grüße"),
    ]
    (warning,) = parsed.warnings
    assert warning.startswith("The attachment setup.exe was not read. .exe files are not read")


def test_a_logo_in_the_text_is_no_attachment():
    message = mail()
    message.add_related(b"logo", "image", "png", cid="<logo>", disposition="inline")
    parsed = parse("a.eml", bytes(message))
    assert (len(parsed.pages), parsed.warnings) == (1, [])


def test_messages_within_messages_are_read_to_a_limit():
    message = mail()
    for _ in range(10):
        inner, message = message, mail()
        attach(message, "inner.eml", bytes(inner))
    parsed = parse("a.eml", bytes(message))

    assert len(parsed.pages) == 9
    assert parsed.warnings[0].endswith("more than 8 messages deep.")


def test_an_encrypted_message_is_refused():
    with pytest.raises(UnreadableDocument, match="S/MIME"):
        parse("a.eml", "Content-Type: application/pkcs7-mime\n\nMIAGCSqG")
