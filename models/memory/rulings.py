"""When a precedent decides a claim, and when the claim's own evidence stands against it."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.claims.survey import Survey
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role
from claimstream.models.memory.checks import Check
from claimstream.models.memory.recall import Recalled
from claimstream.models.truth.status import LEAST_WITNESSES
from claimstream.models.truth.tallies import WEAK_STANDING

_MOST_WORDINGS = 1024
_NEWS_MS = 86_400_000


def _time_ms(time: str | None) -> int:
    if not time:
        return UNDATED
    moment = datetime.fromisoformat(time)
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def decisive(recalled: Sequence[Recalled], first_ms: int) -> Check | None:
    """The check whose ruling a claim that began at that time takes, if all that say the same are plain and agree.

    A person confirms that something is happening. A day later the same words may be old news passed off as new.
    """
    ruled = [one.check for one in recalled if one.bearing == "same" and one.check.ruling != "unknown"]
    if {check.ruling for check in ruled} not in ({"true"}, {"false"}):
        return None
    current = (
        check
        for check in ruled
        if check.ruling == "false" or not check.claim_id or first_ms <= _time_ms(check.last_seen) + _NEWS_MS
    )
    return next(current, None)


def _fingerprints(survey: Survey, places: Array) -> Array:
    return survey.wordings["fingerprint"].take(survey.posts["wording"][places], mode="clip").astype("<u4")


def wordings_of(survey: Survey, claim: int) -> bytes:
    """As a Check's `wordings`."""
    places = survey.places_of(claim)
    return np.unique(_fingerprints(survey, places[~survey.posts["follows"][places]])[:_MOST_WORDINGS]).tobytes()


def is_contested(survey: Survey, claim: int, check: Check, recalled: Sequence[Recalled]) -> bool:
    """Whether a trusted source, or several fresh witnesses, take the other side.

    A witness is fresh if it is established, and speaks after the ruling in words that whoever ruled had not seen.
    """
    places = survey.places_of(claim)
    posts = survey.posts.take(places)
    against = survey.reports["decides"][places] & (
        posts["role"] == Role.DENIES if check.ruling == "true" else posts["role"] <= Role.REPEATS
    )
    if (against & survey.trusted[posts["source"]]).any():
        return True
    since_ms = _time_ms(check.last_seen if check.claim_id else check.date)
    seen = np.frombuffer(b"".join(one.check.wordings for one in recalled), "<u4")
    fresh = against & ~posts["echo"] & (posts["role"] != Role.REPEATS) & (posts["standing"] >= WEAK_STANDING)
    fresh &= ~survey.sources["anonymous"][posts["source"]] & (posts["time_ms"] >= since_ms)
    fresh &= posts["follows"] | ~np.isin(_fingerprints(survey, places), seen[seen != 0])
    return int(np.count_nonzero(fresh)) >= LEAST_WITNESSES
