"""What this project trained on top of the pretrained pair model. docs/model-card.md has the method."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.reading.cleaning import clean
from claimstream.models.reading.relations import Pair

SHIPPED = Path(__file__).with_name("shipped") / "tuning.npz"
"""`NAME.up` and `NAME.down`, whose product is added to a matrix; a new `classifier`; and `time`, for `settle`."""


def tuned(tensors: Mapping[str, Array], tuning: Mapping[str, Array]) -> dict[str, Array]:
    changed = {name: tuning[name] for name in ("classifier.weight", "classifier.bias")}
    for name in (name.removesuffix(".up") for name in tuning if name.endswith(".up")):
        change = tuning[f"{name}.up"].astype(np.float32) @ tuning[f"{name}.down"].astype(np.float32)
        changed[f"{name}.weight"] = tensors[f"{name}.weight"] + change
    return {**tensors, **changed}


def prompt(pair: Pair) -> tuple[str, str]:
    """The premise and the hypothesis."""
    return ("Reply: " if pair.reply else "") + clean(pair.post), clean(pair.claim)


def settle(logits: Array, minutes: Array, time: Array) -> Array:
    """The probability of each relation, from the network's five answers.

    A contrary state denies the claim if it is close in time, and otherwise updates it. `time` is the logistic curve of
    that chance over log minutes. By the same curve, what came long before a claim is no update of it.
    """
    answers = np.exp(logits - logits.max(axis=1, keepdims=True))
    same, denies, updates, other, contrary = (answers / answers.sum(axis=1, keepdims=True)).T
    distant = 1 / (1 + np.exp(-time[0] * np.log1p(np.abs(minutes)) - time[1]))
    stale = np.where(minutes < 0, distant * (updates + contrary), 0)
    updates = np.where(minutes < 0, updates * (1 - distant), updates + contrary * distant)
    return np.stack([same, denies + contrary * (1 - distant), updates, other + stale], axis=1).astype(np.float32)
