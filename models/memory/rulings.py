"""When a precedent decides a claim, and when the claim's own evidence stands against it."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.claims.survey import Survey
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role
from claimstream.models.matching.copies import fingerprint
from claimstream.models.memory.checks import Check
from claimstream.models.memory.recall import Recalled
from claimstream.models.text.tokens import tokenise
from claimstream.models.truth.status import LEAST_WITNESSES
from claimstream.models.truth.tallies import WEAK_STANDING
from claimstream.models.window.strings import StringColumn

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


def wordings_of(survey: Survey, texts: StringColumn, claim: int, judged: int) -> bytes:
    """As a Check's `wordings`: that of the `judged` place, then those of its claim, its story and the whole window."""
    starts = np.flatnonzero(~survey.posts["follows"] & survey.posts["has_text"])
    if not len(starts):
        return b""
    claims = survey.survivor[survey.posts["claim"][starts]]
    nearest = np.lexsort((survey.stories[claims] != survey.stories[claim], claims != claim))
    # A wording's row gives up its fingerprint when the words come back, so they are read again.
    places = np.append(max(judged, 0), starts[nearest[: 2 * _MOST_WORDINGS]])
    tokens = tokenise(texts.take(survey.rows[places]))
    found = [int(fingerprint(tokens, n)) & 0xFFFFFFFF for n in range(len(places))]
    return np.array([found[0] * (judged >= 0), *list(dict.fromkeys(found[1:]))[:_MOST_WORDINGS]], "<u4").tobytes()


def has_judged_words(survey: Survey, claim: int, check: Check) -> bool:
    """Whether one of the claim's posts asserts word for word what a verdict judged."""
    places, judged = survey.places_of(claim), int.from_bytes(check.wordings[:4], "little")
    places = places[~survey.posts["follows"][places] & (survey.posts["role"][places] <= Role.REPEATS)]
    return bool(judged and judged in _fingerprints(survey, places))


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
    read, confirmed = survey.readings(places)
    return int(np.count_nonzero(fresh & (confirmed | ~read))) >= LEAST_WITNESSES
