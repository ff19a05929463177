"""An email: its text on the first page, and its attachments on the pages after."""

import mimetypes
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from sagewire.core.documents import Page, RawSource
from sagewire.core.errors import SagewireError, UnreadableDocument
from sagewire.parsing.formats import parse
from sagewire.parsing.markup import Outline
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Options, Reading, one_line
from sagewire.parsing.web.html import outline_of

_MAX_DEPTH = 8
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")
_ENCRYPTED = ("encrypted", "pkcs7-mime", "x-pkcs7-mime")
_BODIES = ("text/plain", "text/html")
_QUOTING = re.compile(r"^(?:> ?)+", re.MULTILINE)
_LOGO_BYTES = 20_000
# Mail programs write Windows' quotes and euro signs under the name of Latin-1.
_SUPERSETS = {"iso-8859-1": "cp1252"}


def read(content: bytes, options: Options) -> Reading:
    mail = _Mail(options)
    mail.add(_message(content), "", 0)
    pages = mail.pages
    return Reading(
        [page.text for page in pages],
        mail.warnings,
        [page.location for page in pages],
        images={at: x.image.data for at, x in enumerate(pages) if x.image and x.image.data},
    )


def _message(content: bytes) -> EmailMessage:
    return message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)


class _Mail:
    def __init__(self, options: Options) -> None:
        self.pages: list[Page] = []
        self.warnings: list[str] = []
        self._options = options

    def add(self, message: EmailMessage, place: str, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise UnreadableDocument(f"It lies more than {_MAX_DEPTH} messages deep.")
        if message.get_content_subtype() in _ENCRYPTED:
            raise UnreadableDocument("The message is in an S/MIME or PGP wrapper. Save it as text.")
        parts = list(_parts(message))
        outline = Outline()
        outline.heading(1, _header(message, "Subject"))
        for name in ("From", "To", "Cc", "Date"):
            if value := _header(message, name):
                outline.paragraph(f"{name}: {value}")
        attachments = [part for part in parts if not _is_body(part)]
        if names := list(filter(None, (part.get_filename() for part in attachments))):
            outline.paragraph(f"Attachments: {', '.join(names)}")
        texts = [outline.text(), *(_body(part) for part in parts if _is_body(part))]
        self.pages.append(Page(1, "\n\n".join(filter(None, texts)), location=place))
        for part in attachments:
            name = one_line(part.get_filename() or "") or _name_for(part)
            inner = ", ".join(filter(None, (place, f"attachment {name}")))
            try:
                self._attach(part, name, inner, depth)
            except SagewireError as error:
                self.warnings.append(f"The {inner} was not read. {error}")
            self._options.progress()

    def _attach(self, part: EmailMessage, name: str, place: str, depth: int) -> None:
        media_type = part.get_content_type()
        if media_type in ("message/rfc822", "message/global"):
            self.add(cast(EmailMessage, part.get_payload(0)), place, depth + 1)
        elif name.lower().endswith(".eml"):
            self.add(_message(_bytes(part)), place, depth + 1)
        else:
            is_text = part.get_content_maintype() == "text" and part.get_content_charset()
            content = _text(part).encode("utf-8-sig") if is_text else _bytes(part)
            parsed = parse(RawSource(name, content, media_type=media_type), self._options)
            for page in parsed.pages:
                within = page.location or (f"page {page.number}" if parsed.pages[1:] else "")
                location = f"{place}, {within}" if within else place
                self.pages.append(Page(1, page.text, page.image, location=location))
            self.warnings += [f"In the {place}: {warning}" for warning in parsed.warnings]


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """The bodies and the attachments, less signatures and the pictures that decorate the text."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        members = [list(_parts(cast(EmailMessage, member))) for member in part.iter_parts()]
        if part.get_content_subtype() == "alternative":
            # The last is the richest: tables survive in HTML and not in its plain twin.
            readable = [one for one in members if any(_is_body(x) and _body(x) for x in one)]
            yield from filter(_is_body, readable[-1] if readable else ())
            members = [[x for x in one if not _is_body(x)] for one in members]
        yield from (one for member in members for one in member)
    elif part.get_content_subtype() not in _SIGNATURES and not _is_decoration(part):
        yield part


def _is_decoration(part: EmailMessage) -> bool:
    embedded = part.get_content_maintype() == "image" and "Content-ID" in part
    return embedded and not part.is_attachment() and len(_bytes(part)) < _LOGO_BYTES


def _is_body(part: EmailMessage) -> bool:
    # A multipart whose boundary never appears holds its text directly.
    is_text = part.get_content_type() in _BODIES or part.get_content_maintype() == "multipart"
    return is_text and not part.is_attachment() and not part.get_filename()


def _body(part: EmailMessage) -> str:
    text = _text(part)
    if part.get_content_subtype() == "html":
        return outline_of(text)[0].text()
    text = _QUOTING.sub("", text)
    if str(part.get_param("format")).lower() == "flowed":
        text = re.sub(r"(?<!--) \r?\n", "" if part.get_param("delsp") == "yes" else " ", text)
    return text.strip()


def _text(part: EmailMessage) -> str:
    content = _bytes(part)
    charset = part.get_content_charset("utf-8")
    try:
        return content.decode(_SUPERSETS.get(charset, charset))
    except (LookupError, UnicodeError):
        return decode(content)


def _bytes(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else part.as_bytes()


def _name_for(part: EmailMessage) -> str:
    return f"unnamed{mimetypes.guess_extension(part.get_content_type()) or ''}"


def _header(message: EmailMessage, name: str) -> str:
    """Read as free text, since the parsers of addresses and dates reword or reject real ones."""
    values = [value for key, value in message.raw_items() if key.lower() == name.lower()]
    return one_line(", ".join(str(policy.default.header_factory("Subject", x)) for x in values))
