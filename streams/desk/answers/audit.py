"""What people have done: verdicts and corrections, and their exports."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict
from sqlalchemy import Connection, select

from claimstream.streams.archive.arrivals import to_iso
from claimstream.streams.archive.audit import event_of
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.merges import families, survivors
from claimstream.streams.archive.tables import audit, claims, outcomes, standings
from claimstream.streams.desk.answers.listings import headlines
from claimstream.streams.desk.answers.lists import Answer, Conditions, counted, equal, scanning
from claimstream.streams.desk.queries import AuditQuery, CorrectionQuery, SearchPage, ThemeKey
from claimstream.streams.records.verdicts import in_force

if TYPE_CHECKING:
    from claimstream.models.memory.checks import Check

_NEWEST_FIRST = audit.c.number.desc()


def _list(db: Connection, query: SearchPage, name: str, kind: str | None, *conditions: Any) -> Answer:
    wanted = [
        *equal((audit.c.kind, kind), (audit.c.theme, query.theme)),
        *scanning(audit.c.words, query.q),
        *conditions,
    ]
    page = select(audit).where(*wanted).order_by(_NEWEST_FIRST).limit(query.limit).offset(query.offset)
    return {**counted(db, select(audit.c.number).where(*wanted)), name: entries(db, db.execute(page).all())}


def audit_list(db: Connection, query: AuditQuery) -> Answer:
    return _list(db, query, "entries", query.kind)


def verdict_list(db: Connection, query: SearchPage) -> Answer:
    return _list(db, query, "verdicts", "verdict")


def correction_list(db: Connection, query: CorrectionQuery) -> Answer:
    named = [among(db, audit.c.correction_id, query.id)] if query.id else []
    return _list(db, query, "corrections", "correction", *named)


def about(db: Connection, claim_ids: Collection[str], kind: str, limit: int | None = None) -> list[Answer]:
    """Newest first. A move is also about the claim that it made."""
    made = select(outcomes.c.correction_id).where(among(db, outcomes.c.claim_id, claim_ids))
    found = select(audit).where(among(db, audit.c.claim_id, claim_ids) | audit.c.correction_id.in_(made))
    return entries(db, [row for row in db.execute(found.order_by(_NEWEST_FIRST)) if row.kind == kind][:limit])


def entry_from(db: Connection, origin: str) -> Answer | None:
    return next(iter(entries(db, db.execute(select(audit).where(audit.c.origin == origin)).all())), None)


def _standing(db: Connection, claim_ids: Collection[str]) -> dict[str, list[Any]]:
    """The rows of the verdicts in force on these claims' survivors, oldest first."""
    heads, given = families(db, set(survivors(db, claim_ids).values())), dict[str, list[Any]]()
    for row in db.execute(select(audit).where(among(db, audit.c.claim_id, heads)).order_by(audit.c.number)):
        if row.kind == "verdict":
            given.setdefault(heads[row.claim_id], []).append((row, event_of(row)))
    for head, pairs in given.items():
        rows = {id(verdict): row for row, verdict in pairs}
        given[head] = [rows[id(verdict)] for verdict in in_force(verdict for _, verdict in pairs)]
    return given


def _outcomes(db: Connection, ids: Collection[str]) -> dict[str, Answer]:
    rows = db.execute(select(outcomes).where(among(db, outcomes.c.correction_id, ids))).mappings()
    return {row["correction_id"]: {name: row[name] for name in ("applied", "detail", "claim_id")} for row in rows}


def _undone(db: Connection, ids: Collection[str]) -> set[str]:
    """Those that an undo names, unless the engine has refused it."""
    undos = db.execute(select(audit.c.correction_id, audit.c.undoes).where(among(db, audit.c.undoes, ids))).all()
    answered = _outcomes(db, [undo for undo, _ in undos])
    return {undone for undo, undone in undos if undo not in answered or answered[undo]["applied"]}


def entries(db: Connection, rows: Sequence[Any]) -> list[Answer]:
    if not rows:
        return []
    worded = headlines(db, {row.claim_id for row in rows if row.claim_id})
    judged = _standing(db, {row.claim_id for row in rows if row.kind == "verdict"})
    standing = {row.number for some in judged.values() for row in some}
    corrections = [row.correction_id for row in rows if row.correction_id]
    answered, undone, found = _outcomes(db, corrections), _undone(db, corrections), []
    for row in rows:
        claim, entry = worded[row.claim_id], asdict(event_of(row)) | {"kind": row.kind, "number": row.number}
        if row.kind == "verdict":
            entry |= {name: claim[name] for name in ("statement", "only_denied")}
            entry |= {"theme": row.theme, "in_force": row.number in standing}
        else:
            entry |= {"text": claim["statement"] or claim["text"], "outcome": answered.get(row.correction_id)}
            entry["undone"] = row.correction_id in undone
        found.append(entry)
    return found


def _of_kind(kind: str, key: ThemeKey) -> Conditions:
    return equal((audit.c.kind, kind), (audit.c.theme, key.theme))


def judged_checks(db: Connection, key: ThemeKey) -> list["Check"]:
    """The verdict that stands on each claim, unless its words have been erased."""
    from claimstream.streams.engine.ledger import as_check

    judged = _standing(db, set(db.scalars(select(audit.c.claim_id).where(*_of_kind("verdict", key)))))
    found = select(claims.c.claim_id, standings.c.last_ms).join(standings, standings.c.claim == claims.c.number)
    seen = {id_: to_iso(last_ms) for id_, last_ms in db.execute(found.where(among(db, claims.c.claim_id, judged)))}
    checks = (as_check(event_of(rows[-1]), seen.get(id_)) for id_, rows in judged.items() if rows)
    return list(filter(None, checks))


def claim_reviews(db: Connection, key: ThemeKey) -> list[Answer]:
    from claimstream.streams.factchecks import as_claim_review

    return list(map(as_claim_review, judged_checks(db, key)))


def role_labels(db: Connection, key: ThemeKey) -> dict[str, str]:
    """The role that a person last gave each post, whether or not the engine still held it."""
    found = select(audit).where(*_of_kind("correction", key)).order_by(audit.c.number)
    given = [one for one in map(event_of, db.execute(found)) if one.action == "set_role" and one.role]
    undone = _undone(db, [one.correction_id for one in given])
    # To the stance model, a repeat supports its parent as an assertion does.
    roles = {"repeats": "asserts"}
    return {
        id_: roles.get(one.role, one.role) for one in given if one.correction_id not in undone for id_ in one.post_ids
    }
