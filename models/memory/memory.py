"""The memory: statements that have been ruled on, and the search for those that a text repeats."""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.memory.cache import VectorCache
from claimstream.models.memory.checks import Check
from claimstream.models.memory.vectors import VectorIndex, quantise
from claimstream.models.memory.words import WordIndex, terms
from claimstream.models.reading.cleaning import clean

if TYPE_CHECKING:
    from claimstream.models.reading.reader import Reader

BEST = 5
_BATCH = 256
_unpack = msgspec.msgpack.Decoder(Check).decode


class Match(NamedTuple):
    check: Check
    match: float
    """The probability that the text repeats or denies what was checked."""
    linked: bool
    """Whether that is sure enough to show."""


def _wording(check: Check) -> str:
    return clean(f"{check.text} {check.title}")


def _digest(packed: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(packed, digest_size=8).digest()) >> 1


class Memory:
    """Any threads may put, remove and search at once. Results depend on the contents, not on their order of arrival.

    `cache` is a folder for the embeddings of fact-checks. Those of verdicts are never written there.
    """

    def __init__(self, reader: "Reader", cache: Path | None = None) -> None:
        self._encoder = reader.encoder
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
        """Add them, or replace those with their ids. It blocks for about 2 ms for each text that is not cached."""
        remaining = iter(checks)
        while batch := list(islice(remaining, _BATCH)):
            wordings = list(map(_wording, batch))
            vectors = self._embed(wordings, [check.claim_id is None for check in batch])
            for check, words, vector in zip(batch, terms(wordings), vectors, strict=True):
                packed = msgspec.msgpack.encode(check)
                with self._lock:
                    self._drop(check.id)
                    row = self._row_of[check.id] = self._free.pop() if self._free else len(self._packed)
                    self._packed[row : row + 1] = [packed]
                    self._words.add(row, words)
                    self._vectors.set(row, vector)
                    if not check.text:  # a verdict whose words were deleted matches nothing
                        self._vectors.clear(row)
                    self.edition ^= _digest(packed)

    def remove(self, ids: Iterable[str]) -> None:
        """An id that is not here is ignored."""
        for check_id in ids:
            with self._lock:
                self._drop(check_id)

    def _drop(self, check_id: str) -> None:
        if (row := self._row_of.pop(check_id, None)) is not None:
            self._words.drop(row, terms([_wording(_unpack(self._packed[row]))])[0])
            self._vectors.clear(row)
            self.edition ^= _digest(self._packed[row])
            self._packed[row] = b""
            self._free.append(row)

    def _embed(self, texts: Sequence[str], public: Sequence[bool]) -> list[Array]:
        cached = self._cache.get(texts) if self._cache and any(public) else [None] * len(texts)
        codes = [
            known or quantise(self._encoder.encode([text])).tobytes() for text, known in zip(texts, cached, strict=True)
        ]
        if self._cache and (new := [i for i, known in enumerate(cached) if public[i] and not known]):
            self._cache.put([texts[i] for i in new], [codes[i] for i in new])
        return [np.frombuffer(code, np.int8) for code in codes]

    def search(self, text: str) -> list[Match]:
        """The best five, best first."""
        if not (self._row_of and (text := clean(text))):
            return []
        query, (words,) = quantise(self._encoder.encode([text]))[0], terms([text])
        with self._lock:
            rows = len(self._packed)
            scores = self._vectors.cosines(query, rows) + self._words.scores(words, rows) / 20
            best = np.argpartition(-scores, min(BEST, rows) - 1)[:BEST]
            found = [(float(scores[row]), _unpack(self._packed[row])) for row in best if scores[row] > 0]
        found.sort(key=lambda pair: (-pair[0], pair[1].id))
        chances = [float(1 / (1 + np.exp(10 * (0.75 - score)))) for score, _ in found]
        return [Match(check, chance, chance >= 0.5) for chance, (_, check) in zip(chances, found, strict=True)]
