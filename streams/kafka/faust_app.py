"""The Faust app. tests/streams/kafka/test_faust_app.py holds Faust to what is assumed here.

Faust runs the consumer group, co-partitions each table with its topic, recovers the tables and supervises the agents.
Two things are changed. An event is all that one poll returned, because an event costs Faust far more than a post
costs the analysis. And the agents keep their own offsets, because Faust's acknowledgements lose and repeat records.
"""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import faust
from aiokafka import TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError
from aiokafka.structs import OffsetAndMetadata
from faust.app.base import BootStrategy
from faust.stores.memory import Store
from faust.tables.manager import TableManager
from faust.types import TP
from mode import CrashingSupervisor

from claimstream.streams.kafka import internals
from claimstream.streams.kafka.faust_driver import MOST_RECORDS, ConsumerThread, Transport
from claimstream.streams.kafka.fetches import Agent, Commit, Place, TableState
from claimstream.streams.kafka.settings import KafkaSettings, WorkerSettings
from claimstream.streams.kafka.topics import TOPICS


class Member(Protocol):
    """The worker, as the group sees it."""

    async def assign(self, places: set[Place]) -> None: ...

    async def hand_over(self) -> None: ...


class _Undecoded(faust.Schema[Any, Any]):
    def loads_key(self, app: Any, message: Any, **_: Any) -> Any:
        return message.key

    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class _Store(Store[bytes, bytes]):
    """The agent keeps a table's contents, and writes its changelog through the partition's fenced sender."""

    def _state(self) -> TableState:
        return (self.options or {})["state"]  # type: ignore[no-any-return]

    def persisted_offset(self, tp: TP) -> int:
        return self._state().known_offset(tp.partition)

    def apply_changelog_batch(self, batch: Iterable[Any], to_key: Any, to_value: Any) -> None:
        for event in batch:
            self._state().recover(event.message.partition, event.message.offset, event.key, event.value)


class _Table(faust.Table[bytes, bytes]):
    @cached_property
    def data(self) -> _Store:  # type: ignore[override]
        return _Store("memory://", self.app, self, options=self.options)


class _Tables(TableManager):
    app: "App"

    async def sleep(self, n: Any) -> None:
        """Faust would sleep for a second before it starts the tables."""

    async def on_rebalance(
        self, assigned: set[TP], revoked: set[TP], newly_assigned: set[TP], generation_id: int = 0
    ) -> None:
        """Partitions are fenced before they are recovered: in a task, as no heartbeat is sent until this returns."""

        async def take_over(rebalances: int) -> None:
            # A record left from an interrupted recovery would make Faust skip all before it in the next one.
            self.changelog_queue.clear()
            await self.app.member.assign({self.app.place(tp) for tp in assigned})
            await super(_Tables, self).on_rebalance(assigned, revoked, newly_assigned, generation_id)
            self.app.settled = rebalances

        self.app.taking_over = self.add_future(take_over(self.app.rebalancing_count))


class _Boot(BootStrategy):
    enable_kafka_producer = False  # it only logs a failed delivery
    enable_web = False  # it serves the contents of tables
    enable_sensors = False


class App(faust.App):
    """Also the `Group` of `streams.kafka.fetches`."""

    BootStrategy = _Boot

    def __init__(
        self,
        kafka: KafkaSettings,
        worker: WorkerSettings,
        member: Member,
        agents: Mapping[str, Agent],
        tables: Sequence[TableState],
    ) -> None:
        super().__init__(
            kafka.prefix,
            loop=asyncio.get_running_loop(),
            env={},  # Faust would read its settings from variables such as BROKER_URL
            TableManager=_Tables,
            agent_supervisor=CrashingSupervisor,
            canonical_url="http://claimstream",
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_wait_empty=False,
            stream_recovery_delay=0,
            recovery_consistency_check=False,  # a deposed leader would fail it
            stream_buffer_maxsize=2 * MOST_RECORDS,
            broker_request_timeout=86_400,  # recovery waits for a broker that is away
        )
        self.kafka, self.worker, self.member, self.batch_agents = kafka, worker, member, list(agents.values())
        self.transport = Transport(self.conf.broker_consumer, self)
        self.on_partitions_revoked.connect(self._revoked)
        self.states = tables
        self.settled = -1
        self.taking_over: asyncio.Future[None] | None = None
        self.undone: set[asyncio.Future[None]] = set()
        self._short_names = {kafka.topic(name): name for name in TOPICS}
        for name, agent in agents.items():
            self.agent(self._topic(*agent.topics), name=name)(self._batches_to(agent))
        for table in tables:
            name, options = table.changelog.removesuffix("-changelog"), {"state": table}
            changelog = self._topic(table.changelog)
            self.tables.add(_Table(self, name=name, changelog_topic=changelog, recovery_buffer_size=1, options=options))

    def _topic(self, *names: str) -> Any:
        return self.topic(*map(self.kafka.topic, names), schema=_Undecoded(), acks=False, allow_empty=True)

    @staticmethod
    def _batches_to(agent: Agent) -> Any:
        async def process(stream: Any) -> None:
            async for fetches, done in stream:
                await agent.handle(fetches)
                if not done.done():
                    done.set_result(None)

        return process

    def tp(self, place: Place) -> Any:
        return TopicPartition(self.kafka.topic(place.topic), place.partition)

    def place(self, tp: Any) -> Place:
        return Place(self._short_names[tp.topic], tp.partition)

    @property
    def table_manager(self) -> Any:
        return self.tables

    @property
    def flowing(self) -> bool:
        return self.settled == self.rebalancing_count and self.flow_control.is_active()

    async def on_first_start(self) -> None:
        """Faust would make its directories, but a worker's state is in Kafka."""

    def FlowControlQueue(self, maxsize: int | None = None, *, clear_on_resume: bool = False) -> Any:
        """Recovery resumes the flow several times, and each time Faust would empty the queues."""
        return super().FlowControlQueue(maxsize, clear_on_resume=False)

    async def _revoked(self, *_: object, **__: object) -> None:
        await self.hand_over()

    async def stop_feeding(self) -> None:
        """Returns when the agents have finished the batches in hand."""
        if self.taking_over:
            await asyncio.shield(self.taking_over)
        self.settled = -1
        if self.undone:
            await asyncio.wait(self.undone)

    async def hand_over(self) -> None:
        """Have the worker put its partitions in order for whoever gets them next."""
        if self.taking_over:
            await asyncio.shield(self.taking_over)
        await self.member.hand_over()
        for done in self.undone:  # Faust skips the events that were still queued
            if not done.done():
                done.set_result(None)

    async def run(self) -> None:
        """Join the group, and raise whatever stops an agent or Faust."""
        starting = asyncio.create_task(self.start())
        while not self.crashed:
            await asyncio.sleep(0.2)
            if starting.done():
                starting.result()
            if self._kafka_consumer and not self.crashed:
                await self._thread.run(internals.raise_group_errors(self._kafka_consumer))
        raise self.crash_reason or RuntimeError("Faust stopped")

    async def leave(self) -> None:
        """Leave the group, so that the others need not wait for the session to time out."""
        if self._kafka_consumer and not self.crashed:
            await self._thread.run(internals.leave_group(self._kafka_consumer))

    @property
    def _thread(self) -> ConsumerThread:
        return self.consumer.thread  # type: ignore[attr-defined,no-any-return]

    @property
    def _kafka_consumer(self) -> Any:
        return self._thread.client

    async def commit_offsets(self, commits: Mapping[Place, Commit]) -> bool:
        offsets = {self.tp(place): OffsetAndMetadata(*commit) for place, commit in commits.items()}
        try:
            if offsets:
                await self._thread.run(self._kafka_consumer.commit(offsets))
        except (CommitFailedError, IllegalStateError):
            return False
        return True

    async def first_offsets(self, places: Iterable[Place]) -> dict[Place, int]:
        found = await self._thread.run(self._kafka_consumer.beginning_offsets([self.tp(place) for place in places]))
        return {self.place(tp): offset for tp, offset in found.items()}

    def places(self, topics: Iterable[str]) -> set[Place]:
        """Every partition of these topics, whoever holds it."""
        numbers = self._kafka_consumer.partitions_for_topic
        return {Place(topic, number) for topic in topics for number in numbers(self.kafka.topic(topic)) or ()}

    async def end_offsets(self, topics: Iterable[str]) -> dict[Place, int]:
        found = await self._thread.run(self._kafka_consumer.end_offsets(list(map(self.tp, self.places(topics)))))
        return {self.place(tp): end for tp, end in found.items()}

    def rebalance(self) -> None:
        self._thread.thread_loop.call_soon_threadsafe(internals.request_rejoin, self._kafka_consumer)
