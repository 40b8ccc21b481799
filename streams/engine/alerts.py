"""Alerts, and what each one quotes, so that its text can be taken back."""

from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec
import numpy as np

from claimstream.models.claims.assessment import Assessment
from claimstream.models.claims.ids import claim_ids, claim_key
from claimstream.models.claims.surges import SURGE_MINUTES
from claimstream.models.compiled import Array, State, from_array, to_array
from claimstream.models.keys import KeyTable, Strings
from claimstream.models.window.logbook import now_ms
from claimstream.streams.engine.claim_records import RecordMaker
from claimstream.streams.engine.columns import STATUSES
from claimstream.streams.engine.publishing import Changes
from claimstream.streams.records import Alert, Exhibit
from claimstream.streams.records.times import iso_times

_KEPT = 20_000  # however old, as a quiet topic can hold them far past its retention


def _quoting(alert: Alert, post: Exhibit | None) -> Alert:
    return msgspec.structs.replace(alert, text=post.text if post else "", post_id=post and post.id)


def surge_alerts(theme: str, found: Assessment, maker: RecordMaker, surges: Array) -> Iterator[Alert]:
    """`surges` are SURGE rows."""
    ids, starts = claim_ids(found.survey.claims["key"][surges["claim"]]), iso_times(surges["start_ms"])
    for id_, start, surge, post in zip(ids, starts, surges, maker.text_posts(surges["claim"]), strict=True):
        minutes = f"{SURGE_MINUTES} minutes"
        detail = f"{surge['posts']} posts within {minutes}, after {surge['before']} in the {minutes} before."
        yield _quoting(Alert(f"{id_}/surge/{start}", "surge", theme, id_, "", detail, start), post)


def reversal_alerts(theme: str, found: Assessment, maker: RecordMaker, changes: Changes) -> Iterator[Alert]:
    claims = changes.reversed
    ids, before, now = claim_ids(found.survey.claims["key"][claims]), changes.leaned[claims], found.status[claims]
    for id_, was, status, post in zip(ids, STATUSES[before], STATUSES[now], maker.text_posts(claims), strict=True):
        detail = f"Was {was}, now {status}.".replace("_", " ")
        yield _quoting(Alert(f"{id_}/{status}/{maker.as_of}", "reversal", theme, id_, "", detail, maker.as_of), post)


def flag_alerts(
    kind: Literal["disputed", "precedent"], theme: str, found: Assessment, maker: RecordMaker, claims: Array
) -> Iterator[Alert]:
    """A claim has at most one of each kind."""
    ids, bases = claim_ids(found.survey.claims["key"][claims]), maker.explanations(claims)
    for id_, basis, post in zip(ids, bases, maker.text_posts(claims), strict=True):
        yield _quoting(Alert(f"{id_}/{kind}", kind, theme, id_, "", basis, maker.as_of), post)


class RaisedAlerts:
    """The alerts that the topic holds. While a refresh runs, only `withdraw` may be called beside it."""

    def __init__(self) -> None:
        self._alerts: dict[str, tuple[Alert, int]] = {}  # each with the time when it was published, on the wall clock
        self._withdrawn: list[int] = []  # the keys of posts, since the last refresh began

    def __contains__(self, alert_id: str) -> bool:
        return alert_id in self._alerts

    def __bool__(self) -> bool:
        return bool(self._alerts)

    def withdraw(self, post_keys: Array) -> None:
        self._withdrawn += post_keys.tolist()

    def withdrawn(self) -> list[int]:
        return self._withdrawn.copy()

    def requoted(self, withdrawn: list[int], found: Assessment, maker: RecordMaker) -> list[Alert]:
        """The alerts that quote a withdrawn post, or do not say which they quote, with their claims' present texts."""
        alerts = [alert for alert, _ in list(self._alerts.values()) if alert.text and (withdrawn or not alert.post_id)]
        gone = (
            KeyTable(np.array(withdrawn, np.uint64)).rows(Strings([alert.post_id or "" for alert in alerts]).keys) >= 0
        )
        alerts = [alert for alert, is_gone in zip(alerts, gone.tolist(), strict=True) if is_gone or not alert.post_id]
        if not alerts:
            return []
        keys = np.array([claim_key(alert.claim_id) or 0 for alert in alerts], np.uint64)
        rows = KeyTable(found.survey.claims["key"]).rows(keys)
        posts = iter(maker.text_posts(rows[rows >= 0]))
        return [_quoting(alert, next(posts) if row >= 0 else None) for alert, row in zip(alerts, rows, strict=True)]

    def published(self, keyed: Iterable[tuple[str, Alert | None]], withdrawn: int = 0) -> None:
        """`withdrawn` says how many of the withdrawn posts have been seen to."""
        del self._withdrawn[:withdrawn]
        for key, alert in keyed:
            if alert:
                self._alerts[key] = alert, now_ms()
            else:
                self._alerts.pop(key, None)

    def forget(self, before_ms: int) -> None:
        for key in list(self._alerts)[:-_KEPT]:
            if self._alerts[key][1] < before_ms:
                del self._alerts[key]

    def state(self) -> State:
        return {"all": to_array((self._alerts, self._withdrawn))}

    def restore(self, state: State) -> None:
        if state:
            self._alerts, self._withdrawn = from_array(state["all"], tuple[dict[str, tuple[Alert, int]], list[int]])
