"""What speaks for a part of a passage being the answer, and how much each sign counts.

No one sign is enough. The reader knows when a sentence answers a plain factual question, but
declines how-tos, keywords and tables; the reranker likes any passage on the subject, including
the one about the product next to the one that was asked for.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sagewire.core.overlap import best
from sagewire.core.segments import Kind
from sagewire.core.terms import terms
from sagewire.rag.excerpts import Passage
from sagewire.rag.questions import Form, form_of, is_first_person, mentions, names_in

# Logits against "the documents do not say", fitted by `python -m benchmarks.calibrate`.
WEIGHTS = {
    "bias": -1.41,
    "fact in prose": 0.45,
    "keywords": 2.37,
    "yes or no": 1.01,
    "row": 1.74,
    "reading": 0.14,
    "reading of a fact": 0.04,
    "reading of keywords": 0.05,
    "relevance, if positive": 0.12,
    "relevance to a row": 0.38,
    "relevance": 0.19,
    "relevance to a fact": -0.01,
    "first passage": 1.01,
    "overlap": 1.13,
    "passage overlap": 1.42,
    "passage overlap with a fact": -1.74,
    "row that nothing singles out": -3.7,
    "fact in the first person": 2.0,
    "name not in the row": -2.04,
    "name not in the passage": -1.8,
}
# An answer is given if it is at least this likely to be right.
LEAST_CHANCE = 0.45


@dataclass(frozen=True)
class Candidate:
    """One part of one source, with what the models and the wording say of it."""

    source: int
    passage: Passage
    part: int
    passage_score: float
    reading: float = 0
    relevance: float = 0
    overlap: float = 0
    passage_overlap: float = 0

    @property
    def kind(self) -> Kind:
        return self.passage.segments[self.part].kind

    @property
    def text(self) -> str:
        return f"{self.passage.context(self.part)}\n{self.passage.parts[self.part]}"

    def repeats(self, other: "Candidate") -> bool:
        """Whether both say the same, as two copies of a document do. That is no reason to doubt."""
        own, others = (set(terms(one.passage.parts[one.part])) for one in (self, other))
        return len(own & others) >= 0.9 * len(own | others)

    def is_plain_fact(self, question: str) -> bool:
        """The reader's home ground: a factual question, and prose that has every name in it."""
        return (
            form_of(question) is Form.FACT
            and self.kind is Kind.SENTENCE
            and all(mentions(self.passage.chunk.passage, name) for name in names_in(question))
        )

    def signs(self, question: str) -> dict[str, float]:
        form, row = form_of(question), self.kind is Kind.ROW
        fact = form is Form.FACT and self.kind is Kind.SENTENCE
        absent = [name for name in names_in(question) if not mentions(self.text, name)]
        missing = any(not mentions(self.passage.chunk.passage, name) for name in absent)
        reading = max(self.reading, -25)
        return {
            "bias": 1,
            "fact in prose": fact,
            "keywords": form is Form.KEYWORDS,
            "yes or no": form is Form.YES_NO,
            "row": row,
            "reading": reading,
            "reading of a fact": reading * fact,
            "reading of keywords": reading * (form is Form.KEYWORDS),
            "relevance, if positive": max(self.relevance, 0) * (not fact),
            "relevance to a row": self.relevance * row,
            "relevance": self.relevance,
            "relevance to a fact": self.relevance * fact,
            "first passage": self.source == 0,
            "overlap": self.overlap,
            "passage overlap": self.passage_overlap,
            "passage overlap with a fact": self.passage_overlap * fact,
            "row that nothing singles out": row
            and not self.passage.singles_out(self.part, question),
            "fact in the first person": fact and is_first_person(question),
            "name not in the row": bool(absent) and row,
            "name not in the passage": missing and not fact,
        }


def likeliest(question: str, candidates: Sequence[Candidate]) -> Candidate | None:
    """The best candidate, if what would be quoted for it is likely enough to hold the answer."""
    odds = [
        math.exp(sum(WEIGHTS[sign] * value for sign, value in candidate.signs(question).items()))
        for candidate in candidates
    ]
    choice = candidates[best(odds)]
    quoted = choice.passage.quoted(choice.part, question)
    held = sum(
        own
        for own, candidate in zip(odds, candidates, strict=True)
        if (candidate.source == choice.source and candidate.part in quoted)
        or candidate.repeats(choice)
    )
    return choice if held / (1 + sum(odds)) >= LEAST_CHANCE else None


def logit(score: float) -> float:
    bounded = min(max(score, 1e-6), 1 - 1e-5)
    return math.log(bounded / (1 - bounded))
