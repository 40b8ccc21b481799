"""Files of posts, read as they stand or in time order."""

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from models.post import Post
from streams.files import framing
from streams.files.opening import CHUNK_BYTES, open_bytes
from streams.files.ordering import TimeOrder
from streams.formats import Rejected, read_message


@dataclass
class Summary:
    """What became of the records read so far. Each post of a page is one record."""

    accepted: int = 0
    deletes: int = 0
    ignored: int = 0
    rejected: int = 0

    def __str__(self) -> str:
        return (
            f"{self.accepted:,} posts, {self.deletes:,} deletes, {self.ignored:,} ignored, {self.rejected:,} rejected"
        )


def add_input_arguments(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("files", nargs="+" if required else "*", metavar="FILE", help="posts; - is standard input")


class PostFiles:
    def __init__(self, paths: Sequence[Path | str], columns: Mapping[str, str] | None = None) -> None:
        self.paths = [Path(path) for path in paths]
        self.summary = Summary()

    @classmethod
    def from_args(cls, args: argparse.Namespace) -> "PostFiles":
        return cls(args.files)

    def batches(
        self, size: int = 4096, on_rejected: Callable[[Rejected], object] | None = None
    ) -> Iterator[list[Post]]:
        self.summary = Summary()
        with closing(TimeOrder()) as order:
            for path in self.paths:
                with open_bytes(path) as (content, _):
                    for frames in framing.lines(iter(lambda: content.read1(CHUNK_BYTES), b"")):
                        records = list(chain.from_iterable(map(read_message, frames.messages)))
                        posts = [record for record in records if type(record) is Post]
                        self.summary.accepted += len(posts)
                        self.summary.rejected += len(records) - len(posts)
                        order.add(posts)
            for piece in order.drain():
                for start in range(0, len(piece), size):
                    yield piece[start : start + size]
