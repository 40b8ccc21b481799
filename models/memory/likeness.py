"""One scale of likeness for every encoder, so that weights fitted with one hold for another."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from claimstream.models.compiled import Array

if TYPE_CHECKING:
    from claimstream.models.reading.encoder import Encoder

_PARAPHRASES = (
    ("The ferry to the islands sank overnight", "An island ferry went down during the night"),
    ("The senator was arrested for taking bribes", "Police have detained the senator on corruption charges"),
    ("This vaccine makes women infertile", "Women who get the jab cannot have children"),
    ("A photograph shows a wolf inside a supermarket", "Look at this picture of a wolf in the grocery aisle"),
    ("The bank will freeze all accounts on Monday", "From Monday nobody can withdraw money from the bank"),
    ("The singer has died at the age of 54", "RIP, the vocalist passed away aged 54"),
    ("Ballots were found dumped in a ditch", "Someone threw voting papers away by the roadside"),
    ("Schools will stay shut until spring", "No classes before the end of winter"),
    ("The company is giving away free laptops", "You can get a notebook computer from the firm at no cost"),
    ("A solar storm will knock out the internet", "The web is going offline because of a flare on the sun"),
    ("The striker has signed for a rival club", "Transfer done: the forward joins their arch-rivals"),
    ("Eating carrots improves night vision", "You see better in the dark if you eat carrots"),
)


class Scale(NamedTuple):
    """An encoder's mean cosine between unrelated statements, and between paraphrases."""

    unrelated: float
    paraphrase: float

    @classmethod
    @lru_cache(4)
    def of(cls, encoder: "Encoder") -> "Scale":
        first, second = map(encoder.encode, zip(*_PARAPHRASES, strict=True))
        cosines, paired = first @ second.T, np.eye(len(first), dtype=bool)
        return cls(float(cosines[~paired].mean()), float(cosines[paired].mean()))

    def likeness(self, cosines: Array) -> Array:
        """0 for unrelated statements, and 1 for a usual paraphrase."""
        return (cosines - self.unrelated) / (self.paraphrase - self.unrelated)
