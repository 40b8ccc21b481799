"""Every use of aiokafka's and Faust's private parts, each with the cost or the fault that justifies it.

tests/streams/kafka/test_internals.py and test_faust_app.py hold both libraries to them, and all other code away.
"""

import asyncio
import math
import socket
import sys
import time
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import count, repeat, takewhile
from typing import Any

import cramjam
from aiokafka.conn import AIOKafkaConnection, CloseReason
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import ProducerClosed
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.record._crecords import default_records
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord

from claimstream.streams.kafka.fetches import Undecodable

_SILENCE_S, _SHUNNED_S = 5, 10


def never_expire(producer: Any) -> None:
    """Keep a batch that finds no leader: dropping it would leave a gap in the partition's sequence."""
    producer._message_accumulator._batch_ttl = math.inf


@cache
def compress_whole() -> None:
    """Make this process compress a batch in one call, as librdkafka does. aiokafka's framing costs 1 µs a kilobyte."""
    default_records.snappy_encode = lambda payload: bytes(cramjam.snappy.compress_raw(payload))


def fill(batch: Any, now_ms: int, keys: Iterable[Any], values: Iterable[Any], headers: Iterable[Any]) -> None:
    """Add records to an empty batch until it is full, and close it. `append` would cost twice as much."""
    added = takewhile(bool, map(batch._builder.append, count(), repeat(now_ms), keys, values, headers))
    batch._relative_offset = len(list(added))
    batch.close()


def wrap_sequences(producer: Any) -> None:
    """After 2^31 - 1 a partition's sequence goes on from 0. aiokafka's goes negative, which brokers refuse for good."""
    sequences = producer._txn_manager._sequence_numbers

    def increment(partition: Any, count: int) -> None:
        sequences[partition] = (sequences[partition] + count) % 2**31

    producer._txn_manager.increment_sequence_number = increment


def keep_epoch_only(producer: Any) -> tuple[int, int]:
    """Make a started transactional producer write plain idempotent batches. Returns its id and epoch.

    Apache Kafka refuses any batch from an older epoch of a producer id, transactional or not, and `check_fencing` holds
    the brokers to that. So there is no commit to wait for, and readers meet no markers. See docs/architecture.md.
    """
    producer._txn_manager.transactional_id = None
    return producer._txn_manager.producer_id, producer._txn_manager.producer_epoch


async def abandon(producer: Any) -> None:
    """Stop a producer without waiting for its batches, as `stop` would for as long as the broker is away."""
    producer._closed = True
    with suppress(Exception):  # whatever stopped the sender has been raised to its user already
        await asyncio.wait_for(producer._sender.close(), 1)
    producer._message_accumulator.fail_all(ProducerClosed())
    await producer.client.close()


async def abandon_consumer(consumer: Any) -> None:
    """With its broker away, a consumer's `stop` can raise a CancelledError of its own, and leave its client running."""
    await asyncio.gather(asyncio.wait_for(consumer.stop(), 2), return_exceptions=True)
    await consumer._client.close()


def request_rejoin(consumer: Any) -> None:
    """Make the consumer's group rebalance. Without one, a partition whose lease was lost would have no owner."""
    consumer._coordinator.request_rejoin()


async def raise_group_errors(consumer: Any) -> None:
    """Raise what keeps a started consumer out of its group. aiokafka tells only a caller that has partitions."""
    if consumer._coordinator:
        consumer._coordinator.check_errors()


async def leave_group(consumer: Any) -> None:
    """Leave for good. `stop` would first wait for any rebalance under way, and so could outlast a shutdown."""
    if consumer._coordinator:
        consumer._coordinator._coordination_task.cancel()
        await consumer._coordinator._maybe_leave_group()


async def leaders_are_agreed(consumer: Any, partitions: Sequence[Any]) -> bool:
    """Whether every broker names the leaders that the consumer reads from. Raises KafkaError.

    A broker that is cut off from the others goes on answering as a leader, and aiokafka compares no leader epochs.
    """
    client = consumer._client
    believed = {(*partition, client.cluster.leader_for_partition(partition)) for partition in partitions}
    request = MetadataRequest(list({partition.topic for partition in partitions}))
    for broker in client.cluster.brokers():
        topics = (await client.send(broker.nodeId, request)).to_object()["topics"]
        if believed - {(t["topic"], p["partition"], p["leader"]) for t in topics for p in t["partitions"]}:
            await client.force_metadata_update()
            return False
    return True


@cache
def notice_silence() -> None:
    """Make this process give up on a broker that is cut off, and ask the others who leads now.

    aiokafka would wait out its request timeout, which for a consumer must outlast a rebalance, and then might ask that
    same broker: a worker stood still for minutes. One that is only slow still acknowledges packets, and is waited for.
    """
    connect, close, shunned_until = AIOKafkaConnection.connect, AIOKafkaConnection.close, dict[tuple[str, int], float]()

    async def connect_warily(link: Any) -> Any:
        if time.monotonic() < shunned_until.get((link.host, link.port), 0):
            raise ConnectionError("it has just failed to answer")
        patience_s, link._request_timeout = link._request_timeout, _SILENCE_S
        try:
            reader, writer = await connect(link)
        except TimeoutError:
            link.close(CloseReason.CONNECTION_TIMEOUT)
            raise
        link._request_timeout = patience_s
        if sys.platform == "linux":
            option = writer.get_extra_info("socket").setsockopt
            option(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            option(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 2)
            option(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 1)
            option(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _SILENCE_S * 1000)
        return reader, writer

    def close_and_remember(link: Any, reason: Any = None, exc: Any = None) -> Any:
        if reason == CloseReason.CONNECTION_TIMEOUT or isinstance(exc, TimeoutError):
            shunned_until[link.host, link.port] = time.monotonic() + _SHUNNED_S
        return close(link, reason, exc)

    AIOKafkaConnection.connect, AIOKafkaConnection.close = connect_warily, close_and_remember


def mend_fetching() -> None:
    """Make this process's consumers return the compiled decoder's records, which saves 0.5 µs on a copy of each.

    That decoder cannot get past a header whose name is not UTF-8, which brokers accept. Such a record, and each one
    after it in its batch, then ends a fetch as an `Undecodable`.

    Compaction can leave a control batch with no marker in it, and aiokafka would fail there at every attempt.
    """

    def next_record(records: Any) -> Any:
        try:
            return next(records._records_iterator)
        except UnicodeDecodeError:
            records.next_fetch_offset += 1
            return Undecodable(records.next_fetch_offset - 1)

    def is_abort(_: Any, batch: Any) -> bool:
        marker = next(batch, None)
        return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER

    PartitionRecords._contains_abort_marker = is_abort
    PartitionRecords.__next__ = next_record
    PartitionRecords._consumer_record = lambda _self, _place, record: record


class ConsumerThreadHooks:
    """For Faust's consumer thread. Faust has no setting for a fetch's wait, nor for an offset that is out of range."""

    @abstractmethod
    def new_client(self) -> Any: ...

    def _create_worker_consumer(self, transport: Any) -> Any:
        return self.new_client()


class ConsumerHooks:
    """For Faust's consumer. Its own loop makes an event of each record, which costs three times the whole analysis."""

    thread: Any

    @abstractmethod
    async def feed_agents(self) -> None: ...

    def _new_consumer_thread(self) -> Any:
        return self.thread

    async def _drain_messages(self, fetcher: Any) -> None:
        await self.feed_agents()
