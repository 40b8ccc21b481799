"""Which claims pass a query's filters, and in what order.

Adding 0 to a column keeps the database from using that column's index, where another is known to be the better way.
"""

from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Subquery, case, false, func, select

from claimstream.streams.archive.claims import story_survivor
from claimstream.streams.archive.dialects import among, has_words
from claimstream.streams.archive.merges import survivors
from claimstream.streams.archive.standing import RECENT_MS
from claimstream.streams.archive.tables import (
    assignments,
    claim_tallies,
    claim_words,
    claims,
    history,
    posts,
    standings,
    themes,
)
from claimstream.streams.archive.words import terms_of
from claimstream.streams.desk.answers.lists import Answer, Conditions, counted, equal, within
from claimstream.streams.desk.queries import ClaimQuery

FLAGS = {"disputed": ["disputed"], "false": ["likely_false", "refuted"], "true": ["likely_true", "confirmed"]}
FLAGGED = [status for statuses in FLAGS.values() for status in statuses]
HOUR_MS = 3_600_000
_MOST_COUNTED, _MOST_SORTED = 10_000, 60_000
_KEYS = {"newest": "first_ms", "flagged": "status_ms", "growth": "last_ms"}


def clocks(db: Connection, as_of_ms: int | None = None) -> dict[str, int]:
    found = db.execute(select(themes.c.theme, themes.c.clock_ms))
    return {theme: clock if as_of_ms is None else min(clock, as_of_ms) for theme, clock in found}


def state_at(as_of_ms: int | None) -> tuple[FromClause, Conditions]:
    """The table that says where claims stood at a time, and which of its rows do."""
    return (
        (standings, [])
        if as_of_ms is None
        else (history, [history.c.since_ms <= as_of_ms, history.c.until_ms > as_of_ms])
    )


def sides_of(db: Connection, source_ids: tuple[str, ...]) -> dict[str, str]:
    """The claims that these sources posted about, each with the last side that they took, or else their last role."""
    own = posts.join(assignments, assignments.c.post_id == posts.c.post_id)
    found = select(assignments.c.claim_id, assignments.c.role).select_from(own).order_by(posts.c.number)
    rows = [row for row in db.execute(found.where(among(db, posts.c.source_id, source_ids))) if row.claim_id]
    rows.sort(key=lambda row: row.role in ("asserts", "repeats", "denies"))
    heads = survivors(db, {row.claim_id for row in rows})
    return {heads[row.claim_id]: row.role for row in rows}


class Board:
    def __init__(self, db: Connection, query: ClaimQuery) -> None:
        self._db, self._query = db, query
        self._table, self._dated = state_at(query.as_of_ms)
        self._clocks = clocks(db, query.as_of_ms)
        self.sides = sides_of(db, query.source) if query.source else {}
        self._narrow = False  # whether few enough claims are named that it is best to look each one up
        self._particular = self._named() + self._timed()
        self._flagged = bool(
            query.flag or query.sort == "flagged" or (query.status and "unverified" not in query.status)
        )
        # Early in a long history, the rows up to then are far fewer than those that an order's index would pass over.
        self._early = bool(self._dated) and not (self._narrow or self._flagged) and self._is_early()

    def _is_early(self) -> bool:
        return not counted(self._db, select(history.c.since_ms).where(self._dated[0]), _MOST_SORTED)["more"]

    def _kinds(self, table: FromClause) -> Conditions:
        query, column = self._query, table.c
        wanted = equal((column.theme, query.theme))
        wanted += [column.status.in_(query.status)] if query.status else []
        if query.flag or query.sort == "flagged":
            wanted.append(column.status.in_(FLAGS.get(query.flag or "", FLAGGED)))
        return wanted + [column.active] * query.active + [column.queued] * (query.sort == "review")

    def _named(self) -> Conditions:
        db, query, named = self._db, self._query, list[ColumnElement[bool]]()
        if query.id:
            named.append(among(db, claims.c.claim_id, query.id))
        if query.source:
            named.append(among(db, claims.c.claim_id, self.sides))
        if query.story is not None:
            named.append(claims.c.story_id == story_survivor(db, query.story))
        wanted: Conditions = []
        if text := query.q.strip():
            pasted = claims.c.claim_id == survivors(db, [text])[text]
            if db.scalar(select(claims.c.number).where(pasted)):
                named.append(pasted)
            elif terms := terms_of(text, all_open=True):
                hits = select(claim_words.c.rowid).where(has_words(db, claim_words, terms))
                self._narrow = not counted(db, hits, _MOST_COUNTED)["more"]
                wanted.append((self._table.c.claim if self._narrow else self._table.c.claim + 0).in_(hits))
            else:
                wanted.append(false())
        self._narrow |= bool(named)
        return [*wanted, *([self._table.c.claim.in_(select(claims.c.number).where(*named))] if named else [])]

    def _timed(self) -> Conditions:
        query, column = self._query, self._table.c
        if query.flag != "new":
            return within(column.last_ms + 0, query.since_ms, None)
        return [column.status_ms > (self._clock(column) - HOUR_MS if query.since_ms is None else query.since_ms)]

    def _clock(self, column: Any) -> ColumnElement[int]:
        return case(self._clocks or {"": 0}, value=column.theme, else_=0)

    def _first(self, key: str, count: int | None, *columns: Any, chatter: bool) -> Subquery:
        """The first so many that match, by that column."""
        column = self._table.c
        wanted = [*self._kinds(self._table), *self._particular, *([] if chatter else [~column.chatter])]
        if self._flagged:
            wanted.append(column.status_ms.is_not(None))  # which is implied, but opens a small index
        if (as_of_ms := self._query.as_of_ms) is not None:
            since = column.since_ms if self._early or key == "since_ms" else column.since_ms + 0
            wanted += [since <= as_of_ms, column.until_ms > as_of_ms]
        few = self._narrow or self._early or self._flagged
        order = [(column[name] + 0 if few else column[name]).desc() for name in dict.fromkeys([key, "top", "claim"])]
        return select(*columns).where(*wanted).order_by(*order).limit(count).subquery()

    def totals(self) -> Answer:
        """`total`, `more`, `hidden` and `hidden_share`."""
        most = self._query.offset + _MOST_COUNTED
        if bounded := bool(self._particular or self._dated):
            rows: FromClause = self._first("top", most + 1, *self._table.c["chatter", "posts"], chatter=True)
            sums = select(rows.c.chatter, func.count(), func.sum(rows.c.posts))
        else:
            rows = claim_tallies
            sums = select(rows.c.chatter, func.sum(rows.c.claims), func.sum(rows.c.posts)).where(*self._kinds(rows))
        found = {chatter: (int(n), int(reach)) for chatter, n, reach in self._db.execute(sums.group_by(rows.c.chatter))}
        count, reach = (sum(figures) for figures in zip((0, 0), *found.values(), strict=True))
        hidden, hidden_reach = (0, 0) if self._query.chatter else found.get(True, (0, 0))
        share = round(hidden_reach / max(reach, 1), 3)
        return {"total": count - hidden, "more": bounded and count > most, "hidden": hidden, "hidden_share": share}

    def ranked(self, count: int | None) -> Subquery:
        """The first so many, with `claim`, `score` and `top`. To order them, use `best_first`."""
        query, column = self._query, self._table.c
        key = _KEYS.get(query.sort, query.sort)
        score: ColumnElement[Any] = column[key]
        if query.sort == "growth":
            fresh = RECENT_MS - (self._clock(column) - column.last_ms)
            score = column.recent_posts * case((fresh < 0, 0), (fresh > RECENT_MS, RECENT_MS), else_=fresh)
        elif key == "top" or self._flagged or not self._dated:
            return self._first(key, count, column.claim, score.label("score"), column.top, chatter=query.chatter)
        # No index has this order. It is worked out among the claims that come first in the nearest order that has one.
        near = "top" if query.sort not in _KEYS else "since_ms" if self._dated else "last_ms"
        keys = self._table.primary_key
        pool = self._first(near, count and max(count, query.offset + _MOST_COUNTED), *keys, chatter=query.chatter)
        rows = select(column.claim, score.label("score"), column.top).where(*(key == pool.c[key.name] for key in keys))
        return rows.order_by((score + 0).desc(), column.top.desc(), column.claim.desc()).limit(count).subquery()

    def numbers(self, start: int, end: int | None) -> list[int]:
        ranked = self.ranked(end)
        return list(self._db.scalars(select(ranked.c.claim).order_by(*best_first(ranked)).offset(start)))


def best_first(rows: Subquery) -> list[ColumnElement[Any]]:
    return [rows.c.score.desc(), rows.c.top.desc(), rows.c.claim.desc()]
