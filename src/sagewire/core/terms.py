"""The one analyzer: how text becomes the terms that keyword search and quoting compare.

Stores keep these terms, so a change here is a change of the store format.
"""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+"
_WORD = regex.compile(rf"(?V1)[{_UNSPACED}]+|{_LETTERS}(?:[-‑–_./,:'’]{_LETTERS})*")
_PART = regex.compile(rf"(?V1){_LETTERS}")
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_OPTIONAL_MARKS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_CLITIC = regex.compile(r"['’](?:s|re|ve|ll|d|m|t)$")
_STEMMERS = {
    script: Stemmer.Stemmer(language, 0)
    for script, language in {
        "LATIN": "english",
        "CYRILLIC": "russian",
        "GREEK": "greek",
        "ARABIC": "arabic",
    }.items()
}

_FUNCTION_WORDS = """
    a about also am an and any are as at be been being but by can could did do does doing don
    doesn for from had has have he her him his how i if in into is it its many may me might much
    must my no not of on or our please shall she should so some tell than that the their them
    then there these they this those to us was we were what when where which who whom whose why
    will with would you your
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def words(text: str) -> list[str]:
    """The words of `text` as written. A code such as SKU-4471 or a run of Chinese is one word."""
    return [word for piece in text.split() for word in _WORD.findall(piece)]


def terms(text: str) -> list[str]:
    """Every term of `text`, folded and stemmed, with repeats."""
    return [
        term
        for piece in text.split()
        for term in (_terms_of_short if len(piece) < _SHORT else _terms_of_piece)(piece)
    ]


def key_terms(text: str) -> list[str]:
    """The distinct terms of `text` less its function words, unless it has no others."""
    distinct = list(dict.fromkeys(terms(text)))
    return [term for term in distinct if term not in _FUNCTION_TERMS] or distinct


def _terms_of_piece(piece: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", piece).casefold())
    plain = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", folded))
    return tuple(term for word in _WORD.findall(plain) for term in _terms_of_word(word))


# Words recur. A whole paragraph of Chinese does not, and would only fill the cache.
_SHORT = 32
_terms_of_short = lru_cache(maxsize=1 << 15)(_terms_of_piece)


def _terms_of_word(word: str) -> Iterator[str]:
    if _IS_UNSPACED.match(word):
        # With no spaces to go by, each character and each pair stands for a word.
        yield from word
        yield from (word[at : at + 2] for at in range(len(word) - 1))
        return
    parts = _PART.findall(_CLITIC.sub("", word))
    yield from map(_stem, parts)
    if len(parts) > 1 and any(map(str.isdigit, word)):
        # Codes and numbers also count whole, so that X-200 finds X200 and outranks X-300.
        yield "".join(parts)


def _stem(word: str) -> str:
    stemmer = _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0])
    return str(stemmer.stemWord(word)) if stemmer and word.isalpha() else word


_FUNCTION_TERMS = frozenset(terms(_FUNCTION_WORDS))
