"""The records of the internal topics. One holds many posts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import msgspec
import numpy as np

from claimstream.models.batch import Scored
from claimstream.models.compiled import Array
from claimstream.models.errors import InputError
from claimstream.models.inquiry.questions import Answer, Question
from claimstream.models.post import Post
from claimstream.streams.engine.themes import NO_THEME, Theme
from claimstream.streams.kafka.sender import MOST_BYTES
from claimstream.streams.records import Correction, Verdict

FORMAT = b"\x02"
"""The first byte of each record. Raise it when a parcel, or `Post`, changes other than by a new last field.

Format 1 has no takedowns, ticks or corrections, and for `NO_THEME` it marks the posts that do match a theme.
"""

# What the router stamps on each post: the columns of an int64 matrix.
ORIGIN = 0  # names the input partition; a topic that is made again, or whose offsets are reset, gets new names
SERIAL = 1  # rises through the partition: the offset, and the post's place in its message
DATE = 2  # `models.clock.believed`
CLOCK = 3
SENT = 4  # the message's Kafka timestamp
UNMATCHED = 5  # 1 for one of `Share.unmatched` or, among an author's posts, for an edit by another partition's author
STAMPS = 6
PLACE_BITS = 20

_MOST_SCORES = 50_000


@dataclass(frozen=True, slots=True)
class Stamped:
    """Posts, and a row of stamps for each."""

    posts: list[Post]
    stamps: Array

    def __len__(self) -> int:
        return len(self.posts)

    def __getitem__(self, rows: slice | Array) -> "Stamped":
        posts = self.posts[rows] if isinstance(rows, slice) else list(map(self.posts.__getitem__, rows.tolist()))
        return Stamped(posts, self.stamps[rows])

    def column(self, stamp: int) -> Array:
        return np.ascontiguousarray(self.stamps[:, stamp])

    @classmethod
    def joined(cls, parts: Sequence["Stamped"]) -> Self:
        stamps = np.concatenate([np.empty((0, STAMPS), np.int64), *(part.stamps for part in parts)])
        return cls(list(chain.from_iterable(part.posts for part in parts)), stamps)


class _Posts(msgspec.Struct, array_like=True):
    posts: list[Post]
    stamps: bytes

    def stamped(self) -> Stamped:
        return Stamped(self.posts, np.frombuffer(self.stamps, "<i8").reshape(-1, STAMPS))


class ThemePosts(_Posts, tag=1):
    """It carries the theme's settings, so that a replay decides the same way after they have changed."""

    theme: Theme


class AuthorPosts(_Posts, tag=2):
    themes: list[str]  # where their scores are wanted


class Scores(msgspec.Struct, array_like=True, tag=3):
    themes: list[str]
    keys: bytes
    credibility: bytes
    reasons: bytes

    def scored(self) -> Scored:
        keys, credibility = np.frombuffer(self.keys, "<u8").copy(), np.frombuffer(self.credibility, "<f4").copy()
        return Scored(keys, credibility, np.frombuffer(self.reasons, np.uint8).reshape(len(keys), -1).copy())


class GivenVerdict(msgspec.Struct, array_like=True, tag=4):
    origin: int
    serial: int
    verdict: Verdict


class Tick(msgspec.Struct, array_like=True, tag=5):
    """What every theme needs of a stretch of the stream: the arguments of `ClaimsStage.tick`. A repeat does no harm."""

    clock_ms: int
    current: list[str]
    posts: int
    notices: list[Post]


class GivenCorrection(msgspec.Struct, array_like=True, tag=6):
    """A repeat does no harm."""

    correction: Correction


class Questions(msgspec.Struct, array_like=True, tag=7):
    theme: str
    questions: list[Question]
    urgent: bool = False


class Answers(msgspec.Struct, array_like=True, tag=8):
    theme: str
    answers: list[Answer]
    urgent: bool = False


Parcel = ThemePosts | AuthorPosts | Scores | GivenVerdict | Tick | GivenCorrection | Questions | Answers
_decoder = msgspec.msgpack.Decoder(Parcel)


def encode(parcel: Parcel) -> bytes:
    return FORMAT + msgspec.msgpack.encode(parcel)


def decode(value: bytes | None) -> Parcel | None:
    """None for a record that no worker wrote. Raises InputError for one from a later release."""
    if value and FORMAT < value[:1] < b"\x09":
        raise InputError("an internal topic holds records from a later release of claimstream: upgrade this worker")
    if not value or not b"\x01" <= value[:1] <= FORMAT:
        return None
    try:
        parcel: Parcel = _decoder.decode(memoryview(value)[1:])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    if value[:1] < FORMAT and isinstance(parcel, ThemePosts) and parcel.theme.name == NO_THEME:
        stamps = parcel.stamped().stamps.copy()
        stamps[:, UNMATCHED] = [
            not (matched or post.deleted) for matched, post in zip(stamps[:, UNMATCHED], parcel.posts, strict=True)
        ]
        parcel.stamps = stamps.tobytes()
    return parcel


def encode_posts(batch: Stamped, subject: Theme | list[str]) -> list[bytes]:
    """Records for a theme's partition or, given themes' names, for an author's: as few as fit Kafka's limit."""
    if len(batch) <= 2500:
        columns = batch.posts, batch.stamps.astype("<i8").tobytes()
        value = encode(ThemePosts(*columns, subject) if isinstance(subject, Theme) else AuthorPosts(*columns, subject))
        if len(value) <= MOST_BYTES or len(batch) == 1:
            return [value]
    return encode_posts(batch[: len(batch) // 2], subject) + encode_posts(batch[len(batch) // 2 :], subject)


def encode_tick(tick: Tick) -> list[bytes]:
    if len(value := encode(tick)) <= MOST_BYTES or len(tick.notices) <= 1:
        return [value]
    half = len(tick.notices) // 2
    first = msgspec.structs.replace(tick, posts=0, notices=tick.notices[:half])
    return encode_tick(first) + encode_tick(msgspec.structs.replace(tick, notices=tick.notices[half:]))


def encode_scores(scored: Scored, themes: list[str]) -> list[bytes]:
    columns = scored.keys.astype("<u8"), scored.credibility.astype("<f4"), scored.reasons
    return [
        encode(Scores(themes, *(column[start : start + _MOST_SCORES].tobytes() for column in columns)))
        for start in range(0, len(scored.keys), _MOST_SCORES)
    ]


class Intake(msgspec.Struct):
    """What one theme, or one partition of authors, has taken in. It is checkpointed with the state.

    Routers send at least once, but each in order and from a point before which all is stored. So a post is a repeat
    just when its serial is not above all that came before from its origin, whichever router sent them.
    """

    serials: dict[int, int] = {}

    def is_new(self, origin: int, serial: int) -> bool:
        new = serial > self.serials.get(origin, -1)
        if new:
            self.serials[origin] = serial
        return new

    def admit(self, batch: Stamped) -> Stamped:
        """The posts that are not repeats."""
        origins, serials, new = batch.column(ORIGIN), batch.column(SERIAL), np.empty(len(batch), np.bool_)
        for origin in np.unique(origins).tolist():
            rows = origins == origin
            highest = np.maximum.accumulate(np.append(self.serials.get(origin, -1), serials[rows]))
            new[rows], self.serials[origin] = highest[1:] > highest[:-1], int(highest[-1])
        return batch if new.all() else batch[np.flatnonzero(new)]
