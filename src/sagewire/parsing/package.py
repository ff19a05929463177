"""The XML parts of a zip container."""

import posixpath
import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from lxml import etree

from sagewire.core.errors import SagewireError, TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_TAGS
from sagewire.parsing.archives import checked_zip, unpacked

Element = etree._Element

# A tree takes over a hundred bytes for each tag, and a thousand pages of Word have about a million.
_PLAINLY: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}

# "Strict" Office files have the same elements under other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Package:
    """Parts are found whatever the case of their names, as Office finds them."""

    def __init__(self, content: bytes) -> None:
        self._archive = checked_zip(content)
        self._names = {name.replace("\\", "/").lower(): name for name in self._archive.namelist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def bytes(self, name: str) -> bytes:
        return unpacked(self._archive, self._names.get(name.lower(), name))

    def xml(self, name: str) -> Element:
        source = self.bytes(name)
        if source.count(b"<") > MAX_TAGS:
            raise TooLarge(
                f"Its part {name!r:.80} has more than {MAX_TAGS:,} XML tags. Split the file."
            )
        source = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", source)
        parser: etree.XMLParser = etree.XMLParser(**_PLAINLY)
        try:
            return etree.fromstring(source, parser)
        except etree.XMLSyntaxError as error:
            raise _refusal(name, error) from None

    def elements(self, name: str, *tags: str) -> Iterator[Element]:
        """Those with these tags, each as it ends, for a part whose tree would fill memory.

        One is emptied when the next is asked for.
        """
        wanted = [f"{{*}}{tag}" for tag in tags]
        try:
            for _, element in etree.iterparse(BytesIO(self.bytes(name)), tag=wanted, **_PLAINLY):
                yield element
                element.clear()
                parent, previous = element.getparent(), element.getprevious()
                if parent is not None and previous is not None and previous.tag == element.tag:
                    parent.remove(previous)
        except etree.XMLSyntaxError as error:
            raise _refusal(name, error) from None


def _refusal(name: str, error: etree.XMLSyntaxError) -> SagewireError | MemoryError:
    if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
        return MemoryError()
    if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
        return TooLarge(
            f"Its part {name!r:.80} nests too deeply, or expands too far. Save it as PDF."
        )
    return UnreadableDocument(
        f"The file is corrupt: its part {name!r:.80} is not valid XML "
        f"(line {error.lineno}). Open it and save it again."
    )


def open_document(*names: str) -> list[str]:
    """OpenDocument's namespaces of these names, each ready to go before a tag."""
    return [f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in names]


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def resolved(base: str, link: str) -> str:
    """The name of the part that `link` leads to from the part `base`."""
    path = posixpath.join("/", posixpath.dirname(base), unquote(link.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def attribute(parent: Element | None, path: str, name: str) -> str | None:
    """An attribute of the first element at `path`, if there is one."""
    found = None if parent is None else parent.find(path)
    return None if found is None else found.get(name)


def words(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())
