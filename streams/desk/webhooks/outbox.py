"""What each webhook has been sent and is still owed. It is all in the archive, so desks share it and it outlasts them.

A delivery only names its alert. The text is read as it is sent, and so is never that of a post deleted meanwhile.
"""

import logging
import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, Select, delete, exists, func, insert, select, update

from claimstream.streams.archive.alerts import DELETED_CLAIMS, FIELDS
from claimstream.streams.archive.arrivals import now_ms
from claimstream.streams.archive.database import Archive
from claimstream.streams.archive.merges import survivor
from claimstream.streams.archive.tables import alerts, claims, deliveries, webhooks
from claimstream.streams.desk.webhooks.settings import Endpoint
from claimstream.streams.records import Alert, Claim

log = logging.getLogger(__name__)

PATIENCE_MS = 24 * 3_600_000  # an older alert is no longer news
_REMEMBERED_MS = 90 * 24 * 3_600_000  # for an alert that leaves the archive and is published again
_TURN_MS = 60_000  # far longer than a request may take
_SETTLING_MS = 5000  # an alert and its claim come by different topics
_FIRST_RETRY_MS, _LONGEST_RETRY_MS, _LONGEST_PAUSE_MS = 5000, 900_000, 3_600_000
_BATCH = 500


class Delivery(NamedTuple):
    alert: Alert
    published_ms: int
    attempts: int


class Attempt(NamedTuple):
    """`pause_ms` is how long the endpoint wants to be left alone."""

    error: str | None
    pause_ms: int = 0


class Outbox:
    """Its methods block, and raise SQLAlchemyError. A desk sends only while it has the webhook's turn: it takes that by
    moving the webhook's `due_ms` into the future, and gives it back by `record`, or by dying.
    """

    def __init__(self, archive: Archive, endpoint: Endpoint, clock: Callable[[], int] = now_ms) -> None:
        self._archive, self._name, self._webhook, self._clock = archive, endpoint.name, endpoint.webhook, clock
        self._row, self._own = webhooks.c.name == self._name, deliveries.c.webhook == self._name
        with archive.writing() as db:
            if not db.scalar(select(exists().where(self._row))):
                db.execute(insert(webhooks).values(name=self._name, since_ms=clock(), due_ms=0))

    def take(self) -> Delivery | None:
        """The delivery that has been due the longest, with the turn."""
        now = self._clock()
        due = select(deliveries).where(self._own, deliveries.c.state == "pending", deliveries.c.due_ms <= now)
        free = exists().where(self._row, webhooks.c.due_ms <= now)
        with self._archive.reading() as db:  # an idle webhook does not hold up the archive's writer
            if not db.scalar(select(self._news(now).exists() | (due.exists() & free))):
                return None
        with self._archive.writing() as db:
            self._queue(db, now)
            if not db.scalar(select(free)):
                return None
            for row in db.execute(due.order_by(deliveries.c.due_ms, deliveries.c.alert_id).limit(_BATCH)).all():
                if row.queued_ms < now - PATIENCE_MS:
                    log.warning("The webhook %s gave up on the alert %s", self._name, row.alert_id)
                    self._set(db, row.alert_id, state="failed")
                elif delivery := self._wanted(db, row.alert_id, row.attempts):
                    db.execute(update(webhooks).where(self._row).values(due_ms=self._clock() + _TURN_MS))
                    return delivery
                else:
                    self._set(db, row.alert_id, state="skipped")
        return None

    def record(self, delivery: Delivery, attempt: Attempt) -> None:
        """A failed delivery waits longer each time, behind the others: the fault may be its own."""
        now, id_, error = self._clock(), delivery.alert.alert_id, attempt.error
        pause_ms = min(max(attempt.pause_ms, _FIRST_RETRY_MS if error else 0), _LONGEST_PAUSE_MS)
        wait_ms = round(min(_FIRST_RETRY_MS << delivery.attempts, _LONGEST_RETRY_MS) * random.uniform(0.8, 1))
        state = "pending" if error else "sent"
        with self._archive.writing() as db:
            db.execute(update(webhooks).where(self._row).values(due_ms=now + pause_ms, error=error))
            self._set(db, id_, state=state, attempts=delivery.attempts + 1, due_ms=now + wait_ms, error=error)
        if error:
            log.warning("The webhook %s did not take the alert %s: %s", self._name, id_, error)

    def _news(self, now: int) -> Select[Any]:
        """An alert counts from when Kafka first had it, so that history is not news to a new webhook or archive."""
        since = select(webhooks.c.since_ms).where(self._row).scalar_subquery()
        known = exists().where(self._own, deliveries.c.alert_id == alerts.c.alert_id)
        return select(alerts).where(alerts.c.published_ms >= now - PATIENCE_MS, alerts.c.published_ms >= since, ~known)

    def _queue(self, db: Connection, now: int) -> None:
        rows = [
            {
                "webhook": self._name,
                "alert_id": row.alert_id,
                "state": "pending" if self._webhook.wants(_alert(row)) else "skipped",
                "attempts": 0,
                "queued_ms": now,
                "due_ms": now + _SETTLING_MS if self._webhook.asks_about_claim else min(row.published_ms, now),
            }
            for row in db.execute(self._news(now).order_by(alerts.c.published_ms).limit(_BATCH))
        ]
        if rows:
            db.execute(insert(deliveries), rows)
            db.execute(delete(deliveries).where(self._own, deliveries.c.queued_ms < now - _REMEMBERED_MS))

    def _wanted(self, db: Connection, alert_id: str, attempts: int) -> Delivery | None:
        row = db.execute(select(alerts).where(alerts.c.alert_id == alert_id)).first()
        if row is None or db.scalar(DELETED_CLAIMS.where(claims.c.claim_id == row.claim_id)):
            return None
        if self._webhook.asks_about_claim and not attempts:
            record = db.scalar(select(claims.c.record).where(claims.c.claim_id == survivor(db, row.claim_id)))
            if not (record and self._webhook.wants_claim(msgspec.json.decode(record, type=Claim))):
                return None
        return Delivery(_alert(row), row.published_ms, attempts)

    def _set(self, db: Connection, alert_id: str, **values: object) -> None:
        db.execute(update(deliveries).where(self._own, deliveries.c.alert_id == alert_id).values(values))


def _alert(row: Row[Any]) -> Alert:
    return Alert(**{name: getattr(row, name) for name in FIELDS})


def conditions(db: Connection, names: Sequence[str]) -> list[dict[str, Any]]:
    """For each webhook: how many alerts wait, how many it gave up on, and why its last attempt failed, if it did."""
    counts = [
        select(func.count()).where(deliveries.c.webhook == webhooks.c.name, deliveries.c.state == state).label(state)
        for state in ("pending", "failed")
    ]
    found = select(webhooks.c.name, *counts, webhooks.c.error).where(webhooks.c.name.in_(names))
    return [row._asdict() for row in db.execute(found.order_by(webhooks.c.name))]
