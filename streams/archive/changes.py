"""The changes of status that `run` found before a claim's only record, written into its history."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection, bindparam, select, update

from claimstream.streams.archive.arrivals import Arrival, to_ms
from claimstream.streams.archive.dialects import among, put
from claimstream.streams.archive.history import Row
from claimstream.streams.archive.tables import FOR_EVER, claims, history, standings
from claimstream.streams.records import Change


def store_changes(db: Connection, arrivals: Sequence[Arrival[Change]]) -> None:
    """They come oldest first, after the claims."""
    found = select(claims.c.claim_id, history).join(history, history.c.claim == claims.c.number)
    found = found.where(among(db, claims.c.claim_id, {arrival.key for arrival in arrivals}))
    lives = defaultdict[str, list[Row]](list)
    for row in map(dict, db.execute(found.order_by(history.c.since_ms)).mappings()):
        lives[row.pop("claim_id")].append(row)
    for arrival in arrivals:
        if arrival.record and arrival.key in lives:
            _insert(lives[arrival.key], arrival.record)
    put(db, history, [row for rows in lives.values() for row in rows])
    lasts = [rows[-1] for rows in lives.values() if rows[-1]["until_ms"] == FOR_EVER]
    if turns := [{"number": row["claim"], "was": row["was"], "status_ms": row["status_ms"]} for row in lasts]:
        db.execute(update(standings).where(standings.c.claim == bindparam("number")), turns)


def _insert(rows: list[Row], change: Change) -> None:
    at, last = to_ms(change.at), rows[-1]
    place = next((n for n, row in enumerate(rows[:-1]) if row["since_ms"] <= at < row["until_ms"]), None)
    if place is None:
        return
    before = rows[place]
    turn = {"was": before["status"], "status_ms": at}
    if before["since_ms"] < at:
        rows.insert(place := place + 1, before | {"since_ms": at})
        before["until_ms"] = at
    figures = msgspec.json.encode({"basis": change.basis, "truth": change.truth}).decode()
    value = change.truth * msgspec.json.decode(last["figures"])["relevance"]
    for row in rows[place:-1]:
        row |= turn | {"status": change.status, "value": value, "figures": figures}
    last |= turn if last["status"] == change.status else {"was": change.status, "status_ms": last["since_ms"]}
