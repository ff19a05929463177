"""The XML parts of a zip container."""

import posixpath
import re
from urllib.parse import unquote

from lxml import etree

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.archives import checked_zip, unpacked

Element = etree._Element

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
        source = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self.bytes(name))
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            return etree.fromstring(source, parser)
        except etree.XMLSyntaxError as error:
            raise UnreadableDocument(
                f"The file is corrupt: its part {name!r:.80} is not valid XML "
                f"(line {error.lineno}). Open it and save it again."
            ) from None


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
