"""Source code and configuration, kept exactly, in blocks that are short enough to quote."""

import re
from collections.abc import Iterator, Sequence

from sagewire.core.errors import UnsupportedFormat
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import Reading, fenced

# About what fits in one chunk, so that the chunker need not cut a block again.
_BLOCK_CHARS = 600
_MINIFIED_LINE_CHARS = 1000
_LOCK_FILE = re.compile(
    r'^\s*"?lockfileVersion"?\s*:|^\{[^{]{0,200}"lockfileVersion":', re.MULTILINE
)
# A line that carries on the statement before it, and one that belongs to the statement after it.
_CARRIES_ON = re.compile(r"\s*(?:[)\]{}]|</|(?:end|fi|done|esac|else|elif|except|finally|catch)\b)")
_LEADS_IN = re.compile(r"\s*(?:[#@*;]|//|/\*|--|<!--|\[.*\]$)")


def read(content: bytes) -> Reading:
    text = decode(content)
    refuse_lock_file(text)
    in_long_lines = sum(len(line) for line in text.split("\n") if len(line) > _MINIFIED_LINE_CHARS)
    # Long lines of prose or SQL rows have a space in every few characters; minified code has not.
    if in_long_lines > 0.8 * len(text) > 10 * text.count(" ") and text.count("{") > len(text) / 500:
        raise UnsupportedFormat("The file is minified. Give the source that it was built from.")
    return Reading([code_blocks(text)])


def refuse_lock_file(text: str) -> None:
    if _LOCK_FILE.search(text[:500]):
        raise UnsupportedFormat("It is a package manager's lock file. Give its manifest instead.")


def code_blocks(text: str) -> str:
    """`text` in fenced blocks, of which only the blank lines between them are lost."""
    lines = text.split("\n")
    blocks = (fenced("\n".join(piece)) for piece in _pieces(lines, depth=8))
    return "\n\n".join(filter(None, blocks))


def _pieces(lines: Sequence[str], depth: int) -> Iterator[Sequence[str]]:
    """Cut at the best kind of boundary that there is, and again within whatever is still long."""
    if _size(lines) <= _BLOCK_CHARS or len(lines) == 1:
        yield lines
        return
    ranks = {at: _rank(lines, at) for at in range(1, len(lines)) if lines[at].strip()}
    best = min(ranks.values(), default=None)
    cuts = [at for at, rank in ranks.items() if rank == best or not depth]
    if not cuts:
        yield lines
        return
    gathered: list[str] = []
    for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
        part = lines[start:end]
        first, *rest = _pieces(part, depth - 1) if depth else [part]
        if gathered and _size(gathered) + _size(first) > _BLOCK_CHARS * (1.5 if rest else 1):
            yield gathered
            gathered = []
        gathered += first
        if rest:
            yield from (gathered, *rest)
            gathered = []
    yield gathered


def _rank(lines: Sequence[str], at: int) -> tuple[bool, bool, int]:
    """The harm in cutting before a line: least after a blank one, and at the lowest indent."""
    line, previous = lines[at], lines[at - 1]
    is_joined = bool(_CARRIES_ON.match(line) or _LEADS_IN.match(previous))
    return is_joined, bool(previous.strip()), len(line) - len(line.lstrip())


def _size(lines: Sequence[str]) -> int:
    # Indentation costs no tokens.
    return sum(len(line.strip()) + 1 for line in lines)
