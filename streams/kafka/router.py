"""The router: it parses each post once, and regroups the posts by theme and by author."""

import asyncio
import time
from collections.abc import Mapping

import msgspec
import numpy as np

from claimstream.models.batch import UNDATED, Batch
from claimstream.models.errors import InputError
from claimstream.models.identity import first_home, qualify
from claimstream.models.post import Post
from claimstream.streams.kafka import metrics, parcels
from claimstream.streams.kafka.clock_moves import ClockMoves
from claimstream.streams.kafka.decisions import read_decisions
from claimstream.streams.kafka.fetches import Commit, Fetch, Group, Place
from claimstream.streams.kafka.home import agree_on_home
from claimstream.streams.kafka.input_partition import Bookmark, InputPartition
from claimstream.streams.kafka.merging import Merger
from claimstream.streams.kafka.parcels import CLOCK, DATE, ORIGIN, SERIAL, UNMATCHED, GivenCorrection, Stamped
from claimstream.streams.kafka.partitioning import partitions_of, theme_partition
from claimstream.streams.kafka.reading import MessageReader, Refusal, ThemeHeaders, read_posts
from claimstream.streams.kafka.reloading import LiveAnalysis
from claimstream.streams.kafka.sender import Packed, Sender
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.records import Takedown
from claimstream.streams.records.times import iso_times


def _commit(bookmark: Bookmark) -> Commit:
    return Commit(bookmark.offset, msgspec.json.encode(bookmark).decode())


class Router:
    """Its only state is a Bookmark for each partition, committed once all before it is stored downstream."""

    topics: tuple[str, ...] = ("tweets", "verdicts", "corrections")

    def __init__(self, kafka: KafkaSettings, live: LiveAnalysis, reader: MessageReader) -> None:
        self._kafka, self._live, self.reader = kafka, live, reader
        self._merger = Merger({}, live.settings.window_ms, alone=True)
        self._moves = ClockMoves(live.settings.window_ms, UNDATED)
        self._decisions: dict[Place, Bookmark] = {}
        self._named: ThemeHeaders = {}
        self._told: object = None  # what the last tick said
        self._untold_posts = 0
        self._home: str | None = None
        self._turn = asyncio.Lock()
        self.stored: dict[Place, Bookmark] = {}

    async def connect(self) -> None:
        self.sender = await Sender.open(self._kafka, ["by-theme", "by-author", "rejected", "takedowns", "home"])

    def _bookmark(self, commit: Commit | None) -> Bookmark | None:
        """None if there is no commit, or it is not a router's: an operator has reset the offset."""
        try:
            bookmark = msgspec.json.decode(commit.metadata, type=Bookmark) if commit else None
        except msgspec.DecodeError:
            return None
        if bookmark and bookmark.internal_partitions != self.sender.partitions["by-theme"]:
            raise InputError(
                f"the internal topics had {bookmark.internal_partitions} partitions and now have "
                f"{self.sender.partitions['by-theme']}: state cannot be repartitioned, so start under another prefix"
            )
        return bookmark

    def _new_bookmark(self, offset: int) -> Bookmark:
        return Bookmark(offset, self.sender.partitions["by-theme"])

    async def assign(self, places: set[Place], committed: Mapping[Place, Commit], group: Group) -> None:
        places = {place for place in places if place.topic in self.topics}
        bookmarks = {place: found for place in places if (found := self._bookmark(committed.get(place)))}
        starts = await group.first_offsets(places - committed.keys())
        starts |= {place: committed[place].offset for place in places - starts.keys() - bookmarks.keys()}
        fresh = {place: self._new_bookmark(offset) for place, offset in starts.items()}
        # An origin is committed before it is used, or a replay would not be known for one.
        if not await group.commit_offsets({place: _commit(bookmark) for place, bookmark in fresh.items()}):
            bookmarks = fresh = {}
        inputs = await group.end_offsets(["tweets"])
        async with self._turn:
            self.stored = bookmarks | fresh
            own = {place.partition: bookmark for place, bookmark in self.stored.items() if place.topic == "tweets"}
            window_ms = self._live.settings.window_ms
            self._merger = Merger(own, window_ms, alone=len(own) == len(inputs))
            self._moves = ClockMoves(window_ms, max((bookmark.mark for bookmark in own.values()), default=UNDATED))
            self._decisions = {place: at for place, at in self.stored.items() if place.topic != "tweets"}
            self._named.clear()
        self.survey(inputs, committed)

    async def hand_over(self) -> None:
        """Wait for the batch in hand. Posts that wait to be merged are read again by the next owner."""
        async with self._turn:
            self._merger = Merger({}, self._live.settings.window_ms, alone=True)
            self._decisions.clear()

    def commits(self) -> dict[Place, Commit]:
        return {place: _commit(bookmark) for place, bookmark in self.stored.items()}

    @property
    def paused(self) -> bool:
        return self._merger.paused or self.reader.problem is not None

    def survey(self, ends: Mapping[Place, int], committed: Mapping[Place, Commit]) -> None:
        inputs = [place for place in ends if place.topic == "tweets"]
        bookmarks = {place.partition: found for place in inputs if (found := self._bookmark(committed.get(place)))}
        self._merger.survey({place.partition: ends[place] for place in inputs}, bookmarks, time.monotonic())

    def wanted(self) -> dict[Place, int]:
        offsets = {} if self.reader.resting else self._merger.wanted()
        wanted = {Place("tweets", number): offset for number, offset in offsets.items()}
        return wanted | {place: bookmark.offset for place, bookmark in self._decisions.items()}

    async def handle(self, fetches: list[Fetch]) -> None:
        fetches = await self.reader.readable(fetches)
        async with self._turn:
            wanted, first = self.wanted(), []
            for fetch in fetches:
                if wanted.get(fetch.place) == fetch.start:
                    if fetch.missing:
                        fetch.report_missing()
                    first += self._take_posts(fetch) if fetch.place.topic == "tweets" else self._take_decisions(fetch)
            batch = await self._qualified(self._merger.release())
            by_theme, by_author = self._regroup(batch) if batch else ([], [])
            # Scores follow their posts into the themes' partitions, and must not get there first.
            for packed in (first + by_theme + self._tick(batch) + self._takedowns(batch), by_author):
                await self.sender.post(packed)
                await self.sender.flush()
            metrics.count_published(first)
            self.stored |= {Place("tweets", n): bookmark for n, bookmark in self._merger.bookmarks().items()}
            self.stored |= self._decisions

    def _take_posts(self, fetch: Fetch) -> list[Packed]:
        partitions, number = self._merger.partitions, fetch.place.partition
        if fetch.end < fetch.start:
            partitions[number] = InputPartition(self._new_bookmark(fetch.end), self._live.settings.window_ms)
        if fetch.end <= fetch.start:
            partitions[number].lagging = fetch.lagging
            return []
        batch, refusals = read_posts(fetch, partitions[number].read.origin, self._named, self.reader)
        partitions[number].add(batch, fetch.end, fetch.lagging)
        return self._reject(fetch.place, refusals)

    def _take_decisions(self, fetch: Fetch) -> list[Packed]:
        """Any theme may hold a verdict's claim, so it goes to every partition. A correction names its theme."""
        bookmark = self._new_bookmark(fetch.end) if fetch.end < fetch.start else self._decisions[fetch.place]
        self._decisions[fetch.place] = msgspec.structs.replace(bookmark, offset=fetch.end)
        if not fetch.records:
            return []
        given, refusals = read_decisions(fetch, bookmark.origin)
        packed, count = self._reject(fetch.place, refusals), self.sender.partitions["by-theme"]
        for one in given:
            if isinstance(one, GivenCorrection):
                partition = theme_partition(one.correction.theme, count)
                packed += self.sender.pack("by-theme", None, [parcels.encode(one)], partition)
            else:
                packed += self._to_every_theme([parcels.encode(one)])
        return packed

    def _reject(self, place: Place, refusals: list[Refusal]) -> list[Packed]:
        if not refusals:
            return []
        topic = self._kafka.topic(place.topic)
        keys, values, headers = zip(*(refusal.as_rejected(topic, place.partition) for refusal in refusals), strict=True)
        return self.sender.pack("rejected", keys, values, headers=headers)

    async def _qualified(self, batch: Stamped) -> Stamped:
        if self._home is None and (shown := first_home(batch.posts)):
            self._home = await agree_on_home(self._kafka, self.sender, shown)
        return Stamped(list(qualify(batch.posts, self._home)), batch.stamps)

    def _tick(self, batch: Stamped) -> list[Packed]:
        """Tell every partition of themes the time, and the deletes and edits for any theme that has been retired."""
        if batch:
            clock = int(batch.stamps[-1, CLOCK])
        elif self._merger.partitions and (later := self._merger.tick()) is not None:
            self._moves.note(np.array([UNDATED]), np.array([clock := later]))
        else:
            return []
        notices = [
            Post(p.id, "", p.author_id, replaces=p.replaces, edited_ms=p.edited_ms, deleted=p.deleted)
            for p in batch.posts
            if p.deleted or p.replaces or p.edited_ms
        ]
        self._untold_posts += len(batch)
        told = clock // 1000, self._live.router.names
        if told == self._told and not notices:
            return []
        values = parcels.encode_tick(parcels.Tick(clock, told[1], self._untold_posts, notices))
        self._told, self._untold_posts = told, 0
        return self._to_every_theme(values)

    def _takedowns(self, batch: Stamped) -> list[Packed]:
        if not (notices := [post for post in batch.posts if post.whole_account and post.author_id]):
            return []
        ids = [post.author_id or "" for post in notices]
        records = map(Takedown, ids, iso_times(Batch(notices).edited_ms))
        return self.sender.pack("takedowns", [id_.encode() for id_ in ids], list(map(msgspec.json.encode, records)))

    def _to_every_theme(self, values: list[bytes]) -> list[Packed]:
        partitions = range(self.sender.partitions["by-theme"])
        return [packed for partition in partitions for packed in self.sender.pack("by-theme", None, values, partition)]

    def _regroup(self, batch: Stamped) -> tuple[list[Packed], list[Packed]]:
        self._moves.note(batch.column(DATE), batch.column(CLOCK))
        count, named, by_theme, by_author = self.sender.partitions["by-theme"], None, [], []
        if self._named:
            named = [
                self._named.pop((origin, serial), []) for origin, serial in batch.stamps[:, [ORIGIN, SERIAL]].tolist()
            ]
        shares = self._live.router.route(batch.posts, named)
        for share in shares:
            part = batch
            if len(share.positions) < len(batch) or share.unmatched:
                part = batch[np.array(share.positions)]
                part.stamps[np.searchsorted(share.positions, share.unmatched), UNMATCHED] = 1
            values = parcels.encode_posts(part, share.theme)
            by_theme += self.sender.pack("by-theme", None, values, theme_partition(share.theme.name, count))

        themes = [share.theme.name for share in shares if share.theme.name]
        places = partitions_of([(post.author_id or post.id).encode() for post in batch.posts], count)
        deleted = np.array([post.deleted for post in batch.posts])  # a delete may not name its author
        edited = np.array([bool(post.replaces) or post.edited_ms is not None for post in batch.posts])
        for partition in range(count):  # any may hold a repost, with the text that a delete or an edit withdraws
            if part := batch[rows := np.flatnonzero((places == partition) | deleted | edited)]:
                part.stamps[:, UNMATCHED] = (places[rows] != partition) & ~deleted[rows]
                by_author += self.sender.pack("by-author", None, parcels.encode_posts(part, themes), partition)
        return by_theme, by_author
