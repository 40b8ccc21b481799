"""The archive as a whole, and the briefing."""

from collections import Counter, defaultdict

from sqlalchemy import Connection, func, select

from claimstream.streams.archive.arrivals import to_iso, to_ms
from claimstream.streams.archive.tables import FOR_EVER, audit, claim_tallies, themes
from claimstream.streams.archive.tallies import tally
from claimstream.streams.desk.answers.alerts import alert_count
from claimstream.streams.desk.answers.board import HOUR_MS, Board, clocks
from claimstream.streams.desk.answers.changes import change_list
from claimstream.streams.desk.answers.listings import listings
from claimstream.streams.desk.answers.lists import Answer
from claimstream.streams.desk.answers.stories import story_list
from claimstream.streams.desk.queries import ClaimQuery, Span, SpanPage
from claimstream.streams.records import StatusName

_BRIEFED, _BRIEFED_CHANGES = 10, 30
_SECTIONS: tuple[StatusName, ...] = ("confirmed", "refuted", "likely_true", "likely_false", "disputed")


def overview(db: Connection) -> Answer:
    statuses = defaultdict[str, Counter[str]](Counter)
    for theme, status, count in db.execute(select(*claim_tallies.c["theme", "status", "claims"])):
        statuses[theme][status] += count
    events = dict(db.execute(select(audit.c.kind, func.count()).group_by(audit.c.kind)).all())
    return {
        "themes": [
            {"name": name, "claims": statuses[name].total(), "statuses": dict(+statuses[name])}
            | {"first_seen": to_iso(first if first < FOR_EVER else None), "as_of": to_iso(clock)}
            for name, first, clock in sorted(db.execute(select(themes)))
        ],
        "totals": {name: tally(db, name) for name in ("posts", "sources")}
        | {"claims": sum(counts.total() for counts in statuses.values()), "alerts": alert_count(db)}
        | {f"{kind}s": events.get(kind, 0) for kind in ("verdict", "correction")},
        "forgotten": {name: tally(db, f"forgotten {name}") for name in ("posts", "claims", "sources")},
        "unreadable": tally(db, "unreadable"),
    }


def briefing(db: Connection, span: Span) -> Answer:
    now_ms = max((clock for theme, clock in clocks(db).items() if span.theme in (None, theme)), default=0)
    end_ms = now_ms if span.as_of_ms is None else span.as_of_ms
    since_ms = end_ms - HOUR_MS if span.since_ms is None else span.since_ms
    since = to_iso(since_ms)
    common: Answer = {"theme": span.theme, "as_of": span.as_of}
    stories = story_list(db, ClaimQuery(limit=_BRIEFED, **common))["stories"]
    answer: Answer = {"theme": span.theme, "since": since, "as_of": to_iso(end_ms)}
    answer["stories"] = [story | {"new": to_ms(story["first_seen"]) > since_ms} for story in stories]
    for status in _SECTIONS:
        # A person's verdict matters however the claim's relevance was judged.
        board = Board(db, ClaimQuery(status=(status,), chatter=status in _SECTIONS[:2], **common))
        totals = board.totals()
        claims = listings(db, board.numbers(0, min(_BRIEFED, totals["total"])), span.as_of_ms)
        answer[status] = {"total": totals["total"], "more": totals["more"], "claims": claims}
    return answer | {"changes": change_list(db, SpanPage(since=since, limit=_BRIEFED_CHANGES, **common))}
