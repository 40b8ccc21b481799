import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from claimstream.models.batch import Batch
from claimstream.models.post import Post
from claimstream.models.text.tokens import tokenise

TEXTS = st.lists(st.sampled_from(["", "Bridge shut", "bridge #SHUT!", "橋が閉鎖", " "]), max_size=8)


def columns(tokens):
    return [(column.dtype, column.tolist()) for column in tokens]


@given(TEXTS, st.data(), st.booleans())
def test_each_post_has_its_own_tokens_however_texts_repeat_and_the_batch_is_cut(texts, data, tokenised_first):
    batch = Batch([Post(str(n), text) for n, text in enumerate(texts)])
    for _ in range(3):
        if tokenised_first:
            assert columns(batch.tokens) == columns(tokenise(texts))
        positions = data.draw(st.lists(st.sampled_from(range(len(texts))), max_size=8)) if texts else []
        batch, texts = batch.take(np.array(positions, np.int64)), [texts[i] for i in positions]
    assert columns(batch.tokens) == columns(tokenise(texts))
    assert [batch.texts.strings[place] for place in batch.texts.which] == texts
    assert len(batch.texts.strings) == len(set(texts))
