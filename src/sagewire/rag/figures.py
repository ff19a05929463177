"""The numbers, times and dates in a text, however they are written, for exact comparison."""

import re
import unicodedata

from sagewire.core.overlap import overlaps

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CALENDAR = """monday tuesday wednesday thursday friday saturday sunday january february march april
    may june july august september october november december"""
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * at for at, word in enumerate(_TENS.split())
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_ALIASES = {"twice": "2", "dozen": "12", "noon": "12:00", "midday": "12:00", "midnight": "0:00"}
_WORD = "|".join([*_VALUES, *_SCALES])
_FIGURE = re.compile(
    r"(?P<hour>\b\d{1,2})(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b"
    r"|(?P<clock>\b\d{1,2}):(?P<past>\d\d)\b"
    r"|(?P<digits>\d++(?:,\d{3}(?!\d))*+(?:[.,]\d++)?)"
    rf"|(?P<words>\b(?:{_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_WORD}))*\b)"
    rf"|(?P<alias>\b(?:{'|'.join(_ALIASES)})\b)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;.] | (?:and|but|while) ")
_CLEAR_LEAD = 0.05
_DAY_OR_MONTH = re.compile(
    "|".join(rf"\b{name[:3].title()}(?:{name[3:]}s?)?\b" for name in _CALENDAR.split())
)


def in_figures_of(claim: str, text: str) -> str | None:
    """The claim with each figure written as `text` writes it, or None if `text` lacks one."""
    claim, text = (unicodedata.normalize("NFKC", one) for one in (claim, text))
    if not _days_and_months(claim) <= _days_and_months(text):
        return None
    written = {reading: one[0] for one in _FIGURE.finditer(text) for reading in _readings(one)}
    # "One" is as often a pronoun as a number.
    for figure in reversed([one for one in _FIGURE.finditer(claim) if one[0].lower() != "one"]):
        same = [written[reading] for reading in _readings(figure) if reading in written]
        if not same:
            return None
        if figure[0] not in text:
            claim = f"{claim[: figure.start()]}{same[0]}{claim[figure.end() :]}"
    return claim


def misplaces_a_figure(claim: str, text: str) -> bool:
    """Whether the claim says "£170 in Leeds" where `text` has "£170 in London and £125 in Leeds".

    The clauses share their subject, so only the words from each figure on can tell them apart.
    """
    found = (_FIGURE.search(clause) for clause in _CLAUSE_END.split(text))
    clauses = [figure.string[figure.start() :] for figure in found if figure]
    own = [clause for clause in _CLAUSE_END.split(claim) if _FIGURE.search(clause)]
    for clause in own:
        shares = overlaps(_FIGURE.sub(" ", clause if own[1:] else claim), clauses)
        sources = (s for s, one in zip(shares, clauses, strict=True) if in_figures_of(clause, one))
        if max(sources, default=1) < max(shares, default=0) - _CLEAR_LEAD:
            return True
    return False


def _days_and_months(text: str) -> set[str]:
    # At the start of a sentence, "May" is a verb.
    return {one[0][:3] for one in _DAY_OR_MONTH.finditer(text) if one.start() or one[0] != "May"}


def _readings(found: re.Match[str]) -> set[str]:
    """What a figure may mean. A time has a colon, so that 8 pm is never the 20 of "20 days"."""
    if hour := found["hour"] or found["clock"]:
        minute = found["minute"] or found["past"] or "00"
        if half := found["half"]:
            return {f"{int(hour) % 12 + 12 * (half.lower() == 'p')}:{minute}"}
        return _times(hour, minute)
    if digits := found["digits"]:
        as_time = re.fullmatch(r"(\d\d?)\.(\d\d)", digits)
        numbers = {_plain(digits.replace(",", mark)) for mark in ("", ".")}
        return numbers | (_times(*as_time.groups()) if as_time else set())
    if alias := found["alias"]:
        return {_ALIASES[alias.lower()]}
    total = part = 0
    for word in re.findall(r"[a-z]+", found["words"].lower().replace(" and ", " ")):
        if word in _VALUES:
            part += _VALUES[word]
        elif word == "hundred":
            part = max(part, 1) * 100
        else:
            total, part = total + max(part, 1) * _SCALES[word], 0
    return {str(total + part)}


def _times(hour: str, minute: str) -> set[str]:
    """3:30 may mean 15:30, which 03:30 does not."""
    return {f"{int(hour) + later}:{minute}" for later in ((0, 12) if len(hour) == 1 else (0,))}


def _plain(number: str) -> str:
    """7.50 and 07.5 are both 7.5."""
    whole, _, fraction = number.partition(".")
    return f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip(".")
