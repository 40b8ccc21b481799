"""What outlives the window: weights by key that fade with event time, in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.compiled import Array, State, leaf

_RECENT_KEYS = 2048
_FORGOTTEN = 0.01
_NEAR = 16
_MERGED_KEYS = 1 << 15

_Level = tuple[Array, Array, float]
"""Sorted keys, their weights, and how far those have faded."""


@leaf
def _add_found(stored: Array, weights: Array, fading: float, keys: Array, out: Array) -> None:
    """Keys are hashes, so a key's value says nearly where it is: that saves most of a binary search's cache misses."""
    size = len(stored)
    density = size / 2.0**64
    for k in range(len(keys)):
        key = keys[k]
        guess = min(int(key * density), size - 1)
        for _ in range(2):
            guess = min(max(guess + int((float(key) - float(stored[guess])) * density), 0), size - 1)
        low, high = max(guess - _NEAR, 0), min(guess + _NEAR, size - 1)
        if key < stored[low] or key > stored[high]:
            low, high = 0, size - 1
        while low < high:
            middle = (low + high) // 2
            if stored[middle] < key:
                low = middle + 1
            else:
                high = middle
        if stored[low] == key:
            for column in range(out.shape[1]):
                out[k, column] += fading * weights[low, column]


def _summed(parts: Sequence[_Level]) -> tuple[Array, Array, Array]:
    """The keys that are not forgotten, their weights, and the total of each."""
    keys = np.concatenate([keys for keys, _, _ in parts])
    order = np.argsort(keys, kind="stable")  # linear, as the parts are sorted runs
    keys = keys[order]
    firsts = np.diff(keys, prepend=~keys[:1]) != 0
    rows = np.empty(len(keys), np.intp)
    rows[order] = np.cumsum(firsts) - 1
    faded = np.concatenate([weights * np.float32(fading) for _, weights, fading in parts])
    columns = [np.bincount(rows, column).astype(np.float32) for column in faded.T]
    totals = np.sum(columns, axis=0)
    kept = np.flatnonzero(totals > _FORGOTTEN)
    return keys[firsts][kept], np.stack([column[kept] for column in columns], axis=1), totals[kept]


@dataclass(frozen=True, slots=True)
class Ledger:
    """How one set of records is kept in an estimate's memory, under names that start with `prefix`.

    Each key has `width` weights, none negative. Past `capacity` keys, the lightest are forgotten. Additions gather
    in a small level that is merged into the large one when it fills, so a small addition never copies a large ledger.

    >>> ledger = Ledger("words.", width=1, capacity=100, half_life_ms=1000)
    >>> memory = ledger.added({}, np.array([7, 7], np.uint64), np.ones((2, 1)), now_ms=0)
    >>> ledger.weights(memory, np.array([7, 8], np.uint64), now_ms=2000).tolist()
    [[0.5], [0.0]]
    """

    prefix: str
    width: int
    capacity: int
    half_life_ms: int

    def _levels(self, memory: State, now_ms: int, *levels: str) -> list[_Level]:
        found = []
        for level in levels:
            name = self.prefix + level
            if len(memory.get(f"{name}.keys", ())):
                as_of_ms = int(memory[f"{name}.as_of_ms"][0])
                elapsed_ms = 0 if as_of_ms == UNDATED else max(now_ms - as_of_ms, 0)
                found.append(
                    (memory[f"{name}.keys"], memory[f"{name}.weights"], 0.5 ** (elapsed_ms / self.half_life_ms))
                )
        return found

    def weights(self, memory: State, keys: Array, now_ms: int) -> Array:
        """float32[len(keys), width]; zeros for a key that has no record."""
        out = np.zeros((len(keys), self.width), np.float32)
        for level in self._levels(memory, now_ms, "old", "recent"):
            _add_found(*level, np.ascontiguousarray(keys, np.uint64), out)
        return out

    def added(self, memory: State, keys: Array, weights: Array, now_ms: int) -> State:
        """This ledger's entries of the next memory. `keys` may repeat. Arrays that do not change are shared."""
        entries = {name: array for name, array in memory.items() if name.startswith(self.prefix)}
        if not len(keys):
            return entries
        recent = f"{self.prefix}recent."
        spills = len(keys) + len(entries.get(recent + "keys", ())) > min(_RECENT_KEYS, self.capacity)
        parts = self._levels(memory, now_ms, *(("old", "recent") if spills else ("recent",)))
        order = np.argsort(keys)
        parts.append((keys[order], weights[order].astype(np.float32), 1.0))
        keys, weights = self._merged(parts)
        name = f"{self.prefix}old." if spills else recent
        entries = {other: array for other, array in entries.items() if not other.startswith(recent)}
        return entries | {name + "keys": keys, name + "weights": weights, name + "as_of_ms": np.array([now_ms])}

    def _merged(self, parts: list[_Level]) -> tuple[Array, Array]:
        """A range of keys at a time, as summing takes several times the memory of what is summed."""
        ranges = -(-sum(len(keys) for keys, _, _ in parts) // _MERGED_KEYS)
        limits = np.array([2**64 * n // ranges for n in range(1, ranges)], np.uint64)
        pieces = []
        for keys, weights, fading in parts:
            cuts = keys.searchsorted(limits)
            pieces.append(zip(np.split(keys, cuts), np.split(weights, cuts), repeat(fading)))
        keys, weights, totals = map(np.concatenate, zip(*map(_summed, zip(*pieces, strict=True)), strict=True))
        if len(keys) <= self.capacity:
            return keys, weights
        kept = np.sort(np.argpartition(-totals, self.capacity)[: self.capacity])
        return keys[kept], weights[kept]
