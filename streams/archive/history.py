"""Where each claim stands now, and where it stood before. Neither table holds a word of any post."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, delete, select, update

from claimstream.streams.archive.arrivals import to_ms
from claimstream.streams.archive.dialects import among, put
from claimstream.streams.archive.standing import standing
from claimstream.streams.archive.tables import FOR_EVER, KINDS, history, standings, themes
from claimstream.streams.archive.tallies import recount_claims
from claimstream.streams.records import Claim

FIGURES = ("basis", "truth", "relevance", "sources", "independent_sources", "denials", "questions", "superseded_by")
_GROWTH, _LULL_MS = 0.1, 900_000  # short of these, more posts make no new row of history

Row = dict[str, Any]

_TRAILING_MS = 3 * 3_600_000


class Chronicle:
    """Takes the revisions of some claims, oldest first, and then writes what follows from them."""

    def __init__(self, db: Connection, numbers: list[int]) -> None:
        self._db = db
        found = db.execute(select(standings).where(among(db, standings.c.claim, numbers))).mappings()
        self._before: dict[int, Mapping[Any, Any]] = {row["claim"]: row for row in found}
        self._now = dict(self._before)
        self._rows: dict[tuple[int, int], Row] = {}
        self._ends: list[Row] = []
        self._spans: dict[str, tuple[int, int]] = {}

    def note(self, number: int, claim: Claim, pending: bool, new: bool = False) -> None:
        old, at = self._now.get(number), to_ms(claim.as_of or claim.last_seen)
        if claim.merged_into:
            if old:
                self._end(number, self._now.pop(number)["kept_ms"], at)
            return
        row = {"claim": number, **standing(claim, pending), "was": None, "status_ms": None}
        first, clock = self._spans.get(claim.theme, (FOR_EVER, 0))
        # The engine's clock is a median, so in a thin stream it trails the last posts. One far beyond it is misdated.
        latest = last if (last := to_ms(claim.last_seen)) < at + _TRAILING_MS else at
        self._spans[claim.theme] = min(first, row["first_ms"] or FOR_EVER), max(clock, at, latest)
        if new:
            self._rows |= {(number, early["since_ms"]): early for early in _beginnings(number, claim, at)}
        if old:
            row["was"], row["status_ms"] = old["was"], old["status_ms"]
            if not _is_news(old, row, at):
                self._now[number] = row | {"kept_ms": old["kept_ms"], "kept_posts": old["kept_posts"]}
                return
            if claim.verdict and claim.status != old["status"] and not claim.active:
                at = max(at, _time_of(claim.verdict.at))  # a closed claim's own clock has stopped
            at = max(at, old["kept_ms"] + 1)
            self._end(number, old["kept_ms"], at)
        if claim.status != (old["status"] if old else "unverified"):
            row["was"], row["status_ms"] = old and old["status"], at
        figures = msgspec.json.encode({name: getattr(claim, name) for name in FIGURES}).decode()
        self._rows[number, at] = row | {"since_ms": at, "until_ms": FOR_EVER, "figures": figures}
        self._now[number] = row | {"kept_ms": at, "kept_posts": claim.posts}

    def _end(self, number: int, since_ms: int, until_ms: int) -> None:
        if unwritten := self._rows.get((number, since_ms)):
            unwritten["until_ms"] = until_ms
        else:
            self._ends.append({"number": number, "since": since_ms, "until": until_ms})

    def write(self) -> None:
        db = self._db
        if self._ends:
            which = (history.c.claim == bindparam("number")) & (history.c.since_ms == bindparam("since"))
            db.execute(update(history).where(which).values(until_ms=bindparam("until")), self._ends)
        put(db, history, list(self._rows.values()))
        put(db, standings, [row for number, row in self._now.items() if row != self._before.get(number)])
        if merged := self._before.keys() - self._now.keys():
            db.execute(delete(standings).where(among(db, standings.c.claim, merged)))
        recount_claims(db, self._before.values(), self._now.values())
        for theme, first, clock in db.execute(select(themes)).all():
            if span := self._spans.get(theme):
                self._spans[theme] = min(first, span[0]), max(clock, span[1])
        put(db, themes, [{"theme": theme, "first_ms": a, "clock_ms": b} for theme, (a, b) in self._spans.items()])


def is_counted(figures: str) -> bool:
    """Whether a row of history has the counts that the engine published."""
    return "sources" in msgspec.json.decode(figures)


def unlist(db: Connection, numbers: list[int]) -> None:
    """Remove claims from the board, as it is and as it was."""
    gone = db.execute(delete(standings).where(among(db, standings.c.claim, numbers)).returning(standings))
    recount_claims(db, gone.mappings().all(), ())
    db.execute(delete(history).where(among(db, history.c.claim, numbers)))


def _time_of(typed: str | None) -> int:
    try:
        return to_ms(typed)
    except ValueError:  # a verdict's `at` is whatever its sender wrote
        return 0


def _is_news(old: Mapping[Any, Any], row: Row, at: int) -> bool:
    more = abs(row["posts"] - old["kept_posts"])
    if more > _GROWTH * old["kept_posts"] or (more and at - old["kept_ms"] >= _LULL_MS):
        return True
    return any(old[name] != row[name] for name in KINDS) or bool(old["dispute"]) != bool(row["dispute"])


def _beginnings(number: int, claim: Claim, at: int) -> Iterator[Row]:
    """Rows for the time before a claim's first record: one whenever its timeline shows that it had doubled.

    They serve only to order the board. They have no counts among their `figures`: those come from the posts.
    """
    first, line = to_ms(claim.first_seen), claim.timeline
    if not first or at - first < 60_000:
        return
    start, step = (to_ms(line.start), line.step_seconds * 1000) if line else (first, 0)
    steps, posts, denials = dict[int, tuple[int, int, int]](), 0, 0
    for n, (more, denied) in enumerate(zip(line.posts, line.denials, strict=False) if line else [(1, 0)]):
        posts, denials = posts + more, denials + denied
        since = max(first, start + n * step) if steps else first
        if posts and since < at and posts >= 2 * max((known[0] for known in steps.values()), default=0):
            steps[since] = posts, denials, more
    for (since, (posts, denials, more)), until in zip(steps.items(), [*list(steps)[1:], at], strict=False):
        independent = claim.independent_sources * posts // max(claim.posts, 1)
        early = replace(claim, status="unverified", truth=0.5, value=claim.relevance / 2, verdict=None, review=None)
        early = replace(early, posts=posts, independent_sources=independent, denials=denials, questions=0, active=True)
        row = {"claim": number, **standing(early, False), "was": None, "status_ms": None}
        last = min(until, row["last_ms"])
        yield row | {"recent_posts": more, "last_ms": last, "since_ms": since, "until_ms": until, "figures": "{}"}
