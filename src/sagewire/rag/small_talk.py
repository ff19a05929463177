"""Replies to messages that ask nothing of the documents."""

import re

_OFFER = "Ask me a question about your documents, and I will answer with its source."
_KINDS = (
    (
        r"hi|hello|hey|howdy|greetings|hallo|hola|bonjour|ciao|你好"
        r"|good (?:morning|afternoon|evening)"
        r"|how are you(?: doing| today)?|who are you|what can you do",
        f"Hello! {_OFFER}",
    ),
    (
        r"thanks?(?: you)?(?: a lot| so much| very much)?|many thanks|thx|cheers"
        r"|danke|gracias|merci|谢谢",
        "You're welcome.",
    ),
    (r"bye|goodbye|good night|see you(?: later)?", "Goodbye!"),
    (r"ok|okay|great|cool|perfect|got it", _OFFER),
)
_PHRASE = re.compile(
    r"\W*(?:" + "|".join(f"({pattern})" for pattern, _ in _KINDS) + r")(?: there)?\b\W*",
    re.IGNORECASE,
)


def small_talk_reply(message: str) -> str | None:
    """The reply if the message is pleasantries from start to end, and otherwise None."""
    kinds, at = [], 0
    while phrase := _PHRASE.match(message, at):
        kinds.append(phrase.lastindex or 1)
        at = phrase.end()
    return _KINDS[min(kinds) - 1][1] if kinds and at == len(message) else None


def without_greeting(message: str) -> str:
    """The question in "Hi, how do I…". A greeting that no punctuation sets off may be a keyword."""
    while (phrase := _PHRASE.match(message)) and re.search(r"[,.!] +$", phrase[0]):
        message = message[phrase.end() :]
    return message
