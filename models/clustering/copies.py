"""Telling pasted text from a person's own words."""

from typing import Any

import numpy as np

from models.compiled import Array, leaf
from models.keys import NO_KEY, SEED, absorb, combine, scramble
from models.text.tokens import Kind, Tokens

SHINGLES = 1 << 20
_RUN = 4  # words in a shingle
_COPIED_SHARE = 0.6


@leaf
def _spoken(kind: Any) -> Any:
    """Links, mentions, emoji and punctuation are what a paster varies, so they are left out."""
    return kind <= Kind.KANA.value


@leaf
def fingerprint(tokens: Tokens, text: int) -> Any:
    """A key for the text's exact words, or `NO_KEY` if they are too few to tell."""
    state, words = SEED, 0
    for t in range(tokens.offsets[text], tokens.offsets[text + 1]):
        if _spoken(tokens.kind[t]):
            state = absorb(state, tokens.word[t])
            words += 1
    return scramble(state) if words >= 3 else NO_KEY


@leaf
def is_pasted(shingles: Array, tokens: Tokens, text: int, claim_key: Any, source_key: Any) -> bool:
    """Whether other sources have already used most of the text's runs of words on this claim. Records them too.

    `shingles` is a cache: each entry holds 16 bits of a shingle and 16 of its first source, and the newest wins.
    """
    a = b = c = np.uint64(0)
    words = copied = 0
    writer = np.uint32(source_key) & 0xFFFF
    for t in range(tokens.offsets[text], tokens.offsets[text + 1]):
        if _spoken(tokens.kind[t]) and tokens.kind[t] != Kind.HASHTAG:
            word = tokens.word[t]
            words += 1
            if words >= _RUN:
                key = combine(absorb(absorb(absorb(claim_key, a), b), c), word)
                place, check = np.uint32(key) & (SHINGLES - 1), np.uint32(key >> np.uint64(48)) | 1
                if shingles[place] >> 16 != check:
                    shingles[place] = check << 16 | writer
                elif shingles[place] & 0xFFFF != writer:
                    copied += 1
            a, b, c = b, c, word
    return copied >= max(2.0, _COPIED_SHARE * (words - _RUN + 1))
