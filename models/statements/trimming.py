"""Which of a post's tokens are its statement. Each step only takes tokens away.

A final hashtag that is a verb's object ("police storm #Depot") is lost, and so is a leading mention that is the subject
of an unlisted verb.
"""

from typing import Any

from claimstream.models.compiled import Array, leaf
from claimstream.models.stance import markers as m
from claimstream.models.statements.checkable import CheckableModel, probability
from claimstream.models.statements.cues import BANNER, BEARS_ON_TRUTH, LABEL, LEADS_ON
from claimstream.models.statements.sentences import (
    BANG,
    BAR,
    CLOSE,
    COLON,
    COMMA,
    DASH,
    DOT,
    MENTION,
    OPEN,
    PICTURE,
    QUOTE,
    TAG,
    WORD,
    Passage,
    relays,
    sentence_end,
    signs_of,
    spaced,
)

_SEPARATORS = (COLON, DASH, BAR, COMMA)
_PREDICATE = m.VERB | m.ATTRIBUTION | m.CONFIRMATION | m.DEBUNK | m.FALSITY
_ASIDE_SENTENCE, _ASIDE_CLAUSE = 0.35, 0.2  # the highest scores: a wrong cut inside a sentence does more harm
_ASIDE_CLAUSE_WORDS = 4


@leaf
def _drop(p: Passage, first: int, last: int) -> None:
    for i in range(first, last):
        p.kept[i] = False


@leaf
def _shouts(p: Passage, i: int) -> Any:
    return p.capitals[i] == p.end[i] - p.start[i] > 2


@leaf
def _drop_credits(p: Passage, first: int, last: int) -> None:
    """Drop "RT @x:", "(via @x)", and the quotation marks and name of a post that is quoted whole."""
    quoted = False
    for i in range(first, last):
        if relays(p, i, last):
            end = p.after[i] + 1
            bracketed = i > first and end < last and p.form[i - 1] == OPEN and p.form[end] == CLOSE
            _drop(p, i - bracketed, end + (bracketed or (end < last and p.form[end] == COLON)))
        elif p.form[i] == QUOTE:
            opens = i + 2 < last and not spaced(p, i) and p.form[i + 1] == MENTION and p.form[i + 2] == COLON
            if opens or quoted:
                _drop(p, i, i + 1 + 2 * opens)
            quoted = opens


@leaf
def _drop_opening(p: Passage, first: int, last: int, opens_post: bool) -> None:
    i = first
    while i < last:
        form, after = p.form[i], p.after[i]
        if not p.kept[i] or form in (COLON, BAR, COMMA, BANG):
            after = i + 1
        elif form in (DASH, DOT):
            if after < last and p.form[after] == WORD and not spaced(p, i):  # "-5", ".38"
                break
        elif form == MENTION:
            # ".@x" makes x the subject.
            addressed = opens_post and (i == first or p.form[i - 1] != DOT or spaced(p, i - 1))
            if after < last and p.form[after] == WORD and (p.signs[after] & _PREDICATE or not addressed):
                break
        elif p.signs[i] & (BANNER | LABEL) and after < last:
            marked = p.form[after] in (COLON, BAR, BANG, PICTURE) or (p.form[after] == DASH and spaced(p, after - 1))
            loud = form == TAG or (_shouts(p, i) and not _shouts(p, after))
            if not (marked or (loud and p.signs[i] & BANNER)):
                break
        else:
            break
        i = after
    _drop(p, first, i)


@leaf
def _drop_tags(p: Passage, first: int, last: int) -> None:
    """Drop the hashtags and mentions that follow a sentence or stand in place of one."""
    i = last
    while i > first and (not p.kept[i - 1] or p.form[i - 1] in (TAG, MENTION)):
        i -= 1
    if first < i < last:
        credited = p.form[i] == MENTION and (p.form[i - 1] in (WORD, DASH, QUOTE))
        i += credited or p.signs[i - 1] & (LEADS_ON | m.ATTRIBUTION) != 0
    for k in range(i, last):
        p.kept[k] &= p.signs[k] & BEARS_ON_TRUTH != 0


@leaf
def _score(model: CheckableModel, p: Passage, chars: Array, first: int, last: int, slots: Array) -> Any:
    while not p.kept[first]:
        first += 1
    while not p.kept[last - 1] or p.form[last - 1] > MENTION:
        last -= 1
    return probability(model, chars, p.start[first], p.end[last - 1], slots)


@leaf
def _may_go(signs: int) -> Any:
    return not signs & BEARS_ON_TRUTH and (signs & m.FEELING != 0 or not signs & m.CONDITION)


@leaf
def _drop_clauses(model: CheckableModel, p: Passage, chars: Array, first: int, last: int, slots: Array) -> None:
    """Drop a short aside that a comma or a dash sets off at either end of a sentence."""
    head = tail = -1
    for i in range(first + 1, last - 1):
        if p.kept[i] and p.form[i] == QUOTE:  # what stands beside a quotation names its speaker
            return
        if p.kept[i] and spaced(p, i) and (p.form[i] == COMMA or (p.form[i] == DASH and spaced(p, i - 1))):
            head, tail = i if head < 0 else head, i
    if head < 0:
        return
    for start, end, cue in ((first, head + 1, True), (tail, last, p.form[tail] == COMMA)):
        signs, words = signs_of(p, start, end)
        short = 0 < words <= _ASIDE_CLAUSE_WORDS and words < signs_of(p, first, last)[1]
        may_go = short and _may_go(signs) and (signs & m.FEELING != 0 or not cue)
        if may_go and _score(model, p, chars, start + (start == tail), end, slots) < _ASIDE_CLAUSE:
            _drop(p, start, end)


@leaf
def trim(model: CheckableModel, p: Passage, chars: Array, first: int, last: int, slots: Array, aside: Array) -> None:
    """Clear `kept` for all but the statement. `aside` is room for a flag for each token."""
    _drop_credits(p, first, last)
    start, states_fact = first, False
    while start < last:
        end = sentence_end(p, chars, start, last)
        _drop_opening(p, start, end, start == first)
        _drop_tags(p, start, end)
        _drop_clauses(model, p, chars, start, end, slots)
        signs, words = signs_of(p, start, end)
        score = _score(model, p, chars, start, end, slots) if words and end - start < last - first else 0.5
        states_fact |= words > 0 and score >= 0.5
        for i in range(start, end):
            p.sentence[i] = start
            aside[i] = _may_go(signs) and (score < _ASIDE_SENTENCE or not words)
        start = end
    for i in range(first, last):
        p.kept[i] &= not (states_fact and aside[i])
    while last > first and (not p.kept[last - 1] or p.form[last - 1] in _SEPARATORS or p.form[last - 1] == OPEN):
        last -= 1
        p.kept[last] = False
