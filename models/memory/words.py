"""Finding texts by their words: an inverted index that takes and drops one text at a time."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from claimstream.models.compiled import Array, leaf
from claimstream.models.keys import NO_KEY, find
from claimstream.models.matching.lexicon import NEGATES_LAST, SHIELD, Lexicon, lexicon
from claimstream.models.reading.cleaning import MOST_CHARACTERS, clean
from claimstream.models.text.tokens import Kind, tokenise

_UNSEEN_TEXTS = 1000
"""Rarity is judged as if there were this many more texts, without the word. So a handful say little about it."""

_RARE = 128  # texts
_REPOST = re.compile(r"^(?:[RM]T @\S+ )+")
_LINK_OR_TAG = re.compile(r"(?:https?://|www\.|pic\.twitter\.com/)\S*|[#@](\w+)")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_")


def spelled_out(text: str) -> str:
    """A fact-check names in words the people and things that a post only tags.

    >>> spelled_out("RT @desk: So @MayorOrtiz shut it? #AlderBridge https://example.org/1")
    'So Mayor Ortiz shut it? Alder Bridge'
    """
    text = _REPOST.sub("", text[:MOST_CHARACTERS].replace("\0", " "))
    return clean(_LINK_OR_TAG.sub(lambda found: " " + _JOINT.sub(" ", found[1] or ""), text))


class Terms(NamedTuple):
    """The keys of a text's content words, and of those among them that are capitalised or are numbers."""

    words: frozenset[int]
    names: frozenset[int]
    numbers: frozenset[int]


@leaf
def _keep_content(words: Array, kinds: Array, stems: Array, known: Lexicon) -> None:
    """Grammar, negation and words such as "hoax" become NO_KEY, since a denial must find what it denies."""
    for i in range(len(words)):
        row = find(known.slots, words[i])
        if kinds[i] > Kind.BIGRAM or (row >= 0 and (known.sense[row] <= NEGATES_LAST or known.sense[row] == SHIELD)):
            stems[i] = NO_KEY
        elif row >= 0:
            stems[i] = known.stem[row]


def terms(texts: Sequence[str]) -> list[Terms]:
    """Of texts that are `spelled_out`.

    >>> first, second = terms(["The bridges are closed", "Not true that a bridge shut!"])
    >>> first == second, len(first.words)
    (True, 2)
    """
    tokens = tokenise(texts)
    _keep_content(tokens.word, tokens.kind, tokens.stem, lexicon())
    kinds = True, (tokens.capitals > 0) & (tokens.start > 0), tokens.kind == Kind.NUMBER
    columns = [(tokens.stem * kind).tolist() for kind in kinds]
    spans = pairwise(tokens.offsets.tolist())
    return [Terms(*(frozenset(filter(None, keys[start:end])) for keys in columns)) for start, end in spans]


class WordIndex:
    def __init__(self) -> None:
        self._rows: dict[int, array[int]] = {}
        self._texts = 0

    def add(self, row: int, words: Iterable[int]) -> None:
        for word in words:
            if (rows := self._rows.get(word)) is None:
                rows = self._rows[word] = array("i")
            rows.append(row)
        self._texts += 1

    def drop(self, row: int, words: Iterable[int]) -> None:
        for word in words:
            rows = self._rows[word]
            place = int((np.frombuffer(rows, np.int32) == row).argmax())
            rows[place] = rows[-1]
            rows.pop()
            if not rows:
                del self._rows[word]
        self._texts -= 1

    def _rarity(self, word: int) -> float:
        return 1 - math.log(len(self._rows.get(word, ())) or 1) / math.log(self._texts + _UNSEEN_TEXTS)

    def weight(self, words: Iterable[int]) -> float:
        """The sum of their inverse document frequencies, scaled so that a word of one text alone counts 1."""
        return math.fsum(map(self._rarity, words))

    def most_shared(self, words: Iterable[int]) -> float:
        """The largest share of these words that one text has, the commonest aside. It costs the same at any size."""
        lists = [rows for word in words if len(rows := self._rows.get(word, ())) <= _RARE]
        most = max(Counter(chain.from_iterable(lists)).values(), default=0)
        return most / len(lists) if most > 1 else 0.0

    def shared(self, words: Iterable[int], rows: int) -> Array:
        """For each of the first `rows` rows, the weight of the words that it has. This is BM25 with k1 = 0."""
        weights = np.zeros(rows, np.float32)
        for word in sorted(word for word in words if word in self._rows):
            np.add.at(weights, np.frombuffer(self._rows[word], np.int32), np.float32(self._rarity(word)))
        return weights
