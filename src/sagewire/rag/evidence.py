"""What speaks for a part of a passage being the answer, and how much each sign counts.

No one sign is enough. The reader knows when a sentence answers a plain factual question, but
declines how-tos, keywords and tables; the reranker likes any passage on the subject, including
the one about the product next to the one that was asked for.
"""

import math
from dataclasses import dataclass

from sagewire.core.segments import Kind
from sagewire.rag.excerpts import Passage
from sagewire.rag.questions import Form, form_of, mentions, names_in

# Logits against "the documents do not say", fitted by `python -m benchmarks.calibrate`.
WEIGHTS = {
    "bias": -0.95,
    "at home": -0.09,
    "keywords": 1.16,
    "yes or no": 1.96,
    "row": 0.66,
    "step of a how-to": 2.03,
    "reading": 0.15,
    "reading at home": 0.04,
    "reading of keywords": -0.05,
    "reading of a row": 0.04,
    "relevance": 0.34,
    "relevance at home": -0.2,
    "passage": -0.0,
    "first passage": 1.28,
    "overlap": 1.31,
    "passage overlap": 0.64,
    "passage overlap at home": -0.95,
    "name in another row": -2.95,
    "name missing": 0.38,
}


@dataclass(frozen=True)
class Candidate:
    """One part of the source numbered `marker`, with what the models and the wording say of it."""

    marker: int
    passage: Passage
    part: int
    passage_score: float
    reading: float
    relevance: float
    overlap: float
    passage_overlap: float

    def signs(self, question: str) -> dict[str, float]:
        passage, form = self.passage, form_of(question)
        kind = passage.segments[self.part].kind
        own = f"{passage.context(self.part)}\n{passage.parts[self.part]}"
        absent = [name for name in names_in(question) if not mentions(own, name)]
        # The reader was trained on factual questions about prose, and is trusted most there.
        at_home = form is Form.FACT and kind is Kind.SENTENCE
        reading = max(self.reading, -25)
        return {
            "bias": 1,
            "at home": at_home,
            "keywords": form is Form.KEYWORDS,
            "yes or no": form is Form.YES_NO,
            "row": kind is Kind.ROW,
            "step of a how-to": form is Form.HOW_TO and passage.is_step(self.part),
            "reading": reading,
            "reading at home": reading * at_home,
            "reading of keywords": reading * (form is Form.KEYWORDS),
            "reading of a row": reading * (kind is Kind.ROW),
            "relevance": self.relevance,
            "relevance at home": self.relevance * at_home,
            "passage": logit(self.passage_score),
            "first passage": self.marker == 1,
            "overlap": self.overlap,
            "passage overlap": self.passage_overlap,
            "passage overlap at home": self.passage_overlap * at_home,
            "name in another row": bool(absent) and kind is Kind.ROW,
            "name missing": any(not mentions(passage.chunk.passage, name) for name in absent),
        }

    def score(self, question: str) -> float:
        return sum(WEIGHTS.get(sign, 0) * value for sign, value in self.signs(question).items())


def logit(score: float) -> float:
    bounded = min(max(score, 1e-6), 1 - 1e-5)
    return math.log(bounded / (1 - bounded))
