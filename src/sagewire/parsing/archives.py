"""Opening the zip container that Office, OpenDocument and EPUB files are."""

import zipfile
import zlib
from io import BytesIO

from sagewire.core.errors import TooLarge, UnreadableDocument, UnsupportedFormat
from sagewire.core.limits import MAX_UNPACKED_BYTES, MIB

# Office 97 files begin like this, and so does the wrapper around an encrypted newer one.
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")
_ODF_MANIFEST = "META-INF/manifest.xml"
_LOCKED = "The file is locked with a password. Save a copy without one."


def checked_zip(content: bytes) -> zipfile.ZipFile:
    """Open `content`, unless it is corrupt, locked, or too large once unpacked."""
    if is_old_office(content):
        raise UnsupportedFormat(
            "The file is in an old binary Office format. Save it as .docx, .pptx or .xlsx."
        )
    if content.startswith(COMPOUND_FILE):
        raise UnreadableDocument(_LOCKED)
    try:
        archive = zipfile.ZipFile(BytesIO(content))
    except zipfile.BadZipFile:
        raise UnreadableDocument(
            "The file is corrupt, or is not what its name says. Open it and save it again."
        ) from None
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise TooLarge(
            f"The file unpacks to {size // MIB:,} MiB, and the limit is "
            f"{MAX_UNPACKED_BYTES // MIB:,} MiB. Split it into smaller files."
        )
    if _is_locked(archive):
        raise UnreadableDocument(_LOCKED)
    return archive


def is_old_office(content: bytes) -> bool:
    return content.startswith(COMPOUND_FILE) and _ENCRYPTED_PACKAGE not in content


def unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """One member's bytes."""
    try:
        with archive.open(name) as member:
            # Given no size, zipfile inflates a member past the size that it declares.
            return member.read(archive.getinfo(name).file_size)
    except (KeyError, zipfile.BadZipFile, zlib.error):
        raise UnreadableDocument(
            f"The file is corrupt: its part {name!r:.80} is missing or damaged. "
            "Open it and save it again."
        ) from None


def _is_locked(archive: zipfile.ZipFile) -> bool:
    if any(member.flag_bits & 1 for member in archive.infolist()):
        return True
    is_odf = _ODF_MANIFEST in archive.namelist()
    return is_odf and b":encryption-data" in unpacked(archive, _ODF_MANIFEST)
