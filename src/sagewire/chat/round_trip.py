"""Picking a paused run up again, from a request that holds little more than ids and answers.

A client returns a tool's result as a user message, and an answer in its `ask` part. It never has
the model's calls or signatures, or the results of server tools: those come from the pause.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from sagewire.chat import fabrik
from sagewire.chat.documents import Sources
from sagewire.chat.pauses import Pause, Pauses, Wait
from sagewire.chat.tools import Job, result_of
from sagewire.core.scope import Scope
from sagewire.stream import AskPart, Message, ToolResultPart, to_json


class _Answer(NamedTuple):
    id: str
    text: str
    response: object = None


@dataclass(slots=True)
class Thread:
    """A conversation as the model should see it, and what is still owed to its last reply."""

    history: list[Message]
    """Up to and including the last thing that the user wrote."""
    turn: list[Message] = field(default_factory=list)
    """All that has followed."""
    is_new: bool = True
    """Whether the user's message has yet to be worked on."""
    results: list[ToolResultPart] = field(default_factory=list)
    approved: list[Job] = field(default_factory=list)
    interjection: Sequence[Message] = ()
    """What came after the answers, and so goes to the model after their results."""
    sources: Sources = field(default_factory=Sources)


def is_written(message: Message) -> bool:
    """Whether a user wrote this, rather than a client on their behalf."""
    only_answers = all(isinstance(part, AskPart) for part in message.parts)
    return message.role == "user" and not only_answers and not fabrik.tool_result(message)


def resume(messages: Sequence[Message], scope: Scope, pauses: Pauses, is_fabrik: bool) -> Thread:
    """An answer to no known pause stays as the client sent it, and approves nothing."""
    end = len(messages)
    # Fabrik's later turns show its old questions as answered, which must not start them again.
    while end and not is_fabrik and is_written(messages[end - 1]):
        end -= 1
    start = end
    while start and not is_written(messages[start - 1]):
        start -= 1
    exchange, written = messages[start:end], messages[end:]
    answers = _answers(exchange)
    for position in reversed(range(len(answers))):
        if pause := pauses.find(scope, answers[position].id):
            unknown = [Message.user(answer.text) for answer in answers[position + 1 :]]
            thread = Thread(list(messages[:start]), list(pause.turn), is_new=bool(written))
            thread.interjection, thread.sources = [*unknown, *written], pause.sources
            _settle(thread, pause, {answer.id: answer for answer in answers})
            return thread
    if written:
        return Thread(list(messages))
    return Thread(list(messages[:start]), list(exchange), is_new=not answers)


def _answers(exchange: Sequence[Message]) -> list[_Answer]:
    """The answers with which the exchange ends. The model has seen any that it has replied to."""
    found: list[_Answer] = []
    for message in exchange:
        if result := fabrik.tool_result(message):
            found.append(_Answer(*result, fabrik.response_in(result[1])))
            continue
        for part in message.parts:
            if not isinstance(part, AskPart):
                found.clear()
            elif part.status == "answered":
                said = f"The user answered: {to_json(part.response).decode()}"
                found.append(_Answer(part.id, said, part.response))
            elif part.status == "cancelled":
                found.append(_Answer(part.id, "The user dismissed the question."))
    return found


def _settle(thread: Thread, pause: Pause, answers: dict[str, _Answer]) -> None:
    thread.results += pause.results
    for wait in pause.waits:
        answer = answers.get(wait.id)
        if wait.approval:
            verdict = wait.approval.decide(answer and answer.response)
            if isinstance(verdict, Job):
                thread.approved.append(verdict)
            else:
                thread.results.append(verdict)
        elif wait.call and answer:
            failed = fabrik.is_failure(answer.text)
            thread.results.append(result_of(wait.call, answer.text, failed=failed))
        elif wait.call:
            thread.results.append(result_of(wait.call, "No answer came.", failed=True))
        elif answer:
            thread.turn[-1] = _answered(thread.turn[-1], wait, answer)


def _answered(message: Message, wait: Wait, answer: _Answer) -> Message:
    """A custom provider finds the answer in its own `ask` part, whichever client it talks to."""
    parts = [
        replace(part, status="answered", response=answer.response)
        if isinstance(part, AskPart) and part.config is wait.question
        else part
        for part in message.parts
    ]
    return replace(message, parts=parts)
