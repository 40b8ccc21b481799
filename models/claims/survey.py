"""Every claim's figures, counted afresh from the window's rows."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.compiled import Array, kernel, leaf, raw_copy
from claimstream.models.evidence import Reports, Role
from claimstream.models.keys import combine
from claimstream.models.trust import Trust
from claimstream.models.window.tables import (
    CREDIBILITY,
    DENIALS,
    INDEPENDENT,
    POSTS,
    QUESTIONS,
    SCORED,
    SOURCES,
    TALLIES,
    Authority,
    Fate,
    earlier,
    rows_of,
    story_keys,
    survivors,
    tags,
)
from claimstream.models.window.window import Window

RECENT_MS = 15 * 60_000
SHOWN = 4  # supporting posts, and denying posts
REPRESENTATIVE, FIRST, SUPPORTING, DENYING, EXHIBITS = 0, 1, 2, 2 + SHOWN, 2 + 2 * SHOWN
"""The columns of `Survey.exhibits`."""

REPORT = np.dtype([(name, np.bool_) for name in ("decides", "seen", "any_hashtag", "any_keyword")])
"""By post: whether it speaks for its source on its claim and, if so, what holds of any of that source's posts there."""

_ASSERTS, _REPEATS, _DENIES, _QUESTIONS = (r.value for r in (Role.ASSERTS, Role.REPEATS, Role.DENIES, Role.QUESTIONS))


@kernel
def group_rows(claims: Array, size: int) -> tuple[Array, Array]:
    """A stable counting sort that leaves out claim -1. Returns each claim's offset, and the rows."""
    offsets = np.zeros(size + 2, np.int64)
    for claim in claims:
        if claim >= 0:
            offsets[claim + 2] += 1
    for claim in range(size):
        offsets[claim + 2] += offsets[claim + 1]
    rows = np.empty(offsets[-1], np.int64)
    for row in range(len(claims)):
        if claims[row] >= 0:
            rows[offsets[claims[row] + 1]] = row
            offsets[claims[row] + 1] += 1
    return offsets[:-1], rows


@leaf
def _is_echo(post: Any) -> Any:
    """Whoever sets a post's role to `asserts` makes it a witness."""
    return post["role"] == _REPEATS or (post["echo"] and post["role"] != _ASSERTS)


@leaf
def _rank(post: Any) -> int:
    if post["role"] <= _DENIES:
        return 2 if _is_echo(post) else 3
    return 1 if post["role"] == _QUESTIONS else 0


@leaf
def _find_reports(posts: Array, offsets: Array, latest: Array, reports: Array, deciders: Array) -> None:
    """A source counts once on a claim. `latest` is scratch by source, all -1; `deciders` gets each post's decider."""
    for claim in range(len(offsets) - 1):
        for g in range(offsets[claim], offsets[claim + 1]):
            post = posts[g]
            if latest[post["source"]] < offsets[claim] or _rank(post) >= _rank(posts[latest[post["source"]]]):
                latest[post["source"]] = g
        for g in range(offsets[claim], offsets[claim + 1]):
            post = posts[g]
            deciders[g] = latest[post["source"]]
            report = reports[deciders[g]]
            report["decides"] = True
            report["seen"] |= not post["unseen"]
            report["any_hashtag"] |= post["hashtag"]
            report["any_keyword"] |= post["keyword"]


@leaf
def voices(post: Any) -> Any:
    """Whether its score is a part of its claim's credibility."""
    return post["role"] <= _REPEATS or (post["role"] != _DENIES and (post["repost"] or not post["follows"]))


@leaf
def _count(posts: Array, reports: Array, claims: Array, tallies: Array) -> None:
    for g in range(len(posts)):
        post, claim = posts[g], claims[g]
        tallies[claim, POSTS] += not post["unseen"]
        if voices(post) and not np.isnan(post["credibility"]):
            tallies[claim, SCORED] += 1
            tallies[claim, CREDIBILITY] += post["credibility"]
        if reports[g]["decides"]:
            tallies[claim, SOURCES] += reports[g]["seen"]
            tallies[claim, INDEPENDENT] += post["role"] == _ASSERTS
            tallies[claim, DENIALS] += post["role"] == _DENIES and not _is_echo(post)
            tallies[claim, QUESTIONS] += post["role"] == _QUESTIONS and not _is_echo(post)


def count_posts(posts: Array, reports: Array, claims: Array, size: int) -> Array:
    """TALLIES by claim, given POST rows, the REPORT of each, and the claim to count each under."""
    tallies = np.zeros((size, len(TALLIES)))
    _count(posts, reports, np.ascontiguousarray(claims, np.int32), tallies)
    return tallies


@leaf
def _describe(posts: Array, places: Array, out: Any) -> None:
    for r in range(len(places)):
        post = posts[places[r]]
        out[0][r], out[1][r], out[2][r] = post["role"], _is_echo(post), post["follows"] and not post["repost"]
        out[3][r], out[4][r], out[5][r] = post["cues"], post["standing"], post["time_ms"]


def read_reports(posts: Array, reports: Array, places: Array, claim: Array, source: Array) -> Reports:
    """The reports that the posts at `places` decide. The last two arguments are by report. None is read, or leaving."""
    dtypes = np.int8, np.bool_, np.bool_, np.uint32, np.float32, np.int64
    role, echo, reply, cues, standing, time_ms = columns = tuple(np.empty(len(places), dtype) for dtype in dtypes)
    _describe(posts, places, columns)
    return Reports(
        claim=np.ascontiguousarray(claim, np.int32),
        source=np.ascontiguousarray(source, np.int32),
        role=role,
        echo=echo,
        repost=posts["repost"][places],
        reply=reply,
        hashtag=reports["any_hashtag"][places],
        keyword=reports["any_keyword"][places],
        cues=cues,
        standing=standing,
        time_ms=time_ms,
        leaving=np.zeros(len(places), np.bool_),
        read=np.zeros(len(places), np.bool_),
    )


class _Texts(NamedTuple):
    posts: Array
    reports: Array
    likeness: Array  # by wording
    stating: Array  # bool by post: it was judged or, failing that, is its claim's anchor
    trusted: Array  # by source


@leaf
def _likeness(texts: _Texts, post: Any) -> float:
    return 0.0 if post["follows"] or post["wording"] >= len(texts.likeness) else texts.likeness[post["wording"]]


@leaf
def _typicality(texts: _Texts, g: int) -> float:
    """How well a post can stand for its claim: an assertion that counts, in its own words, close to the centroid."""
    post = texts.posts[g]
    retracted = post["role"] <= _REPEATS and not texts.reports[g]["decides"]
    stated = 4.0 * (post["role"] <= _REPEATS) - 8.0 * post["follows"] - 0.3 * _is_echo(post) - 0.3 * retracted
    # An anchor stays the statement. A trusted source's words are to be read against the claim, and not to become it.
    stated += 3.0 if texts.stating[g] else -1.0 * texts.trusted[post["source"]]
    return float(stated + _likeness(texts, post) + 0.2 * post["standing"])


@leaf
def _weight(texts: _Texts, g: int) -> float:
    post = texts.posts[g]
    return float(post["standing"] + 0.5 * _likeness(texts, post) - 2.0 * _is_echo(post))


@leaf
def _precedence(post: Any) -> tuple[bool, int]:
    """The first post of a claim is the first that said so."""
    return post["role"] > _REPEATS, post["time_ms"]


@leaf
def _offer(texts: _Texts, best: Array, first: int, g: int) -> None:
    """Keep the weightiest posts in `best[first : first + SHOWN]`."""
    k, weight = first + SHOWN - 1, _weight(texts, g)
    if best[k] < 0 or weight > _weight(texts, best[k]):
        while k > first and (best[k - 1] < 0 or weight > _weight(texts, best[k - 1])):
            best[k] = best[k - 1]
            k -= 1
        best[k] = g


@leaf
def _choose_exhibits(texts: _Texts, offsets: Array, chosen: Array) -> None:
    """Fill `chosen[claim]`, all -1, with places in the posts. A merged claim gets only its first text."""
    posts = texts.posts
    for claim in range(len(offsets) - 1):
        best, typical = chosen[claim], -np.inf
        for g in range(offsets[claim], offsets[claim + 1]):
            post = posts[g]
            if not post["has_text"] or (post["follows"] and post["role"] > _DENIES):
                continue
            if post["claim"] != claim and chosen[post["claim"], REPRESENTATIVE] < 0:
                chosen[post["claim"], REPRESENTATIVE] = g
            if best[FIRST] < 0 or _precedence(post) < _precedence(posts[best[FIRST]]):
                best[FIRST] = g
            if _typicality(texts, g) > typical:
                best[REPRESENTATIVE], typical = g, _typicality(texts, g)
            if post["role"] <= _DENIES and texts.reports[g]["decides"]:
                _offer(texts, best, DENYING if post["role"] == _DENIES else SUPPORTING, g)


@leaf
def _summarise(posts: Array, survivor: Array, recent_ms: int, out: Any) -> None:
    first_ms, last_ms, recent, digest, checkable = out
    for post in posts:
        own = post["claim"]
        for claim in (own, survivor[own]):
            first_ms[claim] = earlier(first_ms[claim], post["time_ms"])
            last_ms[claim] = max(last_ms[claim], post["time_ms"])
        recent[survivor[own]] += post["time_ms"] > max(recent_ms, UNDATED) and not post["unseen"]
        if post["checkable"] and not post["follows"]:
            weight = 0.1 if _is_echo(post) else 1.0
            checkable[survivor[own], 0] += weight * post["checkable"] / 255
            checkable[survivor[own], 1] += weight
        state = np.int64(post["version"]) << 8 | post["role"] << 1 | np.isnan(post["credibility"])
        digest[survivor[own]] += combine(post["key"], state)


class Survey:
    """The constructor copies what admission can change. `count` may then run on another thread while posts come in.

    Claim c, with those merged into it, has `posts[offsets[c] : offsets[c + 1]]`, in order of arrival; `rows` says where
    each is in the window. Arrays by claim have the window's numbering, and a merged claim has no figures but its own
    posts and their times.
    """

    def __init__(self, window: Window, clock_ms: int, looking_back: bool = False) -> None:
        """`looking_back` leaves out the posts that are later than `clock_ms`."""
        self.counts, self.clock_ms = window.counts.copy(), clock_ms
        self.claims, self.sources, self.past = (raw_copy(window[name]) for name in ("claims", "sources", "past"))
        # The posts are read in place. Apart from these two columns, one that changes meanwhile is no worse for it.
        self._posts, self.wordings = window["posts"], raw_copy(window["wordings"])
        self._own_claims = np.where(self._posts["fate"] == Fate.ASSIGNED, self._posts["claim"], -1)
        if looking_back:
            self._own_claims[self._posts["time_ms"] > clock_ms] = -1
            self.counts["clock_ms"] = clock_ms

    def count(self, trust: Trust) -> None:
        sources = self.sources
        self.trusted = trust.covers(sources["key"], sources["handle"], sources["platform"]) & ~sources["anonymous"]
        size, self.survivor = len(self.claims), survivors(self.claims)
        self.merged, self.stories = self.claims["merged_into"] >= 0, story_keys(self.claims)[self.survivor[:-1]]
        self.offsets, self.rows = group_rows(self.survivor[self._own_claims], size)
        self.posts = posts = self._posts.take(self.rows)
        posts["claim"] = self._own_claims[self.rows]
        self.reports, self.deciders = np.zeros(len(posts), REPORT), np.empty(len(posts), np.int32)
        _find_reports(posts, self.offsets, np.full(len(self.sources), -1, np.int32), self.reports, self.deciders)
        self.exhibits = np.full((size, EXHIBITS), -1, np.int32)
        anchors = self.claims["anchor"][self.survivor[posts["claim"]]] == self.rows
        pinned = self.claims["pinned"][self.survivor[posts["claim"]]] if self.claims["pinned"].any() else None
        stating = anchors if pinned is None else np.where(pinned, pinned == posts["key"], anchors)
        texts = _Texts(posts, self.reports, self.wordings["likeness"].copy(), stating, self.trusted)
        _choose_exhibits(texts, self.offsets, self.exhibits)
        del self._posts, self._own_claims
        places = self.exhibits[:, REPRESENTATIVE]
        self.anchored = np.append(anchors, False)[places] & ~self.merged
        decided = Authority.PERSON in posts["authority"] or Authority.PERSON in self.wordings["authority"]
        self.has_readings = bool(self.anchored.any() or decided)
        self.anchor_tags = np.zeros(size, np.uint32)
        self.anchor_tags[self.anchored] = tags(posts.take(places[self.anchored]))

        own = count_posts(posts, self.reports, posts["claim"], size) + self.past["tallies"]
        own_posts, self.tallies = own[:, POSTS].copy(), self.folded(own)
        self.tallies[self.merged, POSTS] = own_posts[self.merged]
        self.recent, self.digests = np.zeros(size, np.int64), np.zeros(size, np.uint64)
        self.first_ms, self.last_ms = self._past_span()
        sums = np.full((size, 2), (0.5e-6, 1e-6))
        _summarise(
            posts,
            self.survivor,
            self.clock_ms - RECENT_MS,
            (self.first_ms, self.last_ms, self.recent, self.digests, sums),
        )
        self.checkable = (sums[:, 0] / sums[:, 1])[self.survivor[:-1]]

    def places_of(self, claim: int) -> Array:
        """Those of a survivor's posts."""
        return np.arange(self.offsets[claim], self.offsets[claim + 1])

    def rows_of(self, keys: Iterable[int]) -> Array:
        """The row of each claim, or -1."""
        return rows_of(self.claims, np.fromiter(keys, np.uint64))

    def readings(self, places: Array) -> tuple[Array, Array]:
        """Whether each of these posts has been read against its claim's anchor, and whether its role was confirmed.

        What a person has decided counts as both.
        """
        posts = self.posts.take(places)
        wordings = self.wordings.take(posts["wording"], mode="clip")  # a revision may have added one meanwhile
        reply, wanted = posts["follows"] & ~posts["repost"], self.anchor_tags[self.survivor[posts["claim"]]]
        read = (np.where(reply, posts["read_against"], wordings["read_against"]) == wanted) & (wanted > 0)
        decided = (posts["authority"] == Authority.PERSON) | (~reply & (wordings["authority"] == Authority.PERSON))
        return read | decided, read & np.where(reply, posts["confirmed"], wordings["confirmed"]) | decided

    def folded(self, by_claim: Array) -> Array:
        """Move each merged claim's sums to its survivor, in place."""
        merged = np.flatnonzero(self.merged)
        np.add.at(by_claim, self.survivor[merged], by_claim[merged])
        by_claim[merged] = 0
        return by_claim

    def _past_span(self) -> tuple[Array, Array]:
        first_ms, last_ms = np.full(len(self.claims), -UNDATED), np.full(len(self.claims), UNDATED)
        spanned = np.flatnonzero(self.past["spanned"])
        for claims in (spanned, self.survivor[spanned]):
            np.minimum.at(first_ms, claims, self.past["first_ms"][spanned])
            np.maximum.at(last_ms, claims, self.past["last_ms"][spanned])
        return np.where(last_ms == UNDATED, UNDATED, first_ms), last_ms
