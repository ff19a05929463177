"""EPUB books: a page for each chapter, in the order of the spine."""

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.blocks import Role
from sagewire.parsing.markup import Outline
from sagewire.parsing.package import Element, Package, attribute, resolved, words
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Reading, one_line
from sagewire.parsing.web.html import outline_of

_ENCRYPTION = "META-INF/encryption.xml"
# A line as short as this above a title is its number or picture, not the end of another chapter.
_ORNAMENT = 40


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
        chapters = _chapters(outline)
        listed = titles.get(name, "") if len(chapters) == 1 else ""
        for chapter in chapters:
            heading = next((x.text for x in chapter.blocks if x.role is Role.HEADING), "")
            # A long chapter is split over files, of which only the first has its title.
            locations.append(listed or heading or (locations[-1] if locations else "front matter"))
            if not pages:
                chapter.entitle(words(book.find(".//{*}title")))
            pages.append(chapter.text())
    return Reading(pages, warnings, locations)


def _chapters(file: Outline) -> list[Outline]:
    """Some books are cut into files by size, so a file is cut again at its top headings."""
    top = min((block.depth for block in file.blocks if block.role is Role.HEADING), default=0)
    chapters: list[Outline] = []
    has_text = False
    for block in file.blocks:
        is_heading = block.role is Role.HEADING
        if not chapters or (is_heading and block.depth == top and has_text):
            chapters.append(Outline())
            has_text = False
        chapters[-1].blocks.append(block)
        is_ornament = len(chapters) == len(chapters[0].blocks) == 1 and len(block.text) < _ORNAMENT
        has_text |= not is_heading and not is_ornament
    return chapters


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
