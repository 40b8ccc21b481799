from hypothesis import given
from hypothesis import strategies as st

from claimstream.models.memory.checks import Check
from claimstream.streams.factchecks.keyed import KeyedMemory


class Held(dict):
    def put(self, checks):
        self.update((check.id, check) for check in checks)

    def remove(self, ids):
        for check_id in ids:
            self.pop(check_id, None)


CHECKS = st.lists(st.builds(Check, st.sampled_from("abc"), st.sampled_from("xyz")), max_size=3)
RECORDS = st.tuples(st.sampled_from(["a", "b", "page", ("judged", "a"), ("judged", "b")]), CHECKS)


@given(st.lists(st.lists(RECORDS, max_size=4), max_size=8))
def test_the_memory_is_what_the_compacted_topics_would_give(batches):
    keyed, compacted = KeyedMemory(held := Held()), {}
    for batch in batches:
        keyed.apply(batch)
        for key, checks in batch:
            compacted.pop(key, None)
            compacted[key] = checks
        in_order = sorted(compacted, key=lambda key: isinstance(key, tuple))
        assert held == {check.id: check for key in in_order for check in compacted[key]}
    keyed.clear()
    assert not held
