"""A file with what a reader of a keyed topic would be left with."""

from collections.abc import Sequence
from itertools import compress
from operator import itemgetter
from typing import BinaryIO

import msgspec
import numpy as np

from claimstream.streams.results.latest import Latest

_ENCODER = msgspec.json.Encoder()
_AT_ONCE = 512  # records whose JSON stays in the processor's cache until it is written
_BLOCK_BYTES = 1 << 18
_KEY, _RECORD = itemgetter(0), itemgetter(1)


class RecordFile:
    """JSON Lines with the last record of each key, and none for a key whose last is a tombstone.

    `file` is new and has a name.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._latest = file, Latest()

    def write(self, keyed: Sequence[tuple[str, object]]) -> None:
        """None is a tombstone."""
        records = list(map(_RECORD, keyed))
        keys = np.fromiter(map(hash, map(_KEY, keyed)), np.int64, len(keyed))
        self._latest.add(keys, np.fromiter(map(bool, records), np.bool_, len(keyed)))
        for start in range(0, len(records), _AT_ONCE):
            self._file.write(_ENCODER.encode_lines(records[start : start + _AT_ONCE]))

    def finish(self) -> int:
        """Drop the lines that later ones have replaced. Returns how many are left."""
        keep = self._latest.kept()
        if not keep.all() and self._file.readable():  # a device or a pipe is not
            # In place, which needs no more room: the writer never gets ahead of the reader.
            self._file.flush()
            self._file.seek(0)
            with open(self._file.name, "rb", _BLOCK_BYTES) as file:
                wanted = iter(keep.data)
                while lines := file.readlines(_BLOCK_BYTES):
                    self._file.write(b"".join(compress(lines, wanted)))
            self._file.truncate()
        return int(np.count_nonzero(keep))
