"""A linear model on a post's terms and pairs of terms, weighted by IDF and scaled to unit length."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.compiled import Array, leaf
from models.credibility.features import CUES
from models.credibility.lexicon import Cue
from models.credibility.reading import Reading
from models.credibility.reasons import Factor
from models.keys import KeyTable, combine

_FACTOR_OF_CUE = np.full(len(Cue), Factor.WORDING, np.uint8)
for _cue, _factor in (
    CUES | {Cue.QUESTION: Factor.QUESTION, Cue.EXCLAMATION: Factor.EXCLAMATION, Cue.MENTION: Factor.MENTIONS}
).items():
    _FACTOR_OF_CUE[_cue] = _factor


@leaf
def _pair(offsets: Array, terms: Array, out: Array) -> None:
    for post in range(len(offsets) - 1):
        before = np.uint64(0)
        for t in range(offsets[post], offsets[post + 1]):
            out[t, 0], out[t, 1] = terms[t], combine(before, terms[t])
            before = terms[t]


def grams(reading: Reading) -> Array:
    """uint64[terms, 2]: each term's key, and that of the pair which it ends. A first term is paired with the start."""
    out = np.empty((len(reading.terms), 2), np.uint64)
    _pair(reading.offsets, reading.terms, out)
    return out


class Judged(NamedTuple):
    effects: Array  # float32[posts, factors], in log-odds
    words: Array  # float32: how many plain words the post has
    familiar: Array  # float32: how many of them the labelled posts had


@leaf
def _judge(reading: Reading, rows: Array, entries: Array, factor_of_cue: Array, out: Judged) -> None:
    for post in range(len(reading.offsets) - 1):
        mass = words = familiar = np.float32(0)
        for t in range(reading.offsets[post], reading.offsets[post + 1]):
            term, pair, cue = np.uint32(rows[2 * t] + 1), np.uint32(rows[2 * t + 1] + 1), reading.cues[t]
            out.effects[post, factor_of_cue[cue]] += entries[term, 0] + entries[pair, 0]
            mass += entries[term, 1] + entries[pair, 1]
            words += np.float32(cue <= Cue.APPEAL)
            familiar += np.float32((cue <= Cue.APPEAL) & (entries[term, 1] > 0))
        out.words[post], out.familiar[post] = words, familiar
        scale = np.float32(1 / math.sqrt(mass + PADDING))
        for factor in range(out.effects.shape[1]):
            out.effects[post, factor] *= scale


PADDING = 100.0
"""Added to every post's squared length, so that two or three known words cannot decide a score."""


@dataclass(frozen=True)
class Wording:
    keys: Array  # uint64, as `grams`
    weights: Array  # float32: the gram's coefficient times its IDF
    idf: Array  # float32

    @cached_property
    def _table(self) -> KeyTable:
        table = KeyTable(self.keys)
        table.reserve(len(self.keys))  # most look-ups miss, and a miss is quick in a sparse table
        return table

    @cached_property
    def _entries(self) -> Array:
        return np.vstack([np.zeros(2, np.float32), np.column_stack([self.weights, self.idf**2])])

    def judge(self, reading: Reading) -> Judged:
        posts = len(reading.counts)
        out = Judged(
            np.zeros((posts, len(Factor)), np.float32), np.empty(posts, np.float32), np.empty(posts, np.float32)
        )
        _judge(reading, self._table.rows(grams(reading).ravel()), self._entries, _FACTOR_OF_CUE, out)
        return out
