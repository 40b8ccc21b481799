"""The notes on the claims of one survey."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import msgspec
import numpy as np

from claimstream.models.claims.assessment import Assessment
from claimstream.models.claims.gist import gists
from claimstream.models.claims.stating import stated_by
from claimstream.models.claims.survey import REPRESENTATIVE, Survey
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role, Status
from claimstream.models.memory.checks import Check
from claimstream.models.memory.recall import Recalled
from claimstream.models.memory.rulings import has_judged_words, is_contested
from claimstream.models.truth.status import explain
from claimstream.models.window.strings import StringColumn
from claimstream.streams.engine.ledger import Judgement
from claimstream.streams.engine.notes import Notes, Recollection, Words, annotate


class Known(NamedTuple):
    """What a theme has been told of its claims. It is a copy, which any thread may read. Claims go by their keys."""

    judgements: Sequence[Judgement]
    recollections: Mapping[int, Recollection]
    statements: Mapping[int, str]  # as people have reworded them


def words_of(survey: Survey, texts: StringColumn, reworded: Mapping[int, str], claims: Array) -> list[Words]:
    places, keys = survey.exhibits[claims, REPRESENTATIVE], survey.claims["key"][claims].tolist()
    statements = [reworded.get(key, own) for key, own in zip(keys, stated_by(survey, texts, places), strict=True)]
    denials = [
        texts.take(survey.rows[[place]])[0] if place >= 0 and survey.posts["role"][place] == Role.DENIES else None
        for place in places.tolist()
    ]
    return list(map(Words, statements, gists(statements), denials))


class _Posts(NamedTuple):
    survey: Survey
    claim: int

    def repeat(self, check: Check) -> bool:
        return has_judged_words(*self, check)

    def contest(self, check: Check, recalled: Sequence[Recalled]) -> bool:
        return is_contested(*self, check, recalled)


class Annotations:
    """Claims go by their rows. Give `verdicts` to the assessment, and then have it `overrule`d."""

    def __init__(self, survey: Survey, texts: StringColumn, known: Known) -> None:
        size = len(survey.claims)
        listed = [(key, one) for one in known.judgements for key in one.claims]
        homes = survey.survivor[survey.rows_of(key for key, _ in listed)].tolist()
        judgements = defaultdict[int, dict[str, Judgement]](dict)
        for claim, (_, one) in zip(homes, listed, strict=True):
            judgements[claim][one.id] = one
        claims = np.union1d(survey.rows_of(known.recollections), homes).astype(np.int64)
        claims = claims[claims >= 0]
        claims = claims[~survey.merged[claims]]
        self.notes: dict[int, Notes] = {}
        for claim, words in zip(claims.tolist(), words_of(survey, texts, known.statements, claims), strict=True):
            recollection = known.recollections.get(int(survey.claims["key"][claim]))
            posts = _Posts(survey, claim)
            self.notes[claim] = annotate(
                words, int(survey.first_ms[claim]), [*judgements[claim].values()], recollection, posts
            )

        self.verdicts, self.digests = np.zeros(size, np.int8), np.zeros(size, np.uint64)
        for claim, notes in self.notes.items():
            self.verdicts[claim] = 0 if not notes.verdict else 1 if notes.verdict.verdict == "true" else -1
            self.digests[claim] = notes != Notes() and crc32(msgspec.msgpack.encode(notes))
        rows = survey.rows_of(known.statements).tolist()
        self.statements = {row: text for row, text in zip(rows, known.statements.values(), strict=True) if row >= 0}
        for claim, statement in self.statements.items():
            self.digests[claim] += crc32(statement.encode()) << 32

    def overrule(self, found: Assessment) -> None:
        """Change its statuses and truths. `own_status` and `own_truth` are what they were."""
        self.own_status, self.own_truth = found.status.copy(), found.truth.copy()
        for claim, notes in self.notes.items():
            found.status[claim], found.truth[claim] = notes.overrule(found.status[claim], found.truth[claim])
        if self.notes:
            survivor = found.survey.survivor[:-1]
            found.status, found.truth = found.status[survivor], found.truth[survivor]
        false = np.isin(found.status, (Status.LIKELY_FALSE, Status.REFUTED))
        if false.any():  # what is false has overtaken nothing
            found.superseded_by[np.isin(found.superseded_by, found.survey.claims["key"][false])] = 0

    def explanations(self, found: Assessment, claims: Array) -> list[str]:
        """In words, what each status rests on."""
        notes, own = self.notes, explain(found.status[claims], found.grounds[claims])
        if not notes:
            return own
        return [
            notes[c].explained(said, self.own_status[c]) if c in notes else said
            for c, said in zip(claims.tolist(), own, strict=True)
        ]
