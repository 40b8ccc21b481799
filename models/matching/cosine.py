"""The default matcher: the cosine of weighted terms, with names, numbers, negation and time taken into account."""

from typing import Any, NamedTuple

import numpy as np

from claimstream.models.compiled import Array, State, leaf
from claimstream.models.keys import NO_KEY
from claimstream.models.matching.copies import SHINGLES, is_pasted
from claimstream.models.matching.index import Index, count_terms, new_index, post_claim, rarity, shortlist
from claimstream.models.matching.match import Match
from claimstream.models.matching.statements import (
    HASHTAG,
    LINK,
    NAME,
    add_statement,
    contradicts,
    is_central,
    numbers_differ,
    place_of,
    shared_terms,
)
from claimstream.models.text.tokens import Tokens
from claimstream.models.window.tables import Moment

JOIN, MERGE = 0.29, 0.37
"""How alike a statement must be to a claim to join it, and two claims to be one."""

_TAG_WEIGHT = np.float32(0.7)  # of a hashtag or a link: many stories share the first, and the second is often unique
_FADING_MS = 3_600_000  # this long after a claim's last post, likeness to it is halfway to `_FADED` times itself
_FADED = 0.5
_NAME_TOLERANCE = 0.05  # a clash of names that weighs much less than this hardly matters


class CosineMatcher(NamedTuple):
    terms: Index
    shingles: Array

    @classmethod
    def new(cls) -> "CosineMatcher":
        return cls(new_index(), np.zeros(SHINGLES, np.uint32))

    def prepare(self, arrivals: Array) -> None:
        """It takes posts as they are read."""

    def state(self) -> State:
        return {"postings": self.terms.postings, "frequency": self.terms.frequency, "shingles": self.shingles}


@leaf
def _weight(frequency: Array, statement: Any, k: int) -> Any:
    kind = _TAG_WEIGHT if statement["marks"][k] & (HASHTAG | LINK) else np.float32(1)
    return kind * statement["count"][k] * rarity(frequency, statement["term"][k])


@leaf
def _weigh(frequency: Array, statement: Any, weights: Array) -> None:
    """Put the statement's unit vector in `weights`."""
    square = np.float32(1e-9)
    for k in range(statement["size"]):
        weights[k] = _weight(frequency, statement, k)
        square += weights[k] ** 2
    for k in range(statement["size"]):
        weights[k] /= np.sqrt(square)


@leaf
def _likeness(frequency: Array, statement: Any, weights: Array, centroid: Any) -> float:
    """The cosine, cut down where each names a place or person that the other does not.

    One shared word is never enough for a longer statement, and two count half: they are often a set phrase.
    """
    shared = shared_terms(statement, centroid)
    if shared < min(2, max(statement["size"], centroid["size"])):
        return 0.0
    dot, square, linked = 0.0, 1e-9, False
    ours = theirs = agreed = 0.0  # squared weight of the names that only one has, and of those that both have
    for i in range(statement["size"]):
        if statement["marks"][i] & NAME and is_central(statement, i):
            ours += weights[i] ** 2 * (place_of(centroid, statement["term"][i]) < 0)
    for k in range(centroid["size"]):
        weight = _weight(frequency, centroid, k)
        square += weight * weight
        i = place_of(statement, centroid["term"][k])
        if i >= 0:
            dot += weight * weights[i]
            linked |= centroid["marks"][k] & LINK != 0
            if (centroid["marks"][k] | statement["marks"][i]) & (NAME | LINK):
                agreed += weight * weights[i]
        elif centroid["marks"][k] & NAME and is_central(centroid, k):
            theirs += weight * weight
    if shared == 2 and not linked:
        dot /= 2
    clash = min(ours, theirs / square)
    return float(dot / np.sqrt(square) * (1 - clash / (clash + agreed / np.sqrt(square) + _NAME_TOLERANCE)))


@leaf
def _best(terms: Index, claims: Array, centroids: Array, statement: Any, moment: Moment) -> tuple[int, float, int, int]:
    """The best claim to join and its likeness, the second best, and a rival by number. -1 where there is none."""
    _weigh(terms.frequency, statement, terms.weights)
    best = second = rival = -1
    best_likeness = second_likeness = JOIN - 1e-6
    rival_likeness = MERGE
    for k in range(shortlist(terms, claims, statement, moment)):
        claim = terms.candidates[k]
        likeness = _likeness(terms.frequency, statement, terms.weights, centroids[claim])
        if likeness > second_likeness:
            idle_ms = max(moment.time_ms - claims[claim]["last_ms"], 0)
            likeness *= _FADED + (1 - _FADED) * _FADING_MS / (_FADING_MS + idle_ms)
            if numbers_differ(statement, centroids[claim]):
                if likeness > rival_likeness:
                    rival, rival_likeness = claim, likeness
                continue
        if likeness > best_likeness:
            best, best_likeness, second, second_likeness = claim, likeness, best, best_likeness
        elif likeness > second_likeness:
            second, second_likeness = claim, likeness
    return best, best_likeness, second, rival if rival_likeness > best_likeness else -1


@leaf
def _say_the_same(terms: Index, a: Any, b: Any) -> bool:
    _weigh(terms.frequency, a, terms.weights)
    alike = _likeness(terms.frequency, a, terms.weights, b) >= MERGE
    return alike and not numbers_differ(a, b) and not contradicts(a, b)


@leaf
def match(matcher: Any, claims: Array, centroids: Array, statement: Any, moment: Moment) -> Match:
    terms = matcher.terms
    count_terms(terms.frequency, statement, 1)
    claim, likeness, second, rival = _best(terms, claims, centroids, statement, moment)
    if claim < 0:
        return Match(-1, likeness, False, -1, rival)
    opposed = contradicts(statement, centroids[claim])
    if opposed or claims[claim]["judged"]:
        post_claim(terms.postings, centroids[claim], claim)
        return Match(claim, likeness, opposed, -1, rival)
    add_statement(centroids[claim], statement)
    post_claim(terms.postings, statement, claim)
    converged = second >= 0 and _say_the_same(terms, centroids[claim], centroids[second])
    return Match(claim, likeness, False, second if converged else -1, rival)


@leaf
def is_copy(matcher: Any, tokens: Tokens, text: int, side: Any, source_key: Any, reused: bool, statement: Any) -> bool:
    pasted = side != NO_KEY and is_pasted(matcher.shingles, tokens, text, side, source_key)
    if pasted and statement["size"]:
        count_terms(matcher.terms.frequency, statement, -1)  # or a flood of copies would make its own words worthless
    return bool(pasted or reused)
