"""What passes between the engine and the reader. Posts go by their keys and `tags`, so an answer may come late."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from claimstream.models.memory.recall import Recalled, recall
from claimstream.models.reading.relations import Pair, Relation

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory
    from claimstream.models.reading.reader import Reader

NEWS = 0.9 * 255
"""How checkable a reply must be, as in POST, to be taken for news of its own."""

APART = 0.25
"""The probability below which a post is not on that side of a claim."""


class Purpose(IntEnum):
    ANCHOR = 0  # make a post its claim's anchor, and learn its meaning
    MEMBER = 1  # how does a post bear on its claim's anchor?
    COVERED = 2  # does the anchor, which a trusted source wrote, say all that the post says?
    NEIGHBOUR = 3  # how does one claim's anchor bear on another's?
    MUTUAL = 4  # the same the other way round, once that has come out the same
    RECALL = 5  # which checks does a claim repeat? `post_key` is the claim's key, and `anchor_tag` its statement's


_COSTS = {Purpose.ANCHOR: 0.2, Purpose.RECALL: 0.5}


class Subject(msgspec.Struct, frozen=True, array_like=True, gc=False):
    purpose: Purpose
    post_key: int
    post_tag: int
    anchor_key: int = 0
    anchor_tag: int = 0

    @property
    def cost(self) -> float:
        """In pairs."""
        return _COSTS.get(self.purpose, 1.0)


class Question(msgspec.Struct, array_like=True, gc=False):
    subject: Subject
    pair: Pair  # for ANCHOR and RECALL, only its `post`


class Answer(msgspec.Struct, array_like=True, gc=False):
    subject: Subject
    readable: bool
    relations: tuple[float, ...] = ()  # by `Relation`
    meaning: bytes = b""  # int8
    encoder: str = ""
    denied_back: float = 1.0  # where the post may deny the claim: the probability that the claim denies the post
    recalled: tuple[Recalled, ...] = ()
    edition: int = 0  # of the memory that was searched


def _relate(reader: "Reader", subject: Subject, pair: Pair) -> Answer:
    """Two statements that contradict each other do so both ways round. A reply may not stand without its parent."""
    found = Answer(subject, True, tuple(reader.relate([pair])[0].tolist()))
    if found.relations[Relation.DENIES] >= APART and not pair.reply:
        found.denied_back = float(reader.relate([Pair(pair.claim, pair.post)])[0, Relation.DENIES])
    return found


def _recall(reader: "Reader", memory: "Memory", subject: Subject, text: str) -> Answer:
    """A verdict's words stay behind, as no delete could reach them on another claim."""
    edition, replace = memory.edition, msgspec.structs.replace
    found = (
        replace(one, check=replace(one.check, text="")) if one.check.claim_id else one
        for one in (recall(reader, memory, text) if text else ())
    )
    return Answer(subject, True, recalled=tuple(found), edition=edition)


def answer(reader: "Reader", questions: Sequence[Question], memory: "Memory | None" = None) -> list[Answer]:
    """It blocks for about 10 ms a pair. Without a memory, what would need one goes unanswered."""
    answers = []
    for subject, pair in ((question.subject, question.pair) for question in questions):
        if subject.purpose == Purpose.RECALL:
            answers += [] if memory is None else [_recall(reader, memory, subject, pair.post)]
            continue
        readable = bool(reader.can_read([pair.claim or pair.post])[0])
        if subject.purpose == Purpose.ANCHOR:
            (vector,) = reader.encoder.encode([pair.post])
            meaning = np.round(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
            answers.append(Answer(subject, readable, meaning=meaning, encoder=reader.encoder.name))
        elif readable and reader.can_read([pair.post])[0]:
            answers.append(_relate(reader, subject, pair))
        else:
            answers.append(Answer(subject, False))
    return answers
