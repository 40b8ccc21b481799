"""The figures by which claims are filtered and ordered."""

import math
from typing import Any

from claimstream.streams.archive.arrivals import to_ms
from claimstream.streams.records import Claim

CHATTER_BELOW = 0.5
RECENT_MS = 900_000  # the span of `Claim.recent_posts`
JUDGED = ("confirmed", "refuted")
_OPINION_BELOW = 0.5
_URGENCY = {"precedent": 2e9, "drifted": 1e9, None: 0.0}  # above any prominence


def factual(claim: Claim) -> float:
    """`checkable`, or 1 if a person has ruled on the claim, or its record is too old to have the figure."""
    return 1.0 if claim.verdict or not claim.story_id else claim.checkable


def prominence(claim: Claim) -> float:
    """How much of a story a claim is. Truth takes no part: a false story that is everywhere is a main story."""
    # Relevance can be wrong. With chatter shown, a large claim must come into sight however it was judged.
    relevant = (1 + 3 * claim.relevance) / 4
    # `checkable` leans towards "fact", and gives much opinion about a half. Its cube leaves that an eighth.
    return relevant * factual(claim) ** 3 * math.sqrt(claim.posts * max(claim.independent_sources, 0.5))


def dispute(claim: Claim) -> float:
    return claim.denials + claim.questions / 4


def growth(recent_posts: int, quiet_ms: int) -> int:
    """Posts in the last 15 minutes. A claim that has gone quiet is not published again, so its count fades here."""
    return math.ceil(recent_posts * min(max(1 - quiet_ms / RECENT_MS, 0), 1))


def standing(claim: Claim, pending: bool) -> dict[str, Any]:
    """Raises ValueError if a time or a count in it is impossible."""
    size = prominence(claim)
    doubt = 1 if claim.status == "disputed" else 4 * claim.truth * (1 - claim.truth)
    unjudged_fact = claim.status not in JUDGED and factual(claim) >= _OPINION_BELOW
    return {
        "theme": claim.theme,
        "status": claim.status,
        "chatter": claim.relevance < CHATTER_BELOW,
        "active": claim.active,
        "queued": not pending and (unjudged_fact or claim.review is not None),
        "posts": claim.posts,
        "recent_posts": claim.recent_posts,
        "first_ms": to_ms(claim.first_seen),
        "last_ms": to_ms(claim.last_seen),
        "top": size if claim.active else size / 3,
        "value": claim.value,
        "dispute": dispute(claim),
        # A verdict on a claim that has left the window is recorded, but moves no other claim.
        "review": _URGENCY[claim.review] + size * doubt * (1 if claim.active else 0.1),
    }
