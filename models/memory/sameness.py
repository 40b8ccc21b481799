"""Whether one statement is so much the same as another that a ruling can pass between them.

The reader alone is too generous with two real reports of one event, so a few fitted weights temper it with words.
"""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from claimstream.models.claims.gist import gists
from claimstream.models.compiled import Array
from claimstream.models.memory.words import spelled_out, terms

if TYPE_CHECKING:
    from claimstream.models.reading.reader import Reader

SHIPPED = Path(__file__).with_name("shipped") / "sameness.json"
SURE = 0.9

_NAME_START = 5  # letters, so that Canadian is not another name than Canada


class Weights(msgspec.Struct):
    version: int
    weights: list[float]
    bias: float

    def chance(self, features: Array) -> Array:
        return np.asarray(1 / (1 + np.exp(-features @ self.weights - self.bias)))


@cache
def shipped() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)


def features(reader: "Reader", fuller: str, other: str, follows: Array) -> Array:
    """For whether `fuller` says all that `other` does. `follows` is the reader's chance of that, and of the reverse."""
    vectors = reader.encoder.encode([fuller, other])
    full, wanted = terms([spelled_out(fuller), spelled_out(other)])
    missing, sizes = len(wanted.words - full.words), np.log1p([len(full.words), len(wanted.words)])
    words = missing, missing / max(len(wanted.words), 1), len(wanted.numbers - full.words), *sizes
    follows = follows.clip(1e-4, 1 - 1e-4)
    return np.array([*np.log(follows / (1 - follows)), vectors[0] @ vectors[1], *words])


def is_sure(fuller: str, other: str, chance: float) -> bool:
    """For two statements that the reader finds to follow from each other. The very same terms need no weighing."""
    ours, theirs = gists([fuller, other])
    return ours == theirs or (chance >= SURE and not names_clash(fuller, other))


def _own_names(text: str, other: str) -> list[int]:
    """The places of its capitalised words that the other lacks. In a headline capitals mark nothing."""
    words, letters = re.findall(r"[^\W\d_]+", spelled_out(text)), re.sub(r"\W", "", other.lower())
    if not any(word.islower() and len(word) > 4 for word in words):
        return []
    named = (n for n, word in enumerate(words) if word[0].isupper() and len(word) > 2 and not word.isupper())
    return [n for n in named if words[n].lower()[:_NAME_START] not in letters]


def names_clash(one: str, other: str) -> bool:
    """Whether each has a name that the other lacks. The reader can miss that when it knows neither name.

    >>> names_clash("Sennet's wildfire was arson", "Somebody started the fire in Senton")
    True
    """
    ours, theirs = _own_names(one, other), _own_names(other, one)
    return bool(ours and theirs and max(*ours, *theirs) > 0)  # two opening words need not be names
