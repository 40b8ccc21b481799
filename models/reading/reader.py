"""The reader: how a post relates to a claim."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.reading import store, tuning
from claimstream.models.reading.cleaning import clean
from claimstream.models.reading.encoder import Encoder
from claimstream.models.reading.language import Languages
from claimstream.models.reading.network import Network
from claimstream.models.reading.relations import CONTRARY, DEFAULT_ENCODER, Pair


class Reader:
    """It keeps no state, and may be shared by threads. No result depends on what else is in a call."""

    def __init__(self, encoder: Encoder, network: Network, time: Array, languages: Languages) -> None:
        self.encoder = encoder
        """For finding which pairs to ask about. `relate` does not use it, so changing it changes no relation."""
        self._network, self._time, self._languages = network, time, languages

    def can_read(self, texts: Sequence[str]) -> Array:
        """bool[n]: whether a text has words, in English. What `relate` says of any other text means nothing."""
        return np.array([self._languages.is_english(clean(text)) for text in texts], bool)

    def relate(self, pairs: Sequence[Pair]) -> Array:
        """float32[n, 4]: the probability of each `Relation`. It blocks for about 10 ms a pair, without the GIL."""
        logits = np.array([self._network(tuning.prompt(pair)) for pair in pairs]).reshape(-1, CONTRARY + 1)
        return tuning.settle(logits, np.array([pair.minutes for pair in pairs], float), self._time)


def load_reader(encoder: str = DEFAULT_ENCODER, folder: Path | None = None) -> Reader:
    """Raises `ModelsUnavailable`.

    `encoder` is a name on the Hugging Face hub, perhaps with `@REVISION`, or a folder of such a model's files.
    `folder` is one that `store.fetch` filled, and nothing is downloaded if it is given. Without it the models are in
    the user's cache, and the first use blocks while they are downloaded.
    """
    encoding, pairing = store.find(encoder, folder) if folder else store.fetch(encoder)
    with np.load(tuning.SHIPPED) as shipped:
        time = shipped["time"]
    meanings = Encoder(store.open_network(encoding), encoding.name)
    return Reader(meanings, store.open_network(pairing), time, store.open_languages(pairing))
