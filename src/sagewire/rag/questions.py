"""What the wording of an English question says about the answer that it wants."""

import re
from enum import Enum, auto

from sagewire.core.terms import FUNCTION_WORDS, words


class Form(Enum):
    FACT = auto()
    HOW_TO = auto()
    YES_NO = auto()
    KEYWORDS = auto()


_FORMS = {
    Form.HOW_TO: re.compile(
        r"\bhow (?:to|(?:do|can|should|would) (?:i|we|you|one))\b|\b(?:steps|instructions)\b"
        r"|\bwhat (?:do|should|can|must) (?:i|we|you) do\b|\bwhat to do\b|\bprocedure (?:for|to)\b"
    ),
    Form.YES_NO: re.compile(
        r"(?:^|[,.;] )(?:am|is|are|was|were|do|does|did|can|could|may|must|shall|should|will|would"
        r"|has|have)(?:n?['’]t)? (?!.*\b(?:what|which|who|whom)\b)"
    ),
    Form.FACT: re.compile(r"\b(?:whats?|which|who|whom|whose|when|where|why|how)\b"),
}


def form_of(question: str) -> Form:
    lowered = question.lower()
    if re.match(r"(?:what|which|who|when|where|why|how)\b", lowered):
        return Form.HOW_TO if _FORMS[Form.HOW_TO].search(lowered) else Form.FACT
    return next((form for form, sign in _FORMS.items() if sign.search(lowered)), Form.KEYWORDS)


def names_in(question: str) -> list[str]:
    """Codes, numbers and capitalised words: what an answer's passage can hardly paraphrase."""
    found = words(question)
    shouted = sum(word[0].isupper() for word in found) > 0.7 * len(found) and len(found) > 3
    return [
        word
        for position, word in enumerate(found)
        if word.lower().partition("'")[0] not in FUNCTION_WORDS
        and (any(map(str.isdigit, word)) or (position and word[0].isupper() and not shouted))
    ]
