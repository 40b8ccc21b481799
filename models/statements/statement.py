"""A claim in its post's own words. See docs/claims.md."""

import re
from collections.abc import Sequence

import numpy as np

from claimstream.models.compiled import Array, leaf
from claimstream.models.stance.phrases import Phrases
from claimstream.models.statements.checkable import CheckableModel, characters, shipped
from claimstream.models.statements.cues import cues
from claimstream.models.statements.features import MOST_FEATURES
from claimstream.models.statements.sentences import CLOSE, COLON, COMMA, DOT, MENTION, TAG, Passage, read
from claimstream.models.statements.trimming import trim
from claimstream.models.text.characters import CLASS_BITS, SILENT, SPACE
from claimstream.models.text.tokens import Tokens, tokenise

_CLASS = (1 << CLASS_BITS) - 1
_GAP, _DASH = map(ord, " –")
_UNREADABLE = re.compile("[\0\ud800-\udfff]")


@leaf
def _space(out: Array, begin: int, n: int) -> int:
    if n == begin or out[n - 1] == _GAP:
        return n
    out[n] = _GAP
    return n + 1


@leaf
def _write(p: Passage, chars: Array, codes: Array, first: int, last: int, origin: int, out: Array, n: int) -> int:
    """Copy the kept tokens, with the signs that lie between or touch them ("$5", "5%"), to `out[n:]`."""
    begin, done, before = n, origin, -1
    for i in range(first, last):
        if not p.kept[i]:
            continue
        start, end = done, p.end[i]
        if before >= 0 and p.sentence[before] != p.sentence[i] and p.form[before] <= MENTION:
            n = _space(out, begin, n)
            out[n] = _DASH  # or two lines would read as one sentence
            n = _space(out, begin, n + 1)
        if i == first or not p.kept[i - 1]:
            start, limit = p.start[i], max(done, p.end[i - 1]) if i > first else origin
            while start > limit and chars[start - 1] & _CLASS not in (SPACE, SILENT):
                start -= 1
            if p.form[i] not in (DOT, COMMA, COLON, CLOSE):
                n = _space(out, begin, n)
        if i + 1 == last or not p.kept[i + 1]:
            while chars[end] & _CLASS != SPACE and (i + 1 == last or end < p.start[i + 1]):
                end += 1
        for k in range(start, end):
            sigil = p.form[i] == TAG and k == p.start[i]
            if chars[k] & _CLASS == SPACE or (sigil and before >= 0 and p.form[before] <= MENTION):
                n = _space(out, begin, n)
            elif not sigil:
                out[n] = codes[k]
                n += 1
        done, before = max(done, end), i
    return n


@leaf
def _state_all(
    model: CheckableModel,
    phrases: Phrases,
    tokens: Tokens,
    chars: Array,
    origins: Array,
    p: Passage,
    slots: Array,
    aside: Array,
    codes: Array,
    out: Array,
) -> int:
    n = 0
    for text in range(len(origins) - 1):
        first, last = tokens.offsets[text], tokens.offsets[text + 1]
        read(phrases, tokens, text, chars, origins[text], p)
        trim(model, p, chars, first, last, slots, aside)
        n = _write(p, chars, codes, first, last, origins[text], out, n)
        out[n] = 0
        n += 1
    return n


def statements(texts: Sequence[str]) -> list[str]:
    """The statement of each text. It is empty for one that has only links, mentions, hashtags and emoji."""
    try:
        tokens = tokenise(texts)
    except ValueError:
        return statements([_UNREADABLE.sub(" ", text) for text in texts])
    size = len(tokens.kind)
    (after, start, end, sentence), (kept, aside) = np.empty((4, size), np.int64), np.empty((2, size), np.bool_)
    form, signs = np.empty(size, np.uint8), np.empty(size, np.int32)
    passage = Passage(form, signs, after, start, end, tokens.capitals, kept, sentence)
    codes = np.frombuffer(("\0".join(texts) + "\0").encode("utf-32-le"), np.uint32)
    out = np.empty(len(codes) + 3 * size, np.uint32)  # a token gains at most a dash and two spaces
    slots = np.empty(MOST_FEATURES, np.uint32)
    n = _state_all(shipped(), cues(), tokens, *characters(texts), passage, slots, aside, codes, out)
    return out[:n].tobytes().decode("utf-32-le").split("\0")[:-1]


def statement(text: str) -> str:
    """A text without its openers, credits, links, trailing hashtags, emoji and asides.

    >>> statement("RT @desk: BREAKING: Bridge in #Leith may be closed. Stay safe! https://example.org/a #storm")
    'Bridge in Leith may be closed.'
    """
    return statements([text])[0]
