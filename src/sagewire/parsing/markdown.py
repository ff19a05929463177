"""Markdown, with its structure kept and its inline markup removed."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from sagewire.parsing.markup import Outline
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import LABELLED, Reading, heading, one_line

_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": 100})
    .enable(["table", "strikethrough"])
    .use(footnote_plugin, inline=False, move_to_end=False)
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?!\n)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_ALERT = re.compile(r"^\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]$")


def read(content: bytes) -> Reading:
    facts, body = _split_front_matter(decode(content))
    outline = Outline(body)
    for token in _PARSER.parse(body):
        _feed(outline, token)
    blocks = outline.blocks()
    title = facts.get("title")
    if isinstance(title, str) and not any(block.startswith("# ") for block in blocks):
        blocks.insert(0, heading(1, facts.pop("title")))
    # The title stays first, because that is where it is looked for.
    at = int(bool(blocks) and blocks[0].startswith("# "))
    blocks[at:at] = [f"{key}: {text}" for key, value in facts.items() if (text := _spelled(value))]
    return Reading(["\n\n".join(filter(None, blocks))])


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


def _feed(outline: Outline, token: Token) -> None:
    if token.type == "inline":
        for line, joint in _lines(token.children or []):
            outline.write(joint)
            for child in line:
                _feed(outline, child)
    elif token.type in ("fence", "code_block"):
        outline.code(token.content, token.info.partition(" ")[0].replace("`", ""))
    elif token.type == "html_block":
        outline.end_paragraph()
        outline.html(token.content)
        outline.end_paragraph()
    elif token.type == "html_inline":
        outline.html(token.content)
    elif token.type == "image":
        outline.write(_plain(token.children or []))
    elif token.type == "code_inline":
        outline.write(f"{token.markup}{token.content}{token.markup}")
    elif token.type == "footnote_ref":
        outline.write(f" (note {token.meta['label']})")
    elif token.type == "footnote_reference_open":
        outline.end_paragraph()
        outline.lead = f"Note {token.meta['label']}: "
    elif token.tag == "s":
        # Without a sign, words that were struck out would be quoted as if they still held.
        outline.write("(struck out: " if token.nesting > 0 else ")")
    elif token.nesting > 0:
        outline.open(token.tag, {name: str(value) for name, value in token.attrs.items()})
    elif token.nesting < 0:
        outline.close(token.tag)
    else:
        outline.write(_ALERT.sub(lambda alert: f"{alert[1].title()}:", token.content))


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
