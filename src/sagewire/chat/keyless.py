"""A chat with no language model: the documents' own answer, as chat events."""

import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from sagewire.chat.documents import SEARCH_TITLE, Documents, turns_of
from sagewire.chat.offer import Offer
from sagewire.chat.round_trip import is_written
from sagewire.core.answers import AnswerComplete, AnswerToken, Turn, checked_question
from sagewire.core.errors import InvalidInput
from sagewire.core.scope import Scope
from sagewire.rag.small_talk import small_talk_reply
from sagewire.stream import Message, StepDone, StepStart, StreamEvent, Text, elapsed_ms, new_id


def last_question(messages: Sequence[Message]) -> tuple[str, list[Turn]]:
    """The last thing that the user wrote, and the turns before it. Raises `InvalidInput`."""
    for position in reversed(range(len(messages))):
        if is_written(messages[position]):
            return checked_question(messages[position].text), turns_of(messages[:position])
    raise InvalidInput("The messages hold no question from the user.")


async def keyless_answer(
    documents: Documents, question: str, history: Sequence[Turn], scope: Scope, offer: Offer
) -> AsyncGenerator[Sequence[StreamEvent], None]:
    since, step = time.monotonic(), None
    if not small_talk_reply(question):
        yield [StepStart(step := new_id("step"), SEARCH_TITLE)]
    async with aclosing(documents.answer(question, scope, history)) as events:
        async for event in events:
            if step:
                yield [StepDone(step, "done", elapsed_ms(since))]
                step = None
            if isinstance(event, AnswerToken):
                yield [Text(event.text)]
            elif isinstance(event, AnswerComplete):
                shown, done = offer.cited(event, None)
                yield [*shown, done]
