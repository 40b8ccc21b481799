"""Reading a statement against what the memory finds for it."""

from typing import TYPE_CHECKING, Literal

import msgspec

from claimstream.models.memory.checks import Check
from claimstream.models.reading.relations import Pair, Relation

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Match, Memory
    from claimstream.models.reading.reader import Reader

Bearing = Literal["same", "denies", "related"]

_WORTH_READING = 0.05  # a match that is less likely than this is not read
_MOST_READ = 3  # of the matches that are not linked
_FOLLOWS, _FOLLOWS_BACK = 0.9, 0.5


class Recalled(msgspec.Struct, frozen=True, array_like=True, gc=False):
    check: Check
    match: float
    bearing: Bearing


def bearing(reader: "Reader", text: str, check: Check) -> Bearing:
    """Two statements are the same if each follows from the other.

    The reading that carries the ruling over must be sure: falsity passes to what says more, and truth to what says
    less. The other reading keeps a ruling on "Shots fired" from every later shooting.
    """
    if not reader.can_read([text, check.text]).all():
        return "related"
    forth, back = reader.relate([Pair(text, check.text), Pair(check.text, text)])
    if min(forth[Relation.DENIES], back[Relation.DENIES]) >= _FOLLOWS_BACK or forth[Relation.DENIES] >= _FOLLOWS:
        return "denies"
    carrying, other = (back, forth) if check.ruling == "true" else (forth, back)
    return "same" if carrying[Relation.SAME] >= _FOLLOWS and other[Relation.SAME] >= _FOLLOWS_BACK else "related"


def recall(reader: "Reader", memory: "Memory", text: str) -> list[Recalled]:
    """The checks that are surely about the statement: those that are linked, or that the reader finds the same."""

    def worth_reading(rank: int, found: "Match") -> bool:
        return found.linked or (rank < _MOST_READ and found.match >= _WORTH_READING)

    matches = [found for rank, found in enumerate(memory.search(text)) if worth_reading(rank, found)]
    read = ((found, bearing(reader, text, found.check)) for found in matches)
    return [Recalled(found.check, found.match, how) for found, how in read if found.linked or how == "same"]
