"""One internal partition in one worker's hands: taken over, recovered, checkpointed and handed on."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

import msgspec

from claimstream.models.compiled import State
from claimstream.models.errors import InputError
from claimstream.streams.kafka import metrics, parcels
from claimstream.streams.kafka.checkpoints import FENCE, OWNER, Changelog, Owner, Snapshot
from claimstream.streams.kafka.fetches import Fetch, Place
from claimstream.streams.kafka.health import Health
from claimstream.streams.kafka.parcels import Intake, Parcel
from claimstream.streams.kafka.reloading import LiveAnalysis
from claimstream.streams.kafka.sender import Packed, Sender
from claimstream.streams.kafka.settings import KafkaSettings

log = logging.getLogger(__name__)

T = TypeVar("T")

# A checkpoint costs what the state weighs, and recovery what must be replayed. So one is written after a number of
# posts that grows with the state, within these bounds.
_FEWEST_POSTS, _MOST_POSTS, _BYTES_A_POST = 50_000, 400_000, 200

_PORTION_BYTES = 4 << 20  # analysed at once: text can take thirty times its size meanwhile

_encode = msgspec.json.Encoder().encode


def _changing_bytes(state: State) -> int:
    """A read-only array is written once."""
    return sum(array.nbytes for array in state.values() if array.flags.writeable)


def _portions(values: Iterable[bytes | None]) -> Iterator[list[bytes | None]]:
    portion, size = [], 0
    for value in values:
        portion.append(value)
        if (size := size + len(value or b"")) >= _PORTION_BYTES:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion


class Stage(Protocol):
    def state(self) -> State: ...

    def restore(self, state: State, /) -> None: ...

    def forget(self, before_ms: int, /) -> None: ...


@dataclass(frozen=True)
class Resources:
    """What an agent's partitions share. Stages are touched only on `thread`, which is a single one."""

    kafka: KafkaSettings
    live: LiveAnalysis
    health: Health
    thread: Executor


class OwnedPartition(ABC):
    """The life of a partition: `fence`, `recover` each changelog record, `restore`, then `consume` and `checkpoint`.

    Its sender holds the partition's lease. Once a successor has fenced it, any of these may raise ProducerFenced.
    """

    topic: ClassVar[str]
    outputs: ClassVar[tuple[str, ...]]
    stage: Stage

    def __init__(self, number: int, sender: Sender, published: int, resources: Resources) -> None:
        """`published`: the results of the records before this offset are already out."""
        self.place, self.sender, self.resources = Place(self.topic, number), sender, resources
        self.published = published
        self.offset = 0
        self.known_offset = -1  # in the changelog
        self.restored = False
        self.lagging = False
        self.changed_at: float | None = None  # the oldest change that no checkpoint holds
        self.changelog = Changelog()
        self.intakes: dict[str, Intake] = {}
        self._fence_offset: int | None = None
        self._epoch = 0
        self._unsaved_posts = 0
        self._state_bytes = 0
        self._turn = asyncio.Lock()  # while held, the stage is ahead of `offset`
        self._saving = asyncio.Lock()

    @abstractmethod
    def _start(self, epoch: int, state: State | None, clean: bool) -> None:
        """Make the stage. It runs on the agent's thread."""

    @abstractmethod
    async def _process(self, batch: list[Parcel], quietly: bool) -> int:
        """Returns the number of posts, once their results are stored. `quietly` publishes none."""

    @property
    def awaits_fence(self) -> bool:
        return self._fence_offset is not None

    async def _catch_up(self) -> None:  # noqa: B027
        """Learn what else the stage needs, once it has replayed all that was published and before it takes more."""

    @property
    def recovered(self) -> bool:
        return self.restored and self.offset >= self.published

    @property
    def clean(self) -> bool:
        """Whether the state knows of all that has been published from this partition, by any owner."""
        return self.recovered

    async def on_thread(self, function: Callable[..., T], *args: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.resources.thread, function, *args)

    def pack(self, topic: str, keyed: Iterable[tuple[str, object]]) -> list[Packed]:
        """Each record is encoded as it comes, while it is still in the processor's cache."""
        keys, values = [], []
        for key, record in keyed:
            keys.append(key.encode())
            values.append(None if record is None else _encode(record))
        return self.sender.pack(topic, keys, values)

    async def publish(self, packed: list[Packed]) -> None:
        await self.sender.post(packed)
        await self.sender.flush()
        metrics.count_published(packed)

    async def _write(self, keys: Sequence[bytes], values: Sequence[bytes | None]) -> int:
        packed = self.sender.pack(f"{self.topic}-changelog", keys, values, self.place.partition)
        deliveries = await self.sender.post(packed)
        return max([(await asyncio.shield(delivery)).offset for delivery in deliveries], default=-1)

    async def _write_owner(self, clean: bool) -> None:
        owner = Owner(self._epoch, clean, self.sender.partitions[f"{self.topic}-changelog"])
        self.known_offset = await self._write([OWNER], [_encode(owner)])

    async def fence(self) -> None:
        """After this record, the changelog takes none from an earlier owner: so it is safe to read up to it."""
        self._fence_offset = await self._write([FENCE], [b""])

    def recover(self, offset: int, key: bytes | None, value: bytes | None) -> bool:
        """Take a changelog record. Returns whether it is time to `restore`."""
        if self._fence_offset is None:
            return False
        self.changelog.read(key or b"", value)
        self.known_offset = offset
        if offset >= self._fence_offset:
            self._fence_offset = None
        return self._fence_offset is None

    async def restore(self) -> None:
        async with self._turn:
            previous, count = self.changelog.owner(), self.sender.partitions[f"{self.topic}-changelog"]
            try:
                if previous.partitions not in (None, count):
                    raise InputError(
                        f"it was made with {previous.partitions} partitions, not {count}: use a new prefix"
                    )
                self._epoch = previous.epoch + 1
                await self._write_owner(clean=False)
                await self.on_thread(self._load, previous.clean)
                if self.offset >= self.published:
                    await self._catch_up()
            except InputError as error:
                raise InputError(f"cannot carry on from the state of {self.place}: {error}") from None
            self.restored = True
        if previous.epoch:
            replay = max(0, self.published - self.offset)
            about = {"bytes": self.changelog.stored_bytes, "records_to_replay": replay, "clean": previous.clean}
            log.info("restored", extra={"partition": str(self.place), **about})

    def _load(self, clean: bool) -> None:
        snapshot = self.changelog.restore()
        if snapshot:
            self.offset, self.intakes = snapshot.offset, snapshot.intakes
            self.published = max(self.published, self.offset)  # a checkpoint is written after its results
            self._state_bytes = _changing_bytes(snapshot.state)
        self._start(self._epoch, snapshot.state if snapshot else None, clean)

    async def resume(self, sender: Sender) -> None:
        """Carry on after a rebalance, under a lease that nobody else has held in between."""
        self.sender = sender
        await self._write_owner(clean=False)

    async def consume(self, fetch: Fetch) -> None:
        async with self._turn:
            self.lagging = fetch.lagging
            if fetch.start != self.offset or fetch.end == fetch.start:
                return
            if fetch.missing:
                fetch.report_missing()
                self.published = min(self.published, fetch.end) if fetch.end < fetch.start else self.published
            self.changed_at = self.changed_at or time.monotonic()
            for quietly in (True, False):
                for values in _portions(r.value for r in fetch.records if (r.offset < self.published) == quietly):
                    self._unsaved_posts += await self._process(self._decode(values), quietly)
                if quietly and fetch.start < self.published <= fetch.end:
                    await self._catch_up()
            self.offset = fetch.end
            self.published = max(self.published, self.offset)

    def _decode(self, values: list[bytes | None]) -> list[Parcel]:
        found = [parcel for value in values if (parcel := parcels.decode(value))]
        if len(found) < len(values):
            log.error("skipped records that no worker wrote", extra={"partition": str(self.place)})
        return found

    async def forget(self, before_ms: int) -> None:
        """The outputs no longer hold what was published before that time."""
        async with self._turn:
            if self.recovered:
                await self.on_thread(self.stage.forget, before_ms)

    def checkpoint_due(self, interval_s: float) -> bool:
        enough = min(max(_FEWEST_POSTS, self._state_bytes // _BYTES_A_POST), _MOST_POSTS)
        waited = self.changed_at is not None and time.monotonic() - self.changed_at >= interval_s
        return self.recovered and (waited or self._unsaved_posts >= enough)

    def _snapshot(self) -> Snapshot:
        state = self.stage.state()
        self._state_bytes = _changing_bytes(state)
        return Snapshot.of(self.offset, self.intakes, state)

    async def checkpoint(self) -> None:
        """The partition waits only while its arrays are copied."""
        async with self._saving:
            if self.changed_at is None:
                return
            began = time.monotonic()
            with self.resources.health.watch(f"the checkpoint of {self.place}"):
                async with self._turn:
                    self.changed_at, self._unsaved_posts = None, 0
                    entries = self.changelog.entries(await self.on_thread(self._snapshot))
                log.debug("checkpoint begun", extra={"partition": str(self.place)})
                while entry := await asyncio.to_thread(next, entries, None):
                    await self._write([entry[0]], [entry[1]])
                unused = self.changelog.sweep()
                await self._write(unused, [None] * len(unused))
            metrics.CHECKPOINT_TIME.observe(time.monotonic() - began)
            log.debug("checkpoint stored", extra={"partition": str(self.place), "bytes": self.changelog.stored_bytes})

    async def hand_over(self) -> None:
        """Leave the changelog so that the next owner has nothing to replay or publish again. Nothing else may start."""
        async with self._turn:
            if not self.restored:
                return
        await self.checkpoint()
        await self._write_owner(clean=self.clean)
