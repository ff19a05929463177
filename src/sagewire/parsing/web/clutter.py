"""Telling what a site puts around a page from the page itself. In doubt, text is kept."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sagewire.parsing.elements import Attributes

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-]")
_FOLDED = re.compile(r"accordion|collaps|tab-?(?:pane|content)|answer|faq|spoiler")
_NAVIGATION_ROLES = frozenset({"navigation", "search", "menu", "menubar", "toolbar"})
_MARGINS = frozenset({"header", "footer", "aside", "banner", "contentinfo", "complementary"})
_MARGIN_NAMES = re.compile(
    r"(?<![a-z])(?:(?:top|side|main|sub)?(?:nav(?:bar|box|igation|header|footer)?|menu)"
    r"|breadcrumbs?|sidebar|footer|masthead|pagination|pager|toc|skip|jump|share|social"
    r"|editsection|catlinks|dropdown)(?![a-z])"
)
_CONSENT = re.compile(r"cookie|consent|gdpr|onetrust")
_BANNER = re.compile(r"banner|bar\b|popup|modal|dialog|overlay|cookie.?(?:consent|notice)")
_BANNER_CHARS = 2000
_NOTICE_CHARS = 300
_LINK_SHARE = 0.7
_NOT_LETTERS = re.compile(r"\W+")


class Clutter:
    """Asked about a page's elements in order, from the outside in."""

    def __init__(self, page: LexborHTMLParser) -> None:
        controls = (node.attributes["aria-controls"] for node in page.css("[aria-controls]"))
        self._unfoldable = {name for names in controls for name in (names or "").split()}
        self._in_margins: set[int] = set()
        self._around_content: set[int] = set()
        # The selector `h1 ~ p` would take time in the square of the number of paragraphs.
        titled = {top.parent.mem_id: top.parent for top in page.css("h1") if top.parent}
        articles = [one for one in titled.values() if any(x.tag == "p" for x in one.iter())]
        for landmark in page.css("body, main, [role=main]") + articles:
            node: LexborNode | None = landmark
            while node and node.mem_id not in self._around_content:
                self._around_content.add(node.mem_id)
                node = node.parent

    def includes(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        if node.mem_id in self._around_content:
            return False
        role = attributes.get("role") or ""
        names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}".lower()
        if tag == "nav" or role in _NAVIGATION_ROLES:
            return True
        if _is_hidden(tag, attributes):
            folded = role == "tabpanel" or attributes.get("id") in self._unfoldable
            if not (folded or _FOLDED.search(names)):
                return True
        if tag == "noscript":
            return len(_letters(node)) < _NOTICE_CHARS
        if tag == "button":
            return _is_control(node, attributes)
        if _is_consent_banner(node, f"{names} {role}"):
            return True
        if tag in _MARGINS or role in _MARGINS or _MARGIN_NAMES.search(names):
            if node.mem_id not in self._in_margins:
                self._in_margins.update(inner.mem_id for inner in node.css("ul, ol"))
            return _is_links(node)
        return node.mem_id in self._in_margins and _is_links(node)


def _is_hidden(tag: str, attributes: Attributes) -> bool:
    classes = attributes.get("class") or ""
    return bool(
        attributes.get("hidden", "until-found") != "until-found"
        or _HIDING_STYLE.search(attributes.get("style") or "")
        or (_HIDING_CLASSES.intersection(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes))
        or (tag == "dialog" and "open" not in attributes)
    )


def _is_control(button: LexborNode, attributes: Attributes) -> bool:
    """Not so the button that unfolds an answer or a section, which is its heading."""
    in_heading = button.parent and re.fullmatch(r"h\d|th|dt", button.parent.tag or "")
    text = button.text().strip()
    is_title = in_heading or "aria-controls" in attributes or text.endswith(("?", "？"))
    return not is_title and len(text.split()) <= 3


def _is_consent_banner(node: LexborNode, names: str) -> bool:
    if not (_CONSENT.search(names) or "dialog" in names):
        return False
    text = _letters(node).lower()
    asks = _BANNER.search(names) or node.css_first("button, [role=button], [onclick]")
    return bool(asks) and "cookie" in text and len(text) < _BANNER_CHARS


def _is_links(node: LexborNode) -> bool:
    linked = sum(len(_letters(link)) for link in node.css("a[href], label, button"))
    return linked > _LINK_SHARE * len(_letters(node)) and not node.css_first("h1")


def _letters(node: LexborNode) -> str:
    return _NOT_LETTERS.sub("", node.text())
