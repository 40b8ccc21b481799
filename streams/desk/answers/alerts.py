"""Lists of alerts."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, select

from claimstream.streams.archive.alerts import DELETED_CLAIMS, FIELDS
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.tables import alerts
from claimstream.streams.desk.answers.lists import Answer, counted, equal, within
from claimstream.streams.desk.queries import AlertQuery, SpanPage
from claimstream.streams.records import Alert


def _matching(query: SpanPage) -> Select[Any]:
    wanted = equal((alerts.c.theme, query.theme)) + within(alerts.c.at_ms, query.since_ms, query.as_of_ms)
    return select(alerts.c.alert_id).where(alerts.c.claim_id.not_in(DELETED_CLAIMS), *wanted)


def _alerts(db: Connection, matching: Select[Any], query: SpanPage) -> list[Alert]:
    found = matching.with_only_columns(*alerts.c[FIELDS]).order_by(alerts.c.at_ms.desc(), alerts.c.alert_id.desc())
    return [Alert(*row) for row in db.execute(found.limit(query.limit).offset(query.offset))]


def alert_list(db: Connection, query: AlertQuery) -> Answer:
    matching = _matching(query).where(*equal((alerts.c.kind, query.kind)))
    if query.id:
        matching = matching.where(among(db, alerts.c.alert_id, query.id))
    return {**counted(db, matching), "alerts": _alerts(db, matching, query)}


def alerts_about(db: Connection, claim_ids: Collection[str], query: SpanPage) -> list[Alert]:
    return _alerts(db, _matching(query).where(among(db, alerts.c.claim_id, claim_ids)), query)


def alert_count(db: Connection) -> int:
    return int(counted(db, _matching(SpanPage()))["total"])
