"""How likely it is that a text repeats or denies each of its candidates. docs/model-card.md has the method."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.memory.checks import Check
from claimstream.models.memory.words import Terms
from claimstream.models.reading.relations import Pair, Relation

if TYPE_CHECKING:
    from claimstream.models.reading.reader import Reader

VERSION = 1
"""Of the file, and of the features that its weights stand for."""
SHIPPED = Path(__file__).with_name("shipped") / "linker.json"
BEST = 5
PLAUSIBLE = 0.03
"""A candidate that is less likely than this at a glance is not read."""

_ONE_STATEMENT = 1.2
"""Two checks that are this alike are no rivals: several publishers check one rumour."""


class Candidates(NamedTuple):
    """`closeness` has a row for each check: the likeness of the text, that of its best sentence, and the log of the
    weight of shared words. `overlaps` has each one's `overlap`, and `alike` their likeness to one another."""

    text: str
    checks: list[Check]
    closeness: Array
    overlaps: Array
    alike: Array


class Curve(msgspec.Struct):
    """A probability from features, through one small layer of tanh."""

    inner: list[list[float]]
    offsets: list[float]
    outer: list[float]
    bias: float

    def __call__(self, features: Array) -> Array:
        return np.asarray(1 / (1 + np.exp(-np.tanh(features @ self.inner + self.offsets) @ self.outer - self.bias)))


class Ranking(msgspec.Struct):
    weights: list[float]  # for `closeness`
    nothing: float  # the score of "none of these": a rival that even a memory of one has


class Weights(msgspec.Struct):
    version: int
    ranking: Ranking
    glance: Curve
    reading: Curve
    sure: float


@cache
def shipped() -> Weights:
    weights = msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)
    if weights.version != VERSION:
        raise ValueError(f"{SHIPPED} was built for other features: rebuild it")
    return weights


def nearness(likeness: Array, shared: Array) -> Array:
    """What picks the candidates. It need only be roughly the ranking."""
    return np.asarray(likeness + 0.4 * np.log1p(shared))


def overlap(asked: Terms, claim: Terms, weight: Callable[[Iterable[int]], float]) -> list[float]:
    """How much of each the other covers, the names that each lacks and that they share, and their numbers and sizes."""
    both = weight(asked.words & claim.words)
    names = claim.names - asked.words, asked.names - claim.words, claim.names & asked.words
    return [
        *(both / (weight(side.words) + 0.5) for side in (claim, asked)),
        *(math.log1p(weight(some)) for some in names),
        bool(claim.numbers - asked.words and asked.numbers - claim.words),
        *(math.log1p(len(side.words)) for side in (asked, claim)),
    ]


def at_a_glance(ranking: Ranking, found: Candidates) -> tuple[Array, Array]:
    """Which are the best five, and their features. The last say how far each leads its rivals."""
    scores = found.closeness @ ranking.weights - ranking.nothing
    best = np.argsort(-scores, kind="stable")[:BEST]
    rivals = (found.alike[best] < _ONE_STATEMENT) & (best[:, None] != np.arange(len(scores)))
    lead = scores[best] - np.log1p(rivals @ np.exp(scores))
    return best, np.column_stack([found.closeness[best], found.overlaps[best], lead, np.logaddexp(0, -lead)])


def as_read(found: Candidates, best: Array, features: Array, chances: Array, reader: "Reader") -> tuple[Array, Array]:
    """Which of the best were worth reading and could be read, and their features with the log-odds of the relations."""
    places = np.flatnonzero(chances >= PLAUSIBLE)
    claims = [found.checks[i].text for i in best[places]]
    readable = reader.can_read(claims) & (bool(claims) and reader.can_read([found.text])[0])
    relations = np.log(reader.relate([Pair(found.text, claims[i]) for i in np.flatnonzero(readable)]) + 1e-3)
    odds = relations[:, : Relation.OTHER] - relations[:, Relation.OTHER :]
    return places[readable], np.column_stack([features[places[readable]], odds])


def link(weights: Weights, found: Candidates, reader: "Reader") -> list[tuple[int, float]]:
    """The best five of the candidates, the likeliest first, each with its probability."""
    best, features = at_a_glance(weights.ranking, found)
    chances = weights.glance(features)
    read, features = as_read(found, best, features, chances, reader)
    chances[read] = weights.reading(features)
    return sorted(zip(best.tolist(), chances.tolist(), strict=True), key=lambda pair: -pair[1])
