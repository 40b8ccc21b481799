"""The consumer that Faust runs on: it polls only what the agents ask for, and hands each poll over as one event."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from aiokafka import AIOKafkaConsumer
from aiokafka.errors import KafkaError, OffsetOutOfRangeError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from claimstream.streams.kafka import internals
from claimstream.streams.kafka.clients import connection, persist
from claimstream.streams.kafka.fetches import Fetch, Place

if TYPE_CHECKING:
    from claimstream.streams.kafka.faust_app import App

T = TypeVar("T")

_POLL_MS = 300
MOST_RECORDS, _MOST_BYTES = 16_384, 16 << 20  # of a poll
_FIRST_STEP, _LONGEST_STEP = 16, 1024  # records taken before their size is looked at
_LEAST_PERIOD_S = 0.03  # between polls that catch up: a batch of a few posts costs nearly as much as one of a hundred


class ConsumerThread(internals.ConsumerThreadHooks, driver.AIOKafkaConsumerThread):
    """Heartbeats come from this thread, so they go on however busy the agents are."""

    app: "App"
    client: Any = None

    def new_client(self) -> Any:
        session_ms = self.app.worker.session_timeout_ms
        internals.mend_fetching()
        self.client = AIOKafkaConsumer(
            **connection(self.app.kafka),
            group_id=self.app.kafka.prefix,
            partition_assignment_strategy=[self.app.assignor],
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            fetch_max_wait_ms=50,  # a partition that was busy when a fetch left cannot be asked for until it returns
            max_partition_fetch_bytes=4 << 20,  # some thousands of tweets: in smaller batches, fixed costs dominate
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(session_ms // 6, 1000),
            rebalance_timeout_ms=60_000,
            request_timeout_ms=70_000,
            max_poll_interval_ms=2**31 - 1,  # `Health` judges progress
            metadata_max_age_ms=5000,  # a deposed leader answers a fetch with no error, and no records
        )
        return self.client

    async def on_start(self) -> None:
        """Faust would crash if the broker were away at just this moment."""
        await persist(super().on_start)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        for place in self.client.assignment():
            self.client.seek(place, 0)
            self.client.pause(place)
        await super().on_partitions_assigned(assigned, generation_id)

    async def poll(self, wanted: Mapping[Place, int], rebalances: int) -> list[Fetch]:
        """Runs on this thread. Returns nothing if the group has rebalanced since `wanted` was worked out."""
        consumer, places = self.client, {self.app.tp(place): place for place in wanted}
        try:
            for tp, place in places.items():
                if await consumer.position(tp) != wanted[place]:
                    consumer.seek(tp, wanted[place])
            consumer.resume(*places)
            records = await self._take(list(places))
            fetches = []
            for tp, place in places.items():
                end, latest = await consumer.position(tp), consumer.last_stable_offset(tp)
                fetches.append(Fetch(place, wanted[place], end, records.get(tp, []), latest is None or end < latest))
        except OffsetOutOfRangeError as error:
            firsts = await self._first_offsets(error.args[0])
            fetches = [Fetch(places[tp], wanted[places[tp]], first, [], True, True) for tp, first in firsts.items()]
        except KafkaError as error:
            if self.app.rebalancing_count == rebalances and not error.retriable:
                raise
            fetches = []
        return fetches if self.app.rebalancing_count == rebalances else []

    async def _take(self, tps: list[Any]) -> dict[Any, list[Any]]:
        """Records may be far larger than their compressed fetch. What is not taken stays compressed in the client."""
        records: dict[Any, list[Any]] = {}
        count, size, step = 0, 1, _FIRST_STEP
        while step > 0 and (
            more := await self.client.getmany(*tps, timeout_ms=0 if count else _POLL_MS, max_records=step)
        ):
            for tp, found in more.items():
                records.setdefault(tp, []).extend(found)
                count, size = count + len(found), size + sum([len(record.value or b"") for record in found])
            step = min(_LONGEST_STEP, MOST_RECORDS - count, (_MOST_BYTES - size) * count // size)
        return records

    async def _first_offsets(self, out_of_range: Mapping[Any, int]) -> dict[Any, int]:
        """Where the partitions begin that really lack these offsets. For any other, the next poll tries again."""
        tps = list(out_of_range)
        try:
            if not await internals.leaders_are_agreed(self.client, tps):
                return {}
            firsts, ends = await self.client.beginning_offsets(tps), await self.client.end_offsets(tps)
        except KafkaError:
            return {}
        return {tp: firsts[tp] for tp, offset in out_of_range.items() if not firsts[tp] <= offset <= ends[tp]}

    def run(self, work: Coroutine[Any, Any, T]) -> Awaitable[T]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self.thread_loop))


class Consumer(internals.ConsumerHooks, driver.Consumer):
    app: "App"

    @cached_property
    def thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def perform_seek(self) -> None:
        """Each poll says where to read from."""

    async def seek_wait(self, partitions: Mapping[TP, int]) -> None:
        """Likewise."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """It judges by acknowledgements, and there are none."""

    async def feed_agents(self) -> None:
        feeds = [self._feed(agent.wanted, self._deliver_batch) for agent in self.app.batch_agents]
        await asyncio.gather(self._feed(self._unread_changelogs, self._deliver_changelogs), *feeds)

    async def _feed(
        self, wanted: Callable[[], dict[Place, int]], deliver: Callable[[list[Fetch]], Awaitable[None]]
    ) -> None:
        """An agent is given nothing more until it is done, so a backlog waits in Kafka and not in memory."""
        app = self.app
        while True:
            began, rebalances = self.loop.time(), app.rebalancing_count
            places = wanted() if app.flowing else {}
            fetches = await self.thread.run(self.thread.poll(places, rebalances)) if places else []
            if fetches and app.flowing and app.rebalancing_count == rebalances:
                await deliver(fetches)
            if not any(fetch.lagging and fetch.end > fetch.start for fetch in fetches):
                await asyncio.sleep(began + _LEAST_PERIOD_S - self.loop.time())

    async def _deliver(self, place: Place, offset: int, key: bytes | None, value: Any) -> None:
        topic, partition = self.app.tp(place)
        generation = self.app.consumer_generation_id
        await self.callback(
            ConsumerMessage(topic, partition, offset, 0, 0, [], key, value, None, 0, 0, generation_id=generation)
        )

    async def _deliver_batch(self, fetches: list[Fetch]) -> None:
        done = self.loop.create_future()
        self.app.undone.add(done)
        await self._deliver(fetches[0].place, fetches[0].start, None, (fetches, done))
        await done
        self.app.undone.discard(done)

    def _unread_changelogs(self) -> dict[Place, int]:
        """Faust stops at the end offset that it was told, but a deposed leader tells one that is short of the fence."""
        recovery = self.app.table_manager.recovery
        awaited = {self.app.tp(Place(table.changelog, n)) for table in self.app.states for n in table.unrecovered()}
        left = recovery.active_remaining()
        unread = [tp for tp in recovery.active_tps & left.keys() if left[tp] > 0 or tp in awaited]
        return {self.app.place(tp): recovery.active_offsets[tp] + 1 for tp in unread}

    async def _deliver_changelogs(self, fetches: list[Fetch]) -> None:
        rebalances = self.app.rebalancing_count
        for fetch in fetches:
            for record in fetch.records:
                if self.app.flowing and self.app.rebalancing_count == rebalances:
                    await self._deliver(fetch.place, record.offset, record.key, record.value)
        while not self.app.table_manager.changelog_queue.empty():
            await asyncio.sleep(0.001)
        await asyncio.sleep(0.001)  # for the last record to be counted as read


class Transport(driver.Transport):
    Consumer = Consumer
