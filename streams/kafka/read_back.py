"""Reading an output topic back, as any consumer would."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from aiokafka import AIOKafkaConsumer

from claimstream.streams.kafka.clients import connection, persist
from claimstream.streams.kafka.internals import abandon_consumer
from claimstream.streams.kafka.settings import KafkaSettings

R = TypeVar("R")


async def latest(kafka: KafkaSettings, name: str, keep: Callable[[Any], R]) -> dict[bytes, R]:
    """What `keep` makes of the last record of each key, tombstones included. It waits for an absent broker."""

    async def read() -> dict[bytes, R]:
        consumer = AIOKafkaConsumer(
            kafka.topic(name), **connection(kafka), auto_offset_reset="earliest", fetch_max_wait_ms=50
        )
        kept = {}
        try:
            await consumer.start()
            for place, end in (await consumer.end_offsets(list(consumer.assignment()))).items():
                while await consumer.position(place) < end:
                    fetched = await consumer.getmany(place, timeout_ms=1000)
                    kept.update({record.key: keep(record) for record in fetched.get(place, ())})
            return kept
        finally:
            await abandon_consumer(consumer)

    return await persist(read)


async def latest_records(kafka: KafkaSettings, name: str, kind: type[R]) -> list[R]:
    """The last record of each key, leaving out tombstones and what is no such record."""
    found, decode = [], msgspec.json.Decoder(kind).decode
    for value in (await latest(kafka, name, lambda record: record.value)).values():
        with suppress(msgspec.DecodeError):
            found += [decode(value)] if value else []
    return found
