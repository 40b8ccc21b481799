"""Storing alerts."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, select

from claimstream.streams.archive.arrivals import Arrival, to_ms
from claimstream.streams.archive.dialects import among, put
from claimstream.streams.archive.posts import deleted_among
from claimstream.streams.archive.tables import alerts, claims
from claimstream.streams.archive.tallies import fact
from claimstream.streams.records import Alert

FIELDS = ("alert_id", "kind", "theme", "claim_id", "text", "detail", "at", "post_id")
DELETED_CLAIMS = select(claims.c.claim_id).where(claims.c.deleted_ms.is_not(None))


def store_alerts(db: Connection, arrivals: Sequence[Arrival[Alert]]) -> None:
    """`published_ms` is when it was first sent, which a repeat does not change. One from a folder has none."""
    last = {arrival.key: arrival for arrival in arrivals}
    given = [(one.record, one.sent_ms) for one in last.values() if one.record]
    published = {one.key: one.sent_ms for one in reversed(arrivals)} if fact(db, "cluster") else {}
    known = select(alerts.c.alert_id, alerts.c.published_ms).where(among(db, alerts.c.alert_id, last))
    published.update(db.execute(known).all())
    deleted = deleted_among(db, {alert.post_id for alert, _ in given if alert.post_id})
    emptied = set(
        db.scalars(DELETED_CLAIMS.where(among(db, claims.c.claim_id, {alert.claim_id for alert, _ in given})))
    )
    rows = [
        {name: getattr(alert, name) for name in FIELDS}
        | {"text": "" if alert.post_id in deleted or alert.claim_id in emptied else alert.text}
        | {"at_ms": to_ms(alert.at), "sent_ms": sent_ms, "published_ms": published.get(alert.alert_id)}
        for alert, sent_ms in given
    ]
    put(db, alerts, rows)
    db.execute(delete(alerts).where(among(db, alerts.c.alert_id, [key for key, one in last.items() if not one.record])))
