"""Whether a text is in English, the one language that the pair model reads."""

import re
from pathlib import Path

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

_FILE = "languages.npz"
_NAME = re.compile(r"(?<= )[A-ZÀ-Þ]\S*(?:(?: \w{1,3}){0,2} [A-ZÀ-Þ]\S*)*")
# Among all that it knows, some small language always fits a short text by chance. Any other goes to its nearest here.
_RIVALS = "en es fr de it pt nl tl id tr pl ro sv ru ar hi ja zh ko el he th vi"
_DOUBT = 4.0  # in nats: a word or two, such as "Liar", fits many languages about equally


def unpack(folder: Path) -> None:
    """Keep the part of py3langid's model that `Languages` needs. Its own file takes half a second to decompress."""
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    model.set_languages(_RIVALS.split())
    np.savez(
        folder / _FILE, model.nb_ptc, model.nb_pc, model.nb_classes, model.tk_nextmove, model.tk_output, model.tk_row
    )


class Languages:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / _FILE) as file:
            weights, priors, names, moves, features, rows = file.values()
        self._identifier = LanguageIdentifier(
            weights, priors, names.tolist(), memoryview(moves), features.tolist(), tk_row=rows.tolist()
        )

    def _lag(self, text: str) -> float:
        """How far English is behind the likeliest language."""
        ranking = self._identifier.rank(text.lower())
        return float(ranking[0][1] - dict(ranking)["en"])

    def is_english(self, text: str) -> bool:
        """Foreign names do not make a text foreign: "Dam burst near Villanueva de la Sierra" is English."""
        if not re.search("[A-Za-z]", text):
            return False
        unnamed = _NAME.sub("", text)
        return self._lag(text) <= _DOUBT or (len(unnamed.split()) > 1 and self._lag(unnamed) <= _DOUBT)
