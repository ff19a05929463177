"""What a question takes and gives: its options, its history, and the four answer events."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sagewire.core.errors import InvalidInput, TooLarge
from sagewire.core.limits import MAX_QUESTION_CHARS
from sagewire.core.text import clean_text

NOT_FOUND_MESSAGE = "I couldn't find an answer to that in the documents."


def checked_question(question: str) -> str:
    """Return the question cleaned, or raise if it is empty or too long."""
    if len(question) > MAX_QUESTION_CHARS:
        raise TooLarge(
            f"The question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARS:,}."
        )
    if question := clean_text(question).strip():
        return question
    raise InvalidInput("The question is empty.")


@dataclass(frozen=True, slots=True)
class Turn:
    question: str
    answer: str


@dataclass(frozen=True, slots=True)
class QueryOptions:
    """How many passages each stage keeps, and the lowest reranker score worth answering from."""

    retrieve_k: int = 20
    rerank_k: int = 5
    context_k: int = 3
    min_score: float = 0.0

    def __post_init__(self) -> None:
        for name in ("retrieve_k", "rerank_k", "context_k"):
            if getattr(self, name) < 1:
                raise InvalidInput(f"{name} must be positive, not {getattr(self, name)}.")


class Outcome(StrEnum):
    ANSWERED = "answered"
    NOT_FOUND = "not_found"
    CONVERSATIONAL = "conversational"


@dataclass(frozen=True, slots=True)
class AnswerToken:
    text: str


@dataclass(frozen=True, slots=True)
class Citation:
    """What the marker `[n]` points at: `quote` is exactly `page.text[start:end]`.

    `supported` says whether the quote backs the answer, and is None where nothing checked it.
    `location` is where a person would look: a page, slide, sheet or heading.
    """

    marker: int
    chunk_id: str
    document_id: str
    page: int
    quote: str
    source: str = ""
    start: int = 0
    end: int = 0
    supported: bool | None = None
    location: str = ""


@dataclass(frozen=True, slots=True)
class Usage:
    """How many passages were offered, and how many fragments the answer came in."""

    sources: int = 0
    completion_tokens: int = 0


@dataclass(frozen=True, slots=True)
class _Reply:
    text: str
    citations: Sequence[Citation] = ()
    outcome: Outcome = Outcome.ANSWERED
    unsupported: Sequence[str] = ()

    @property
    def grounded(self) -> bool:
        """True for an answer that has a citation, and no sentence that failed its check."""
        return (
            self.outcome is Outcome.ANSWERED
            and bool(self.citations)
            and not self.unsupported
            and all(citation.supported is not False for citation in self.citations)
        )


@dataclass(frozen=True, slots=True)
class Answer(_Reply):
    """A whole answer. `text` is exactly the stream's tokens, joined.

    `unsupported` has the sentences that their sources do not back.
    """


@dataclass(frozen=True, slots=True)
class AnswerComplete(_Reply):
    """The last event of every stream that did not fail."""


AnswerEvent = AnswerToken | Citation | Usage | AnswerComplete


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The stretch `text[start:end]` of one of the sources, counted from 0.

    An answerer yields one to say that its next marker, from `[1]`, is for text that it copied.
    """

    source: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Support:
    """Whether sources back a sentence, or None if that cannot be judged, and where they do."""

    supported: bool | None
    excerpts: Sequence[Excerpt] = ()
