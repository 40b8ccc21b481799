"""How statuses stood between the refreshes of a file, which are half a window apart.

It estimates the window again without its later posts. Grouping and readings stay as they are now.
"""

import numpy as np
from msgspec.structs import replace

from claimstream.models.batch import UNDATED
from claimstream.models.claims.ids import claim_ids, claim_key
from claimstream.models.claims.survey import Survey
from claimstream.models.evidence import Status
from claimstream.streams.engine.annotations import Known
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.columns import STATUSES, Keyed, rounded
from claimstream.streams.engine.theme_state import ThemeState
from claimstream.streams.records import Alert, Change
from claimstream.streams.records.times import iso_times

_MOST_STEPS, _MOST_POSTS = 24, 1_000_000  # for each refresh: the estimates, and the posts in all of them


def _known_by(known: Known, time: str) -> Known:
    """The fact-checks that had been published. A verdict has a time of its own."""
    recollections = {
        key: replace(found, recalled=tuple(one for one in found.recalled if (one.check.date or "") <= time))
        for key, found in known.recollections.items()
    }
    return Known((), recollections, known.statements)


class History:
    def __init__(self, claims: ClaimsStage) -> None:
        self._claims = claims
        self._told_ms: dict[str, int] = {}  # by theme
        self._latest: dict[str, Change] = {}  # by claim, unless it is unverified

    def up_to_now(self, theme: str) -> Keyed[Change]:
        """The changes since the last call, in steps of equally many posts."""
        state = self._claims.themes[theme]
        times = state.window["posts"]["time_ms"]
        steps = min(_MOST_STEPS, _MOST_POSTS // max(len(times), 1))
        times = times[times > self._told_ms.get(theme, UNDATED)]
        if state.expires:  # more is to come, and a wrong date must not put it in the past
            times = times[times <= state.clock_ms]
        if not (len(times) and steps):
            return []
        moments = np.unique(np.quantile(times, np.linspace(0, 1, steps + 1)[1:], method="lower"))
        self._told_ms[theme] = int(moments[-1])
        return [(f"{one.claim_id}/{one.at}", one) for at_ms in moments.tolist() for one in self._at(state, at_ms)]

    def _at(self, state: ThemeState, at_ms: int) -> list[Change]:
        survey, at = Survey(state.window, at_ms, looking_back=True), iso_times(np.array([at_ms]))[0] or ""
        survey.count(state.trust)
        staying = np.zeros(len(survey.posts), np.bool_)
        found, noted = state.assess(survey, state.window["centroids"], staying, True, _known_by(state.known(), at))
        keys = np.array([claim_key(id_) for id_ in self._latest], np.uint64)
        rows = np.flatnonzero(
            ((found.status != Status.UNVERIFIED) | np.isin(survey.claims["key"], keys)) & ~survey.merged
        )
        columns = claim_ids(survey.claims["key"][rows]), STATUSES[found.status[rows]], rounded(found.truth[rows])
        changes = [
            Change(id_, state.theme.name, at, status, truth, basis)
            for id_, status, truth, basis in zip(*columns, noted.explanations(found, rows), strict=True)
            if id_ not in self._latest or self._latest[id_].status != status
        ]
        self._latest |= {change.claim_id: change for change in changes}
        self._latest = {id_: change for id_, change in self._latest.items() if change.status != "unverified"}
        return changes

    def dated(self, alerts: Keyed[Alert]) -> Keyed[Alert]:
        """An alert of a dispute or a precedent takes the time when its claim got its status."""

        def since(alert: Alert) -> Alert:
            change = self._latest.get(alert.claim_id)
            flagged = alert.kind in ("disputed", "precedent") and change and change.status != "likely_true"
            return replace(alert, at=change.at) if change and flagged else alert

        return [(key, alert and since(alert)) for key, alert in alerts]
