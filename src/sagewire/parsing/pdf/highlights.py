"""Saying where on the displayed page each line and cell of the written text stands."""

from collections.abc import Iterable, Sequence

import numpy as np

from sagewire.core.documents import TextBox
from sagewire.core.text import clean_text
from sagewire.parsing.pdf.model import Placed, View

# A block as it is written, and in order the stretches of it that have a place on the page.
Passage = tuple[str, Sequence[tuple[str, Placed | None]]]


def with_boxes(passages: Iterable[Passage], view: View) -> tuple[str, list[TextBox]]:
    """Join the passages into a page's clean text."""
    texts, starts, ends, places = [], [], [], []
    offset = 0
    for written, pieces in passages:
        text = clean_text(written)
        changed, end = text != written, 0
        for words, place in pieces:
            piece = clean_text(words) if changed else words
            if piece and (start := text.find(piece, end)) >= 0:
                end = start + len(piece)
                if place:
                    starts.append(offset + start)
                    ends.append(offset + end)
                    places.append((place.left, place.top, place.right, place.bottom))
        texts.append(text)
        offset += len(text) + 2
    corners = np.array(places).reshape(-1, 4)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    shares = (corners @ view[:2] + view[2]).clip(0, 1).round(4)
    edges = *shares.min(1).T.tolist(), *shares.max(1).T.tolist()
    return "\n\n".join(texts), list(map(TextBox, starts, ends, *edges))
