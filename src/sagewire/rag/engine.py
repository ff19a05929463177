"""From a question to a stream of answer events."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from sagewire.core import ports
from sagewire.core.answers import (
    NOT_FOUND_MESSAGE,
    Answer,
    AnswerComplete,
    AnswerEvent,
    AnswerToken,
    Excerpt,
    Outcome,
    QueryOptions,
    Turn,
    Usage,
    checked_question,
)
from sagewire.core.documents import ScoredChunk
from sagewire.core.errors import InvalidInput, ModelError
from sagewire.core.scope import Scope
from sagewire.core.text import clean_text
from sagewire.rag.citations import answer_from
from sagewire.rag.closing import closing
from sagewire.rag.follow_ups import FollowUpRewriter
from sagewire.rag.fragments import word_by_word
from sagewire.rag.llm import LLMAnswerer
from sagewire.rag.retrieval import Retriever
from sagewire.rag.small_talk import small_talk_reply, without_greeting
from sagewire.rag.tracing import Untraced

# All that a follow-up can usefully lean on.
_TURNS_KEPT = 6
_TURN_CHARS = 600


class QueryEngine:
    """Answers through `answerer`, or through `llm` prompted with the numbered sources.

    With no `checker`, a model's citations are resolved but its sentences are not checked.
    """

    def __init__(
        self,
        *,
        embedder: ports.Embedder,
        vector_store: ports.VectorStore,
        lexical_store: ports.LexicalStore,
        reranker: ports.Reranker,
        llm: ports.LLMClient | None = None,
        rewriter: ports.QueryRewriter | None = None,
        tracer: ports.Tracer | None = None,
        answerer: ports.Answerer | None = None,
        checker: ports.SupportChecker | None = None,
    ) -> None:
        if answerer is None:
            if llm is None:
                raise InvalidInput("A QueryEngine needs either llm= or answerer=.")
            answerer = LLMAnswerer(llm)
        self.retriever = Retriever(embedder, vector_store, lexical_store, reranker)
        self._answerer = answerer
        self._checker = checker
        self._rewriter = rewriter or FollowUpRewriter(embedder)
        self._tracer = tracer or Untraced()

    async def stream(
        self,
        question: str,
        scope: Scope,
        options: QueryOptions | None = None,
        *,
        history: Sequence[Turn] = (),
    ) -> AsyncGenerator[AnswerEvent, None]:
        """Yield tokens, citations, one `Usage` and one `AnswerComplete`. A failure is raised."""
        question = checked_question(question)
        with self._tracer.span("query", namespace=scope.namespace) as span:
            sources: Sequence[ScoredChunk] = ()
            if not (small_talk := small_talk_reply(question)):
                with span.child("retrieve"):
                    question = await self.standalone(question, history)
                    sources = await self.retriever.sources(
                        question, scope, options or QueryOptions()
                    )
            tokens: list[str] = []
            excerpts: list[Excerpt] = []
            reply = (
                self._answerer.answer(question, sources)
                if sources
                else word_by_word(small_talk or NOT_FOUND_MESSAGE)
            )
            with span.child("answer"):
                async with closing(reply) as pieces:
                    async for piece in pieces:
                        if isinstance(piece, Excerpt):
                            excerpts.append(piece)
                        elif piece:
                            tokens.append(piece)
                            yield AnswerToken(piece)
            text = "".join(tokens)
            if not text.strip():
                raise ModelError("The model's reply was empty.", code="empty")
            with span.child("check"):
                answer = await answer_from(text, sources, checker=self._checker, excerpts=excerpts)
            outcome = Outcome.CONVERSATIONAL if small_talk else answer.outcome
            span.set(outcome=outcome.value, sources=len(sources), citations=len(answer.citations))
        for citation in answer.citations:
            yield citation
        yield Usage(len(sources), len(tokens))
        yield AnswerComplete(text, answer.citations, outcome, answer.unsupported)

    async def query(
        self,
        question: str,
        scope: Scope,
        options: QueryOptions | None = None,
        *,
        history: Sequence[Turn] = (),
    ) -> Answer:
        """The same stream, buffered."""
        return await buffered(self.stream(question, scope, options, history=history))

    async def standalone(self, question: str, history: Sequence[Turn]) -> str:
        """The question as it is searched for: with no greeting, and no need of the history."""
        question = without_greeting(question)
        asked = [
            Turn(clean_text(turn.question[:_TURN_CHARS]), clean_text(turn.answer[:_TURN_CHARS]))
            for turn in history[-_TURNS_KEPT:]
            if not small_talk_reply(turn.question[:_TURN_CHARS])
        ]
        return await self._rewriter.rewrite(question, asked) if asked else question


async def buffered(stream: AsyncGenerator[AnswerEvent, None]) -> Answer:
    async with aclosing(stream) as events:
        (done,) = [event async for event in events if isinstance(event, AnswerComplete)]
    return Answer(done.text, done.citations, done.outcome, done.unsupported)
