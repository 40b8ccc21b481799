"""Keeps a memory equal to the topics `fact-checks` and `judged`.

It joins no consumer group and commits nothing, since every reader needs all of both.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError

from claimstream.models.errors import InputError
from claimstream.streams.factchecks.keyed import Key, KeyedMemory
from claimstream.streams.factchecks.reading import read_message
from claimstream.streams.kafka.clients import admin_client, connection, refusal
from claimstream.streams.kafka.fetches import Undecodable
from claimstream.streams.kafka.internals import abandon_consumer, mend_fetching
from claimstream.streams.kafka.priority import idle_thread
from claimstream.streams.kafka.settings import KafkaSettings

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory

log = logging.getLogger(__name__)

_RECORDS_A_TURN = 32  # a verdict waits for no more fact-checks than this
_PULSE_S, _PATIENCE_S = 1.0, 10.0


class MemoryFeed:
    def __init__(self, kafka: KafkaSettings, memory: "Memory") -> None:
        self._kafka, self.memory, self._keyed = kafka, memory, KeyedMemory(memory)
        self._thread = idle_thread("memory")
        self._next: dict[TopicPartition, int] = {}
        self._cluster: str | None = None
        self.caught_up = False
        """Whether it has all that the topics held when it first reached them. Later loads and outages leave it true."""
        self.problem: str | None = None
        """Why it is not following, while it is not."""

    async def follow(self) -> None:
        """Runs until it is cancelled. What it has read stays in the memory while Kafka is away."""
        mend_fetching()
        while True:
            try:
                await self._read(await self._partitions())
            except (InputError, KafkaError, OSError) as error:
                cause = str(refusal(error) or error) or type(error).__name__
                if cause != self.problem:
                    log.warning("cannot follow the fact-checks and verdicts", extra={"cause": cause})
                self.problem = cause
                await asyncio.sleep(_PULSE_S)

    async def _partitions(self) -> list[TopicPartition]:
        """Asking for a topic by name could make the broker create it."""
        async with asyncio.timeout(_PATIENCE_S), admin_client(self._kafka) as admin:
            cluster = (await admin.describe_cluster())["cluster_id"]
            found = {topic["topic"]: topic["partitions"] for topic in await admin.describe_topics()}
        topics = [self._kafka.topic(name) for name in ("judged", "fact-checks")]
        if self._cluster not in (None, cluster):
            await self._start_again()
        self._cluster = cluster
        if missing := [topic for topic in topics if not found.get(topic)]:
            raise InputError(f"these topics are missing, or closed to this user: {', '.join(missing)}")
        return [TopicPartition(topic, part["partition"]) for topic in topics for part in found[topic]]

    async def _read(self, places: list[TopicPartition]) -> None:
        """Returns if the topics have been replaced."""
        consumer = AIOKafkaConsumer(
            **connection(self._kafka),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=200,
        )
        verdicts = [place for place in places if place.topic == self._kafka.topic("judged")]
        try:
            async with asyncio.timeout(_PATIENCE_S):
                await consumer.start()
            consumer.assign(places)
            for place, offset in self._next.items():
                if place in places:
                    consumer.seek(place, offset)
            goal = None
            while True:
                async with asyncio.timeout(_PATIENCE_S):  # a consumer says nothing when its broker dies
                    ends = await consumer.end_offsets(places)
                    reached = {place: await consumer.position(place) for place in places}
                if any(ends.get(place, 0) < offset for place, offset in self._next.items()):
                    return await self._start_again()
                self.problem, goal = None, goal or ends
                if not self.caught_up and all(reached[place] >= end for place, end in goal.items()):
                    self.caught_up = True
                    log.info("remembered the fact-checks and verdicts", extra={"entries": len(self.memory)})
                until = time.monotonic() + _PULSE_S
                while time.monotonic() < until:
                    fetched = await consumer.getmany(*verdicts, max_records=_RECORDS_A_TURN)
                    if fetched := fetched or await consumer.getmany(timeout_ms=100, max_records=_RECORDS_A_TURN):
                        await self._on_thread(self._take, fetched)
                    elif not self.caught_up:
                        break
        finally:
            await abandon_consumer(consumer)

    async def _on_thread(self, work: Callable[..., None], *arguments: object) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    async def _start_again(self) -> None:
        log.warning("the topics of fact-checks and verdicts have been replaced: reading them from their start")
        self.caught_up, self._next = False, {}
        await self._on_thread(self._keyed.clear)

    def _take(self, fetched: dict[TopicPartition, list[Any]]) -> None:
        for place, records in fetched.items():
            read = []
            for record in records:

                def report(fault: str, topic: str = place.topic, offset: int = record.offset) -> None:
                    log.warning(fault, extra={"topic": topic, "offset": offset})

                if isinstance(record, Undecodable):
                    report("Left out a fact-check: it, or one before it in its batch, has a header that is not UTF-8")
                # Only a topic that is not compacted takes a record with no key.
                name = f"\0{place.partition}/{record.offset}" if record.key is None else record.key.decode("latin-1")
                key: Key = ("judged", name) if place.topic == self._kafka.topic("judged") else name
                read.append((key, read_message(record.key, record.value, report)))
            self._keyed.apply(read)
            self._next[place] = records[-1].offset + 1
