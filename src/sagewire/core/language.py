"""Whether a question is in English, the one language that the default models can judge."""

import re

from sagewire.core.terms import FUNCTION_WORDS, key_terms, terms, words

# The commonest short words of German, Dutch, French, Spanish, Portuguese and Italian.
_FOREIGN_WORDS = """
    der die das den dem des ein eine einer eines einem einen ist sind war waren wird werden wurde
    wurden hat hatte haben gibt wer wen wem wie wo wann warum wofür womit worauf welche welcher
    welches welchem welchen viel viele und oder von vom mit im zu zum zur auf aus bei für nach
    nicht ich man sich es er sie kann
    het een van wat waar hoe hoeveel welke zijn wordt voor
    le les la du est sont quel quelle quels quelles qui que quand combien pourquoi une et dans pour
    el los las de del al son fue era qué cuál cuáles quién cuándo dónde cómo cuántos cuántas cuánto
    en un una por para con se su sus y
    os da dos em um uma qual quem quando onde foi il gli di della che chi quale sono
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.split())
_FOREIGN_TERMS = frozenset(terms(_FOREIGN_WORDS))
_SHARED_WORDS = (
    "a al also am an as con den die do era hat in man me no pour so son van war was will"
)
_EITHER = frozenset(_SHARED_WORDS.split())
# Japanese writes its particles, endings and question words in this script.
_HIRAGANA = re.compile("[ぁ-ゖ]")
_LAST_LATIN = "\u024f"


def is_english(question: str) -> bool:
    """Bare keywords in Latin letters give no sign either way, and count as English."""
    votes = 0
    for position, word in enumerate(words(question)):
        if word.lower() in _EITHER:
            continue
        if word.lower() in FUNCTION_WORDS:
            votes += 2
        elif word[0] > _LAST_LATIN:
            votes -= 2
        elif word.islower() or (position == 0 and "?" in question):
            # Not names, which come from any language: Los Angeles, Gödel.
            votes -= word.lower() in _FOREIGN or not word.isascii()
    return votes >= 0 and "¿" not in question


def content_terms(question: str) -> list[str]:
    """The question's distinct terms, less the function words of its own language."""
    found = key_terms(question)
    if is_english(question):
        return found
    return [t for t in found if t not in _FOREIGN_TERMS and not _HIRAGANA.search(t)] or found
