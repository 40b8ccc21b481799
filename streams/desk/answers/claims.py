"""Lists of claims, and one claim's page."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from claimstream.streams.archive.dialects import among, has_words
from claimstream.streams.archive.merges import families
from claimstream.streams.archive.showing import exhibits
from claimstream.streams.archive.tables import claim_words, standings
from claimstream.streams.archive.words import Term, words_of
from claimstream.streams.desk.answers import alerts, audit, changes, sources, stories
from claimstream.streams.desk.answers.board import Board
from claimstream.streams.desk.answers.listings import listings, listings_of, unquoted
from claimstream.streams.desk.answers.lists import Answer, equal
from claimstream.streams.desk.listing import Listing
from claimstream.streams.desk.queries import ClaimQuery, Key, Refused, SpanPage

_MOST_HISTORY = 100  # of each kind, on a claim's page
_MOST_WORDS, _COMMON = 60, 2000


def claim_list(db: Connection, query: ClaimQuery) -> Answer:
    board = Board(db, query)
    found = listings(db, board.numbers(query.offset, query.offset + query.limit), query.as_of_ms)
    if len(query.source) == 1:
        sources.mark_sides(found, board.sides)
    return {**board.totals(), "claims": unquoted(found)}


def claim_numbers(db: Connection, query: ClaimQuery, limited: bool) -> list[int]:
    return Board(db, query).numbers(query.offset, query.offset + query.limit if limited else None)


def find_claim(db: Connection, claim_id: str, as_of_ms: int | None = None) -> Listing:
    if claim := listings_of(db, [claim_id], as_of_ms).get(claim_id):
        return claim
    raise Refused(404, f"The archive holds no such claim{'' if as_of_ms is None else ' as of that time'}.")


def claim_page(db: Connection, key: Key) -> Answer:
    claim = find_claim(db, key.id, key.as_of_ms)
    family, span = families(db, [claim.claim_id]), SpanPage(limit=_MOST_HISTORY, as_of=key.as_of)
    return {
        "claim": claim,
        "story": stories.story_of(db, claim, key.as_of_ms),
        "sources": sources.sources_named(db, claim.theme, [post.source_id for post in exhibits(claim)]),
        "verdicts": audit.about(db, family, "verdict", _MOST_HISTORY),
        "corrections": audit.about(db, family, "correction", _MOST_HISTORY),
        "alerts": alerts.alerts_about(db, family, span),
        "changes": changes.changes_of(db, [claim.claim_id], span),
    }


def alike(db: Connection, text: str, theme: str | None = None, limit: int = 50) -> Sequence[Listing]:
    """The claims that share the most words with a text, rare words counting for more."""
    weights: dict[int, float] = {}
    for word in list(dict.fromkeys(words_of(text)))[:_MOST_WORDS]:
        hits = select(claim_words.c.rowid).where(has_words(db, claim_words, [Term([word])]))
        found = db.scalars(hits.order_by(claim_words.c.rowid.desc()).limit(_COMMON)).all()
        for number in found:
            weights[number] = weights.get(number, 0) + len(found) ** -0.5
    best = sorted(weights, key=weights.__getitem__, reverse=True)[: 20 * limit]
    held = select(standings.c.claim).where(among(db, standings.c.claim, best), *equal((standings.c.theme, theme)))
    return listings(db, sorted(db.scalars(held), key=best.index)[:limit])
