"""The policy of what to publish: a record goes out again when a count or a status changes, or an estimate moves."""

from dataclasses import dataclass

import numpy as np

from claimstream.models.claims.assessment import Assessment
from claimstream.models.claims.surges import PAUSE_MS
from claimstream.models.claims.survey import REPRESENTATIVE
from claimstream.models.compiled import Array, State, grown, leaf, raw_copy
from claimstream.models.evidence import Status
from claimstream.models.keys import combine
from claimstream.models.window.tables import CREDIBILITY, POSTS
from claimstream.models.window.window import Kept

MATERIAL = 0.01
"""How far an estimate may be from the one that was last published."""

CLAIM = np.dtype(
    [
        ("digest", np.uint64),
        ("story", np.uint64),
        ("relevance", np.float32),
        ("truth", np.float32),
        ("status", np.int8),
        ("leaned", np.int8),
    ],
    align=True,
)
"""As last published. `leaned` is the last status that was on either side."""

_FIGURES = ("reliability", "awareness", "track_record")
SOURCE = np.dtype([("digest", np.uint64), *((name, np.float32) for name in _FIGURES)], align=True)

_UNKNOWN, _RETRACTED = np.uint64(0), np.uint64(1)  # as digests
_LEANS = np.zeros(len(Status), np.int8)
_LEANS[[Status.LIKELY_TRUE, Status.CONFIRMED]], _LEANS[[Status.LIKELY_FALSE, Status.REFUTED]] = 1, -1


@leaf
def _absorb(digests: Array, column: Array) -> None:
    for row in range(len(digests)):
        digests[row] = combine(digests[row], column[row])


def _digests(*columns: Array) -> Array:
    digests = np.full(len(columns[0]), 2, np.uint64)
    for column in columns:
        _absorb(
            digests, column.astype(np.uint64) if column.dtype.kind == "u" else column.astype(np.int64).view(np.uint64)
        )
    return digests


def _moved(new: Array, published: Array) -> Array:
    return np.asarray((np.abs(new - published) >= MATERIAL) | ((new >= 0.5) != (published >= 0.5)))


def _alerting(surges: Array, stories: Array, worthy: Array) -> Array:
    """A surge has an alert while its claim is relevant, unless its story has had one within the hour."""
    alerting, last_ms = worthy[surges["claim"]], dict[int, int]()
    for n in np.flatnonzero(alerting).tolist():
        story, start_ms = int(stories[surges[n]["claim"]]), int(surges[n]["start_ms"])
        alerting[n] = story not in last_ms or abs(start_ms - last_ms[story]) >= PAUSE_MS
        if alerting[n]:
            last_ms[story] = start_ms
    return np.asarray(alerting)


@dataclass(frozen=True)
class Changes:
    """Rows of the window, and what will have been published once their records are out."""

    claims: Array  # bool by claim: it is due, as a record if it `exists` and otherwise as a tombstone
    exists: Array
    stories: dict[
        int, int
    ]  # the keys of those that are due, each to that of the one that its claims have gone to, or 0
    reversed: Array
    disputed: Array
    leaned: Array  # by claim: its last status on either side before this refresh
    sources: Array
    retracted_sources: Array
    surges: Array  # bool by surge: it should have an alert
    after: State


class Published:
    """What consumers have been told, by the window's rows."""

    def __init__(self) -> None:
        self._told: State = {
            "claims": np.zeros(0, CLAIM),
            "sources": np.zeros(0, SOURCE),
            "surges": np.zeros(0, np.bool_),
        }

    def _copy(self, name: str, size: int) -> Array:
        return raw_copy(grown(self._told[name], size)[:size])

    def surges(self, size: int) -> Array:
        return self._copy("surges", size)

    def changes(self, found: Assessment, noted: Array, active: Array, surges: Array) -> Changes:
        """It changes nothing, so any thread may call it. `noted` has the digests of the claims' notes."""
        survey = found.survey
        survivor, told = survey.survivor[:-1], self._copy("claims", len(survey.claims))
        exists = survey.tallies[survivor, POSTS] > 0
        shown = np.append(survey.posts["key"], np.uint64(0))[survey.exhibits[:, REPRESENTATIVE]]
        counts = (*survey.tallies[:, :CREDIBILITY].T, survey.recent, survey.checkable / MATERIAL, *found.grounds.T)
        links = survey.claims["key"][survivor], found.superseded_by, noted, survey.stories
        digests = np.where(exists, _digests(survey.digests, shown, found.status, active, *links, *counts), _RETRACTED)
        moved = _moved(found.relevance, told["relevance"]) | _moved(found.truth, told["truth"])
        due = (digests != told["digest"]) | (moved & exists)

        lean, leaned = _LEANS[found.status], told["leaned"].copy()
        shaken = (found.status == Status.DISPUTED) & (told["status"] == Status.LIKELY_TRUE)
        reversed_ = np.flatnonzero(((lean * _LEANS[leaned] < 0) | shaken) & ~survey.merged & exists)
        worthy = exists & ~survey.merged & (found.relevance >= 0.5)
        disputed = np.flatnonzero((found.status == Status.DISPUTED) & (told["status"] == Status.UNVERIFIED) & worthy)
        stories, story = survey.stories * exists, told["story"]
        left, keys = np.flatnonzero((story != stories) & (story != 0)), survey.claims["key"]
        # Before a crash, a claim may have gone out as a story of its own that this state knows nothing of.
        lost = np.flatnonzero((told["digest"] == _UNKNOWN) & (keys != stories))
        changed = dict.fromkeys(stories[due & exists].tolist(), 0)
        changed.update(zip(keys[lost].tolist(), (stories * (story != 0))[lost].tolist(), strict=True))
        changed.update(sorted(zip(story[left].tolist(), stories[left].tolist(), strict=True)))
        told["story"] = stories
        told["digest"], told["status"], told["leaned"] = digests, found.status, np.where(lean, found.status, leaned)
        told["relevance"][due], told["truth"][due] = found.relevance[due], found.truth[due]

        told_sources = self._copy("sources", len(survey.sources))
        sources, retracted = _source_changes(found, told_sources)
        alerting = _alerting(surges, survey.stories, worthy[survivor])
        after = {"claims": told, "sources": told_sources, "surges": alerting}
        return Changes(due, exists, changed, reversed_, disputed, leaned, sources, retracted, alerting, after)

    def commit(self, changes: Changes, kept: Kept | None) -> None:
        self._told = {name: told if kept is None else told[getattr(kept, name)] for name, told in changes.after.items()}

    def forget(self) -> None:
        """Have every record offered again."""
        self._told["claims"]["digest"] = self._told["sources"]["digest"] = _UNKNOWN

    def state(self) -> State:
        return self._told

    def restore(self, state: State) -> None:
        self._told = {name: state.get(name, told).astype(told.dtype) for name, told in self._told.items()}


def _source_changes(found: Assessment, told: Array) -> tuple[Array, Array]:
    """The places in `found.reporting` of the sources to publish, and the rows of those to retract. Updates `told`."""
    sources, rows = found.survey.sources, found.reporting
    gone = sources["taken_down"] | (sources["withdrew"] & (found.source_claims == 0))
    retracted = np.flatnonzero(gone & ~sources["anonymous"] & (told["digest"] != _RETRACTED))
    told["digest"][retracted] = _RETRACTED
    digests = _digests(found.source_claims[rows], found.survey.trusted[rows])
    due = digests != told["digest"][rows]
    for name in _FIGURES:
        due |= np.abs(getattr(found.estimates, name) - told[name][rows]) >= MATERIAL
    places = np.flatnonzero(due & ~(gone | sources["anonymous"])[rows])
    told["digest"][rows[places]] = digests[places]
    for name in _FIGURES:
        told[name][rows[places]] = getattr(found.estimates, name)[places]
    return places, retracted
