"""Whether a verdict on some words holds for others, as far as their terms can tell. It errs towards no."""

from collections.abc import Sequence

import numpy as np

from claimstream.models.matching.lexicon import lexicon
from claimstream.models.matching.statements import LINK, NEGATED, STATEMENT, read_statement
from claimstream.models.text.tokens import tokenise

Gist = frozenset[int]
"""The hashes of a statement's terms, each with whether it is negated. It can be kept when the words may not."""


def gists(texts: Sequence[str]) -> list[Gist]:
    tokens, read, found = tokenise(texts), np.zeros(1, STATEMENT)[0], []
    for n in range(len(texts)):
        read_statement(tokens, n, lexicon(), read)
        terms = zip(read["term"][: read["size"]].tolist(), read["marks"].tolist(), strict=False)
        found.append(frozenset(2 * term + bool(marks & NEGATED) for term, marks in terms if not marks & LINK))
    return found


def carries(judged: Gist, other: Gist, true: bool) -> bool:
    """What is true stays so with a little left out, and what is false with a little added.

    >>> shut, more, elsewhere = gists(["Alder bridge is shut", "Alder bridge shut by police", "Birch bridge is shut"])
    >>> carries(shut, more, true=False), carries(shut, more, true=True), carries(shut, elsewhere, true=False)
    (True, False, False)
    """
    shorter, longer = (other, judged) if true else (judged, other)
    return shorter <= longer and 3 * len(shorter) >= 2 * len(longer)
