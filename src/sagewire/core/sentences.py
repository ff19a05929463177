"""Where sentences end, in any script."""

import re
from collections.abc import Iterator

# Footnote references such as [11] stay with the sentence that they follow.
_END = re.compile(
    r"""(?<![.!?…؟।۔])[.!?…؟।۔]++["'”’»)]*+(?:\[[^\]\n]{1,20}\])*+(?=\s)|[。！？]+[”’」』）]*|\n"""
)
_NEXT = re.compile(r"\s*+(\S)")
_LEADS_ON = re.compile(
    r"""(?:^|[\s("'“/-])(?:
        (?:[^\W\d]\.)*[A-Z] | (?:[^\W\d]\.)+[^\W\d]
      | Mrs? | Ms | Dr | Prof | St | Mt | Gen | Col | Lt | Sgt | Capt | Rev | Sen | Gov | Hon
      | vs? | cf | viz | bzw | vgl | sog | ggf | inkl | Sra?
    )$""",
    re.VERBOSE,
)
_LEADS_TO_NUMBER = re.compile(
    r"\b(?:nos?|nr|fig|eq|vol|pp?|ch|sec|art|abs|ext|tel|ca?|approx|est|al|max|min|ref|rev"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[^\n.]{1,60}\.{4}|[^\s:][^:\n.,]{0,30}:[ \t]|\[?\d[\d/:.-]{5}")
_WRAPPED_LINE = 50


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each sentence in `text[start:end]`, without the space around it."""
    end = len(text) if end is None else end
    cuts = [stop.end() for stop in _END.finditer(text, start, end) if _is_end(stop, start, end)]
    for cut in (*cuts, end):
        sentence = text[start:cut]
        if words := sentence.strip():
            first = cut - len(sentence.lstrip())
            yield first, first + len(words)
        start = cut


def _is_end(stop: re.Match[str], start: int, end: int) -> bool:
    text = stop.string
    following = _NEXT.match(text, stop.end(), end)
    if following is None:
        return False
    letter = following[1]
    if stop[0] == "\n":
        # A short line ended because its writer meant it to; a long one was only wrapped.
        line_start = max(text.rfind("\n", start, stop.start()) + 1, start)
        if _FIELD.match(text, line_start) and _FIELD.match(text, following.start(1)):
            return True
        return not letter.islower() and stop.start() - line_start < _WRAPPED_LINE
    if stop[0].startswith("...") and (len(stop[0]) > 3 or not letter.isupper()):
        # Dots that lead the eye to a figure, or that skip part of a range.
        return False
    if stop[0] != ".":
        return not letter.islower() or stop[0][0] in "。！？"
    before = text[max(start, stop.start() - 12) : stop.start()]
    if letter.islower() or _LEADS_ON.search(before):
        return False
    return not (letter in "0123456789(" and _LEADS_TO_NUMBER.search(before))
