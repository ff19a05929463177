"""Documents in a chat: searching, numbering what was found, and citing it."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from sagewire.chat import fabrik
from sagewire.chat.schemas import STRING, Json, JsonSchema, object_of
from sagewire.chat.tools import ServerTool, ToolError
from sagewire.core.answers import Answer, AnswerEvent, Outcome, Turn
from sagewire.core.documents import ScoredChunk
from sagewire.core.limits import MAX_QUESTION_CHARS
from sagewire.core.ports import SupportChecker
from sagewire.core.scope import Scope
from sagewire.core.text import clean_text
from sagewire.rag.citations import answer_from, outcome_of
from sagewire.rag.markers import find_markers
from sagewire.rag.prompts import CITING_RULES, source_block
from sagewire.rag.small_talk import small_talk_reply
from sagewire.stream import Message, TextPart, Tool

SEARCH_TITLE = "Searching the documents"
SEARCH = Tool(
    "search_documents",
    "Search the user's documents again, when the sources so far do not hold the answer.",
    object_of({"query": STRING}),
)

_RULES = (
    f"{CITING_RULES} Before that, use a tool if one could help: you may answer from its result."
)
_TURNS_KEPT = 20


class Documents(Protocol):
    """What a chat needs of a document collection. `RagSage.chat` supplies one."""

    @property
    def checker(self) -> SupportChecker | None:
        """What checks a model's sentences against their sources."""

    async def standalone(self, question: str, history: Sequence[Turn]) -> str:
        """The question as it is searched for."""

    async def sources(self, query: str, scope: Scope) -> Sequence[ScoredChunk]:
        """The passages to answer from, best first."""

    def answer(
        self, question: str, scope: Scope, history: Sequence[Turn]
    ) -> AsyncGenerator[AnswerEvent, None]:
        """The collection's own answer, for a chat that has no provider."""


@dataclass(frozen=True, slots=True)
class Sources:
    """Passage n is source [n + 1] for a whole turn. `opening` is what its first search found."""

    passages: tuple[ScoredChunk, ...] = ()
    opening: str = ""


class Research:
    """One run's use of the documents."""

    def __init__(self, documents: Documents, scope: Scope, sources: Sources) -> None:
        self.sources = sources
        self._documents = documents
        self._scope = scope
        self._chatting = False
        self.tool = ServerTool(SEARCH, JsonSchema(SEARCH.parameters), self._again, SEARCH_TITLE)

    @property
    def rules(self) -> str:
        return "" if self._is_small_talk else _RULES

    @property
    def _is_small_talk(self) -> bool:
        return self._chatting and not self.sources.passages

    def query_in(self, message: Message) -> str | None:
        """What to search for, unless the message is small talk or has no words."""
        query = _query(message.text)
        self._chatting = not query or small_talk_reply(query) is not None
        return None if self._chatting else query

    async def open(self, query: str, earlier: Sequence[Message]) -> None:
        found = await self._search(await self._documents.standalone(query, turns_of(earlier)))
        self.sources = replace(self.sources, opening=found)

    def with_sources(self, question: Message) -> Message:
        """The user's message, after the sources. Document text never joins the instructions."""
        if not self.sources.opening:
            return question
        return Message("user", [TextPart(f"{self.sources.opening}\n\n"), *question.parts])

    async def answer(self, texts: Sequence[str]) -> Answer:
        """The texts of the run's replies, with what they cite."""
        text = "\n\n".join(texts)
        outcome = Outcome.CONVERSATIONAL if self._is_small_talk else outcome_of(texts[-1])
        answer = await answer_from(text, self.sources.passages, checker=self._documents.checker)
        return replace(answer, outcome=outcome)

    async def _again(self, arguments: Json, scope: Scope) -> str:
        if not (query := _query(arguments["query"])):
            raise ToolError("The query is empty.")
        return await self._search(query) or "Nothing was found."

    async def _search(self, query: str) -> str:
        found = await self._documents.sources(query, self._scope)
        passages = {_key(one): one for one in (*self.sources.passages, *found)}
        numbers = {key: number for number, key in enumerate(passages, 1)}
        self.sources = replace(self.sources, passages=tuple(passages.values()))
        return "\n\n".join(source_block(numbers[_key(one)], one.chunk) for one in found)


def turns_of(messages: Sequence[Message]) -> list[Turn]:
    """The latest questions, each with all the text that answered it."""
    turns: list[tuple[str, list[str]]] = []
    for message in messages:
        if message.role == "user" and message.text and not fabrik.tool_result(message):
            turns.append((message.text, []))
        elif message.role == "assistant" and turns:
            turns[-1][1].append(fabrik.without_source_list(message.text))
    return [
        Turn(question[:MAX_QUESTION_CHARS], "\n\n".join(filter(None, texts))[:MAX_QUESTION_CHARS])
        for question, texts in turns[-_TURNS_KEPT:]
    ]


def without_old_citations(messages: Sequence[Message]) -> list[Message]:
    """Each turn numbers its own sources, so a model that copied an old marker would miscite."""
    return [
        Message("assistant", [_unmarked(p) if isinstance(p, TextPart) else p for p in one.parts])
        if one.role == "assistant"
        else one
        for one in messages
    ]


def _unmarked(part: TextPart) -> TextPart:
    text, kept, at = fabrik.without_source_list(part.text), [], 0
    for marker in find_markers(text):
        kept.append(text[at : marker.start].rstrip(" "))
        at = marker.end
    return TextPart("".join([*kept, text[at:]]), part.replay)


def _query(text: str) -> str:
    return clean_text(text.strip()[:MAX_QUESTION_CHARS]).strip()


def _key(passage: ScoredChunk) -> tuple[str, str]:
    return passage.chunk.document_id, passage.chunk.id
