"""What the agents are given, and what they ask of the consumer group. Topics go by their short names."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from claimstream.streams.kafka import metrics

log = logging.getLogger(__name__)

READ = ("tweets", "verdicts", "corrections", "by-theme", "by-author")
"""The topics whose offsets the group commits."""


class Place(NamedTuple):
    topic: str
    partition: int

    def __str__(self) -> str:
        return f"{self.topic}[{self.partition}]"


class Commit(NamedTuple):
    offset: int
    metadata: str = ""


class Record(Protocol):
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes | None]]


@dataclass
class Undecodable:
    """Stands for a record that the client could not decode."""

    offset: int
    timestamp: int = 0
    key: bytes | None = None
    value: bytes | None = b""
    headers: list[tuple[str, bytes | None]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Fetch:
    """All the records of a partition from offset `start` up to `end`. Compaction and transactions leave gaps."""

    place: Place
    start: int
    end: int
    records: list[Record]
    lagging: bool
    missing: bool = False
    """The partition does not have `start`, and now begins at `end`."""

    def report_missing(self) -> None:
        where = {"topic": self.place.topic, "partition": self.place.partition, "wanted": self.start, "first": self.end}
        if self.end > self.start:
            log.error("DATA LOST: Kafka removed records before they were read; raise the retention", extra=where)
            metrics.LOST.add(self.end - self.start, self.place.topic)
        else:
            log.error("the partition is shorter than it was, so it is read again from its start", extra=where)


class Agent(Protocol):
    """An agent owns its offsets. Faust's are never used, so an event that a rebalance drops is just fetched again."""

    topics: tuple[str, ...]

    def wanted(self) -> dict[Place, int]: ...

    async def handle(self, fetches: list[Fetch]) -> None: ...


class TableState(Protocol):
    """The state behind a Faust table."""

    changelog: str

    def known_offset(self, partition: int) -> int:
        """The offset of the changelog up to which there is nothing to learn, or -1."""

    def unrecovered(self) -> list[int]:
        """The partitions whose changelog has more that must be read."""

    def recover(self, partition: int, offset: int, key: bytes | None, value: bytes | None) -> None: ...


class Group(Protocol):
    """Each call may raise KafkaError."""

    async def commit_offsets(self, commits: Mapping[Place, Commit]) -> bool:
        """False if the partitions are no longer ours."""

    async def first_offsets(self, places: Iterable[Place]) -> dict[Place, int]: ...

    async def end_offsets(self, topics: Iterable[str]) -> dict[Place, int]: ...

    def rebalance(self) -> None: ...
