"""A claim's status, and in words what it rests on."""

import numpy as np

from models.compiled import Array
from models.evidence import Status


def decide(truth: Array, verdicts: Array) -> Array:
    rules = [verdicts > 0, verdicts < 0, truth >= 0.9, truth <= 0.1]
    return np.select(rules, [Status.CONFIRMED, Status.REFUTED, Status.LIKELY_TRUE, Status.LIKELY_FALSE]).astype(np.int8)


def explain(status: Array, grounds: Array) -> list[str]:
    """A sentence for each claim. `grounds` holds the same claims' rows of `Estimates.grounds`."""
    return [f"{asserts} sources assert it and {denies} deny it." for asserts, denies in grounds.tolist()]
