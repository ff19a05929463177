"""The support check: does a passage say what a sentence of an answer claims?"""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sagewire.core.answers import Excerpt, Support
from sagewire.core.documents import Chunk
from sagewire.core.language import is_english
from sagewire.core.overlap import overlaps
from sagewire.core.ports import Entailment
from sagewire.core.segments import Kind
from sagewire.core.terms import terms
from sagewire.rag.excerpts import Passage, with_full_stop
from sagewire.rag.figures import in_figures_of, misplaces_a_figure
from sagewire.rag.questions import codes_in, mentions, names_in

_LEAST_ENTAILMENT = 0.5
_CLOSEST_PARTS = 3
_JOINS_FACTS = re.compile(r"\b(?:and|or|but|while|whereas|than|both|so)\b")
_WITHOUT_LIMIT = re.compile(r"\b(?:all|any|always|every|whether|regardless)\b", re.IGNORECASE)
_LIMITED = re.compile(r"\b(?:if|unless|except|usually|often|most|some|than)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Premise:
    """Some parts of the sources, under their headings, and the claim in these parts' figures."""

    place: str
    text: str
    claim: str
    excerpts: tuple[Excerpt, ...]


@dataclass(frozen=True)
class EntailmentChecker:
    """Numbers, dates and names are compared exactly, since the model often overlooks them."""

    model: Entailment

    async def check(self, claim: str, chunks: Sequence[Chunk]) -> Support:
        premises = await asyncio.to_thread(list, _premises(claim, chunks))
        for premise in premises:
            if terms(premise.text) == terms(claim):
                return Support(True, premise.excerpts)
        if premises and not is_english(claim):
            return Support(None, premises[0].excerpts)
        for premise in premises:
            # Headings help when the claim names its subject, and distract when it does not.
            texts = [premise.text, f"{premise.place}: {premise.text}"]
            if max(await self.model.entailment(texts, premise.claim)) >= _LEAST_ENTAILMENT:
                return Support(True, premise.excerpts)
        return Support(False)


def _premises(claim: str, chunks: Sequence[Chunk]) -> Iterator[_Premise]:
    """The stretches of the sources, narrowest first, that agree with the claim's particulars."""
    passages = [Passage.of(chunk, claim) for chunk in chunks]
    # A name that the sources have somewhere must be in the very words that are relied on.
    everything = "\n".join(chunk.passage for chunk in chunks)
    names = codes_in(claim)
    if is_english(claim):
        names += [one for one in names_in(claim) if one.isalpha() and mentions(everything, one)]
    for choice in _choices(claim, passages):
        place, _, lead_in = passages[choice[0][0]].context(choice[0][1]).partition("\n")
        parts = [passages[n].parts[part] for n, part in choice]
        if passages[choice[0][0]].segments[choice[0][1]].kind is Kind.ITEM and lead_in:
            parts.insert(0, lead_in)
        text = " ".join(map(with_full_stop, parts))
        whole = f"{place}. {lead_in} {text}"
        restated = in_figures_of(claim, whole)
        overstates = _WITHOUT_LIMIT.search(claim) and not _WITHOUT_LIMIT.search(whole)
        if (
            restated
            and all(mentions(whole, name) for name in names)
            and not misplaces_a_figure(restated, text)
            and not (overstates and _LIMITED.search(text))
        ):
            spans = (Excerpt(n, *passages[n].span(range(at, at + 1))) for n, at in choice)
            yield _Premise(f"{place} {lead_in}".strip(), text, restated, tuple(spans))


def _choices(claim: str, passages: Sequence[Passage]) -> Iterator[list[tuple[int, int]]]:
    """The closest parts one by one, then wider stretches around the closest, by source and part."""
    places = [(n, part) for n, one in enumerate(passages) for part in range(len(one.parts))]
    shares = overlaps(claim, [passages[n].parts[part] for n, part in places])
    closest = [places[at] for at in sorted(range(len(places)), key=lambda at: -shares[at])]
    choices = [[place] for place in closest[:_CLOSEST_PARTS]]
    for n, part in closest[:1]:
        choices += [[(n, part - 1), (n, part)], [(n, part), (n, part + 1)], closest[:2]]
        choices += [[(n, one) for one in passages[n].quoted(part, "")], closest[:_CLOSEST_PARTS]]
    related = {place for place, share in zip(places, shares, strict=True) if share} | {*closest[:1]}
    for choice in dict.fromkeys(tuple(sorted(set(one) & related)) for one in choices):
        # One fact cannot take its subject from one row or paragraph and its value from another.
        units = {
            (n, segment.block, part if segment.kind is Kind.ROW else 0)
            for n, part in choice
            for segment in [passages[n].segments[part]]
        }
        if len(units) == 1 or (units and _JOINS_FACTS.search(claim)):
            yield list(choice)
