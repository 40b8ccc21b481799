"""The probability that a text states a fact that could be checked, from a linear model. See docs/model-card.md."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from claimstream.models.compiled import Array, leaf
from claimstream.models.statements.features import MOST_FEATURES, SLOT_BITS, write_features
from claimstream.models.text.characters import classify

VERSION = 1
"""Of the file, and of the features that its slots stand for."""
SHIPPED = Path(__file__).with_name("shipped") / "checkable.npz"


class CheckableModel(NamedTuple):
    weights: Array  # int8 by slot, so that they stay in the processor's cache
    step: float  # the log-odds of one unit of weight
    bias: float

    def to_bytes(self) -> bytes:
        archive = io.BytesIO()
        np.savez_compressed(archive, version=VERSION, **self._asdict())
        return archive.getvalue()


@cache
def shipped() -> CheckableModel:
    with np.load(SHIPPED) as file:
        if file["version"] != VERSION or file["weights"].shape != (1 << SLOT_BITS,):
            raise ValueError(f"{SHIPPED} was built for other features: rebuild it")
        return CheckableModel(file["weights"], float(file["step"]), float(file["bias"]))


def characters(texts: Sequence[str]) -> tuple[Array, Array]:
    """The classified characters of any texts, each ended by a NUL, and where each text starts and the last ends."""
    joined = "\0".join(texts) + "\0"
    try:
        chars = classify(joined)
    except UnicodeEncodeError:  # half of a surrogate pair
        chars = classify(joined.encode(errors="replace").decode())
    return chars, np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)


@leaf
def probability(model: CheckableModel, chars: Array, start: int, end: int, slots: Array) -> Any:
    """Of the characters from `start` to `end`. `slots` is room for `MOST_FEATURES`."""
    count, value = write_features(chars, start, end, slots)
    if not value:
        return 0.5
    total = 0
    for i in range(count):
        total += model.weights[slots[i]]
    return 1 / (1 + np.exp(-model.bias - model.step * value * total))


@leaf
def _score_all(model: CheckableModel, chars: Array, starts: Array, slots: Array, scores: Array) -> None:
    for text in range(len(scores)):
        scores[text] = probability(model, chars, starts[text], starts[text + 1] - 1, slots)


def checkable(texts: Sequence[str], model: CheckableModel | None = None) -> Array:
    """A float32 for each text. It is 0.5 for one that is mostly in another script than Latin.

    >>> (checkable(["The harbour bridge is closed", "Praying for everyone, so sad"]) >= 0.5).tolist()
    [True, False]
    """
    scores = np.empty(len(texts), np.float32)
    _score_all(model or shipped(), *characters(texts), np.empty(MOST_FEATURES, np.uint32), scores)
    return scores
