"""The running headers and footers of a text document."""

import re
from collections.abc import Iterable

from sagewire.parsing.markup import Outline

# Fewer than this, and it is only the likes of "Page 2 of 9".
_MIN_LETTERS = 9


def add_margins(outline: Outline, margins: Iterable[tuple[str, Outline]]) -> None:
    """Add each "header" or "footer" once, since a letterhead may be the only place for a fact."""
    seen = set()
    for kind, margin in margins:
        letters = re.sub(r"[\W\d_]", "", margin.line())
        if len(letters) >= _MIN_LETTERS and letters not in seen:
            seen.add(letters)
            outline.note(f"Page {kind}", margin)
