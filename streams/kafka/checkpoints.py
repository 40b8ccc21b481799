"""A stage's state as records of a compacted changelog. It knows no broker.

Arrays are cut into chunks, each stored under the digest of its content, so one that has not changed is not written
again. The manifest names them and is written last: until then the previous checkpoint is whole.
"""

import ast
import copy
import hashlib
from collections.abc import Generator, Iterator

import cramjam
import msgspec
import numpy as np

from claimstream.models.compiled import Array, State, from_array, raw_copy, to_array
from claimstream.models.errors import InputError
from claimstream.models.window.spool import Spool, release_pages, spooled
from claimstream.streams.kafka.parcels import Intake

FORMAT = 2
CHUNK_BYTES = 768 << 10  # still fits in a record if it does not compress
MANIFEST, OWNER, FENCE = b"manifest", b"owner", b"fence"
_CHUNK = b"chunk/"
_LARGE_BYTES = 4 << 20
_MOST_HELD_BYTES = 256 << 20  # in memory while a changelog is read back

Entry = tuple[bytes, bytes | None]


class Owner(msgspec.Struct):
    """Written before a worker publishes anything for the partition, and again when it hands the partition over."""

    epoch: int = 0
    clean: bool = True  # nothing has been published that the checkpoint does not know of
    partitions: int | None = None


class _Stored(msgspec.Struct, array_like=True):
    dtype: str
    shape: list[int]
    chunks: list[bytes]
    read_only: bool = False


class _Header(msgspec.Struct):
    format: int


class _Manifest(_Header):
    offset: int
    intakes: dict[str, Intake]
    arrays: dict[str, _Stored] = {}  # format 1
    table: _Stored | None = None  # format 2: the same, encoded and cut into chunks, as it can outgrow a record


class Snapshot(msgspec.Struct):
    """All that the records of an internal partition before `offset` have led to."""

    offset: int
    intakes: dict[str, Intake]
    state: State
    copied: frozenset[str] = frozenset()  # the arrays that are read-only here, but go on changing in the stage
    spool: Spool | None = None

    @classmethod
    def of(cls, offset: int, intakes: dict[str, Intake], live: State) -> "Snapshot":
        """A copy. Large arrays go to a temporary file, or a checkpoint would double the memory."""
        spool, state = Spool(), dict(live)
        copied = frozenset(name for name, array in live.items() if array.flags.writeable)
        for name in copied:
            state[name] = spool.put(live[name]) if live[name].nbytes > _LARGE_BYTES else raw_copy(live[name])
        spool.close()
        return cls(offset, copy.deepcopy(intakes), state, copied, spool)


def _chunks(array: Array) -> Iterator[memoryview]:
    data = array.reshape(-1).view(np.uint8).data
    return (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))


def _key(chunk: memoryview) -> bytes:
    return _CHUNK + hashlib.sha256(chunk).hexdigest()[:32].encode()


class Changelog:
    """One partition of a changelog: what it holds while it is read back, and after that only which chunks it has."""

    def __init__(self) -> None:
        self._values: dict[bytes, bytes | Array] = {}
        self._bytes_read = 0
        self._written_once: dict[int, tuple[Array, _Stored]] = {}  # read-only arrays, by their identity
        self._sizes: dict[bytes, int] = {}
        self._needed: set[bytes] = set()

    @property
    def stored_bytes(self) -> int:
        return sum(self._sizes.copy().values())

    def read(self, key: bytes, value: bytes | None) -> None:
        if value is None:
            self._values.pop(key, None)
        else:
            self._bytes_read += len(value)
            held = self._bytes_read < _MOST_HELD_BYTES or not key.startswith(_CHUNK)
            self._values[key] = value if held else spooled(np.frombuffer(bytearray(value), np.uint8))

    def owner(self) -> Owner:
        return msgspec.json.decode(bytes(self._values.get(OWNER, b"{}")), type=Owner)

    def restore(self) -> Snapshot | None:
        """The last whole checkpoint. Raises InputError if it is damaged or from another release."""
        values, self._values = self._values, {}
        self._sizes = {key: len(value) for key, value in values.items() if key.startswith(_CHUNK)}
        if MANIFEST not in values:
            return None
        try:
            if not 1 <= (found := msgspec.msgpack.decode(bytes(values[MANIFEST]), type=_Header).format) <= FORMAT:
                raise InputError(f"its checkpoint has format {found}, and this release reads up to {FORMAT}")
            manifest = msgspec.msgpack.decode(bytes(values[MANIFEST]), type=_Manifest)
            table = (
                from_array(_assemble(manifest.table, values), dict[str, _Stored]) if manifest.table else manifest.arrays
            )
            state = {name: _assemble(stored, values) for name, stored in table.items()}
        except (ValueError, KeyError, cramjam.DecompressionError):
            raise InputError("its checkpoint is damaged or incomplete: a changelog must be compact-only") from None
        self._written_once = {id(state[name]): (state[name], one) for name, one in table.items() if one.read_only}
        release_pages()
        return Snapshot(manifest.offset, manifest.intakes, state)

    def entries(self, snapshot: Snapshot) -> Iterator[Entry]:
        """The new chunks, then the manifest, to be stored in this order. Frees the snapshot's arrays as it goes."""
        table, known, self._written_once = {}, self._written_once, {}
        while snapshot.state:
            name = next(iter(snapshot.state))
            array = snapshot.state.pop(name)
            lasting = not array.flags.writeable and name not in snapshot.copied
            table[name] = known[id(array)][1] if id(array) in known else (yield from self._store(array, lasting))
            if snapshot.spool:
                snapshot.spool.release()
            if table[name].read_only:
                self._written_once[id(array)] = array, table[name]
        release_pages()
        listing = yield from self._store(to_array(table), False)
        self._needed = {key for stored in (listing, *table.values()) for key in stored.chunks}
        yield MANIFEST, msgspec.msgpack.encode(_Manifest(FORMAT, snapshot.offset, snapshot.intakes, table=listing))

    def _store(self, array: Array, read_only: bool) -> Generator[Entry, None, _Stored]:
        stored = _Stored(repr(np.lib.format.dtype_to_descr(array.dtype)), list(array.shape), [], read_only)
        for chunk in _chunks(array):
            stored.chunks.append(key := _key(chunk))
            if key not in self._sizes:
                value = bytes(cramjam.zstd.compress(chunk, level=1))
                self._sizes[key] = len(value)
                yield key, value
        return stored

    def sweep(self) -> list[bytes]:
        """The keys to delete once the manifest is stored, those of checkpoints that a crash cut short included."""
        unused = sorted(self._sizes.keys() - self._needed)
        self._sizes = {key: self._sizes[key] for key in self._needed}
        return unused


def _assemble(stored: _Stored, values: dict[bytes, bytes | Array]) -> Array:
    dtype = np.lib.format.descr_to_dtype(ast.literal_eval(stored.dtype))
    if dtype.hasobject:
        raise ValueError("an array of objects")
    array = np.empty(stored.shape, dtype)
    for key, chunk in zip(stored.chunks, _chunks(array), strict=True):
        chunk[:] = bytes(cramjam.zstd.decompress(bytes(values[key])))
        if _key(chunk) != key:
            raise ValueError("a chunk does not match its digest")
    return spooled(array) if stored.read_only else array
