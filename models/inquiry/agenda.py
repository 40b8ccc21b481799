"""What to ask the reader, most pressing first: trusted sources, the evidence behind a status, then by attention."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.claims.assessment import Assessment
from claimstream.models.claims.survey import FIRST, REPRESENTATIVE
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role, Status
from claimstream.models.inquiry.questions import NEWS, Purpose, Question, Subject
from claimstream.models.keys import KeyTable
from claimstream.models.reading.relations import Pair
from claimstream.models.stance.roles import Cue
from claimstream.models.truth.status import Reason
from claimstream.models.window.strings import StringColumn
from claimstream.models.window.tables import POSTS, tags

_TRUSTED, _DECIDING = 2000.0, 1000.0  # priorities. Below them, it is the log of the posts that an answer bears on
_MOST_DECIDING = 48  # posts of one claim that are pressing
_MEANING_WORTH = 20.0  # a meaning is cheap, and a claim can have no story and no reading without one
_REPLY_WORTH, _CONTEST_WORTH = 0.5, 6.0  # in posts


class _Items(NamedTuple):
    """Each is a post of the survey, and the one that it is to be read against."""

    priority: Array
    purpose: Array
    place: Array
    against: Array


def _ranks(groups: Array) -> Array:
    """Each item's place in its run of equal groups."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.asarray(np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups))))


class Agenda:
    def __init__(self, found: Assessment, pairs: dict[Subject, float], texts: StringColumn) -> None:
        self._found, self._survey, self._texts = found, found.survey, texts
        survey = found.survey
        self._anchors, self._claims = survey.exhibits[:, REPRESENTATIVE], survey.survivor[survey.posts["claim"]]
        self._trusted = survey.trusted[survey.posts["source"]]
        pending = found.grounds[:, -1] & (Reason.UNREAD | Reason.CHALLENGED).value != 0
        deciding = pending | ((found.status > Status.UNVERIFIED) & (found.verdicts == 0))
        spoken_of = np.bincount(self._claims[self._trusted], minlength=len(deciding)) > 0
        self._urgency = np.where(spoken_of, _TRUSTED, deciding * _DECIDING)
        self._deciding, self._worth = deciding, np.log(found.relevance * survey.checkable + 0.01)
        self._attention = np.log1p(survey.tallies[:, POSTS])
        items = _Items(
            *map(np.concatenate, zip(self._anchorless(), self._members(), self._neighbours(pairs), strict=True))
        )
        self._items = _Items(*(column[np.argsort(-items.priority, kind="stable")] for column in items))
        self.pressing = int(np.count_nonzero(items.priority >= _DECIDING / 2))
        self.urgent = int(np.count_nonzero(items.priority >= (_DECIDING + _TRUSTED) / 2))

    def __len__(self) -> int:
        return len(self._items.place)

    def _anchorless(self) -> _Items:
        survey = self._survey
        claims = np.flatnonzero((self._anchors >= 0) & ~survey.merged & ~survey.anchored)
        # Its first report says best what a claim is: a later post that is much like it may be its correction.
        first, posts = survey.exhibits[claims, FIRST], survey.posts
        fit = (posts["role"][first] <= Role.REPEATS) & ~posts["follows"][first] & ~self._trusted[first]
        fit &= survey.claims["pinned"][claims] == 0
        places = np.where(fit, first, self._anchors[claims])
        claims, places = claims[~posts["follows"][places]], places[~posts["follows"][places]]
        priority = (
            self._urgency[claims]
            + self._attention[claims]
            + np.log(_MEANING_WORTH * (self._found.relevance[claims] + 0.01))
        )
        return _Items(priority, np.full(len(claims), Purpose.ANCHOR), places, places)

    def _members(self) -> _Items:
        survey, posts, claims = self._survey, self._survey.posts, self._claims
        stated = survey.anchored & ~survey.claims["unreadable"]
        stated[stated] = posts["role"][self._anchors[stated]] <= Role.REPEATS
        sided, reply = posts["role"] <= Role.DENIES, posts["follows"]
        news = (posts["role"] == Role.COMMENTS) & (posts["checkable"] >= NEWS)
        contests = ~sided & (posts["cues"] & Cue.CONTESTS.value != 0)
        places = np.flatnonzero(
            stated[claims]
            & posts["has_text"]
            & (~reply | self._trusted | news | contests | sided & self._deciding[claims])
        )
        places = places[~survey.readings(places)[0]]

        counts = np.bincount(posts["wording"], minlength=len(survey.wordings))[posts["wording"][places]]
        priority = (
            np.log(np.where(reply[places], np.where(contests[places], _CONTEST_WORTH, _REPLY_WORTH), counts))
            + self._worth[claims[places]]
            + posts["standing"][places]
        )
        witness = survey.reports["decides"][places] & sided[places] & ~posts["echo"][places]
        # A post that a trusted source's word would carry with it must be read too, though it is no witness.
        decides = self._deciding[claims[places]] & (
            witness | (~reply[places] & (self._urgency[claims[places]] == _TRUSTED))
        )
        priority += np.where(
            self._trusted[places], _TRUSTED, decides * (_DECIDING + 10 * (posts["role"][places] == Role.DENIES))
        )
        order = np.lexsort((-priority, claims[places]))
        places, priority = places[order], priority[order]
        priority[(_ranks(claims[places]) >= _MOST_DECIDING) & (np.abs(priority - _DECIDING) < 100)] -= _DECIDING
        # One reading serves every post with the same words.
        firsts = np.unique(np.where(reply[places], ~places, posts["wording"][places]), return_index=True)[1]
        places, against = places[firsts], self._anchors[claims[places[firsts]]]
        covered = self._trusted[against] & (posts["role"][places] <= Role.REPEATS) & ~reply[places]
        return _Items(priority[firsts], np.where(covered, Purpose.COVERED, Purpose.MEMBER), places, against)

    def _neighbours(self, pairs: dict[Subject, float]) -> _Items:
        survey, anchored = self._survey, np.flatnonzero(self._survey.anchored)
        table = KeyTable(survey.posts["key"][self._anchors[anchored]], anchored)
        one, other = (
            table.rows(np.array([getattr(s, name) for s in pairs], np.uint64)) for name in ("post_key", "anchor_key")
        )
        valid = (one >= 0) & (other >= 0)
        one, other, likeness = one[valid], other[valid], np.array(list(pairs.values()))[valid]
        priority = np.minimum(self._attention[one], self._attention[other]) + self._worth[other] + 3 * np.log(likeness)
        priority += np.maximum(self._urgency[one], self._urgency[other])
        purposes = np.array([subject.purpose for subject in pairs], np.int64)[valid]
        return _Items(priority, purposes, self._anchors[one], self._anchors[other])

    def questions(self) -> Iterator[Question]:
        survey = self._survey
        for start in range(0, len(self), 256):
            _, purposes, places, against = (column[start : start + 256] for column in self._items)
            posts, anchors = survey.posts.take(places), survey.posts.take(against)
            # A claim's neighbour counts from its first post, which need not be its anchor.
            post_ms = np.where(purposes >= Purpose.NEIGHBOUR, survey.first_ms[self._claims[places]], posts["time_ms"])
            claim_ms = survey.first_ms[self._claims[against]]
            minutes = np.where((post_ms == UNDATED) | (claim_ms == UNDATED), 0, (post_ms - claim_ms) / 60_000)
            named = purposes, posts["key"], tags(posts), anchors["key"], tags(anchors)
            texts = self._texts.take(survey.rows[places]), self._texts.take(survey.rows[against])
            pairs = map(Pair, *texts, minutes.tolist(), posts["follows"].tolist())
            for (purpose, *keys), pair in zip(
                zip(*(column.tolist() for column in named), strict=True), pairs, strict=True
            ):
                if purpose == Purpose.COVERED:
                    pair = Pair(pair.claim, pair.post, -pair.minutes)
                yield Question(
                    Subject(Purpose(purpose), *keys), Pair(pair.post, "") if purpose == Purpose.ANCHOR else pair
                )
