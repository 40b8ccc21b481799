"""Cut a stream of bytes into messages, as it arrives: lines, or JSON values laid out in any way."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from streams.formats.fields import MAX_MESSAGE_BYTES


class Frames(NamedTuple):
    """Messages, and the line on which each starts."""

    messages: list[bytes]
    lines: Sequence[int]


def lines(chunks: Iterable[bytes]) -> Iterator[Frames]:
    """Each line with its ending. Of a line past the size limit, only enough is kept to be refused."""
    number, held, held_bytes = 1, [], 0
    for chunk in chunks:
        found = io.BytesIO(chunk).readlines()
        rest = b"" if chunk.endswith(b"\n") else found.pop()
        if found:
            found[0] = b"".join([*held, found[0]])
            held, held_bytes = [], 0
            yield Frames(found, range(number, number + len(found)))
            number += len(found)
        if rest and held_bytes <= MAX_MESSAGE_BYTES:
            held.append(rest)
            held_bytes += len(rest)
    if held:
        yield Frames([b"".join(held)], [number])
