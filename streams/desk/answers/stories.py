"""The board of stories."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import Connection, case, func, select

from claimstream.streams.archive.arrivals import to_iso
from claimstream.streams.archive.claims import story_survivor
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.standing import RECENT_MS, growth
from claimstream.streams.archive.tables import claims, stories
from claimstream.streams.desk.answers.board import Board, best_first, clocks, state_at
from claimstream.streams.desk.answers.changes import changes_of
from claimstream.streams.desk.answers.listings import headlines, listings, unquoted
from claimstream.streams.desk.answers.lists import Answer
from claimstream.streams.desk.listing import Listing
from claimstream.streams.desk.queries import ClaimQuery, Key, Refused, SpanPage

_POOL = 5000  # the claims from which the board's stories are drawn
_MOST_LISTED, _MOST_ON_ITS_PAGE, _MOST_EXTRAS = 8, 500, 5
_SUMMED = ("top", "growth", "dispute")


def ranked_stories(db: Connection, board: Board, sort: str) -> list[tuple[str, float, list[int]]]:
    """Each story's id and score, and the numbers of its matching claims. All are best first."""
    ranked = board.ranked(_POOL)
    found = select(claims.c.story_id, ranked.c.claim, ranked.c.score, ranked.c.top)
    found = found.join(ranked, ranked.c.claim == claims.c.number).order_by(*best_first(ranked))
    members, scores = defaultdict[str, list[int]](list), dict[str, tuple[float, float]]()
    for story, claim, score, top in db.execute(found).all():
        members[story].append(claim)
        before = scores.get(story)
        scores[story] = (before[0] + score * (sort in _SUMMED), before[1] + top) if before else (score, top)
    scale = RECENT_MS if sort == "growth" else 1
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    return [(story, scores[story][0] / scale, members[story]) for story in order]


def story_list(db: Connection, query: ClaimQuery, listed: int = _MOST_LISTED) -> Answer:
    board = Board(db, query)
    ranked, totals = ranked_stories(db, board, query.sort), board.totals()
    page = ranked[query.offset : query.offset + query.limit]
    rows = _stories(db, {story: members for story, _, members in page}, query, listed)
    rows = [row | {"score": score} for row, (_, score, _) in zip(rows, page, strict=True)]
    more = totals["more"] or totals["total"] > _POOL
    return totals | {"claims": totals["total"], "total": len(ranked), "more": more, "stories": rows}


def story_page(db: Connection, key: Key) -> Answer:
    found = story_list(db, ClaimQuery(story=key.id, chatter=True, as_of=key.as_of), _MOST_ON_ITS_PAGE)["stories"]
    if not found:
        raise Refused(404, "The archive holds no such story.")
    return {"story": found[0]}


def story_of(db: Connection, claim: Listing, as_of_ms: int | None) -> Answer | None:
    if not claim.story_id:
        return None
    story = story_survivor(db, claim.story_id)
    count = sum(row.claims for row in _sums(db, [story], as_of_ms))
    title = _titles(db, [story]).get(story) or claim.statement or claim.text
    return {"story_id": story, "title": title, "claim_count": count}


def _sums(db: Connection, ids: Sequence[str], as_of_ms: int | None) -> Sequence[Any]:
    """A row for each story and status."""
    table, dated = state_at(as_of_ms)
    column = table.c
    figures = [func.count().label("claims"), func.sum(column.posts).label("posts")]
    figures += [func.min(func.nullif(column.first_ms, 0)).label("first"), func.max(column.last_ms).label("last")]
    found = select(claims.c.story_id, column.status, *figures).join(table, column.claim == claims.c.number)
    return db.execute(
        found.where(among(db, claims.c.story_id, ids), *dated).group_by(claims.c.story_id, column.status)
    ).all()


def _titles(db: Connection, ids: Sequence[str]) -> dict[str, str]:
    found = select(stories.c.story_id, stories.c.main_claim_id).where(among(db, stories.c.story_id, ids))
    mains = {story: claim for story, claim in db.execute(found) if claim}
    worded = headlines(db, set(mains.values()))
    return {story: worded[claim]["statement"] or worded[claim]["text"] for story, claim in mains.items()}


def _stories(db: Connection, members: dict[str, list[int]], query: ClaimQuery, listed: int) -> list[Answer]:
    as_of_ms, ids = query.as_of_ms, list(members)
    table, dated = state_at(as_of_ms)
    column, clock = table.c, clocks(db, as_of_ms)
    sums, titles = defaultdict(list), _titles(db, ids)
    for row in _sums(db, ids, as_of_ms):
        sums[row.story_id].append(row)
    # Only the claims that have been flagged or are growing need a closer look.
    recent = (column.recent_posts > 0) & (column.last_ms > case(clock or {"": 0}, value=column.theme) - RECENT_MS)
    found = select(
        *claims.c["story_id", "claim_id"], *column["claim", "status", "status_ms", "theme", "last_ms", "recent_posts"]
    )
    found = found.join(table, column.claim == claims.c.number).where(among(db, claims.c.story_id, ids), *dated)
    growing, changed, flagged = defaultdict[str, int](int), defaultdict[str, list[Any]](list), set()
    for row in db.execute(found.where(column.status_ms.is_not(None) | recent)).all():
        growing[row.story_id] += growth(row.recent_posts, clock[row.theme] - row.last_ms)
        changed[row.story_id] += [(row.status_ms, row.claim_id)] if row.status_ms is not None else []
        flagged.update([row.claim] * (row.status != "unverified"))
    shown = {
        story: [first, *sorted(rest, key=lambda n: n not in flagged)][:listed]
        for story, (first, *rest) in members.items()
    }
    numbers = [number for some in shown.values() for number in some]
    listed_claims = iter(unquoted(listings(db, numbers, as_of_ms)))
    latest = {claim: story for story, some in changed.items() for _, claim in sorted(some)[-_MOST_EXTRAS:]}
    updates = defaultdict(list)
    for change in changes_of(db, latest, SpanPage(limit=100 * len(latest), as_of=query.as_of)):
        updates[latest[change["claim_id"]]].append(change)
    rows = []
    for story, parts in ((story, sums[story]) for story in ids):
        own = list(islice(listed_claims, len(shown[story])))
        precedents = {one.id: asdict(one) | {"about": claim.claim_id} for claim in own for one in claim.precedents}
        rows.append(
            {
                "story_id": story,
                "theme": own[0].theme,
                "title": titles.get(story) or own[0].statement or own[0].text,
                "first_seen": to_iso(min((part.first for part in parts if part.first), default=None)),
                "last_seen": to_iso(max(part.last for part in parts)),
                "posts": sum(int(part.posts) for part in parts),
                "growth": growing[story],
                "claim_count": sum(part.claims for part in parts),
                "statuses": {part.status: part.claims for part in parts},
                "matching": len(members[story]),
                "claims": own,
                "updates": updates[story][:_MOST_EXTRAS],
                "precedents": list(precedents.values())[:_MOST_EXTRAS],
            }
        )
    return rows
