"""A linear model of a reply's role towards its parent, and its file. See docs/model-card.md."""

import hashlib
import io
import math
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from claimstream.models.compiled import Array, leaf
from claimstream.models.evidence import Role
from claimstream.models.keys import KeyTable, find

VERSION = 1
"""Of the file, and of the features that its keys stand for."""
SHIPPED = Path(__file__).with_name("shipped") / "stance.npz"
MOST_BYTES = 64 << 20

LEARNED = (Role.DENIES, Role.ASSERTS, Role.QUESTIONS)
"""The columns of the weights. A reply that is none of these comments."""
BIAS = np.uint64(0)
"""The key of the first row, which every reply has with the value 1."""

# Chosen with each training event left out in turn; docs/model-card.md has the reasons.
_DENIES, _ASSERTS, _QUESTIONS = (math.log(p / (1 - p)) for p in (0.35, 0.5, 0.2))


class Weights(NamedTuple):
    slots: Array  # of a KeyTable, from a feature's key to its row
    rows: Array


class StanceModel:
    """`keys` is uint64 and ascending. `weights` is float32 log-odds, with a row for each key."""

    def __init__(self, keys: Array, weights: Array) -> None:
        self.keys, self.weights = keys, weights
        self.checksum = hashlib.sha256(keys.tobytes() + weights.tobytes()).hexdigest()[:8]
        self.lookup = Weights(KeyTable(keys).slots, weights)

    def to_bytes(self) -> bytes:
        archive = io.BytesIO()
        np.savez_compressed(archive, version=VERSION, keys=self.keys, weights=self.weights)
        return archive.getvalue()

    @staticmethod
    def read(path: Path) -> "StanceModel":
        """Raises ValueError with the cause. Kernels do not check their indices, so all is checked here."""
        with path.open("rb") as file:
            content = io.BytesIO(file.read(MOST_BYTES))
        try:
            with zipfile.ZipFile(content) as archive:
                if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                    raise ValueError(f"its arrays are over the limit of {MOST_BYTES >> 20} MB")
                version, keys, weights = (
                    np.lib.format.read_array(archive.open(f"{name}.npy")) for name in ("version", "keys", "weights")
                )
        except (KeyError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"it is damaged: {error}") from None
        if version.tolist() != VERSION:
            raise ValueError(f"it has format version {version}, not {VERSION}: train it again")
        if keys.dtype != np.uint64 or keys.ndim != 1 or keys[:1].tolist() != [BIAS] or (keys[1:] <= keys[:-1]).any():
            raise ValueError("its keys have the wrong type or order")
        if weights.dtype != np.float32 or weights.shape != (len(keys), len(LEARNED)) or not np.isfinite(weights).all():
            raise ValueError("its weights have the wrong type, shape or values")
        return StanceModel(keys, np.ascontiguousarray(weights))


@cache
def shipped() -> StanceModel:
    return StanceModel.read(SHIPPED)


@leaf
def reply_role(weights: Weights, features: Array, count: int, value: float, may_deny: bool) -> tuple[Role, float]:
    """The role of a reply with the first `count` of `features`, and the probability that it denies."""
    denies = asserts = questions = 0.0
    for i in range(count):
        row = find(weights.slots, features[i])
        if row >= 0:
            denies += weights.rows[row, 0]
            asserts += weights.rows[row, 1]
            questions += weights.rows[row, 2]
    denies = denies * value + weights.rows[0, 0]
    chance = may_deny / (1 + np.exp(-denies))
    if may_deny and denies > _DENIES:
        return Role.DENIES, chance
    if asserts * value + weights.rows[0, 1] > _ASSERTS:
        return Role.ASSERTS, chance
    return Role.QUESTIONS if questions * value + weights.rows[0, 2] > _QUESTIONS else Role.COMMENTS, chance
