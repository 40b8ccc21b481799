"""A theme's vocabulary, learned from the claims of this window and of past ones."""

import math
from typing import NamedTuple

import numpy as np

from models.compiled import Array, State, kernel, leaf
from models.evidence import Evidence
from models.keys import KeyTable, find, put
from models.text.everyday import everyday_rates, term_keys
from models.truth.em import Table
from models.truth.ledger import Ledger


class Tuning(NamedTuple):
    tp: float = 0.5
    tn: float = 0.7
    mu: float = 0.3
    ta: float = 0.45
    cap: float = 0.01
    ecap: float = 0.5
    capA: float = 0.11
    k: float = 7.0
    kk: float = 0.001
    ke: float = 0.4
    on: float = 0.6
    off: float = -2.8
    timew: float = 0.2
    mult: float = 0.85
    pr: float = 0.9
    ln: float = 0.5
    dual: float = 0.4
    gamma: float = 0.5
    nv: float = 0.25
    size: float = 0.0
    rel: float = 0.35
    tagw: float = 0.1
    ev: float = 3.0
    least: float = 0.01
    half: float = 3.0
    src: float = 0.5
    stuff: float = 0.0
    xp: float = 1.0
    second: float = 0.0
    kwseed: float = 0.0
    link: float = 0.0
    feel: float = 0.0
    tagd: float = 1.0
    sp: float = 1.0
    ride: float = 0.0
    gs: float = 0.0


T = Tuning()
_CAPACITY = 100_000
_CLAIMS = np.array([1], np.uint64)  # the ledger's key for the claims themselves; no term has it


@leaf
def _number(slots: Array, keys: Array, numbers: Array, distinct: Array) -> int:
    count = 0
    for i in range(len(keys)):
        numbers[i] = find(slots, keys[i])
        if numbers[i] < 0:
            put(slots, keys[i], np.int32(count))
            numbers[i], distinct[count] = count, keys[i]
            count += 1
    return count


@kernel
def _weigh(
    offsets: Array, term: Array, share: Array, own: Array, belief: Array, counts: Array, scale: Array, terms: Array
) -> Array:
    out = np.zeros((len(belief), 4))
    for c in range(len(belief)):
        for i in range(offsets[c], offsets[c + 1]):
            t = term[i]
            theme = max(counts[t, 1] - own[i] * belief[c], 0) * scale[1]
            background = min(max(counts[t, 0] - own[i] * (1 - belief[c]), 0) * scale[0], terms[t, 0])
            lean = share[i] * math.log((theme + terms[t, 1]) / (background + terms[t, 1]))
            out[c, 3] += lean * terms[t, 2]
            lean *= 1 - terms[t, 2]
            out[c, 0] += max(lean, 0)
            out[c, 1] += min(lean, 0)
            out[c, 2] = max(out[c, 2], lean)
    return out


class Vocabulary:
    def __init__(self, evidence: Evidence, memory: State, weight: Array, trust: Array, keyed: Array) -> None:
        self._evidence, self._memory, self._weight = evidence, memory, weight
        self._ledger = Ledger("relevance.words.", 3, _CAPACITY, int(T.half * evidence.window_ms))
        table, keys = KeyTable(), term_keys(evidence.terms)
        table.reserve(len(keys))
        term, distinct = np.empty(len(keys), np.int32), np.empty_like(keys)
        self.keys = distinct[: _number(table.slots, keys, term, distinct)]
        claims, terms = len(weight), len(self.keys)
        claim = np.repeat(np.arange(claims, dtype=np.int32), np.diff(evidence.term_offsets))
        tagged = evidence.term_tagged
        tags = np.bincount(claim, evidence.term_shares * tagged, claims)
        self.trust = trust = trust / (1 + T.stuff * np.maximum(tags - 2, 0))
        share = evidence.term_shares * np.where(tagged, trust[claim], 1)
        self.share = share**T.sp * np.where(tagged, T.tagd, 1)
        self.length = np.bincount(claim, share, claims)
        self.table = Table(claim, term, (claims, terms), share * weight[claim])
        past = self._ledger.weights(memory, np.append(self.keys, _CLAIMS), evidence.clock_ms).astype(np.float64)
        self.past, self.past_claims = past[:-1], past[-1]
        everyday = everyday_rates(self.keys)
        now = np.bincount(term, self.table.weight, terms)
        now_tagged = np.bincount(term, self.table.weight * tagged, terms)
        ever, size, old = now + self.past[:, :2].sum(1), weight.sum(), self.past_claims[:2].sum()
        self.total = size + old
        as_tag = (now_tagged + self.past[:, 2]) / np.maximum(ever, 1e-9)
        if len(evidence.keyword_terms):
            seeds = np.isin(self.keys, term_keys(evidence.keyword_terms)) * 1.0
            plain = np.bincount(claim, share * seeds[term] * ~tagged, claims)
            self.anchored = np.maximum(np.minimum(plain, keyed), keyed * trust)
        else:
            rate = np.maximum((now - 1) / (size + min(old, 50) + 1e-9), (ever - 1) / (self.total + 1e-9))
            score = np.maximum(rate - T.ev * everyday, 0) * (as_tag + T.tagw)
            top = max(score.max(initial=0), T.least)
            seeds = np.clip((score / top - T.rel) / 0.2 + 0.5, 0, 1)
            self.anchored = np.minimum(np.bincount(claim, share * seeds[term], claims), 1)
        self.seeds = seeds
        self.second = np.clip(np.bincount(claim, share * seeds[term], claims) - 1, 0, 1)
        cap = T.cap + T.ecap * everyday
        smoothing = T.k / (self.total + 1) + T.kk + T.ke * everyday
        self._terms = np.stack([cap + seeds * (T.capA - cap), smoothing, seeds], axis=1)
        self.free = np.bincount(claim, share * (1 - seeds[term]), claims)

    def __call__(self, belief: Array) -> Array:
        table, weight = self.table, self._weight
        counts = table.tally(belief) + self.past[:, :2]
        sizes = np.array([weight @ (1 - belief), weight @ belief]) + self.past_claims[:2] + 1
        words = np.array([(weight * self.free) @ (1 - belief), (weight * self.free) @ belief])
        now = np.array([weight @ (1 - belief), weight @ belief])
        mean = (words.sum() + 1) / (now.sum() + 1)
        longer = (words + 20 * mean) / (now + 20) / mean
        scale = 1 / (sizes * longer**T.mult)
        f = _weigh(self._evidence.term_offsets, table.sign, self.share, table.weight, belief, counts, scale, self._terms)
        words = (T.tp * f[:, 0] + T.tn * f[:, 1] + T.mu * f[:, 2]) * (1 + T.dual * self.anchored)
        return np.asarray(words + T.ta * f[:, 3] + T.ln * (np.log1p(self.length) - 2) + T.second * self.second)

    def remembered(self, belief: Array, leaving: Array) -> State:
        table = self.table
        rows = np.flatnonzero(leaving[table.claim])
        claim = table.claim[rows]
        weights = np.stack([1 - belief[claim], belief[claim], self._evidence.term_tagged[rows]], axis=1)
        weights *= (table.weight[rows] * leaving[claim])[:, None]
        keys = self.keys[table.sign[rows]]
        if len(rows):
            gone = self._weight * leaving
            keys, weights = np.append(keys, _CLAIMS), np.vstack([weights, [gone @ (1 - belief), gone @ belief, 0]])
        return self._ledger.added(self._memory, keys, weights, self._evidence.clock_ms)
