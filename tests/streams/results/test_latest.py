import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from claimstream.streams.results.latest import Latest

KEYS = st.sampled_from([-(2**63), -(2**62), -1, 0, 1, 2**62, 2**63 - 1])


@given(st.lists(st.lists(st.tuples(KEYS, st.booleans()), max_size=6), max_size=8), st.integers(1, 9), st.integers(1, 9))
def test_the_last_of_each_key_is_kept_however_the_keys_are_divided(additions, run, compared):
    latest = Latest(run, compared)
    for some in additions:
        latest.add(np.array([key for key, _ in some], np.int64), np.array([present for _, present in some], np.bool_))
    records = [record for some in additions for record in some]
    last = {key: place for place, (key, _) in enumerate(records)}
    assert latest.kept().tolist() == [present and last[key] == place for place, (key, present) in enumerate(records)]
