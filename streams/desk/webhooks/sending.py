"""Posts what is due to each webhook, one request at a time and apart from the others."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from urllib.parse import quote

import aiohttp
from yarl import URL

from claimstream.streams.archive.arrivals import now_ms, to_ms
from claimstream.streams.archive.database import Archive
from claimstream.streams.desk.access import is_loopback
from claimstream.streams.desk.feed import Feed
from claimstream.streams.desk.webhooks.messages import json_body, signature_headers, slack_body
from claimstream.streams.desk.webhooks.outbox import Attempt, Delivery, Outbox
from claimstream.streams.desk.webhooks.settings import Endpoint

log = logging.getLogger(__name__)

TIMEOUT_S = 15
_POLL_S, _GRACE_S = 1, 30
_SLACK_PAUSE_MS = 1000  # it allows one message a second
_GONE = 410


class _Backlog:
    """What came to Kafka while the desk was away. It may hold the delete of a post whose alert is waiting."""

    def __init__(self, feed: Feed) -> None:
        self._feed, self._read_at = feed, math.inf

    def is_read(self) -> bool:
        """A feed is `live` a little before it has read everything, and a busy one is always a little behind."""
        condition, now = self._feed.condition(), time.monotonic()
        left_s = _GRACE_S if condition.behind else 0
        self._read_at = min(self._read_at, now + left_s) if condition.state == "live" else math.inf
        return now >= self._read_at


class Courier:
    def __init__(self, endpoint: Endpoint, outbox: Outbox, desk_url: URL | None) -> None:
        self._endpoint, self._outbox, self._desk_url = endpoint, outbox, desk_url
        self._unrecorded: tuple[Delivery, Attempt] | None = None
        self._gone = False

    async def run(self, feed: Feed, stopping: asyncio.Event) -> None:
        troubled, backlog = False, _Backlog(feed)
        while not stopping.is_set():
            try:
                busy, troubled = await self.step(backlog.is_read()), False
            except Exception as error:  # mostly the archive, which may come back
                if not troubled:
                    log.warning("The webhook %s is held up by %s", self._endpoint.name, type(error).__name__)
                busy, troubled = False, True
            if not busy:
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), _POLL_S)

    async def step(self, live: bool = True) -> bool:
        """Make the next attempt, if one is due. One that the archive could not record is recorded first."""
        if not self._unrecorded:
            delivery = await asyncio.to_thread(self._outbox.take) if live and not self._gone else None
            if delivery is None:
                return False
            self._unrecorded = delivery, await self._post(delivery)
        await asyncio.to_thread(self._outbox.record, *self._unrecorded)
        self._unrecorded = None
        return True

    async def _post(self, delivery: Delivery) -> Attempt:
        """The text of an exception, or of an answer, may quote the URL. So neither is passed on."""
        endpoint, alert = self._endpoint, delivery.alert
        place = f"#/claim?id={quote(alert.claim_id, safe='')}"
        link = f"{self._desk_url.with_fragment(None)}{place}" if self._desk_url else None
        headers = {"Content-Type": "application/json", "User-Agent": "claimstream"}
        if is_slack := endpoint.webhook.format == "slack":
            body = slack_body(alert, link)
        else:
            body = json_body(alert, link, delivery.published_ms)
            headers |= signature_headers(endpoint.keys, alert.alert_id, body, now_ms() // 1000)
        try:
            async with (
                asyncio.timeout(TIMEOUT_S),
                aiohttp.ClientSession(trust_env=not is_loopback(endpoint.url.host or "")) as session,
                session.post(endpoint.url, data=body, headers=headers, allow_redirects=False) as answer,
            ):
                status, retry_after = answer.status, answer.headers.get("Retry-After", "")
        except TimeoutError:
            return Attempt(f"it did not answer within {TIMEOUT_S} s")
        except aiohttp.ClientSSLError:
            return Attempt("its TLS or its certificate was refused")
        except (aiohttp.ClientError, OSError, ValueError):
            return Attempt("it could not be reached, or broke off")
        if 200 <= status < 300:
            return Attempt(None, _SLACK_PAUSE_MS if is_slack else 0)
        self._gone = status == _GONE
        stopped = ", so it is left alone until the desk is restarted" if self._gone else ""
        return Attempt(f"it answered {status}{stopped}", _wait_ms(retry_after))


def _wait_ms(retry_after: str) -> int:
    """The header holds seconds or a date.

    >>> [_wait_ms(header) for header in ("120", "", "soon")]
    [120000, 0, 0]
    """
    try:
        return (
            int(retry_after) * 1000 if retry_after.isdigit() else to_ms(parsedate_to_datetime(retry_after)) - now_ms()
        )
    except (ValueError, OverflowError):
        return 0


@asynccontextmanager
async def sending(
    endpoints: Sequence[Endpoint], archive: Archive, feed: Feed, desk_url: URL | None
) -> AsyncIterator[None]:
    """Sends while the block runs. A request in flight is then seen through, so that a restart does not repeat it."""
    stopping = asyncio.Event()
    couriers = [
        Courier(endpoint, await asyncio.to_thread(Outbox, archive, endpoint), desk_url) for endpoint in endpoints
    ]
    tasks = [asyncio.create_task(courier.run(feed, stopping)) for courier in couriers]
    try:
        yield
    finally:
        stopping.set()
        await asyncio.gather(*tasks)
