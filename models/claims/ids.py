"""A claim's id is "c" and its key in hexadecimal. A story's has "s".

The letter keeps spreadsheets from reading it as a number.
"""

import re

from claimstream.models.compiled import Array


def _ids(letter: str, keys: Array) -> list[str]:
    return (letter + keys.astype(">u8").tobytes().hex(" ", 8).replace(" ", f" {letter}")).split() if len(keys) else []


def claim_ids(keys: Array) -> list[str]:
    """
    >>> import numpy as np
    >>> claim_ids(np.array([255], np.uint64)), claim_key("c00000000000000ff")
    (['c00000000000000ff'], 255)
    """
    return _ids("c", keys)


def story_ids(keys: Array) -> list[str]:
    return _ids("s", keys)


def _key(letter: str, id_: str) -> int | None:
    return int(id_[1:], 16) if re.fullmatch(letter + "[0-9a-f]{16}", id_.lower()) else None


def claim_key(claim_id: str) -> int | None:
    """None if no claim can have this id."""
    return _key("c", claim_id)


def story_key(story_id: str) -> int | None:
    return _key("s", story_id)
