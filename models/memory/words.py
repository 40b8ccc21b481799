"""Finding texts by their words: an inverted index that takes and drops one text at a time."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from claimstream.models.compiled import Array, grown, leaf
from claimstream.models.keys import NO_KEY, find
from claimstream.models.matching.lexicon import NEGATES_LAST, SHIELD, Lexicon, lexicon
from claimstream.models.text.tokens import Kind, tokenise

_K1, _B, _USUAL_TERMS = 1.2, 0.75, 12  # BM25's. The usual length is fixed, so that no text changes another's.
_UNSEEN_TEXTS = 1000
"""Rarity is judged as if there were this many more texts, without the word. So a handful say nothing about it."""


@leaf
def _keep_content(words: Array, kinds: Array, stems: Array, known: Lexicon) -> None:
    """Grammar, negation and words such as "hoax" become NO_KEY, since a denial must find what it denies."""
    for i in range(len(words)):
        row = find(known.slots, words[i])
        if kinds[i] > Kind.BIGRAM or (row >= 0 and (known.sense[row] <= NEGATES_LAST or known.sense[row] == SHIELD)):
            stems[i] = NO_KEY
        elif row >= 0:
            stems[i] = known.stem[row]


def terms(texts: Sequence[str]) -> list[frozenset[int]]:
    """The keys of each text's content words.

    >>> first, second = terms(["The bridges are closed", "Not true that a bridge shut!"])
    >>> first == second, len(first)
    (True, 2)
    """
    tokens = tokenise([text.replace("\0", " ") for text in texts])
    _keep_content(tokens.word, tokens.kind, tokens.stem, lexicon())
    stems = tokens.stem.tolist()
    return [frozenset(filter(None, stems[start:end])) for start, end in pairwise(tokens.offsets.tolist())]


class WordIndex:
    def __init__(self) -> None:
        self._rows: dict[int, array[int]] = {}
        self._brevity = np.zeros(0, np.float32)
        self._texts = 0

    def add(self, row: int, words: frozenset[int]) -> None:
        for word in words:
            if (rows := self._rows.get(word)) is None:
                rows = self._rows[word] = array("i")
            rows.append(row)
        self._brevity = grown(self._brevity, row + 1)
        self._brevity[row] = (_K1 + 1) / (1 + _K1 * (1 - _B + _B * len(words) / _USUAL_TERMS))
        self._texts += 1

    def drop(self, row: int, words: frozenset[int]) -> None:
        for word in words:
            rows = self._rows[word]
            place = int((np.frombuffer(rows, np.int32) == row).argmax())
            rows[place] = rows[-1]
            rows.pop()
            if not rows:
                del self._rows[word]
        self._texts -= 1

    def rarity(self, words: frozenset[int]) -> float:
        """The sum of their inverse document frequencies, scaled so that a word of one text alone counts about 1."""
        counts = np.sort([len(self._rows.get(word, ())) for word in words])
        return float(self._weight(counts).sum())

    def _weight(self, counts: Array | int) -> Array:
        return np.asarray(1 - np.log(np.maximum(counts, 1)) / np.log(self._texts + _UNSEEN_TEXTS))

    def scores(self, words: frozenset[int], rows: int) -> Array:
        """BM25 for each of the first `rows` rows, with each word counted once."""
        scores = np.zeros(rows, np.float32)
        for word in sorted(words & self._rows.keys()):
            scores[np.frombuffer(self._rows[word], np.int32)] += np.float32(self._weight(len(self._rows[word])))
        return scores * self._brevity[:rows]
