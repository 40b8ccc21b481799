"""The memory: statements that have been ruled on, and the search for those that a text repeats."""

import hashlib
import re
import threading
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.memory import linker
from claimstream.models.memory.cache import VectorCache
from claimstream.models.memory.checks import Check
from claimstream.models.memory.likeness import Scale
from claimstream.models.memory.linker import Candidates
from claimstream.models.memory.vectors import VectorIndex, quantise, unit
from claimstream.models.memory.words import WordIndex, spelled_out, terms

if TYPE_CHECKING:
    from claimstream.models.reading.reader import Reader

_CANDIDATES = 20
_BATCH = 256
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_LEAST_SENTENCE, _MOST_SENTENCES = 20, 4  # in characters, and in number
_unpack = msgspec.msgpack.Decoder(Check).decode


class Match(NamedTuple):
    check: Check
    match: float
    """The probability that the text repeats or denies what was checked."""
    linked: bool
    """Whether that is sure enough to show."""


def _parts(check: Check) -> tuple[str, str]:
    """Its claim, and what the publisher wrote around it. A verdict whose words were deleted has neither."""
    claim = spelled_out(check.text)
    return claim, claim and spelled_out(f"{check.title} {check.summary}")


def _digest(packed: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(packed, digest_size=8).digest()) >> 1


class Memory:
    """Any threads may put, remove and search at once. Results depend on the contents, not on their order of arrival.

    `cache` is a folder for the embeddings of fact-checks. Those of verdicts are never written there.
    """

    def __init__(self, reader: "Reader", cache: Path | None = None) -> None:
        self._reader = reader
        self._cache = VectorCache(cache, reader.encoder.name) if cache else None
        self._lock = threading.Lock()  # never held while a model runs
        self._row_of: dict[str, int] = {}
        self._packed: list[bytes] = []  # by row: half the size of the objects
        self._free: list[int] = []
        self._words, self._vectors = WordIndex(), VectorIndex(reader.encoder.dimensions)
        self.edition = 0
        """A digest of the contents, which fits a signed or unsigned 64-bit integer. 0 when there are none."""

    def __len__(self) -> int:
        return len(self._row_of)

    def get(self, check_id: str) -> Check | None:
        with self._lock:
            row = self._row_of.get(check_id)
            return None if row is None else _unpack(self._packed[row])

    def put(self, checks: Iterable[Check]) -> None:
        """Add them, or replace those with their ids. It blocks for up to 5 ms for each that is not cached."""
        remaining = iter(checks)
        while batch := list(islice(remaining, _BATCH)):
            parts = list(map(_parts, batch))
            vectors = self._embed(parts, [check.claim_id is None for check in batch])
            for check, found, vector in zip(batch, terms(list(map(" ".join, parts))), vectors, strict=True):
                packed = msgspec.msgpack.encode(check)
                with self._lock:
                    self._drop(check.id)
                    row = self._row_of[check.id] = self._free.pop() if self._free else len(self._packed)
                    self._packed[row : row + 1] = [packed]
                    self._words.add(row, found.words)
                    self._vectors.set(row, vector)
                    self.edition ^= _digest(packed)

    def remove(self, ids: Iterable[str]) -> None:
        """An id that is not here is ignored."""
        for check_id in ids:
            with self._lock:
                self._drop(check_id)

    def _drop(self, check_id: str) -> None:
        if (row := self._row_of.pop(check_id, None)) is not None:
            self._words.drop(row, terms([" ".join(_parts(_unpack(self._packed[row])))])[0].words)
            self._vectors.set(row, None)
            self.edition ^= _digest(self._packed[row])
            self._packed[row] = b""
            self._free.append(row)

    def _embed(self, parts: Sequence[tuple[str, str]], public: Sequence[bool]) -> list[Array | None]:
        """The mean of the two parts' vectors, so that a long summary does not drown the claim."""
        texts = list(map("\n".join, parts))
        codes = self._cache.get(texts) if self._cache and any(public) else [b""] * len(texts)
        new = [i for i, code in enumerate(codes) if parts[i][0] and not code]
        for i in new:
            codes[i] = quantise(self._reader.encoder.encode(list(filter(None, parts[i]))).mean(axis=0)).tobytes()
        if self._cache and (kept := {texts[i]: codes[i] for i in new if public[i]}):
            self._cache.put(kept)
        return [np.frombuffer(code, np.int8) if code else None for code in codes]

    def glance(self, texts: Sequence[str]) -> list[float]:
        """From 0 to 1, how much of each text one check has, by words alone. It runs no model."""
        found = terms(texts)
        with self._lock:
            return [self._words.most_shared(one.words) for one in found]

    def candidates(self, text: str) -> Candidates | None:
        """The checks that are nearest in words and meaning together, if there are any."""
        if not (self._row_of and (text := spelled_out(text))):
            return None
        sentences = [part for part in _SENTENCE_END.split(text) if _LEAST_SENTENCE < len(part) < len(text)]
        vectors = self._reader.encoder.encode([text, *sentences[:_MOST_SENTENCES]])
        (asked,), scale = terms([text]), Scale.of(self._reader.encoder)
        with self._lock:
            likeness = scale.likeness(self._vectors.cosines(quantise(vectors[0]), len(self._packed)))
            shared = self._words.shared(asked.words, len(self._packed))
            if not (rows := self._best(linker.nearness(likeness, shared))):
                return None
            checks, theirs = [_unpack(self._packed[row]) for row in rows], unit(self._vectors.codes(rows))
            claims = terms([spelled_out(check.text) for check in checks])
            overlaps = np.array([linker.overlap(asked, claim, self._words.weight) for claim in claims])
        sentence = scale.likeness((theirs @ vectors[len(vectors) > 1 :].T).max(axis=1))
        closeness = np.column_stack([likeness[rows], sentence, np.log1p(shared[rows])])
        return Candidates(text, checks, closeness, overlaps, scale.likeness(theirs @ theirs.T))

    def _best(self, nearness: Array) -> list[int]:
        """Ties go by content, since rows go by order of arrival."""
        cut = max(len(nearness) - _CANDIDATES, 0)
        rows = np.flatnonzero((nearness >= np.partition(nearness, cut)[cut]) & (nearness > -np.inf)).tolist()
        return sorted(rows, key=lambda row: (-nearness[row], self._packed[row]))[:_CANDIDATES]

    def search(self, text: str) -> list[Match]:
        """The best five, the best first. It blocks for 10 ms or so, and as long again for each plausible one."""
        if not (found := self.candidates(text)):
            return []
        weights = linker.shipped()
        best = linker.link(weights, found, self._reader)
        return [Match(found.checks[i], chance, chance >= weights.sure) for i, chance in best]
