"""Markdown, with its structure kept and its inline markup removed."""

import re
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from sagewire.core.errors import TooLarge
from sagewire.core.limits import MAX_DEPTH
from sagewire.parsing.blocks import Block, Role
from sagewire.parsing.elements import Elements
from sagewire.parsing.markup import Outline
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import LABELLED, Reading, one_line

_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH})
    .enable(["table", "strikethrough"])
    .use(footnote_plugin, inline=False, move_to_end=False)
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?!\n)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_ALERT = re.compile(r"^\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]$")
_END_TAG = re.compile(r"</([a-zA-Z][\w:.-]*)")
_NEED_NO_END = frozenset({"br", "dd", "dt", "hr", "img", "li", "p", "td", "th", "tr", "wbr"})
_UNSEEN = frozenset({"script", "style", "template"})


def read(content: bytes) -> Reading:
    facts, body = _split_front_matter(decode(content))
    outline = Outline()
    page = _Page(outline, body)
    for token in _PARSER.parse(body):
        if token.level >= MAX_DEPTH - 1:  # markdown-it drops whatever lies deeper.
            raise TooLarge(f"Markdown may be nested at most {MAX_DEPTH} levels deep. Flatten it.")
        _feed(page, token)
    page.finish()
    blocks = outline.blocks
    titles = [block for block in blocks if block.role is Role.HEADING and block.depth == 1]
    if isinstance(facts.get("title"), str) and not titles:
        outline.entitle(facts.pop("title"))
    # The title stays first, because that is where it is looked for.
    at = int(bool(blocks) and blocks[0].role is Role.HEADING and blocks[0].depth == 1)
    lines = [f"{key}: {text}" for key, value in facts.items() if (text := _spelled(value))]
    blocks[at:at] = [Block(Role.PARAGRAPH, line) for line in lines]
    return Reading([outline.text()])


class _Page(Elements):
    """Also takes the HTML in `source`, which comes a tag or a block at a time."""

    def __init__(self, outline: Outline, source: str) -> None:
        super().__init__(outline)
        self.ended = set(_END_TAG.findall(source))
        self.unseen = False

    def html(self, fragment: str) -> None:
        reader = _HtmlReader(self)
        # HTMLParser rejects a `<![` that it does not know.
        reader.feed(fragment.replace("<![", "&lt;!["))
        reader.close()

    def write(self, text: str, *, bold: bool = False) -> None:
        if not self.unseen:
            super().write(text, bold=bold)


class _HtmlReader(HTMLParser):
    """Passes elements on, but reads a tag that nothing ends, as in `List<Order>`, as text."""

    def __init__(self, page: _Page) -> None:
        super().__init__()
        self._page = page

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        written = self.get_starttag_text() or ""
        known = written[1 : len(tag) + 1] in self._page.ended or tag in _NEED_NO_END
        if known or written.endswith("/>") or any(value for _, value in attrs):
            self._page.unseen |= tag in _UNSEEN
            self._page.open(tag, dict(attrs))
        else:
            self._page.write_source(written)

    def handle_endtag(self, tag: str) -> None:
        self._page.unseen &= tag not in _UNSEEN
        self._page.close(tag)

    def handle_data(self, data: str) -> None:
        self._page.write_source(data)


class _Loader(yaml.BaseLoader):
    """Keeps each value as it was typed, and refuses aliases, which can expand without bound."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError
        return super().compose_node(parent, index)


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    rest = text[match.end() :]
    try:
        facts = yaml.load(match[1], _Loader)
    except (yaml.YAMLError, RecursionError):
        return {}, f"{match[1]}\n\n{rest}"
    return (facts, rest) if isinstance(facts, dict) else ({}, text)


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_spelled(member)}" for key, member in value.items())
    return ", ".join(map(_spelled, value)) if isinstance(value, list) else one_line(value)


def _feed(page: _Page, token: Token) -> None:
    if token.type == "inline":
        for line, joint in _lines(token.children or []):
            page.write(joint)
            for child in line:
                _feed(page, child)
    elif token.type in ("fence", "code_block"):
        page.code(token.content, token.info.partition(" ")[0].replace("`", ""))
    elif token.type == "html_block":
        page.end_paragraph()
        page.html(token.content)
        page.end_paragraph()
    elif token.type == "html_inline":
        page.html(token.content)
    elif token.type == "image":
        page.write(_plain(token.children or []))
    elif token.type == "code_inline":
        page.write(f"{token.markup}{token.content}{token.markup}")
    elif token.type == "footnote_ref":
        page.write(f" (note {token.meta['label']})")
    elif token.type == "footnote_reference_open":
        page.end_paragraph()
        page.lead = f"Note {token.meta['label']}: "
    elif token.nesting > 0:
        page.open(token.tag, {name: str(value) for name, value in token.attrs.items()})
    elif token.nesting < 0:
        page.close(token.tag)
    else:
        page.write(_ALERT.sub(lambda alert: f"{alert[1].title()}:", token.content))


def _lines(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], str]]:
    """Each source line, and what joins it to the one before: a space, or a break worth keeping."""
    lines: list[list[Token]] = [[]]
    hard = [False]
    for token in tokens:
        if token.type in ("softbreak", "hardbreak"):
            lines.append([])
            hard.append(token.type == "hardbreak")
        else:
            lines[-1].append(token)
    yield lines[0], ""
    in_pairs = bool(lines[1:] and LABELLED.match(_plain(lines[0])))
    for line, broken in zip(lines[1:], hard[1:], strict=True):
        text = _plain(line)
        labelled = bool(LABELLED.match(text))
        yield line, "\n" if broken or (labelled and (in_pairs or text[0].isupper())) else " "
        in_pairs = labelled


def _plain(tokens: Sequence[Token]) -> str:
    return "".join(" " if token.type == "softbreak" else token.content for token in tokens)
