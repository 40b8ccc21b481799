"""One refresh of a theme: survey it, estimate it, choose what to publish and, at an expiry, free what has left."""

from collections.abc import Iterator
from itertools import chain, compress, repeat
from typing import Any

import numpy as np

from claimstream.models.claims.departure import Departure
from claimstream.models.claims.ids import claim_ids
from claimstream.models.claims.survey import REPRESENTATIVE, Survey
from claimstream.models.compiled import Array
from claimstream.models.evidence import Status
from claimstream.models.inquiry.agenda import Agenda
from claimstream.models.matching.index import renumber
from claimstream.models.truth.status import Reason
from claimstream.models.window import expiry
from claimstream.models.window.logbook import now_ms
from claimstream.models.window.tables import CREDIBILITY, SCORED, new_numbers
from claimstream.streams.engine.alerts import flag_alerts, reversal_alerts, surge_alerts
from claimstream.streams.engine.claim_records import RecordMaker
from claimstream.streams.engine.closed_claim import CLOSED
from claimstream.streams.engine.closed_claims import News
from claimstream.streams.engine.columns import Keyed, chunks
from claimstream.streams.engine.recollections import RecallAgenda
from claimstream.streams.engine.story_records import story_records
from claimstream.streams.engine.theme_state import ThemeState
from claimstream.streams.records import Alert, Claim, Source, Story


class Refresh:
    """The constructor and `finish` must not overlap with other calls on the theme. The rest may run on any thread.

    Call `run`, publish `outputs`, and then call `finish`. Posts may be admitted meanwhile,
    unless it `expires`. One that does not expire may be abandoned, as it changes no figure that a later one gives.
    """

    def __init__(self, state: ThemeState, revision: int, reading: bool) -> None:
        window = state.window
        self.theme, self.expires = state.theme.name, state.expires
        self._state, self._revision, self._reading = state, revision, reading
        self._news, self._pairs = state.news, state.meanings.pairs.copy()
        self._survey, self._known = Survey(window, state.clock_ms), state.known()
        self._asked, self._citing, self._heirs = state.recollections.asked(), state.citing(), state.story_heirs.copy()
        self._centroids, self._surges, self._past_steps = window["centroids"], window["surges"], window.past_steps
        self._withdrawn = state.alerts.withdrawn()
        # Recovery repeats an expiry without publishing it, so an expiry carries nothing that a replay cannot.
        self._amended = News([], [], 0) if self.expires else state.closed.news(revision)
        self._taken_down = state.taken_down.copy()  # any later, and it could retract an account that is back

    def run(self) -> None:
        state, survey = self._state, self._survey
        survey.count(state.trust)
        self._departure = Departure(state.window, survey) if self.expires else None
        leaving = self._departure.posts if self._departure else np.zeros(len(survey.posts), np.bool_)
        self._closing = self._departure.claims if self._departure else np.zeros(len(survey.claims), np.bool_)
        found, self._noted = state.assess(survey, self._centroids, leaving, self._reading, self._known)
        self.assessment = found
        past = expiry.past_claims(survey.claims, survey.counts, survey.clock_ms - survey.counts["window_ms"])
        self._active = ~(past | survey.merged | self._closing)
        self._changes = state.published.changes(found, self._noted.digests, self._active, self._surges)
        self._maker = RecordMaker(self.theme, found, self._noted, state.window.strings, self._past_steps)
        self._alerts, self._claims = self._choose_alerts(), self._claim_records()

    def outputs(self) -> dict[str, Iterator[tuple[str, Any]]]:
        """By output, the records that have changed, under their keys. None is a tombstone. Each can be read once."""
        alerts = iter(self._alerts)
        return {"claims": self._claims, "stories": self._stories(), "alerts": alerts, "sources": self._sources()}

    def agenda(self) -> Agenda:
        """What the reader could tell. It can be read until `finish`."""
        return Agenda(self.assessment, self._pairs, self._state.window.strings["texts"])

    def recall_agenda(self, edition: int) -> RecallAgenda:
        """The same for the memory."""
        texts = self._state.window.strings["texts"]
        return RecallAgenda(self._survey, texts, self._known, self._asked, self._citing, edition)

    def _stories(self) -> Iterator[tuple[str, Story | None]]:
        survey, changed = self._survey, dict.fromkeys(self._amended.stories, 0) | self._changes.stories
        changed |= {key: heir for key, heir in self._heirs.items() if key in changed}
        # Only the reader and people group claims, so a story that they have not touched is one claim.
        shared = {*self._amended.stories, *survey.claims["story"][survey.claims["story"] > 0].tolist()}
        shared.update((key for key, heir in changed.items() if heir), self._heirs.values())
        closed = self._state.closed.of_stories(shared & changed.keys(), survey.claims["key"])
        yield from story_records(self.theme, self._revision, survey, changed, self._maker.statements, closed)

    def _choose_alerts(self) -> Keyed[Alert]:
        raised, found, maker, wanted = self._state.alerts, self.assessment, self._maker, self._changes.surges
        alerts: dict[str, Alert | None] = {a.alert_id: a for a in raised.requoted(self._withdrawn, found, maker)}
        changed = wanted != self._state.published.surges(len(wanted))
        surges = surge_alerts(self.theme, found, maker, self._surges[changed])
        for alert, is_wanted in zip(surges, wanted[changed].tolist(), strict=True):
            if is_wanted != (alert.alert_id in raised):
                alerts[alert.alert_id] = alert if is_wanted else None
        alerts |= {alert.alert_id: alert for alert in reversal_alerts(self.theme, found, maker, self._changes)}
        refuted = [c for c, notes in self._noted.notes.items() if notes.decisive and notes.decisive.ruling == "false"]
        known = np.array([claim for claim in refuted if self._changes.exists[claim]], np.int64)
        flags = chain(
            flag_alerts("precedent", self.theme, found, maker, known),
            flag_alerts("disputed", self.theme, found, maker, np.setdiff1d(self._changes.disputed, known)),
        )
        return list((alerts | {alert.alert_id: alert for alert in flags if alert.alert_id not in raised}).items())

    def _claim_records(self) -> Iterator[tuple[str, Claim | None]]:
        survey, due, exists = self._survey, self._changes.claims, self._changes.exists
        made = exists & (due | self._closing)
        # Survivors go first, so that a reader can always follow `merged_into`.
        for rows in chunks(np.append(np.flatnonzero(made & ~survey.merged), np.flatnonzero(made & survey.merged))):
            claims = self._maker.claims(rows, self._revision, self._active)
            if (closing := self._closing[rows]).any():
                self._state.closed.add(self._closed_rows(rows[closing]), list(compress(claims, closing.tolist())))
            yield from compress([(claim.claim_id, claim) for claim in claims], due[rows].tolist())
        yield from zip(claim_ids(survey.claims["key"][due & ~exists]), repeat(None))
        yield from self._amended.claims

    def _closed_rows(self, claims: Array) -> Array:
        survey, found, rows = self._survey, self.assessment, np.zeros(len(claims), CLOSED)
        keys, text_posts = survey.claims["key"], survey.exhibits[claims, REPRESENTATIVE]
        rows["key"], rows["survivor"] = keys[claims], keys[survey.survivor[claims]] * survey.merged[claims]
        rows["text_key"][text_posts >= 0] = survey.posts["key"][text_posts[text_posts >= 0]]
        rows["scored"], rows["credibility"] = survey.tallies[claims, SCORED], survey.tallies[claims, CREDIBILITY]
        rows["truth"], rows["status"], rows["grounds"] = (
            self._noted.own_truth[claims],
            self._noted.own_status[claims],
            found.grounds[claims],
        )
        rows["date_ms"], rows["story"] = now_ms(), survey.stories[claims]
        judged = found.verdicts[claims] != 0  # their estimates rest on the verdict
        rows["truth"][judged], rows["status"][judged] = 0.5, Status.UNVERIFIED
        rows["grounds"][judged, -1] &= Reason.PAPER | Reason.NO_POSTS
        return rows

    def _sources(self) -> Iterator[tuple[str, Source | None]]:
        retracted = self._state.window.strings["source_ids"].take(self._changes.retracted_sources)
        yield from ((f"{self.theme}/{id_}", None) for id_ in (*self._taken_down, *retracted))
        for places in chunks(self._changes.sources):
            yield from self._maker.sources(places)

    def finish(self) -> None:
        """Its records count as published, and can no longer be read."""
        state, found, kept = self._state, self.assessment, None
        if departure := self._departure:
            for _ in self._claims:  # the records of closing claims are stored as they are made
                pass
            past_posts, rows = departure.past_posts()
            state.past_posts.add(past_posts, state.window.strings["post_ids"].only(rows))
            state.memory = departure.add_to_past(found, state.memory)
            kept = departure.free()
            state.recollections.keep(state.window["claims"]["key"])
            renumber(state.matcher.terms.postings, new_numbers(kept.claims, len(self._survey.claims)))
        else:
            state.refreshed = self._news
        state.window.erase_withdrawn()
        state.published.commit(self._changes, kept)
        state.alerts.published(self._alerts, len(self._withdrawn))
        state.closed.published(self._amended.amendments)
        del state.taken_down[: len(self._taken_down)]
