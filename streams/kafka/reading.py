"""Reading posts from their topic: each message is accepted, ignored, or rejected with its cause."""

import logging
import time
from typing import NamedTuple

import numpy as np

from claimstream.models.batch import Batch
from claimstream.models.clock import believed
from claimstream.models.post import Post
from claimstream.streams.formats import Private, Rejected, read_message
from claimstream.streams.formats.mapping import FieldMap
from claimstream.streams.formats.message import Records
from claimstream.streams.formats.rejection import Unreadable, originals
from claimstream.streams.kafka import metrics
from claimstream.streams.kafka.fetches import Fetch, Record, Undecodable
from claimstream.streams.kafka.parcels import DATE, ORIGIN, PLACE_BITS, SENT, SERIAL, STAMPS, Stamped
from claimstream.streams.kafka.registry import Registry
from claimstream.streams.kafka.sender import MOST_BYTES, Headers
from claimstream.streams.kafka.settings import WorkerSettings

log = logging.getLogger(__name__)

_MOST_KEY_BYTES = 8192

ThemeHeaders = dict[tuple[int, int], list[str]]
"""The `theme` headers of the posts that have any, by origin and serial."""


class Refusal(NamedTuple):
    record: Record
    cause: str
    kept: bytes | None = None  # in place of its value: only the unreadable posts of a page, and none that is private

    def as_rejected(self, topic: str, partition: int) -> tuple[bytes | None, bytes | None, Headers]:
        """The key, value and headers for the `rejected` topic. What would not fit in a record is cut short."""
        record = self.record
        key = record.key and record.key[:_MOST_KEY_BYTES]
        whole = record.value if self.kept is None else self.kept
        value = whole and whole[: MOST_BYTES - 2 * _MOST_KEY_BYTES]
        about = {"cause": self.cause[:1000], "topic": topic, "partition": partition, "offset": record.offset}
        if (key, value) != (record.key, whole):
            about["truncated"] = "true"
        return key, value, [(name, str(text).encode(errors="replace")) for name, text in about.items()]


class MessageReader:
    """Reads the input's records as a worker's settings say."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._names = FieldMap(dict(settings.column or ()), settings.date_order)
        self._registry = Registry(settings) if settings.schema_registry else None
        self._plans = 0
        self._said: set[str] = set()

    @property
    def problem(self) -> str | None:
        """Why some input has to wait."""
        return self._registry.problem if self._registry else None

    @property
    def resting(self) -> bool:
        return self._registry is not None and self._registry.resting

    async def readable(self, fetches: list[Fetch]) -> list[Fetch]:
        """The fetches that can be read now. The others are left in Kafka."""
        records = (record for fetch in fetches if fetch.place.topic == "tweets" for record in fetch.records)
        if self._registry is None or (not self.resting and await self._registry.learn(records)):
            return fetches
        return [fetch for fetch in fetches if fetch.place.topic != "tweets"]

    def read(self, records: list[Record]) -> list[Records]:
        names, registry = self._names, self._registry
        if registry:
            messages = [self._read_framed(record, registry) for record in records]
        else:
            messages = [read_message(record.value, record.key, names) for record in records]
        if len(names.used) > self._plans:
            self._plans = len(names.used)
            for note in set(names.notes()) - self._said:
                self._said.add(note)
                log.info("understood the input", extra={"reading": note})
        return messages

    def _read_framed(self, record: Record, registry: Registry) -> Records:
        try:
            return read_message(*registry.unframed(record), self._names)
        except Unreadable as error:
            return [Rejected(str(error), record.value or b"")]


def read_posts(fetch: Fetch, origin: int, named: ThemeHeaders, reader: MessageReader) -> tuple[Stamped, list[Refusal]]:
    """Adds to `named`."""
    records = fetch.records
    messages = reader.read(records)
    if records and isinstance(records[-1], Undecodable):
        messages[-1] = [Rejected("it, or a record before it in its batch, has a header whose name is not UTF-8")]
    items = [item for message in messages for item in message]
    counts = np.fromiter(map(len, messages), np.int64, len(messages))
    source = np.repeat(np.arange(len(records)), counts)
    places = np.arange(len(items)) - (np.cumsum(counts) - counts)[source]
    stamps = np.zeros((len(items), STAMPS), np.int64)
    stamps[:, ORIGIN] = origin
    stamps[:, SERIAL] = np.array([record.offset for record in records], np.int64)[source] << PLACE_BITS | places
    stamps[:, SENT] = np.array([record.timestamp or 0 for record in records], np.int64)[source]

    posts, private = [item for item in items if type(item) is Post], 0
    refusals = []
    if len(posts) < len(items):
        private = sum(type(item) is Private for item in items)
        for record, message in zip(records, messages, strict=True):
            # A page with many bad posts is rejected once, for the first of them.
            if rejected := [item for item in message if isinstance(item, Rejected)]:
                refusals.append(Refusal(record, rejected[0].reason, originals(rejected)))
        accepted = np.array([type(item) is Post for item in items])
        stamps, source = stamps[accepted], source[accepted]
    batch = Batch(posts)
    for i in np.flatnonzero(batch.deleted).tolist():
        if posts[i].whole_account and posts[i].edited_ms is None and stamps[i, SENT] > 0:
            posts[i].edited_ms = int(stamps[i, SENT])  # or it would cover what the account posts once it is back
    stamps[:, DATE] = believed(batch.created_ms, int(time.time() * 1000))
    if any([record.headers for record in records]):  # noqa: C419  (a list is quicker)
        for serial, index in zip(stamps[:, SERIAL].tolist(), source.tolist(), strict=True):
            if themes := [value for name, value in records[index].headers if name == "theme" and value]:
                named[origin, serial] = b",".join(themes).decode(errors="replace").replace(" ", "").split(",")

    deleted = int(batch.deleted.sum())
    metrics.POSTS.add(len(posts) - deleted, "accepted")
    metrics.POSTS.add(deleted, "deleted")
    metrics.POSTS.add(int(np.count_nonzero(counts == 0)), "ignored")
    metrics.POSTS.add(private, "private")
    metrics.POSTS.add(len(items) - len(posts) - private, "rejected")
    return Stamped(posts, stamps), refusals
