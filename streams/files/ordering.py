"""Put posts in time order, in bounded memory."""

import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, compress, count, groupby
from operator import attrgetter, eq, lt
from typing import IO

from msgspec import msgpack

from claimstream.models.post import Post
from claimstream.streams.files.batching import in_batches
from claimstream.streams.files.deletes import Deletes
from claimstream.streams.formats.fields import characters

MEMORY_BYTES = 200 * 2**20
"""Past this estimate of the posts in memory, they are sorted and spilled to a temporary file."""

_POST_BYTES = 700  # for a tweet with its profile, characters aside
_CHARACTER_BYTES = 4  # one emoji makes every character of its text this wide
_BLOCK, _BLOCK_CHARACTERS = 512, 2**18  # a merge holds a block of each file
_FAN_IN = 64
_LAST = 2**62

_id = attrgetter("id")
_decode = msgpack.Decoder(list[Post]).decode
_encode = msgpack.Encoder().encode


def _time(post: Post) -> int:
    return _LAST if post.created_ms is None else post.created_ms


def _place(post: Post) -> tuple[int, int, str, int, bytes]:
    """By time, then by id. A shorter id comes first, so that numeric ids are in numeric order.

    Versions of one post go in the order of their edits, and then of their content, never of their arrival.
    """
    return _time(post), len(post.id), post.id, post.edited_ms or 0, _encode(post)


def _sort(posts: list[Post]) -> list[Post]:
    """Sort by `_place`. Three stable passes on plain keys cost less than one on tuples."""
    posts.sort(key=_id)
    if len(set(map(len, map(_id, posts)))) > 1:
        posts.sort(key=lambda post: len(post.id))
    try:
        posts = sorted(posts, key=attrgetter("created_ms"))
    except TypeError:  # some are undated
        posts.sort(key=_time)

    ids = list(map(_id, posts))
    repeats = compress(count(), map(eq, ids, ids[1:]))
    for _, run in groupby(enumerate(repeats), lambda pair: pair[1] - pair[0]):
        places = [place for _, place in run]
        span = slice(places[0], places[-1] + 2)
        posts[span] = sorted(posts[span], key=_place)
    return posts


def _spill(pieces: Iterable[list[Post]]) -> IO[bytes]:
    """Write sorted posts in blocks."""
    file = tempfile.TemporaryFile(prefix="claimstream-")  # noqa: SIM115
    for posts in in_batches(pieces, _BLOCK, _BLOCK_CHARACTERS):
        block = _encode(posts)
        file.write(len(block).to_bytes(8) + block)
    file.seek(0)
    return file


def _next_block(file: IO[bytes]) -> list[Post]:
    size = int.from_bytes(file.read(8))
    return _decode(file.read(size)) if size else []


def _merge(files: list[IO[bytes]]) -> Iterator[list[Post]]:
    blocks = {file: block for file in files if (block := _next_block(file))}
    while blocks:
        # Whatever is still on disk comes after the earliest end of a block, or is a copy of it.
        limit = min(_place(block[-1]) for block in blocks.values())
        ready = []
        for file, block in list(blocks.items()):
            end = bisect_right(block, limit, key=_place)
            if end:
                ready.append(block[:end])
            blocks[file] = block[end:] or _next_block(file)
            if not blocks[file]:
                del blocks[file]
        yield ready[0] if len(ready) == 1 else _sort(list(chain.from_iterable(ready)))


def _used_up(posts: list[Post]) -> Iterator[list[Post]]:
    """Empty a list from its start, so that each post is freed once it has been used."""
    posts.reverse()
    while posts:
        yield posts[: -_BLOCK - 1 : -1]
        del posts[-_BLOCK:]


class TimeOrder:
    """Takes posts in any order, and gives them back in one order that depends only on what they are.

    A delete comes straight after its post, so that no claim's id depends on whether the file has the delete. So does
    one for each post that an account's takedown covers. Other deletes, and the takedowns themselves, come last.
    """

    def __init__(self, memory_bytes: int = MEMORY_BYTES) -> None:
        self._memory_bytes = memory_bytes
        self._posts: list[Post] = []
        self._bytes = 0
        self._sorted = True
        self._levels: list[list[IO[bytes]]] = []
        self._deletes = Deletes()

    def add(self, posts: list[Post]) -> None:
        if deleted := [post for post in posts if post.deleted]:
            self._deletes.add(deleted)
            posts = [post for post in posts if not post.deleted]
        if self._sorted:  # checking posts that are still in the processor's cache costs a third of a sort
            places = [(post.created_ms, len(post.id), post.id) for post in self._posts[-1:] + posts]
            try:
                self._sorted = all(map(lt, places, places[1:]))
            except TypeError:  # some are undated
                self._sorted = False
        self._posts += posts
        self._bytes += _POST_BYTES * len(posts) + _CHARACTER_BYTES * sum(characters(posts))
        if self._bytes > self._memory_bytes:
            self._spill_memory()

    def _take_sorted(self) -> list[Post]:
        posts = self._posts if self._sorted else _sort(self._posts)
        self._posts, self._bytes, self._sorted = [], 0, True
        return posts

    def _spill_memory(self) -> None:
        file = _spill([self._take_sorted()])
        for level in self._levels:
            level.append(file)
            if len(level) < _FAN_IN:
                return
            file = _spill(_merge(level))
            while level:
                level.pop().close()
        self._levels.append([file])

    def drain(self) -> Iterator[list[Post]]:
        """The posts, in pieces of any size. Call it once."""
        if self._levels:
            self._spill_memory()
        files = [file for level in self._levels for file in level]
        for posts in _merge(files) if files else _used_up(self._take_sorted()):
            yield self._deletes.placed_among(posts)
        yield list(self._deletes.remaining())

    def close(self) -> None:
        for level in self._levels:
            for file in level:
                file.close()
