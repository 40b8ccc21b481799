"""Storing claims and stories."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, delete, exists, func, select, update

from claimstream.streams.archive import audit
from claimstream.streams.archive.arrivals import Arrival, now_ms
from claimstream.streams.archive.dialects import among, put, put_words
from claimstream.streams.archive.history import Chronicle, unlist
from claimstream.streams.archive.merges import families, survivor, survivors
from claimstream.streams.archive.posts import deleted_among
from claimstream.streams.archive.showing import Shown, quoted_posts, text_post, with_verdicts, without
from claimstream.streams.archive.tables import alerts, assignments, claim_words, claims, stories
from claimstream.streams.archive.tallies import note_erasure
from claimstream.streams.archive.words import words_of
from claimstream.streams.records import Claim, Story

STORY = stories.c.story_id
_decode, _encode = msgspec.json.Decoder(Claim).decode, msgspec.json.Encoder().encode
_KNOWN = ("claim_id", "number", "revision", "sent_ms", "merged_into", "retracted", "deleted_ms", "statement", "text")


def store_claims(db: Connection, arrivals: Sequence[Arrival[Claim]]) -> None:
    """A revision stands if it is higher or was sent later: one can go back when a topic is made again."""
    known = _known(db, {arrival.key for arrival in arrivals})
    latest = {key: (row.revision + (row.deleted_ms is not None), row.sent_ms) for key, row in known.items()}
    revisions, retracted = defaultdict[str, list[Arrival[Claim]]](list), set[str]()
    for arrival in arrivals:
        revision, sent_ms = latest.get(arrival.key, (0, 0))
        if arrival.record is None:
            retracted.add(arrival.key)
        elif arrival.record.revision >= revision or arrival.sent_ms > sent_ms:
            revisions[arrival.key].append(arrival)
            retracted.discard(arrival.key)
            latest[arrival.key] = arrival.record.revision, arrival.sent_ms
    _write(db, revisions, known, published=True)
    # A merge, or its undoing, takes verdicts from one claim to another.
    now = {key: last.record.merged_into for key, (*_, last) in revisions.items() if last.record}
    before = {key: known[key].merged_into if key in known else None for key in now}
    if moved := {key for key in now if now[key] != before[key]}:
        judged = audit.verdicts_of(db, families(db, moved))
        show_again(db, {id_ for key in judged for id_ in (before[key], now[key]) if id_})
    if retracted:
        db.execute(update(claims).where(among(db, claims.c.claim_id, retracted)).values(retracted=True))
        delete_emptied(db, retracted)


def show_again(db: Connection, ids: Collection[str]) -> None:
    """After a verdict on these claims, or the delete of a post that they may quote."""
    keys = {*ids, *survivors(db, ids).values()}
    record = func.coalesce(claims.c.published, claims.c.record)
    rows = db.execute(select(claims.c.claim_id, record, claims.c.sent_ms).where(among(db, claims.c.claim_id, keys)))
    held = {key: [Arrival(key, _decode(value), sent_ms)] for key, value, sent_ms in rows if value}
    _write(db, held, _known(db, held), published=False)


def delete_emptied(db: Connection, ids: Collection[str]) -> None:
    """Delete those of the claims that have had a tombstone and have no post left.

    The engine also sends a tombstone for a claim that it merely forgets. That one has posts, and stays.
    """
    keys = {*ids, *survivors(db, ids).values()}
    retracted = select(claims.c.claim_id).where(among(db, claims.c.claim_id, keys), claims.c.retracted)
    if not (heads := families(db, db.scalars(retracted.where(claims.c.deleted_ms.is_(None))).all())):
        return
    its_own = (assignments.c.claim_id == claims.c.claim_id) & assignments.c.role.is_not(None)
    has_post = exists(assignments.c.role).where(its_own)
    peopled = set(db.scalars(select(claims.c.claim_id).where(among(db, claims.c.claim_id, heads), has_post)))
    peopled |= set(survivors(db, peopled).values())
    if emptied := set(heads.values()) - peopled:
        blank = {"statement": "", "text": "", "record": None, "published": None, "post_id": None, "merged_into": None}
        change = update(claims).where(among(db, claims.c.claim_id, emptied)).values(deleted_ms=now_ms(), **blank)
        forget_claims(db, list(db.scalars(change.returning(claims.c.number))))
        db.execute(update(alerts).where(among(db, alerts.c.claim_id, emptied)).values(text=""))


def forget_claims(db: Connection, numbers: list[int]) -> None:
    unlist(db, numbers)
    db.execute(delete(claim_words).where(among(db, claim_words.c.rowid, numbers)))
    note_erasure(db)


def _known(db: Connection, ids: Collection[str]) -> dict[str, Any]:
    rows = db.execute(select(*claims.c[_KNOWN]).where(among(db, claims.c.claim_id, ids)))
    return {row.claim_id: row for row in rows}


def _write(db: Connection, revisions: dict[str, list[Arrival[Claim]]], known: dict[str, Any], published: bool) -> None:
    if not revisions:
        return
    last = {key: arrivals[-1].record for key, arrivals in revisions.items() if arrivals[-1].record}
    quoted = {key: quoted_posts(claim) for key, claim in last.items() if claim}
    deleted = deleted_among(db, {id_ for ids in quoted.values() for id_ in ids})
    standing = {key: claim.active for key, claim in last.items() if claim and not claim.merged_into}
    verdicts = audit.verdicts_of(db, families(db, standing), {key for key in standing if standing[key]})
    story_of = survivors(db, {claim.story_id or key for key, claim in last.items() if claim}, STORY)
    chronicle = Chronicle(db, [row.number for row in known.values()])
    highest = db.scalar(select(func.max(claims.c.number))) or 0
    rows, words, reworded = [], {}, []
    for key, arrivals in revisions.items():
        old = known.get(key)
        number = old.number if old else (highest := highest + 1)
        for arrival in arrivals:
            assert arrival.record
            claim = arrival.record
            if not deleted.isdisjoint(quoted[key]):
                claim = without(claim, deleted, ruled=key in verdicts)
            if claim.merged_into:  # a delete finds a post's own claim and its survivor, but none between them
                claim = replace(claim, post_id=text_post(claim), first_post=None, supporting=(), denying=())
            shown = with_verdicts(claim, verdicts[key]) if key in verdicts else claim
            chronicle.note(number, shown, isinstance(shown, Shown), new=not old and arrival is arrivals[0])
        row = {"number": number, "claim_id": key, "theme": claim.theme, "own_story_id": claim.story_id or key}
        row |= {"story_id": story_of[claim.story_id or key], "merged_into": claim.merged_into}
        row |= {"post_id": text_post(claim), "revision": claim.revision, "sent_ms": arrival.sent_ms}
        row |= {"retracted": not published and known[key].retracted, "deleted_ms": None}
        row |= {"statement": claim.statement, "text": claim.text, "record": _encode(shown).decode()}
        rows.append(row | {"published": None if shown is claim else _encode(claim).decode()})
        if not old or (old.statement, old.text) != (claim.statement, claim.text):
            # A statement is most often a part of the text.
            words[number] = words_of(claim.text if claim.statement in claim.text else f"{claim.statement} {claim.text}")
            reworded += [number] if old else []
    put(db, claims, rows)
    chronicle.write()
    if reworded:
        db.execute(delete(claim_words).where(among(db, claim_words.c.rowid, reworded)))
    put_words(db, claim_words, words)
    audit.complete(db, revisions.keys() - known.keys())


def store_stories(db: Connection, arrivals: Sequence[Arrival[Story]]) -> None:
    """A title is read from the main claim, so a tombstone has nothing to erase: a story goes with its claims."""
    last = {arrival.key: (arrival.record, arrival.sent_ms) for arrival in arrivals if arrival.record}
    before = dict(db.execute(select(STORY, stories.c.merged_into).where(among(db, STORY, last))).all())
    rows, moved = [], []
    for key, (story, sent_ms) in last.items():
        row = {"story_id": key, "theme": story.theme, "main_claim_id": next(iter(story.claim_ids), None)}
        rows.append(row | {"merged_into": story.merged_into, "sent_ms": sent_ms})
        moved += [key] if before.get(key) != story.merged_into else []
    homes = set(survivors(db, moved, STORY).values())
    put(db, stories, rows)
    if moved:
        columns = claims.c["number", "story_id", "own_story_id"]
        members = db.execute(select(*columns).where(among(db, claims.c.story_id, {*homes, *moved}))).all()
        story_of, moves = survivors(db, {own for _, _, own in members}, STORY), defaultdict(list)
        for number, home, own in members:
            if story_of[own] != home:
                moves[story_of[own]].append(number)
        for home, numbers in moves.items():
            db.execute(update(claims).where(among(db, claims.c.number, numbers)).values(story_id=home))


def story_survivor(db: Connection, story_id: str) -> str:
    return survivor(db, story_id, STORY)
