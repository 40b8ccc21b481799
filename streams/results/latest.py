"""Which of a long series of records are the last of their keys, found with the keys on disk."""

import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.window.spool import release_pages, spooled

_RUN = 1 << 16
_COMPARED = 1 << 19  # keys that are in memory together


class Latest:
    """Keys are int64 hashes. Memory does not grow with the records, but for the answer's byte each.

    >>> latest = Latest()
    >>> latest.add(np.array([7, 8, 7, 8]), np.array([True, True, True, False]))
    >>> latest.kept().tolist()
    [False, False, True, False]
    """

    def __init__(self, run: int = _RUN, compared: int = _COMPARED) -> None:
        self._run, self._compared = run, compared
        self._recent: list[tuple[Array, Array]] = []
        self._runs: list[tuple[Array, Array]] = []  # sorted keys, and for each twice its place, plus 1 if it is present
        self._count = self._in_runs = 0

    def add(self, keys: Array, present: Array) -> None:
        """A record that is not `present` is a tombstone."""
        if len(keys):
            self._recent.append((keys, present))
            self._count += len(keys)
        if self._count - self._in_runs >= self._run:
            self._seal()

    def _seal(self) -> None:
        keys, present = map(np.concatenate, zip(*self._recent, strict=True))
        order = np.argsort(keys)
        self._runs.append((spooled(keys[order]), spooled(2 * (self._in_runs + order) + present[order])))
        self._recent, self._in_runs = [], self._count

    def kept(self) -> Array:
        """By record, whether it is present and the last of its key."""
        if self._recent:
            self._seal()
        keep, ranges = np.zeros(self._count, np.bool_), -(-self._count // self._compared)
        limits, cuts = np.array([2**64 * n // ranges - 2**63 for n in range(1, ranges)], np.int64), []
        for keys, _ in self._runs:
            cuts.append([0, *keys.searchsorted(limits).tolist(), len(keys)])
            release_pages()
        for n in range(ranges):
            parts = [[column[at[n] : at[n + 1]] for column in run] for run, at in zip(self._runs, cuts, strict=True)]
            keys, marks = map(np.concatenate, zip(*parts, strict=True))
            release_pages()
            order = np.argsort(keys)
            firsts = np.flatnonzero(np.diff(keys[order], prepend=~keys[order[:1]]))
            last = np.maximum.reduceat(marks[order], firsts)
            keep[last >> 1] = last & 1
        return keep
