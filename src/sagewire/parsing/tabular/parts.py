"""Going through an XML part piece by piece, since the tree of a large sheet would fill memory."""

from collections.abc import Iterator
from io import BytesIO

from lxml import etree

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.package import Element, Package


def elements(package: Package, part: str, *names: str) -> Iterator[Element]:
    """The elements of these names, each as it ends. One is emptied when the next is asked for."""
    events = etree.iterparse(
        BytesIO(package.bytes(part)),
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _, element in events:
            yield element
            element.clear()
            parent, previous = element.getparent(), element.getprevious()
            if parent is not None and previous is not None and previous.tag == element.tag:
                parent.remove(previous)
    except etree.XMLSyntaxError as error:
        raise UnreadableDocument(
            f"The file is corrupt at line {error.lineno} of its part {part!r:.80}. "
            "Open it and save it again."
        ) from None


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]
