import msgspec
import numpy as np
import pytest

from claimstream.models.errors import InputError
from claimstream.models.window.spool import spooled
from claimstream.streams.kafka import checkpoints
from claimstream.streams.kafka.checkpoints import CHUNK_BYTES, MANIFEST, Changelog, Snapshot
from claimstream.streams.kafka.parcels import Intake
from claimstream.streams.kafka.sender import MOST_BYTES

ROW = np.dtype([("key", np.uint64), ("flag", np.bool_), ("terms", np.float32, (3,))], align=True)


def state(seed):
    rows = np.zeros(5, ROW)
    rows["key"] = seed
    noise = np.frombuffer(np.random.default_rng(seed).bytes(3 * CHUNK_BYTES), np.uint8).copy()
    return {"rows": rows, "noise": noise, "empty": np.zeros((0, 4)), "one": np.array(seed), "turned": np.eye(3, 2).T}


def write(changelog, offset, arrays):
    snapshot = Snapshot.of(offset, {"flood": Intake({7: offset})}, arrays)
    return [*changelog.entries(snapshot), *((key, None) for key in changelog.sweep())]


def read(log):
    changelog = Changelog()
    for entry in log:
        changelog.read(*entry)
    return changelog, changelog.restore()


def test_a_log_cut_anywhere_gives_a_whole_checkpoint_and_the_next_one_tidies_up():
    changelog = Changelog()
    first, second = write(changelog, 1, state(1)), write(changelog, 2, state(2))
    assert max(len(value or b"") for _, value in first) < MOST_BYTES
    for cut in range(len(second) + 1):
        successor, snapshot = read(first + second[:cut])
        expected = 2 if MANIFEST in dict(second[:cut]) else 1
        assert (snapshot.offset, snapshot.intakes) == (expected, {"flood": Intake({7: expected})})
        for name, array in state(expected).items():
            np.testing.assert_array_equal(snapshot.state[name], array, strict=True)
        compacted = dict(first + second[:cut] + write(successor, 3, state(3)))
        assert {key for key, value in compacted.items() if value} == dict(write(Changelog(), 3, state(3))).keys()


def test_only_the_chunks_that_changed_are_written_also_by_a_successor():
    arrays = state(1)
    successor, _ = read(write(Changelog(), 1, arrays))
    arrays["noise"][CHUNK_BYTES] ^= 1
    kinds = [(key == MANIFEST, value is None) for key, value in write(successor, 2, arrays)]
    assert kinds == [(False, False)] * 2 + [(True, False)] + [(False, True)] * 2, "the chunk, and the table of chunks"


def test_a_read_only_array_comes_back_read_only_and_is_not_read_again(monkeypatch):
    monkeypatch.setattr(checkpoints, "_MOST_HELD_BYTES", 0)
    noise = state(1)["noise"]
    log = write(Changelog(), 1, {"past": spooled(noise)})
    successor, snapshot = read(log)
    np.testing.assert_array_equal(snapshot.state["past"], noise)
    hashed, key = [], checkpoints._key
    monkeypatch.setattr(checkpoints, "_key", lambda chunk: hashed.append(len(chunk)) or key(chunk))
    log += write(successor, 2, {"renamed": snapshot.state["past"]})
    assert sum(hashed) < 1000
    np.testing.assert_array_equal(read(log)[1].state["renamed"], noise)


def test_a_damaged_or_later_checkpoint_is_refused():
    log = write(Changelog(), 1, state(1))
    for damaged in (log[1:], [*log, (log[1][0], b"junk")], [*log, (log[1][0], log[2][1])], [*log, (MANIFEST, b"?")]):
        with pytest.raises(InputError, match="damaged"):
            read(damaged)
    with pytest.raises(InputError, match="has format 99"):
        read([(MANIFEST, msgspec.msgpack.encode({"format": 99}))])


def test_a_large_array_is_stored_as_it_was_when_the_checkpoint_began_and_can_change_again():
    changelog, live = Changelog(), np.arange(1 << 20)
    snapshot = Snapshot.of(1, {}, {"live": live})
    live[:] = 0
    restored = read(list(changelog.entries(snapshot)))[1].state["live"]
    assert (restored.flags.writeable, restored.tolist()) == (True, list(range(1 << 20)))
