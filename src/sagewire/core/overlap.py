"""How much of a question's wording each of several texts shares."""

import math
from collections.abc import Sequence

from sagewire.core.language import content_terms
from sagewire.core.terms import terms


def overlaps(question: str, texts: Sequence[str]) -> list[float]:
    """For each text, the share of the question's key terms that it holds, from 0 to 1.

    A term that few of the texts have counts for more than one that they all have.
    """
    held = [set(terms(text)) for text in texts]
    weights = {
        term: math.log1p((len(texts) + 1) / max(sum(term in one for one in held), 1))
        for term in content_terms(question)
    }
    total = sum(weights.values()) or 1
    return [sum(w for term, w in weights.items() if term in one) / total for one in held]


def best(scores: Sequence[float]) -> int:
    """The position of the first of the highest scores."""
    return max(range(len(scores)), key=scores.__getitem__)
