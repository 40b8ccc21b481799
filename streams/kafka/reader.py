"""The reader agent.

Questions are spread over the partitions of their topic, so every worker answers a share. They need no offsets: one that
is lost is asked again. The answers go into the theme's own log, so that a replay runs no model.
"""

import asyncio
from itertools import count
from typing import TYPE_CHECKING

from claimstream.models.inquiry.questions import answer
from claimstream.models.window.logbook import now_ms
from claimstream.streams.engine.reading import open_reader
from claimstream.streams.factchecks.loading import empty_memory
from claimstream.streams.kafka import metrics, parcels
from claimstream.streams.kafka.clients import persist
from claimstream.streams.kafka.fetches import Fetch, Group, Place
from claimstream.streams.kafka.inquiries import PATIENCE_S
from claimstream.streams.kafka.memory_feed import MemoryFeed
from claimstream.streams.kafka.parcels import Answers, Questions
from claimstream.streams.kafka.partitioning import theme_partition
from claimstream.streams.kafka.priority import idle_thread
from claimstream.streams.kafka.reloading import LiveAnalysis
from claimstream.streams.kafka.sender import Sender
from claimstream.streams.kafka.settings import KafkaSettings

if TYPE_CHECKING:
    from claimstream.models.reading.reader import Reader


class ReaderAgent:
    topics: tuple[str, ...] = ("questions",)

    def __init__(self, kafka: KafkaSettings, live: LiveAnalysis) -> None:
        self._kafka, self._live = kafka, live
        self._thread = idle_thread("reader")
        self._reader: Reader | None = None
        self._queue, self._numbers = asyncio.PriorityQueue[tuple[bool, int, int, Questions]](), count()
        self._offsets: dict[Place, int] = {}

    async def start(self) -> None:
        """The first time it downloads the models. Posts are analysed meanwhile. Then it follows the memory's topics."""
        if self._live.reading:
            self._sender = await persist(lambda: Sender.open(self._kafka, ["by-theme"]))
            self._reader = await asyncio.to_thread(open_reader, self._live.settings)
            self._live.reading = self._reader is not None
        metrics.READER_ON.set(self._live.reading)
        if self._reader:
            feed = MemoryFeed(self._kafka, await asyncio.to_thread(empty_memory, self._reader))
            # An answer from a part of the memory would take the rest for retracted.
            self._live.memory = lambda: feed.memory if feed.caught_up else None
            await asyncio.gather(feed.follow(), self._answer(self._reader))

    async def assign(self, places: set[Place], group: Group) -> None:
        self._offsets = {place: end for place, end in (await group.end_offsets(self.topics)).items() if place in places}

    def hand_over(self) -> None:
        self._offsets = {}

    def wanted(self) -> dict[Place, int]:
        return self._offsets.copy() if self._reader else {}

    async def handle(self, fetches: list[Fetch]) -> None:
        records = []
        for fetch in fetches:
            if self._offsets.get(fetch.place) == fetch.start:
                self._offsets[fetch.place] = fetch.end
                records += fetch.records
        for record in records:
            if isinstance(asked := parcels.decode(record.value), Questions):
                self._queue.put_nowait((not asked.urgent, record.timestamp, next(self._numbers), asked))

    async def _answer(self, reader: "Reader") -> None:
        """The urgent first. The queue is bounded by what themes may leave unanswered."""
        while True:
            _, asked_ms, _, asked = await self._queue.get()
            if self._offsets and now_ms() - asked_ms < 1000 * PATIENCE_S:
                answers = await asyncio.get_running_loop().run_in_executor(
                    self._thread, answer, reader, asked.questions, self._live.memory()
                )
                value = parcels.encode(Answers(asked.theme, answers, asked.urgent))
                partition = theme_partition(asked.theme, self._sender.partitions["by-theme"])
                await self._sender.send("by-theme", None, [value], partition)
                metrics.ANSWERS.add(len(answers))
