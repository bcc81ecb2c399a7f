import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa_model.nn.recent import Recent

batching = pytest.importorskip("urqa_model.nn.batching")


@given(st.lists(st.integers(0, 50)), st.integers(1, 100))
def test_every_input_is_in_one_batch_that_fits(lengths, tokens):
    batches = list(batching.by_length(lengths, tokens))
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[at] for at in batch) <= tokens for batch in batches)


def test_the_cache_forgets_what_was_used_longest_ago():
    cache = Recent(2)
    cache.put("a", 1), cache.put("b", 2), cache.get("a"), cache.put("c", 3)
    assert (len(cache), cache.get("a"), cache.get("b"), cache.get("c")) == (2, 1, None, 3)
