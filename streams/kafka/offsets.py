"""The consumer group's committed offsets: reading them beyond doubt, and outliving their expiry.

Kafka forgets the offsets of a group that has had no member for a week. The agents' state lasts, so reading the input
again would count old posts as new or late. Each commit is therefore copied to the compacted topic `offsets`.
"""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import CommitFailedError, CoordinatorLoadInProgressError, NoError
from aiokafka.structs import OffsetAndMetadata

from claimstream.models.errors import InputError
from claimstream.streams.kafka.clients import BrokerUnreachable, connection
from claimstream.streams.kafka.fetches import READ, Commit, Place
from claimstream.streams.kafka.internals import abandon_consumer
from claimstream.streams.kafka.sender import Sender
from claimstream.streams.kafka.settings import KafkaSettings

log = logging.getLogger(__name__)

_FORMAT = 1


class _Copy(msgspec.Struct):
    topic: str  # in full, since `input_topic` can change
    partition: int
    offset: int
    metadata: str
    format: int = _FORMAT


def is_used(ends: Mapping[Place, int]) -> bool:
    """Whether a router has ever passed anything on. It commits before it does, so the group must have had offsets."""
    return any(end for place, end in ends.items() if place.topic == "by-theme")


class Offsets:
    def __init__(self, settings: KafkaSettings, admin: Any, sender: Sender) -> None:
        """`sender` writes to the topic `offsets`."""
        self._settings, self._admin, self._sender = settings, admin, sender

    def _tp(self, place: Place) -> Any:
        return TopicPartition(self._settings.topic(place.topic), place.partition)

    async def fetch(self, places: Iterable[Place]) -> dict[Place, Commit]:
        """The commits of those places that have one. Raises a retriable KafkaError while the coordinator is in doubt.

        aiokafka drops the error of a coordinator that is loading or has moved. But a true answer names every partition
        that was asked for, with -1 where there is no commit.
        """
        asked = {self._tp(place): place for place in places}
        try:
            found = await self._admin.list_consumer_group_offsets(self._settings.prefix, partitions=list(asked))
        except NoError:  # its word for an error of one partition
            found = {}
        if not asked or asked.keys() - found.keys():
            raise CoordinatorLoadInProgressError("the group's offsets cannot be read yet")
        return {place: Commit(*found[tp]) for tp, place in asked.items() if found[tp].offset >= 0}

    async def copy(self, commits: Mapping[Place, Commit]) -> None:
        copies = [_Copy(self._settings.topic(topic), number, *at) for (topic, number), at in commits.items()]
        keys = [f"{copy.topic}/{copy.partition}".encode() for copy in copies]
        await self._sender.send("offsets", keys, [msgspec.json.encode(copy) for copy in copies], 0)
        await self._sender.flush()

    async def restore(self, partitions: Mapping[str, int]) -> None:
        """Put back the group's offsets if they are gone, before joining it. Raises InputError if there is no copy.

        It is one commit, which Kafka takes only while the group has no member. So it cannot undo another's progress.
        """
        places = {self._tp(place): place for name in READ for n in range(partitions[name]) if (place := Place(name, n))}
        if await self.fetch(places.values()):
            return
        consumer = AIOKafkaConsumer(
            **connection(self._settings),
            group_id=self._settings.prefix,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
        )
        try:
            await consumer.start()
            consumer.assign([*places, self._tp(Place("offsets", 0))])
            consumer.pause(*places)
            ends = await consumer.end_offsets(list(places))
            if not is_used({places[tp]: end for tp, end in ends.items()}) or await self.fetch(places.values()):
                return
            if not (copies := {tp: at for tp, at in (await self._read_copies(consumer)).items() if tp in places}):
                raise InputError(self._no_copy())
            await consumer.commit(copies)
        except CommitFailedError:
            raise BrokerUnreachable("the group's offsets cannot be put back while it has members") from None
        finally:
            await abandon_consumer(consumer)
        log.warning("the group's offsets had expired or been deleted, and were put back from their copy")

    async def _read_copies(self, consumer: Any) -> dict[Any, Any]:
        tp, copies = self._tp(Place("offsets", 0)), {}
        await consumer.seek_to_beginning(tp)
        end = (await consumer.end_offsets([tp]))[tp]
        while await consumer.position(tp) < end:
            for record in (await consumer.getmany(tp, timeout_ms=200)).get(tp, ()):
                if record.value:
                    copy = _decode(record.value, tp.topic)
                    copies[TopicPartition(copy.topic, copy.partition)] = OffsetAndMetadata(copy.offset, copy.metadata)
        return copies

    def _no_copy(self) -> str:
        settings = self._settings
        return (
            f"the consumer group {settings.prefix} has state but no offsets, and reading its input again would spoil "
            "the results. Use a new prefix, or say when the last worker stopped: kafka-consumer-groups.sh "
            f"--bootstrap-server {settings.broker} --group {settings.prefix} --topic {settings.topic('tweets')} "
            f"--topic {settings.topic('verdicts')} --topic {settings.topic('corrections')} "
            "--reset-offsets --to-datetime YYYY-MM-DDTHH:MM:SS.000 --execute"
        )


def _decode(value: bytes, topic: str) -> _Copy:
    try:
        if (copy := msgspec.json.decode(value, type=_Copy)).format == _FORMAT:
            return copy
    except msgspec.DecodeError:
        pass
    raise InputError(f"{topic} has a record that this release cannot read")
