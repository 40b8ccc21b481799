"""The feed from Kafka: it follows the public topics, and sends verdicts and corrections.

It joins no consumer group. Its offsets are in the archive, so any number of desks can run, at no cost to the workers.
"""

import asyncio
import logging
import time
from contextlib import AsyncExitStack
from typing import Any

import msgspec
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import AuthenticationFailedError, KafkaError, TopicAuthorizationFailedError
from sqlalchemy import delete
from sqlalchemy.exc import DBAPIError

from claimstream.models.errors import InputError
from claimstream.streams.archive.audit import lapse
from claimstream.streams.archive.claims import show_again
from claimstream.streams.archive.database import Archive, cause_of
from claimstream.streams.archive.intake import BATCH, TOPICS, Message, origin_of, read_positions, take
from claimstream.streams.archive.tables import positions
from claimstream.streams.archive.tallies import fact, set_fact
from claimstream.streams.desk.feed import Event, Feed, NotSent, topic_of
from claimstream.streams.kafka.clients import admin_client, connection
from claimstream.streams.kafka.internals import abandon, abandon_consumer
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.records import Verdict

ESSENTIAL = ("claims", "sources", "alerts", "verdicts")  # the others are followed if they exist, and may be read
_CHECK_SECONDS = 1.0
_PATIENCE_SECONDS = 5.0
_MOST_BYTES = 48 << 20  # in one transaction
_LIVE_WITHIN = 50_000  # records

log = logging.getLogger(__name__)


def _cause(error: Exception) -> str:
    if isinstance(error, TopicAuthorizationFailedError | AuthenticationFailedError):
        return "it refused this user"
    if isinstance(error, KafkaError | OSError):
        return "it is not answering" if getattr(error, "retriable", True) else f"it answered {type(error).__name__}"
    return str(error).rstrip(".")


class Follower(Feed):
    def __init__(self, settings: KafkaSettings, archive: Archive) -> None:
        super().__init__(archive, "kafka", f"the topics {settings.prefix}.*")
        self._settings = settings
        self._names = {settings.topic(name): name for name in TOPICS}
        self._partitions: set[TopicPartition] = set()
        self._read_to: dict[TopicPartition, tuple[int, int]] = {}  # as `read_positions`
        self._firsts: dict[TopicPartition, Any] = {}  # the offset and time of each one's first record
        self._detail = "Connecting to Kafka."

    async def follow(self) -> None:
        """What was read stays readable while Kafka is away."""
        while True:
            try:
                async with admin_client(self._settings) as admin:
                    while not (found := await self._find_partitions(admin)):
                        await asyncio.sleep(_CHECK_SECONDS / 2)
                    self._partitions = found
                    await self._read(admin)
                continue
            except (InputError, KafkaError, OSError) as error:
                self._enter("disconnected", f"The desk cannot read from Kafka: {_cause(error)}.")
            except DBAPIError as error:
                self._enter("disconnected", f"The desk cannot write to the archive: {cause_of(error)}.")
            await asyncio.sleep(_CHECK_SECONDS)

    async def send(self, event: Event) -> str:
        """It reaches the archive as any event does, by the topic."""
        name, noun = topic_of(event), type(event).__name__.lower()
        topic = self._settings.topic(name)
        if self._state in ("waiting", "disconnected"):
            raise NotSent(f"The {noun} was not sent. {self._detail}")
        if not any(partition.topic == topic for partition in self._partitions):
            raise NotSent(f"The {noun} was not sent: the topic {topic} is missing, or the desk may not read it.")
        key, sent_ms = event.claim_id if isinstance(event, Verdict) else event.correction_id, time.time_ns() // 10**6
        # A producer for each event: one that was kept could deliver it long after it was reported as failed.
        producer = AIOKafkaProducer(**connection(self._settings), enable_idempotence=True)
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await producer.start()
                sent = await producer.send_and_wait(topic, msgspec.json.encode(event), key.encode(), None, sent_ms)
        except (KafkaError, OSError) as error:
            advice = "Check the audit list before you send it again."
            raise NotSent(f"Kafka did not acknowledge the {noun}: {_cause(error)}. {advice}") from None
        finally:
            await abandon(producer)
        return origin_of(event, Message(name, None, None, sent.timestamp, sent.partition, sent.offset))

    async def _find_partitions(self, admin: Any) -> set[TopicPartition]:
        """None until the essential topics exist. Asking for a topic by name could make the broker create it."""
        async with asyncio.timeout(_PATIENCE_SECONDS):
            topics = {topic["topic"]: topic["partitions"] for topic in await admin.describe_topics()}
        if missing := [topic for topic in map(self._settings.topic, ESSENTIAL) if not topics.get(topic)]:
            self._enter("waiting", f"Waiting for {', '.join(missing)}. A worker creates its topics when it starts.")
            return set()
        return {TopicPartition(name, part["partition"]) for name in self._names for part in topics.get(name, ())}

    def _start_again(self, topics: set[str], cluster: str | None = None) -> None:
        """Blocks. What the old topics held stays in the archive."""
        with self._archive.writing() as db:
            if cluster and fact(db, "cluster") != cluster:
                set_fact(db, "cluster", cluster)
                topics = set(self._names)
            begun = delete(positions).where(positions.c.topic.in_([self._names[topic] for topic in topics]))
            if names := sorted(set(db.scalars(begun.returning(positions.c.topic)))):
                log.warning("Reading these from their start, as they were made again: %s", ", ".join(names))
            if "verdicts" in names:
                show_again(db, lapse(db))
            stored = read_positions(db).items()
        self._read_to = {TopicPartition(self._settings.topic(name), part): place for (name, part), place in stored}

    async def _read(self, admin: Any) -> None:
        """Returns when the topics have changed."""
        async with asyncio.timeout(_PATIENCE_SECONDS):
            cluster = (await admin.describe_cluster())["cluster_id"]
        gone = self._names.keys() - {partition.topic for partition in self._partitions}
        await asyncio.to_thread(self._start_again, gone, cluster)
        consumer = AIOKafkaConsumer(
            **connection(self._settings),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=200,
            fetch_max_bytes=8 << 20,
            max_partition_fetch_bytes=256 << 10,
        )
        async with AsyncExitStack() as stack:
            stack.push_async_callback(abandon_consumer, consumer)
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await consumer.start()
                consumer.assign(self._partitions)
                firsts = await consumer.beginning_offsets(list(self._partitions))
            for partition in self._partitions & self._read_to.keys():
                if (missed := firsts[partition] - self._read_to[partition][0]) > 0:
                    log.warning("Kafka removed %d offsets of %s before the desk read them.", missed, partition.topic)
                # The last record is read again: if it is another one now, the topic has been replaced.
                consumer.seek(partition, max(self._read_to[partition][0] - 1, firsts[partition]))
            while await self._check(consumer) and await self._find_partitions(admin) == self._partitions:
                until = time.monotonic() + _CHECK_SECONDS
                while time.monotonic() < until:
                    messages, replaced = await self._fetch(consumer)
                    if replaced:
                        return await asyncio.to_thread(self._start_again, replaced)
                    if messages:
                        await asyncio.to_thread(take, self._archive, messages)
                        self._news_at = time.monotonic()

    async def _fetch(self, consumer: Any) -> tuple[list[Message], set[str]]:
        """All that is at hand, as a large transaction costs less for each record. Also the topics found replaced."""
        messages, size, wait_ms = list[Message](), 0, 200
        while len(messages) < BATCH and size < _MOST_BYTES:
            if not (fetched := await consumer.getmany(timeout_ms=wait_ms, max_records=2000)):
                break
            for partition, records in fetched.items():
                name, (next_offset, sent_ms) = self._names[partition.topic], self._read_to.get(partition, (0, 0))
                if records[0].offset == next_offset - 1 and records[0].timestamp != sent_ms:
                    return [], {partition.topic}
                messages += [Message(name, r.key, r.value, r.timestamp, r.partition, r.offset) for r in records]
                size += sum(record.serialized_value_size for record in records)
                self._read_to[partition] = records[-1].offset + 1, records[-1].timestamp
            wait_ms = 50 if self._behind > _LIVE_WITHIN else 0
            await asyncio.sleep(0)
        return messages, set()

    async def _check(self, consumer: Any) -> bool:
        """Measure the lag. A consumer says nothing when its broker dies, so this is the pulse too."""
        async with asyncio.timeout(_PATIENCE_SECONDS):
            ends = await consumer.end_offsets(list(self._partitions))
            firsts = await consumer.offsets_for_times(dict.fromkeys(self._partitions, 0))
            self._behind = sum([max(0, end - await consumer.position(part)) for part, end in ends.items()])
        # While a topic lasts, its end does not go back, and its first record only gives way to a later one.
        replaced = {part.topic for part, end in ends.items() if end < self._read_to.get(part, (0, 0))[0]}
        for part, first in firsts.items():
            if first and (before := self._firsts.get(part)) and first != before and first.offset <= before.offset:
                replaced.add(part.topic)
        self._firsts = firsts
        if replaced:
            await asyncio.to_thread(self._start_again, replaced)
            return False
        allowed = _LIVE_WITHIN if self._state == "live" or self._read_to else 0
        self._enter("live" if self._behind <= allowed else "catching_up")
        return True
