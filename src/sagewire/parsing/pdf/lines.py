"""Setting words into spans, and spans into lines."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

from sagewire.parsing.pdf.model import (
    BULLET,
    NUMBERING,
    RIGHT_TO_LEFT,
    UNSPACED,
    Line,
    Span,
    Style,
    Text,
    Word,
    bounds,
    level,
    overlap,
)

_Text = TypeVar("_Text", bound=Text)

_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_EXPONENT = re.compile(r"[-−]?[0-9]{1,3}")
_BEFORE_VOWEL = re.compile(" (?=[\u05b0-\u05bc\u064b-\u0652])")
_LEADER = re.compile(r"(?: ?[.·…_]){5,} ?")
_FEWEST_LINE_NUMBERS = 12


def spans_of(words: Iterable[Word]) -> list[Span]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _adjoins(runs[-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [span_of(run) for run in runs]


def _adjoins(run: list[Word], word: Word) -> bool:
    last = run[-1]
    size = word.style.size
    if word.style is last.style and word.top == last.top and 0 <= word.left - last.right < size / 2:
        return True
    if word.style.turns or last.style.turns:
        near = max(word.top - last.bottom, last.top - word.bottom) < size
        return word.style.turns == last.style.turns and near and overlap(last, word) > 0
    reach = max(size, last.style.size) * (
        1.3 if last.style.fixed or last.text[-1] in ".:?!," else 0.8
    )
    if RIGHT_TO_LEFT.search(word.text + last.text + run[0].text):
        return level(last, word) and overlap(bounds(run), word) > -reach
    return level(last, word) and -size < word.left - last.right < reach


def span_of(words: list[Word]) -> Span:
    if len(words) == 1 and words[0].text.isalnum():
        (w,) = words
        return Span(w.text, w.left, w.top, w.right, w.bottom, w.style, w.order, words)
    text = _spelled(words)
    if RIGHT_TO_LEFT.search(text):
        text = _BEFORE_VOWEL.sub("", " ".join(word.text for word in _in_reading_order(words)))
    text = _LEADER.sub(" … ", text).strip()
    return Span(text, *bounds(words), _style(words), words[0].order, words)


def _spelled(words: list[Word]) -> str:
    parts = [words[0].text]
    for index, (last, word) in enumerate(pairwise(words), 2):
        size = last.style.size
        text, spaced = word.text, word.spaced or word.left - last.right > 0.15 * size
        if word.style.size < 0.85 * size and word.bottom < last.bottom - 0.25 * size:
            numerator = index < len(words) and words[index].text[0] in "/⁄"
            if _EXPONENT.fullmatch(text) and not numerator:
                # An exponent follows a unit or a symbol. A note's mark must not alter its word.
                text, spaced = text.translate(_RAISED), spaced or len(last.text.lstrip("(")) > 2
            spaced = spaced or numerator
        elif last.style.size < 0.85 * word.style.size and index == 2 and last.text.isdigit():
            spaced = text[0] not in "/⁄"
        if word.style.turns or (spaced and not _both_unspaced(last.text, text)):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def _both_unspaced(before: str, after: str) -> bool:
    return after >= "\u2e80" and bool(UNSPACED.match(after) and UNSPACED.match(before[-1]))


def _style(parts: Sequence[Text]) -> Style:
    """The usual size, and the emphasis that all the parts with letters in them share."""
    first = parts[0].style
    if [part.style for part in parts].count(first) == len(parts):
        return first
    lettered = [part for part in parts if any(map(str.isalnum, part.text))] or parts
    sizes = sorted([part.style.size for part in lettered for _ in part.text])
    return Style(
        sizes[len(sizes) // 2],
        all(part.style.bold for part in lettered),
        all(part.style.italic for part in lettered),
        all(part.style.fixed for part in lettered),
        first.turns,
    )


def _in_reading_order(parts: Sequence[_Text]) -> list[_Text]:
    """Order parts that mix directions: the more frequent one leads, and the other is embedded."""
    ordered = sorted(parts, key=lambda part: part.left)
    backwards = sum(len(part.text) for part in parts if RIGHT_TO_LEFT.search(part.text))
    mostly_backwards = 3 * backwards > sum(len(part.text) for part in parts)

    def embedded(part: _Text) -> bool:
        if RIGHT_TO_LEFT.search(part.text):
            return not mostly_backwards
        return mostly_backwards and any(map(str.isalpha, part.text))

    result: list[_Text] = []
    for inner, run in groupby(ordered[::-1] if mostly_backwards else ordered, key=embedded):
        result += list(run)[:: -1 if inner else 1]
    return result


def line_of(spans: list[Span]) -> Line:
    if len(spans) == 1:
        (s,) = spans
        return Line(s.text, s.left, s.top, s.right, s.bottom, s.style, s.order, spans)
    spans = sorted(spans, key=lambda span: span.left)
    for index in reversed(range(1, len(spans))):
        if spans[index].text.startswith("…"):
            spans[index - 1 : index + 1] = [span_of(spans[index - 1].words + spans[index].words)]
    marker = spans[0].text + " "
    if (spans[1:] and BULLET.fullmatch(marker)) or (
        len(spans) == 2 and NUMBERING.fullmatch(marker)
    ):
        spans[:2] = [span_of(spans[0].words + spans[1].words)]
    text = " ".join(span.text for span in spans)
    if RIGHT_TO_LEFT.search(text):
        text = " ".join(span.text for span in _in_reading_order(spans))
    return Line(text, *bounds(spans), _style(spans), min(span.order for span in spans), spans)


def lines_as_drawn(spans: Iterable[Span]) -> list[Line]:
    """Join spans that are drawn one after another on the same baseline."""
    runs: list[list[Span]] = []
    for span in spans:
        last = runs[-1][-1] if runs else None
        if last and level(last, span) and not (_solitary(last) or _solitary(span)):
            runs[-1].append(span)
        else:
            runs.append([span])
    return [line_of(run) for run in runs]


def _solitary(span: Span) -> bool:
    return span.alone or span.style.turns != 0


def rows_of(things: Iterable[_Text]) -> list[list[_Text]]:
    """Group by baseline, from the top down, whatever the order of drawing."""
    rows: list[list[_Text]] = []
    for thing in sorted(things, key=lambda thing: thing.top + thing.bottom):
        if rows and level(rows[-1][0], thing):
            rows[-1].append(thing)
        else:
            rows.append([thing])
    return rows


def without_line_numbers(words: list[Word], page_height: float) -> list[Word]:
    """Drop the count that runs down the margin of a transcript, a pleading or a draft."""
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 5]
    if len(numbers) < _FEWEST_LINE_NUMBERS:
        return words
    edge = min(word.right for word in numbers)
    column = sorted((word for word in numbers if word.left < edge), key=lambda word: word.top)
    steps = [int(below.text) - int(above.text) for above, below in pairwise(column)]
    if steps.count(1) < max(_FEWEST_LINE_NUMBERS - 1, len(steps) - 1):
        return words
    margin, counted = bounds(column), {id(word) for word in column}
    rest = [word for word in words if id(word) not in counted]
    beside = [
        w for w in rest if margin.top < w.bottom and w.top < margin.bottom and not w.style.turns
    ]
    spans = spans_of(beside)
    # The numbered rows of a table have several cells each.
    if (
        margin.bottom - margin.top < page_height / 2
        or any(word.left < margin.right for word in beside)
        or len(spans) >= 1.8 * len(rows_of(spans))
    ):
        return words
    return rest
