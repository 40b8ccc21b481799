from collections import defaultdict

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream.models.truth.ledger import Ledger


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(0, 1500), min_size=1, max_size=6), st.booleans())
def test_it_agrees_with_a_dictionary_whether_or_not_keys_are_hashes(sizes, hashed):
    random = np.random.default_rng(len(sizes))
    keys = random.integers(0, 2**64, 5000, np.uint64) if hashed else np.arange(5000, dtype=np.uint64)
    ledger, memory, expected = Ledger("x.", 2, 10_000, half_life_ms=10), {}, defaultdict(float)
    for now, size in enumerate(sizes):
        chosen, weights = random.choice(keys, size), random.uniform(0.5, 1, (size, 2))
        memory = ledger.added(memory, chosen, weights, now)
        for key, weight in zip(chosen.tolist(), weights, strict=True):
            expected[key] += weight * 0.5 ** ((20 - now) / 10)
    wanted = [expected[key] + np.zeros(2) for key in keys.tolist()]
    np.testing.assert_allclose(ledger.weights(memory, keys, 20), wanted, rtol=1e-5)


def test_past_its_capacity_it_forgets_the_lightest():
    ledger, memory = Ledger("x.", 1, 100, half_life_ms=10**9), {}
    keys = np.random.default_rng(0).integers(0, 2**64, (40, 90), np.uint64)
    memory = ledger.added(memory, keys[0], np.full((90, 1), 5.0), 0)
    for more in keys[1:]:
        memory = ledger.added(memory, more, np.ones((90, 1)), 0)
        assert sum(len(array) for name, array in memory.items() if name.endswith("keys")) <= 200
    assert (ledger.weights(memory, keys[0], 0) == 5).all()


def test_a_small_addition_neither_copies_nor_changes_a_large_ledger():
    ledger, keys = Ledger("x.", 1, 10**6, half_life_ms=1000), np.arange(10_000, dtype=np.uint64)
    large = ledger.added({"other": keys}, keys, np.ones((10_000, 1)), 0)
    later = ledger.added(large, keys[:1], np.ones((1, 1)), 0)
    assert all(later[name] is large[name] for name in large)
    assert [ledger.weights(memory, keys[:1], 0).item() for memory in (large, later)] == [1, 2]
    assert "other" not in large


def test_a_large_ledger_is_merged_whole():
    ledger, keys = (
        Ledger("words.", 1, 200_000, 1000),
        np.random.default_rng(0).integers(2**64, size=100_000, dtype="u8"),
    )
    memory = ledger.added({}, keys[:70_000], np.ones((70_000, 1)), 0)
    memory = ledger.added(memory, keys[40_000:], np.ones((60_000, 1)), 1000)
    assert ledger.weights(memory, keys, 1000)[:, 0].tolist() == [0.5] * 40_000 + [1.5] * 30_000 + [1.0] * 30_000
