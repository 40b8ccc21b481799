"""Reading a statement against what the memory finds for it."""

from typing import TYPE_CHECKING, Literal

import msgspec

from claimstream.models.memory import sameness
from claimstream.models.memory.checks import Check
from claimstream.models.reading.relations import Pair, Relation

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Match, Memory
    from claimstream.models.reading.reader import Reader

Bearing = Literal["same", "alike", "denies", "related"]
"""`alike` is the same by the reader's word alone, which is not enough for a status."""

_WORTH_READING = 0.05  # a match that is less likely than this is not read
_MOST_READ = 3  # of the matches that are not linked
_LIKELY = 0.5


class Recalled(msgspec.Struct, frozen=True, array_like=True, gc=False):
    check: Check
    match: float
    bearing: Bearing


def bearing(reader: "Reader", text: str, check: Check) -> Bearing:
    """Two statements are the same if each follows from the other.

    Falsity passes to what says a little more, and truth to what says a little less. Without the other reading,
    a ruling on "Shots fired" would reach every later shooting.
    """
    if not reader.can_read([text, check.text]).all():
        return "related"
    readings = reader.relate([Pair(text, check.text), Pair(check.text, text)])
    if readings[:, Relation.DENIES].min() >= _LIKELY:
        return "denies"
    follows, texts = readings[:, Relation.SAME], (text, check.text)
    if follows.min() < _LIKELY:
        return "related"
    if check.ruling == "true":
        follows, texts = follows[::-1], (check.text, text)
    chance = float(sameness.shipped().chance(sameness.features(reader, *texts, follows)))
    return "same" if sameness.is_sure(*texts, chance) else "alike"


def recall(reader: "Reader", memory: "Memory", text: str) -> list[Recalled]:
    """The checks that are surely about the statement: those that are linked, or that the reader finds the same.

    A verdict must be more than related, as most claims of one event are linked to one another.
    """

    def worth_reading(rank: int, found: "Match") -> bool:
        return found.linked or (rank < _MOST_READ and found.match >= _WORTH_READING)

    matches = [found for rank, found in enumerate(memory.search(text)) if worth_reading(rank, found)]
    read = ((found, bearing(reader, text, found.check)) for found in matches)
    return [
        Recalled(found.check, found.match, how)
        for found, how in read
        if how == "same" or (found.linked and (how != "related" or not found.check.claim_id))
    ]
