"""Whether a question is in English, the one language that the default models can judge."""

from sagewire.core.terms import FUNCTION_WORDS, words

# The commonest short words of German, Dutch, French, Spanish, Portuguese and Italian.
_FOREIGN_WORDS = """
    der die das den dem des ein eine einer eines ist sind war wird wurde wurden hat haben wer wie
    wo wann warum welche welcher welches welchem welchen und von mit im zu zum zur auf nicht ich
    het een van wat waar wie hoe welke zijn wordt voor
    le les la du est sont quel quelle quels quelles qui que quand combien pourquoi une et dans pour
    el los las de del es son fue cual quien cuando donde como en un una por para con se y
    os da dos em um uma qual quem quando onde foi il gli di della che chi quale dove sono
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.split())
_LAST_LATIN = "\u024f"


def is_english(question: str) -> bool:
    """Bare keywords in Latin letters give no sign either way, and count as English."""
    votes = 0
    for position, word in enumerate(words(question)):
        if word.lower() in FUNCTION_WORDS:
            votes += 1
        elif word[0] > _LAST_LATIN:
            votes -= 2
        elif word.islower() or (position == 0 and "?" in question):
            # Not names, which come from any language: Los Angeles, Gödel.
            votes -= word.lower() in _FOREIGN or not word.isascii()
    return votes >= 0 and "¿" not in question
