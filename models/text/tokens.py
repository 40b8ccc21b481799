"""Texts to hashed tokens, a batch at a time, in any script."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from claimstream.models.compiled import Array, leaf
from claimstream.models.keys import SEED, absorb, scramble
from claimstream.models.text.characters import (
    CLASS_BITS,
    DIGIT,
    EMOJI,
    HIRAGANA,
    IDEOGRAPH,
    KATAKANA,
    LETTER,
    SILENT,
    SPACE,
    UPPER,
    classify,
)
from claimstream.models.text.stems import stem_key


class Kind(IntEnum):
    WORD = 0
    NUMBER = 1
    HASHTAG = 2
    BIGRAM = 3  # of a script written without spaces, with an ideograph in it; or a whole katakana word
    KANA = 4  # a bigram of hiragana, which is mostly grammar
    MENTION = 5
    CASHTAG = 6
    URL = 7
    EMOJI = 8
    MARK = 9  # one of . , ; : ? ! " ( ) - |


class Tokens(NamedTuple):
    """Text i has the tokens `offsets[i] : offsets[i + 1]`."""

    offsets: Array  # int64
    word: Array  # uint64: the key of the folded token, without its sigil or apostrophes
    stem: Array  # uint64: the key of its stem; `word` for all but words and hashtags
    kind: Array  # uint8, a Kind
    capitals: Array  # uint8: how many of its letters are upper case
    start: Array  # int32: where it begins in its text, in characters, sigil included
    length: Array  # int32
    text_length: Array  # int32 by text

    def take(self, texts: Array) -> "Tokens":
        """Those of some of its texts, in that order."""
        starts, counts = self.offsets[texts], np.diff(self.offsets)[texts]
        offsets = np.append(0, counts.cumsum())
        places = np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
        return Tokens(offsets, *(column.take(places) for column in self[1:-1]), self.text_length[texts])  # type: ignore[call-arg]


_CLASS = (1 << CLASS_BITS) - 1
_MARKS = tuple(map(ord, '.,;:?!"()-|'))
_HTTP, _WWW = tuple(map(ord, "http")), tuple(map(ord, "www."))
_HASH, _AT, _DOLLAR, _APOSTROPHE, _UNDERSCORE, _COMMA, _DOT, _COLON, _S = map(ord, "#@$'_,.:s")


@leaf
def _in_word(entry: Any) -> Any:
    return LETTER <= (entry & _CLASS) <= DIGIT


@leaf
def _unspaced(entry: Any) -> Any:
    return IDEOGRAPH <= (entry & _CLASS) <= HIRAGANA


@leaf
def starts_link(chars: Array, i: int) -> bool:
    http = www = True
    for k in range(4):  # the NUL that ends a text matches neither, so this stays in bounds
        http = http and chars[i + k] >> CLASS_BITS == _HTTP[k]
        www = www and chars[i + k] >> CLASS_BITS == _WWW[k]
        if not (http or www):
            return False
    return www or chars[i + 4] >> CLASS_BITS in (_COLON, _S)


@leaf
def _read_link(chars: Array, i: int) -> tuple[int, Any]:
    end = i
    while chars[end] & _CLASS != SPACE and chars[end] >> CLASS_BITS < 128:
        end += 1
    while not _in_word(chars[end - 1]):
        end -= 1
    state = SEED
    for k in range(i, end):
        state = absorb(state, chars[k])  # with its class, since short links differ by letter case
    return end, scramble(state)


@leaf
def _read_word(chars: Array, i: int, tagged: bool, letters: Array) -> tuple[int, int, int, int]:
    """Copy a word's folded characters to `letters`. Returns its end, size, capitals and digits."""
    size = capitals = digits = 0
    while True:
        group, char = chars[i] & _CLASS, chars[i] >> CLASS_BITS
        if _in_word(chars[i]) or (tagged and (char == _UNDERSCORE or _unspaced(chars[i]))):
            keep = True
            capitals += group == UPPER
            digits += group == DIGIT
        elif group == SILENT or (char == _APOSTROPHE and _in_word(chars[i + 1])):
            keep = False
        elif digits == size and char in (_COMMA, _DOT, _COLON) and chars[i + 1] & _CLASS == DIGIT:
            keep = char != _COMMA  # 1,000 is 1000; 7.2 and 9:15 stay whole
            digits += keep
        else:
            return i, size, capitals, digits
        if keep:
            letters[size] = char
            size += 1
        i += 1


@leaf
def _key(letters: Array, size: int) -> Any:
    state = SEED
    for k in range(size):
        state = absorb(state, letters[k])
    return scramble(state)


@leaf
def _read_unspaced(chars: Array, i: int, letters: Array) -> tuple[int, int, Any]:
    """Copy the token at `i` to `letters`. Returns where the next one starts, its size and its kind."""
    group, size = chars[i] & _CLASS, 1
    if group == KATAKANA:
        while chars[i + size] & _CLASS == KATAKANA:
            size += 1
    elif chars[i + 1] & _CLASS in (IDEOGRAPH, HIRAGANA):
        size = 2
    for k in range(size):
        letters[k] = chars[i + k] >> CLASS_BITS
    if group == KATAKANA:
        return i + size, size, Kind.BIGRAM
    last_pair = size == 2 and chars[i + 2] & _CLASS not in (IDEOGRAPH, HIRAGANA)
    return i + 1 + last_pair, size, Kind.KANA if group == HIRAGANA else Kind.BIGRAM


@leaf
def _scan(chars: Array, letters: Array, out: Tokens) -> int:
    n = text = text_start = i = 0
    while i < len(chars):
        group, char = chars[i] & _CLASS, chars[i] >> CLASS_BITS
        start, size, capitals = i, 1, 0
        letters[0] = char
        if group == SPACE:
            if char == 0:
                out.text_length[text] = i - text_start
                text, text_start = text + 1, i + 1
                out.offsets[text] = n
            i += 1
            continue
        if _in_word(chars[i]):
            if starts_link(chars, i):
                kind = Kind.URL
                i, word = _read_link(chars, i)
            else:
                i, size, capitals, digits = _read_word(chars, i, False, letters)
                kind = Kind.NUMBER if digits == size else Kind.WORD
        elif char in (_HASH, _AT) and (_in_word(chars[i + 1]) or _unspaced(chars[i + 1]) or char == _AT):
            i, size, capitals, _ = _read_word(chars, i + 1, True, letters)
            kind = Kind.HASHTAG if char == _HASH else Kind.MENTION
            if not size:
                continue
        elif char == _DOLLAR and chars[i + 1] & _CLASS in (LETTER, UPPER):
            i, size, capitals, _ = _read_word(chars, i + 1, False, letters)
            kind = Kind.CASHTAG
        elif _unspaced(chars[i]):
            i, size, kind = _read_unspaced(chars, i, letters)
        else:
            i += 1
            if group != EMOJI and char not in _MARKS:
                continue
            kind = Kind.EMOJI if group == EMOJI else Kind.MARK
        if kind != Kind.URL:
            word = _key(letters, size)
        out.word[n] = word
        out.stem[n] = stem_key(letters, size) if kind == Kind.WORD or kind == Kind.HASHTAG else word
        out.kind[n] = kind.value
        out.capitals[n] = min(capitals, 255)
        out.start[n] = start - text_start
        out.length[n] = max(i - start, size)
        n += 1
    return n


def tokenise(texts: Sequence[str]) -> Tokens:
    """Split texts that hold no NUL.

    >>> tokens = tokenise(["Bridges CLOSED! #flood", "bridge closes"])
    >>> [Kind(kind).name for kind in tokens.kind[:4]]
    ['WORD', 'WORD', 'MARK', 'HASHTAG']
    >>> tokens.stem[:2].tolist() == tokens.stem[4:].tolist()
    True
    """
    joined = "\0".join(texts) + "\0" if texts else ""
    if joined.count("\0") != len(texts):
        raise ValueError("a text holds a NUL")
    most = len(joined)  # pages that no token reaches are never touched
    out = Tokens(
        np.zeros(len(texts) + 1, np.int64),
        *(np.empty(most, dtype) for dtype in (np.uint64, np.uint64, np.uint8, np.uint8, np.int32, np.int32)),
        np.empty(len(texts), np.int32),
    )  # type: ignore[call-arg]
    n = _scan(classify(joined), np.empty(most + 1, np.uint32), out)
    return Tokens(out.offsets, *(column[:n] for column in out[1:-1]), out.text_length)  # type: ignore[call-arg]
