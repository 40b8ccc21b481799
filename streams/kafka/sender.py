"""Sending records by the batch, in order, with every failure raised."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaTimeoutError

from claimstream.streams.kafka import metrics
from claimstream.streams.kafka.clients import connection
from claimstream.streams.kafka.internals import (
    abandon,
    compress_whole,
    fill,
    keep_epoch_only,
    never_expire,
    wrap_sequences,
)
from claimstream.streams.kafka.partitioning import partitions_of
from claimstream.streams.kafka.settings import KafkaSettings

log = logging.getLogger(__name__)

MOST_BYTES = 1_000_000
"""The largest record, with its key and headers. Kafka's default limit is a little higher."""

Headers = list[tuple[str, bytes | None]]
_NO_HEADERS: Headers = []


class Packed(NamedTuple):
    topic: str
    partition: int
    batch: Any


class Sender:
    """An idempotent producer. Topics go by their short names, as in `streams.kafka.topics.TOPICS`, and must exist.

        async with Sender(settings, ["tweets"]) as sender:
            await sender.send("tweets", keys, values)

    It retries for as long as the broker is away. Leaving the block waits for delivery, unless by an exception.

    Senders that share a `lease` fence each other: a partition that has had a record from a newer one refuses an
    older one, whose `flush` raises ProducerFenced.
    """

    def __init__(self, settings: KafkaSettings, topics: Iterable[str], lease: str | None = None) -> None:
        self._settings = settings
        self._lease = lease
        self._producer = AIOKafkaProducer(
            **connection(settings),
            enable_idempotence=True,
            transactional_id=lease,
            compression_type="snappy",
            max_batch_size=MOST_BYTES,
            request_timeout_ms=15_000,  # a deposed leader holds a request for all of this
        )
        self._deliveries: deque[asyncio.Future[Any]] = deque()
        self._turn = 0
        self.partitions = dict.fromkeys(topics, 0)
        self.identity = (-1, -1)
        """With a lease: its producer id, and the epoch that each new holder raises by one."""

    @classmethod
    async def open(cls, settings: KafkaSettings, topics: Iterable[str], lease: str | None = None) -> Self:
        """A started sender, for the caller to `close`."""
        return await cls(settings, topics, lease).__aenter__()

    async def _start(self) -> None:
        await self._producer.start()
        compress_whole()
        never_expire(self._producer)
        wrap_sequences(self._producer)
        if self._lease:
            self.identity = keep_epoch_only(self._producer)
        for topic in self.partitions:
            self.partitions[topic] = len(await self._producer.partitions_for(self._settings.topic(topic)))

    async def close(self) -> None:
        """Drop the connections. Whatever is not yet delivered fails with ProducerClosed."""
        await abandon(self._producer)

    async def __aenter__(self) -> Self:
        try:
            await self._start()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:
                await self.flush()
        finally:
            await self.close()

    def pack(
        self,
        topic: str,
        keys: Sequence[bytes | None] | None,
        values: Sequence[bytes | None],
        partition: int | None = None,
        headers: Sequence[Headers] | None = None,
    ) -> list[Packed]:
        """Build the batches for `post`. Any thread may call it.

        With no `partition`, a key decides it; with no `keys` either, each call takes the next partition in turn.
        A record over `MOST_BYTES` would stall its partition for good, so it is logged and left out.
        """
        count = self.partitions[topic]
        if partition is None and keys is not None and count > 1:
            places = partitions_of([key or b"" for key in keys], count)
            groups = {p: np.flatnonzero(places == p).tolist() for p in np.unique(places).tolist()}
        else:
            self._turn += partition is None
            groups = {self._turn % count if partition is None else partition: list(range(len(values)))}
        now_ms, packed = int(time.time() * 1000), []
        for place, rows in groups.items():
            while rows:
                batch = self._producer.create_batch()
                named = map(headers.__getitem__, rows) if headers else repeat(_NO_HEADERS)
                keyed = map(keys.__getitem__, rows) if keys else repeat(None)
                fill(batch, now_ms, keyed, map(values.__getitem__, rows), named)
                rows = rows[batch.record_count() :]
                if batch.size() > MOST_BYTES + 1000:  # only a batch's first record can take it past its size
                    log.error("a record is too large to send", extra={"topic": topic, "bytes": batch.size()})
                    metrics.OVERSIZED.add(1)
                else:
                    packed.append(Packed(topic, place, batch))
        return packed

    async def post(self, packed: Iterable[Packed]) -> list[asyncio.Future[Any]]:
        """Queue batches, and return their deliveries. A partition queues one at a time, which bounds the memory."""
        deliveries = []
        for topic, partition, batch in packed:
            while self._deliveries and self._deliveries[0].done():
                self._deliveries[0].result()
                self._deliveries.popleft()
            while True:
                try:
                    delivery = await self._producer.send_batch(batch, self._settings.topic(topic), partition=partition)
                    break
                except KafkaTimeoutError:
                    log.warning("still waiting for Kafka to take records", extra={"topic": topic})
            delivery.add_done_callback(asyncio.Future.exception)  # only the first failure need be raised
            self._deliveries.append(delivery)
            deliveries.append(delivery)
        return deliveries

    async def send(
        self,
        topic: str,
        keys: Sequence[bytes | None] | None,
        values: Sequence[bytes | None],
        partition: int | None = None,
        headers: Sequence[Headers] | None = None,
    ) -> None:
        """`pack`, then `post`."""
        await self.post(self.pack(topic, keys, values, partition, headers))

    async def flush(self) -> None:
        """Wait until all that was posted is stored."""
        for delivery in list(self._deliveries):
            await asyncio.shield(delivery)
