"""The habits of Fabrik's browser client: how it is asked a question, and how it reports back."""

import re
from collections.abc import Collection, Sequence

import msgspec

from sagewire.chat.schemas import Json
from sagewire.stream import (
    AskConfig,
    ChoiceAsk,
    Cited,
    ConfirmAsk,
    Message,
    MultiChoiceAsk,
    PermissionAsk,
    TextAsk,
)

ASK_PREFIX = "__fabrik_ask_"

_RESULT = re.compile(r"\[Tool result for ([^\]\n]{1,200})\]: ?")
_FAILURE = re.compile(r'\{\s*"error"\s*:\s*"(?:[^"\\]|\\.)*+"\s*\}')
_TYPED = re.compile(r'The user (?:responded|selected): "(.*)"', re.DOTALL)
_VERDICTS = {
    "The user ALLOWED": "allow",
    "The user DENIED": "deny",
    "The user confirmed": True,
    "The user cancelled": False,
}
_SOURCES_HEADING = "\n\nSources:\n"
_SOURCE_LINES = re.compile(r"(?:\n- \[\d+\] [^\n]*+)++")


def tool_result(message: Message) -> tuple[str, str] | None:
    """The call id and the result, if this is the message in which a client returns one."""
    if message.role == "user" and (opening := _RESULT.match(text := message.text)):
        return opening[1], text[opening.end() :]
    return None


def is_failure(result: str) -> bool:
    return _FAILURE.fullmatch(result) is not None


def response_in(result: str) -> object:
    """What the user answered, from the sentence in which the client tells of it."""
    if typed := _TYPED.match(result):
        return typed[1]
    return next((value for words, value in _VERDICTS.items() if result.startswith(words)), result)


def ask_call(config: AskConfig, offered: Collection[str]) -> tuple[str, Json]:
    """The tool name and arguments that put a question to this client's user."""
    if isinstance(config, PermissionAsk) and f"{ASK_PREFIX}confirm" in offered:
        # Its <Chat> component reports every permission as denied, whichever button was pressed.
        config = ConfirmAsk(config.title, config.message)
    elif isinstance(config, ChoiceAsk | MultiChoiceAsk) and ASK_PREFIX + config.type not in offered:
        # It would draw this as yes or no, and lose the options.
        labels = ", ".join(option.label for option in config.options)
        config = TextAsk(config.title, f"{config.message or config.title} ({labels})")
    arguments: Json = msgspec.to_builtins(config)
    return ASK_PREFIX + arguments.pop("type"), arguments


def source_list(citations: Sequence[Cited]) -> str:
    """Citations as text, for a client that shows nothing else of them."""
    return _SOURCES_HEADING + "".join(f"\n- [{one.marker}] {_place(one)}" for one in citations)


def without_source_list(text: str) -> str:
    answer, heading, lines = text.rpartition(_SOURCES_HEADING)
    return answer if heading and _SOURCE_LINES.fullmatch(lines) else text


def _place(citation: Cited) -> str:
    """A file's name or heading must not become a link or an image in the client's Markdown."""
    name = ", ".join(filter(None, (citation.source, citation.location)))
    return re.sub(r"[\\\[\]<>]", r"\\\g<0>", " ".join(name.split()))
