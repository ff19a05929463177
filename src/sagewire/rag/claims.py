"""An answer's sentences, each with the markers that it carries."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from sagewire.core.segments import Kind, leads_in, segment
from sagewire.rag.markers import find_markers

_DECORATION = re.compile(r"\*\*|__|^(?:[-*+•]|\d{1,3}[.)]) ")
_SOURCE = r"(?:the |your |our |this )?(?:[\w'’-]+ ){0,3}?"
_ATTRIBUTION = re.compile(
    rf"(?:(?:yes|no|sure|also|however|additionally|in short)[,:!—–-] *)?"
    rf"(?:(?:according to|based on|per) [^,]{{3,60}}, |{_SOURCE}(?:says|states|notes) that )?",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"\W*(?:(?:yes|no|sure|certainly|of course|okay|ok|(?:good|great) question)\W*$"
    r"|(?:i hope|hope th|let me|feel free|happy to|i['’]ll|i will)\b"
    r"|i (?:could ?n[o'’]t|can ?n?[o'’]t|do ?n[o'’]t|did ?n[o'’]t) (?:find|see|know|tell)\b"
    r"|the (?:provided )?(?:documents?|sources?) do(?:es)? ?n[o'’]t\b|sources?:?\W*$|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Claim:
    """`is_factual` is false for headings, code, lead-ins, questions and pleasantries."""

    text: str
    is_factual: bool
    markers: list[int] = field(default_factory=list)

    @property
    def statement(self) -> str:
        """The text less its formatting, and any "According to the handbook,"."""
        plain = re.sub(r" (?=[.,;!])", "", _DECORATION.sub("", self.text))
        return _ATTRIBUTION.sub("", plain, count=1) or plain


def claims_in(text: str) -> list[Claim]:
    markers, letters = find_markers(text), list(text)
    for marker in markers:
        letters[marker.start : marker.end] = " " * (marker.end - marker.start)
    # With the markers blanked, one that follows a full stop falls to the sentence before it.
    plain = "".join(letters)
    sentences = segment(plain)
    claims = []
    for at, one in enumerate(sentences):
        words = " ".join(plain[one.start : one.end].split())
        is_prose = one.kind in (Kind.SENTENCE, Kind.ITEM, Kind.ROW) and not words.endswith("?")
        is_empty = leads_in(plain, sentences, at) or _SAYS_NOTHING.match(_DECORATION.sub("", words))
        claims.append(Claim(words, is_prose and not is_empty))
    claims = claims or [Claim("", is_factual=False)]
    starts = [one.start for one in sentences]
    for marker in markers:
        claims[max(bisect_left(starts, marker.start) - 1, 0)].markers.extend(marker.numbers)
    return claims
