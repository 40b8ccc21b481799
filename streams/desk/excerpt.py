"""The part of a run that its report shows, chosen as the records go by.

Beyond a fixed amount, it takes memory only for the claims that have been flagged or merged.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from operator import attrgetter
from typing import Any, Generic, TypeVar

import msgspec

from claimstream.streams.archive.showing import exhibits
from claimstream.streams.archive.standing import CHATTER_BELOW, JUDGED, prominence
from claimstream.streams.records import Alert, Change, Claim, Source, Story

MOST_CLAIMS = 500
MOST_CLAIM_BYTES = 4_000_000
MOST_SOURCES = 300  # besides those that the claims quote
MOST_EVENTS = 150  # alerts, and verdicts

_URGENCY = {**dict.fromkeys(JUDGED, 3), "likely_false": 2, "disputed": 2, "likely_true": 1, "unverified": 0}
_MAIN_CLAIMS = 100  # of the places, so that a flood of small flagged claims cannot push out the main stories

R = TypeVar("R")


class _Foremost(Generic[R]):
    """The latest record of each key, cut back to the foremost whenever there are too many."""

    def __init__(self, most: int, rank: Callable[[R], Any]) -> None:
        self._most, self._rank = most, rank
        self.latest: dict[str, R | None] = {}

    def update(self, keyed: Iterable[tuple[str, R | None]]) -> None:
        self.latest.update(keyed)
        if len(self.latest) > self._most:
            ranks = {key: self._rank(record) for key, record in self.latest.items() if record}
            foremost = heapq.nlargest(self._most // 10, ranks, key=ranks.__getitem__)
            self.latest = {key: self.latest[key] for key in foremost}

    def records(self) -> list[R]:
        return list(filter(None, self.latest.values()))


def _in_turns(claims: Iterable[Claim]) -> list[Claim]:
    """Each theme's most prominent in turn, so that a busy theme does not crowd out a quiet one."""
    themes = defaultdict[str, list[Claim]](list)
    for claim in sorted(claims, key=prominence, reverse=True):
        themes[claim.theme].append(claim)
    return list(filter(None, chain(*zip_longest(*themes.values()))))


class Excerpt:
    def __init__(self) -> None:
        self._claims = _Foremost[Claim](20_000, prominence)
        self._flagged = _Foremost[Claim](20_000, lambda claim: (_URGENCY[claim.status], prominence(claim)))
        self._stories = _Foremost[Story](50_000, attrgetter("posts"))
        self._sources = _Foremost[Source](100_000, attrgetter("track_record"))
        self._alerts = _Foremost[Alert](100_000, lambda alert: alert.at or "")
        self._held: dict[str, _Foremost[Any]] = {"claims": self._claims, "stories": self._stories}
        self._held |= {"sources": self._sources, "alerts": self._alerts}
        self._kinds: dict[str, tuple[str, str, bool]] = {}  # of every flagged claim: its theme, status and chatter
        self.changes: list[Change] = []
        self.merged: dict[str, dict[str, str]] = {"claims": {}, "stories": {}}

    def take(self, name: str, keyed: Sequence[tuple[str, Any]]) -> None:
        """Records of one of a run's outputs. A later one replaces an earlier, and None is a tombstone."""
        if name in self._held:
            self._held[name].update(keyed)
        if (merged := self.merged.get(name)) is not None:
            for key, record in keyed:
                if record and record.merged_into:
                    merged[key] = record.merged_into
                elif key in merged:
                    del merged[key]
        if name == "changes":
            self.changes += [change for _, change in keyed]
        if name == "claims":
            for key, claim in keyed:
                if claim and claim.status != "unverified" and not claim.merged_into:
                    self._kinds[key] = claim.theme, claim.status, claim.relevance < CHATTER_BELOW
                    self._flagged.update([(key, claim)])
                elif self._kinds.pop(key, None):
                    self._flagged.latest.pop(key, None)

    def flagged(self) -> Counter[tuple[str, str, bool]]:
        """How many of all the run's claims have each theme, status other than unverified, and chatter."""
        return Counter(self._kinds.values())

    def survivor(self, name: str, key: str) -> str:
        merged, seen = self.merged[name], set()
        while key in merged and key not in seen:
            seen.add(key)
            key = merged[key]
        return key

    def alerts(self) -> list[Alert]:
        """The last, newest first."""
        return heapq.nlargest(MOST_EVENTS, self._alerts.records(), key=lambda alert: (alert.at or "", alert.alert_id))

    def claims(self, cited: Iterable[str] = ()) -> list[Claim]:
        """The flagged, the main ones, the `cited`, and then the rest by prominence, each with what superseded it."""
        known = {c.claim_id: c for c in chain(self._claims.records(), self._flagged.records()) if not c.merged_into}
        ranked = _in_turns(known.values())
        flagged = sorted((c for c in ranked if _URGENCY[c.status]), key=lambda c: _URGENCY[c.status], reverse=True)
        named = (known.get(self.survivor("claims", key)) for key in cited)
        kept, size = dict[str, Claim](), 0
        assured = chain(flagged[: MOST_CLAIMS - _MAIN_CLAIMS], ranked[:_MAIN_CLAIMS])
        for first in filter(None, chain(assured, flagged, named, ranked)):
            for claim in first, known.get(first.superseded_by or ""):
                if claim and claim.claim_id not in kept:
                    size += len(msgspec.json.encode(claim))
                    if len(kept) == MOST_CLAIMS or size > MOST_CLAIM_BYTES:
                        return [*kept.values()]
                    kept[claim.claim_id] = claim
        return [*kept.values()]

    def stories(self, claims: Iterable[Claim]) -> dict[str, list[Story]]:
        """The story of each of these claims, with the stories that have joined it."""
        wanted = {self.survivor("stories", claim.story_id) for claim in claims if claim.story_id}
        families = defaultdict[str, list[Story]](list)
        for story in self._stories.records():
            if (head := self.survivor("stories", story.story_id)) in wanted:
                families[head].append(story)
        return families

    def sources(self, claims: Iterable[Claim]) -> list[Source]:
        """Those with the longest records, and those that the claims quote."""
        quoted = (f"{claim.theme}/{post.source_id}" for claim in claims for post in exhibits(claim))
        longest = heapq.nlargest(MOST_SOURCES, self._sources.records(), key=attrgetter("track_record"))
        found = chain(longest, filter(None, map(self._sources.latest.get, quoted)))
        return list({(source.theme, source.source_id): source for source in found}.values())
