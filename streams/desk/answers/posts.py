"""Lists of posts, and how a claim spread."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, false, func, select

from claimstream.streams.archive.dialects import among, has_words
from claimstream.streams.archive.merges import families, family
from claimstream.streams.archive.posts import first_number
from claimstream.streams.archive.tables import assignments, post_words, posts, scores
from claimstream.streams.archive.tallies import tally
from claimstream.streams.archive.words import terms_of
from claimstream.streams.desk.answers.claims import find_claim
from claimstream.streams.desk.answers.listings import headlines
from claimstream.streams.desk.answers.lists import Answer, Conditions, counted, equal, within
from claimstream.streams.desk.queries import Key, PostQuery, Refused

_MOST_COUNTED, _FOREMOST = 1000, 5
_FIELDS = ("text", "source_id", "source_name", "followers", "created_at", "platform", "url")
_PARENTS = ("reply_to", "quote_of", "repost_of")
_POST = assignments.c.post + 0  # so that a claim's posts are found by the claim's index, and not by this column's


def _in_span(number: ColumnElement[int], since_ms: int | None, as_of_ms: int | None) -> Conditions:
    least = None if since_ms is None else first_number(since_ms)
    return within(number, least, None if as_of_ms is None else first_number(as_of_ms + 1) - 1)


def _in_claims(db: Connection, ids: Collection[str], since_ms: int | None, as_of_ms: int | None) -> Conditions:
    return [among(db, assignments.c.claim_id, ids), _POST.is_not(None), *_in_span(_POST, since_ms, as_of_ms)]


def _having_words(db: Connection, q: str) -> ColumnElement[bool]:
    terms = terms_of(q)
    return has_words(db, post_words, terms) if terms else false()


def post_list(db: Connection, query: PostQuery) -> Answer:
    if query.claim is not None:
        return _of_claim(db, query, family(db, query.claim))
    if query.sort == "reach":
        raise Refused(400, 'Only the posts of a `claim` can be sorted by "reach".')
    number: ColumnElement[int] = posts.c.number
    wanted = equal((posts.c.source_id, query.source))
    wanted += [among(db, posts.c.post_id, query.id)] if query.id else []
    particular, searching = bool(wanted), bool(query.q.strip())
    if searching and particular:
        wanted.append(exists(post_words.c.rowid).where(post_words.c.rowid == number, _having_words(db, query.q)))
    elif searching:
        # The index leads, and gives its posts in order of time, so a common word costs no more than a rare one.
        number, wanted = post_words.c.rowid, [_having_words(db, query.q)]
    if assigned := equal((assignments.c.theme, query.theme), (assignments.c.role, query.role)):
        wanted.append(exists(assignments.c.post).where(assignments.c.post == number, *assigned))
    wanted += _in_span(number, query.since_ms, query.as_of_ms)
    found = select(number).where(*wanted).order_by(number.asc() if query.sort == "oldest" else number.desc())
    most = None if particular else query.offset + _MOST_COUNTED
    totals = counted(db, found, most) if wanted else {"total": tally(db, "posts"), "more": False}
    return {**totals, "posts": _posts(db, db.scalars(found.limit(query.limit).offset(query.offset)).all())}


def _of_claim(db: Connection, query: PostQuery, claim_ids: list[str]) -> Answer:
    column = assignments.c
    wanted = _in_claims(db, claim_ids, query.since_ms, query.as_of_ms)
    wanted += equal((column.source_id, query.source), (column.theme, query.theme))
    wanted += [among(db, column.post_id, query.id)] if query.id else []
    if query.q.strip():
        first, last = db.execute(select(func.min(_POST), func.max(_POST)).where(*wanted)).one()
        number = post_words.c.rowid
        hits = select(number).where(_having_words(db, query.q), number.between(first or 0, last or 0))
        wanted.append(among(db, _POST, db.scalars(hits.where((number + 0).in_(select(_POST).where(*wanted)))).all()))
    roles = dict(db.execute(select(column.role, func.count()).where(*wanted).group_by(column.role)).all())
    orders: dict[str, list[Any]] = {"newest": [_POST.desc()], "reach": [func.coalesce(column.followers, -1).desc()]}
    found = select(column.post).where(*wanted, *equal((column.role, query.role)))
    found = found.order_by(*orders.get(query.sort or "", []), _POST).limit(query.limit).offset(query.offset)
    total = roles.get(query.role, 0) if query.role else sum(roles.values())
    return {"total": total, "more": False, "roles": roles, "posts": _posts(db, db.scalars(found).all())}


def spread(db: Connection, key: Key) -> Answer:
    claim, column = find_claim(db, key.id, key.as_of_ms), assignments.c
    wanted = _in_claims(db, families(db, [claim.claim_id]), None, key.as_of_ms)

    def foremost(found: Select[Any], *order: Any) -> list[Answer]:
        return _posts(db, db.scalars(found.order_by(*order, _POST).limit(_FOREMOST)).all())

    own = select(column.post).where(*wanted)
    echoes = select(column.parent_id, func.count()).where(*wanted, column.parent_id.is_not(None))
    echoes = echoes.group_by(column.parent_id).order_by(func.count().desc(), func.min(column.post))
    counts = dict(db.execute(echoes.limit(10 * _FOREMOST)).all())  # the archive may lack some of them
    parents = _posts(db, db.scalars(select(posts.c.number).where(among(db, posts.c.post_id, counts))).all())
    parents.sort(key=lambda post: list(counts).index(post["id"]))
    voiced = own.where(column.role.in_(["asserts", "repeats"]), column.followers > 0)
    return {
        "first": foremost(own),
        "first_denial": next(iter(foremost(own.where(column.role == "denies"))), None),
        "carriers": [post | {"echoes": counts[post["id"]]} for post in parents[:_FOREMOST]],
        "widest": foremost(voiced, column.followers.desc()),
    }


def _posts(db: Connection, numbers: Sequence[int]) -> list[Answer]:
    found = select(posts, scores.c.credibility, scores.c.reasons).outerjoin(scores, scores.c.post_id == posts.c.post_id)
    rows = {row.number: row for row in db.execute(found.where(among(db, posts.c.number, numbers)))}
    named = among(db, assignments.c.post_id, [row.post_id for row in rows.values()])
    found = select(*assignments.c["post_id", "theme", "claim_id", "role"]).where(named).order_by(assignments.c.theme)
    assigned = [row for row in db.execute(found) if row.claim_id and row.role]
    worded, about = headlines(db, {row.claim_id for row in assigned}), defaultdict(list)
    for post_id, theme, claim_id, role in assigned:
        claim = worded[claim_id]
        about[post_id].append(claim | {"theme": theme, "claim_id": claim["claim_id"] or claim_id, "role": role})
    return [
        {"id": row.post_id, **{name: getattr(row, name) for name in (*_FIELDS, *_PARENTS, "credibility")}}
        | {"reasons": (row.reasons or "").splitlines(), "claims": about[row.post_id]}
        for row in filter(None, map(rows.get, numbers))
    ]
