"""HTML, parsed as a browser parses it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sagewire.parsing.elements import Attributes, Elements
from sagewire.parsing.markup import Outline
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Reading, one_line
from sagewire.parsing.web.clutter import Clutter

_NOT_TEXT = [
    *("script", "style", "template", "title", "iframe", "noembed", "xml", "desc", "metadata"),
    *("audio", "video", "datalist", "rp", "rt", "annotation", "annotation-xml"),
]
# XHTML writes an empty element as `<title/>`, which to HTML opens one that never ends.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*+)(?<=[^=]/)>")
_WEIGHT = re.compile(r"font-weight\s*:\s*(?:(bold|[6-9]00)|\w)", re.IGNORECASE)
_NO_TITLE = re.compile(r"untitled.*|document|\S+\.(?:x?html?|docx?|pdf)", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[?(\d{1,4}|[a-z*†‡])\]?")
_SET_APART = frozenset({"button", "label", "option", "text", "mtd"})
_SHOWS_VALUE = frozenset({"text", "number", "date", "email", "tel", "url"})


def read(content: bytes) -> Reading:
    outline, title = outline_of(decode(content))
    outline.infer_headings()
    outline.entitle(title)
    return Reading([outline.text()])


def outline_of(source: str) -> tuple[Outline, str]:
    """The content of a page, and its title if it has a real one."""
    page = LexborHTMLParser(_SELF_CLOSED.sub(r"<\1\2></\1>", source))
    named = page.css_first("title:not(svg title)")
    title = one_line(named.text()) if named else ""
    page.strip_tags(_NOT_TEXT, recursive=True)
    outline = _walk(page, Clutter(page))
    if not outline.blocks:  # A list of links, or a page that a script reveals.
        outline = _walk(page, None)
    return outline, "" if _NO_TITLE.fullmatch(title) else title


def _walk(page: LexborHTMLParser, clutter: Clutter | None) -> Outline:
    outline = Outline()
    elements = Elements(outline)
    # Not recursive: tags that are never closed nest thousands deep on real pages.
    inside: list[tuple[LexborNode, str, bool]] = []
    node, bold = page.body, False
    while node or inside:
        if node is None:
            node, tag, bold = inside.pop()
            elements.close(tag)
        elif node.is_text_node:
            elements.write_source(node.text_content or "", bold=bold)
        elif node.is_element_node:
            tag, attributes = node.tag or "", node.attributes
            if clutter and clutter.includes(node, tag, attributes):
                pass
            elif (text := _stand_in(node, tag, attributes)) is not None:
                elements.write(text, bold=True)
            else:
                tag = _open(elements, node, tag, attributes)
                inside.append((node, tag, bold))
                weight = _WEIGHT.search(attributes.get("style") or "")
                bold = bool(weight[1]) if weight else bold or tag in ("b", "strong")
                node = node.first_child
                continue
        node = node.next
    elements.finish()
    return outline


def _open(elements: Elements, node: LexborNode, tag: str, attributes: Attributes) -> str:
    """Open the element as the tag that it stands for, which is returned."""
    if attributes.get("role") == "heading" and attributes.get("aria-level") in list("123456"):
        tag = f"h{attributes['aria-level']}"
    elif tag == "ol" and "reversed" in attributes:
        attributes = {"start": str(sum(item.tag == "li" for item in node.iter())), **attributes}
    elif tag in _SET_APART or (tag == "a" and node.prev and node.prev.tag == "a"):
        elements.write(" ")
    elements.open(tag, attributes)
    return tag


def _stand_in(node: LexborNode, tag: str, attributes: Attributes) -> str | None:
    """The text to write in place of an element whose own would mislead."""
    if tag in ("sup", "a"):
        return _reference(node, tag, attributes)
    if tag == "math" and attributes.get("alttext"):
        return f" {attributes['alttext']} "
    if tag == "select":
        return "".join(f" {option.text()} " for option in node.css("option[selected]"))
    if tag == "input" and (attributes.get("type") or "text") in _SHOWS_VALUE:
        return f" {attributes.get('value') or ''} "
    is_page_number = "pagebreak" in f"{attributes.get('epub:type')} {attributes.get('role')}"
    return "" if is_page_number and len(node.text()) < 10 else None


def _reference(node: LexborNode, tag: str, attributes: Attributes) -> str | None:
    """Rewrite a footnote's mark, which would pass for a citation, and drop a heading's `¶`."""
    if tag == "sup":
        if not node.css_first("a[href*='#']"):
            return None
    elif "#" not in (attributes.get("href") or ""):
        return None
    text = node.text().strip()
    if text in ("¶", "#", "§", "^", "↑", "↩", "↩︎", "🔗", "\u200b"):
        return ""
    mark = _NOTE_MARK.fullmatch(text)
    if mark and text.startswith("[") and tag == "sup":
        return ""
    is_note = tag == "sup" or node.css_first("sup") or attributes.get("epub:type") == "noteref"
    return f" (note {mark[1]})" if mark and is_note else None
