"""EPUB books: a page for each file of the spine."""

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.blocks import Role
from sagewire.parsing.markup import Outline
from sagewire.parsing.package import Element, Package, attribute, resolved, words
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Reading, one_line
from sagewire.parsing.web.html import outline_of

_ENCRYPTION = "META-INF/encryption.xml"
_OPENING_BLOCKS = 3


def read(content: bytes) -> Reading:
    package = Package(content)
    index = attribute(package.xml("META-INF/container.xml"), ".//{*}rootfile", "full-path") or ""
    book = package.xml(index)
    items = {item.get("id"): item for item in book.iterfind(".//{*}item")}
    spine = [items.get(entry.get("idref")) for entry in book.iterfind(".//{*}itemref")]
    files = dict.fromkeys(resolved(index, x.get("href", "")) for x in spine if x is not None)
    # Fonts are often scrambled in books without DRM, so only the chapters count.
    if _encrypted(package).intersection(files):
        raise UnreadableDocument("The book is locked with DRM. Use a copy without it.")
    titles = _contents(package, index, list(items.values()))
    pages: list[str] = []
    locations: list[str] = []
    warnings = []
    for name in files:
        try:
            outline, _ = outline_of(decode(package.bytes(name)))
        except UnreadableDocument as error:
            warnings.append(f"The chapter {name} was not read. {error}")
            continue
        if not outline.blocks:
            continue
        previous = locations[-1] if locations else ""
        locations.append(_location(outline, titles.get(name, ""), previous))
        if not pages:
            outline.entitle(words(book.find(".//{*}title")))
        pages.append(outline.text())
    return Reading(pages, warnings, locations)


def _location(outline: Outline, title: str, previous: str) -> str:
    """None for a file that is not one chapter, so that citations name the nearest heading."""
    headings = [block for block in outline.blocks if block.role is Role.HEADING]
    if not headings:
        return title or previous
    top = min(block.depth for block in headings)
    chapters = [block for block in headings if block.depth == top]
    is_one = len(chapters) == 1 and chapters[0] in outline.blocks[:_OPENING_BLOCKS]
    return (title or chapters[0].text) if is_one else ""


def _encrypted(package: Package) -> set[str]:
    if _ENCRYPTION not in package:
        return set()
    references = package.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
    return {resolved("", reference.get("URI", "")) for reference in references}


def _contents(package: Package, index: str, items: list[Element]) -> dict[str, str]:
    """Each file's first title in the table of contents."""
    for item in items:
        name = resolved(index, item.get("href", ""))
        is_nav = "nav" in item.get("properties", "").split()
        if is_nav or item.get("media-type") == "application/x-dtbncx+xml":
            try:
                root = package.xml(name)
            except UnreadableDocument:
                continue  # The chapters' own headings will do.
            titles: dict[str, str] = {}
            for link, label in _entries(root):
                titles.setdefault(resolved(name, link), one_line(label))
            return titles
    return {}


def _entries(root: Element) -> list[tuple[str, str]]:
    nav = root.find(".//{*}nav")
    if nav is not None:
        return [(link.get("href", ""), words(link)) for link in nav.iterfind(".//{*}a")]
    return [
        (attribute(point, "{*}content", "src") or "", words(point.find("{*}navLabel")))
        for point in root.iterfind(".//{*}navPoint")
    ]
