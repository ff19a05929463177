"""Makes a follow-up question stand alone, with no language model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

from sagewire.core.answers import Turn
from sagewire.core.overlap import best
from sagewire.core.ports import Embedder
from sagewire.core.terms import FUNCTION_WORDS, words
from sagewire.rag.questions import Form, form_of, names_in
from sagewire.rag.retrieval import embed_query

_LEAD_IN = re.compile(
    r"(?:(?:and|but|or|also|so|what about|how about|what if|same (?:question )?for)\b[\s,]*)+",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(r"(?:for|in|on|at|with|without|after|before|during|if) ", re.IGNORECASE)
# The "it" of "how long does it take to…" and "is it possible to…" stands for nothing.
_PRONOUN = re.compile(
    r"\b(?:[Ii]ts?(?! (?:take|cost)s? to| \w+ to )|[Tt]hey|them|their|[Hh]e|him|his|[Ss]he|her"
    r"|(?:that|this|those|these)(?: ones?)?(?=\W*$| (?:cost|take|mean|include|apply|work|last)))\b"
)
# Two phrases whose vectors are this close can stand in for each other, as two countries can.
_SAME_KIND = 0.3
_BOTH_NAMES = 0.2
_LIGHT_VERBS = frozenset(("get", "go", "take", "need", "use", "cost", "mean", "make", "come"))


@dataclass(frozen=True)
class FollowUpRewriter:
    """After "How much leave do staff get?", "and contractors?" asks it again about contractors,
    and "Does it expire?" gets that question's subject. Any other question is left as it is.
    """

    embedder: Embedder

    async def rewrite(self, question: str, history: Sequence[Turn]) -> str:
        if not history or not _leans_back(question):
            return question
        previous = await self.rewrite(history[-1].question, history[:-1])
        rest = _without_lead_in(question)
        if _PRONOUN.search(rest):
            return _PRONOUN.sub(lambda _: _subject(previous), rest, count=1)
        if form_of(rest) is not Form.KEYWORDS:
            return _extended(rest, _subject(previous))
        return await self._asked_again(previous, rest.rstrip("?. "))

    async def _asked_again(self, previous: str, change: str) -> str:
        """Put the new words in place of the most similar old ones or, failing that, after them."""
        new, old = _phrases(change), _phrases(previous)
        if len(new) == 1 and old:
            slots = _slots(old, len(words(new[0])))
            target, *others = [await embed_query(self.embedder, text) for text in (new[0], *slots)]
            scores = [
                sum(map(mul, target, other)) + _BOTH_NAMES * (_is_name(slot) and _is_name(new[0]))
                for slot, other in zip(slots, others, strict=True)
            ]
            if max(scores) >= _SAME_KIND:
                slot = re.escape(slots[best(scores)])
                return re.sub(rf"(?<!\w){slot}(?!\w)", lambda _: new[0], previous, count=1)
        return _extended(previous, change)


def _leans_back(question: str) -> bool:
    rest = _without_lead_in(question)
    phrases = _phrases(rest)
    if pronoun := _PRONOUN.search(rest):
        # In "Can a guest bring their dog?" the pronoun's meaning is right there.
        before = _phrases(rest[: pronoun.start()])
        return not before or (form_of(rest) is Form.FACT and len(" ".join(before).split()) == 1)
    if form_of(rest) is Form.KEYWORDS:
        return bool(phrases) and (rest != question or bool(_PREPOSITION.match(rest)))
    return not phrases or (rest != question and len(phrases) == 1)


def _extended(question: str, more: str) -> str:
    question = question.rstrip("?. ")
    joined = _PREPOSITION.match(more) or question.endswith(" for")
    return f"{question} {more}?" if joined else f"{question} for {more}?"


def _is_name(phrase: str) -> bool:
    return not any(word.isalpha() and word.islower() for word in phrase.split())


def _without_lead_in(question: str) -> str:
    lead_in = _LEAD_IN.match(question)
    return question[lead_in.end() :] if lead_in else question


def _phrases(text: str) -> list[str]:
    """The runs of words between function words. The "long" of "how long" is one of those."""
    phrases: list[list[str]] = [[]]
    before = ""
    for word in words(text):
        if word.lower().partition("'")[0] in FUNCTION_WORDS | _LIGHT_VERBS or before == "how":
            phrases.append([])
        else:
            phrases[-1].append(word)
        before = word.lower()
    return [" ".join(phrase) for phrase in phrases if phrase]


def _slots(phrases: Sequence[str], longest: int) -> list[str]:
    """Every run of words, up to one more than `longest`, that a new phrase might replace."""
    runs = [
        " ".join(parts[start : start + length])
        for parts in map(str.split, phrases)
        for length in range(1, longest + 2)
        for start in range(len(parts) - length + 1)
    ]
    return runs[:24]


def _subject(question: str) -> str:
    """The names in a question or, if it has none, its longest phrase."""
    longest = max(_phrases(question), key=lambda phrase: phrase.count(" "), default="")
    return " ".join(names_in(question)) or longest
