"""What a publisher's rating means. Only a plain true or false may move a status, so doubt gives neither."""

import re
import unicodedata
from collections.abc import Iterable

from claimstream.models.memory.checks import Ruling


def _folded(text: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+|[?¿؟]", letters))


def _phrases(listed: str) -> frozenset[str]:
    return frozenset(map(_folded, listed.split(",")))


_FALSE = _phrases("""
    false, not true, untrue, incorrect, wrong, fake, fake news, hoax, fabricated, pants on fire, pants fire,
    four pinocchios, 4 pinocchios, totally false, completely false, false information, false claim, debunked, refuted,
    falso, falsa, bulo, es falso, é falso, errado, faux, fausse, c'est faux, infox, falsch, frei erfunden, onwaar,
    onjuist, niet waar, nep, bufala, notizia falsa, fałsz, nepravda, netačno, yanlış, salah, hoaks, hindi totoo,
    falskt, usant, ψευδές, неправда, ложь, фейк, خطأ, زائف, كاذب, نادرست, गलत, झूठ, फर्जी, 誤り, 虚偽, 錯誤, 错误, 거짓
""")
_TRUE = _phrases("""
    true, correct, accurate, confirmed, correct attribution, geppetto checkmark,
    verdadero, verdadera, cierto, verdadeiro, verdade, vrai, c'est vrai, wahr, richtig, waar, juist, vero, prawda,
    pravda, tačno, doğru, benar, totoo, αληθές, правда, صحيح, درست, सच, सही, 正確, 正确, 사실
""")
_PARTLY = re.compile(
    r"\b(?:most(?:ly)?|half|part(?:ly|ial\w*)|largely|barely|mix\w*|but|mislead\w*|miscaption\w*|misattribut\w*|context\w*"
    r"|exaggerat\w*|distort\w*|cherry|outdated|altered|manipulat\w*|inaccurate|pinocchios?"
    r"|engan\w+|parcial\w*|impreci\w+|trompeu\w+|plutot|partiel\w*|teil\w+|irrefuhrend|kontext|misleidend|fuorviante)\b"
)
_FIRST_SENTENCE = re.compile(r"[^.!:]*")


def ruling_of_words(rating: str) -> Ruling:
    """
    >>> [ruling_of_words(words) for words in ("Pants on Fire!", "Vrai", "Mostly false", "No evidence", "True?")]
    ['false', 'true', 'mixed', 'unknown', 'unknown']
    >>> ruling_of_words("False. The photo was taken in 2012."), ruling_of_words("True. It was in 2012, though.")
    ('false', 'unknown')
    """
    words = _folded(rating)
    if words in _TRUE:
        return "true"
    if words in _FALSE:
        return "false"
    if _PARTLY.search(words):
        return "mixed"
    # What follows "False." gives the reason. What follows "True." is often a reservation.
    return "false" if _folded(_FIRST_SENTENCE.findall(rating)[0]) in _FALSE else "unknown"


def ruling_of_number(value: float, worst: float, best: float) -> Ruling:
    """Only the ends of a scale are plain. Publishers write -1 or 0, off the scale, for no rating."""
    if worst == best or not min(worst, best) <= value <= max(worst, best):
        return "unknown"
    return "false" if value == worst else "true" if value == best else "mixed"


def agreed(rulings: Iterable[Ruling]) -> Ruling:
    """The ruling of a review with any number of ratings."""
    distinct = set(rulings)
    return "mixed" if len(distinct) > 1 else distinct.pop() if distinct else "unknown"
