"""Text as the words by which it is found. The databases only index these, so both find the same."""

import re
import unicodedata
from typing import NamedTuple

_MOST_WORDS, _MOST_LETTERS = 4000, 64  # so that any text fits a PostgreSQL tsvector
_LEAST_PREFIX = 2
# Latin, Greek and Cyrillic accents; the vowel points of Hebrew and Arabic; the selectors of a character's look.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670\ufe00-\ufe0f\xad]")
# Scripts that put no space between words, or join particles to them.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
_TERM = re.compile('["“”„‟«»「」『』]([^"“”„‟«»「」『』]*)["“”„‟«»「」『』]|(\\S+)')


class _Spellings(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", chr(code).casefold()))
        spelled = "".join(map(_spell, unicodedata.normalize("NFC", plain)))
        if code < 0x20000:  # which bounds the table
            self[code] = spelled
        return spelled


def _spell(character: str) -> str:
    category = unicodedata.category(character)
    if category == "So" or (category[0] in "LMN" and unicodedata.name(character, "").startswith(_UNSPACED)):
        return f" {character} "
    return character if category[0] in "LMN" and category != "Lm" else " "


_SPELLINGS = _Spellings()


def words_of(text: str) -> list[str]:
    """
    >>> words_of("L’Hôtel-de-Ville: ＣＬＯＳＥＤ! 橋が")
    ['l', 'hotel', 'de', 'ville', 'closed', '橋', 'が']
    """
    words = unicodedata.normalize("NFKC", text).translate(_SPELLINGS).split()[:_MOST_WORDS]
    if len(text) > _MOST_LETTERS and words and len(max(words, key=len)) > _MOST_LETTERS:
        return [word[:_MOST_LETTERS] for word in words]
    return words


def spaced(*texts: str | None) -> str:
    """For a table that is searched by scanning: the words, with a space on both sides of each."""
    return f" {' '.join(words_of(' '.join(filter(None, texts))))} "


class Term(NamedTuple):
    """Words that must stand together. If it is `open`, the last may be the start of a longer one."""

    words: list[str]
    open: bool = False


def terms_of(query: str, all_open: bool = False) -> list[Term]:
    """
    >>> [(" ".join(term.words), term.open) for term in terms_of("“Alder bridge” north-east evacu* ?!")]
    [('alder bridge', False), ('north east', False), ('evacu', True)]
    """
    terms = []
    for phrase, word in _TERM.findall(query):
        if words := words_of(phrase or word):
            terms.append(
                Term(words, bool(word) and (all_open or word.endswith("*")) and len(words[-1]) >= _LEAST_PREFIX)
            )
    return terms
