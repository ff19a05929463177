"""What the wording of an English question says about the answer that it wants."""

import re
import unicodedata
from enum import Enum, auto

from sagewire.core.terms import FUNCTION_WORDS, terms, words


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
_CODE = re.compile(
    r"(?=.{,64}$)(?!(?:mid|pre|post|under|over|top)-)[a-z]++(?:[-.]?[a-z]*+\d|_\w)[-.\w]*+",
    re.IGNORECASE,
)


def form_of(question: str) -> Form:
    lowered = question.lower()
    if re.match(r"(?:what|which|who|when|where|why|how)\b", lowered):
        return Form.HOW_TO if _FORMS[Form.HOW_TO].search(lowered) else Form.FACT
    return next((form for form, sign in _FORMS.items() if sign.search(lowered)), Form.KEYWORDS)


def is_first_person(question: str) -> bool:
    """The reader takes "I" for somebody whom the passage does not mention."""
    return bool(re.search(r"\b(?:i|my|me|we|our)\b", question.lower()))


def names_in(question: str) -> list[str]:
    """Codes, numbers and capitalised words: what an answer's passage can hardly paraphrase."""
    found = words(question)
    title_case = len(found) > 3 and all(word[0].isupper() or len(word) < 4 for word in found)
    return [
        re.sub(r"['’]s$", "", word)
        for position, word in enumerate(found)
        if word.lower().partition("'")[0] not in FUNCTION_WORDS
        and (re.search(r"[\d_]", word) or (position and word[0].isupper() and not title_case))
    ]


def codes_in(question: str) -> list[str]:
    """X200, SKU-4471 and MAX_RETRIES are codes; 2kg, 19th and mid-1990s are not."""
    return list(filter(_CODE.fullmatch, names_in(question)))


def spelling(text: str, code: str) -> str | None:
    """How `text` writes this code, whatever its case and spacing, if it has it."""
    spaced = r"[\W_]?".join(re.findall(r"[^\W\d_]+|\d+", code))
    found = re.search(rf"(?i)(?<![a-z\d]){spaced}(?![a-z\d])", unicodedata.normalize("NFKC", text))
    return found[0] if found else None


def mentions(text: str, name: str) -> bool:
    """Whether `text` has this code, or this name in any case or inflection."""
    if _CODE.fullmatch(name):
        return spelling(text, name) is not None
    held = set(terms(text))
    # A long word's first letters are enough, since no stemmer takes "Italian" to "Italy".
    beginnings = {term[:4] for term in held}
    return any(t in held or (t.isalpha() and t[:4] in beginnings) for t in terms(name))
