"""Streams text that is already whole."""

import re
from collections.abc import AsyncIterator


async def word_by_word(text: str) -> AsyncIterator[str]:
    """Yield fragments that join to exactly `text`."""
    for word in re.findall(r"\s*\S+\s*", text):
        yield word
