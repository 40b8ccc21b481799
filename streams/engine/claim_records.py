"""The records of claims and sources, from an assessment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.claims import survey as shown
from claimstream.models.claims.assessment import Assessment
from claimstream.models.claims.ids import claim_ids, story_ids
from claimstream.models.claims.stating import stated
from claimstream.models.claims.timelines import STEPS, Chronicle
from claimstream.models.compiled import Array
from claimstream.models.credibility.reasons import phrases
from claimstream.models.window.strings import StringColumn
from claimstream.models.window.tables import CREDIBILITY, DENIALS, INDEPENDENT, POSTS, QUESTIONS, SCORED, SOURCES
from claimstream.streams.engine.annotations import Annotations
from claimstream.streams.engine.columns import DECIMALS, ROLES, STATUSES, records, rounded, rounded_or_null
from claimstream.streams.records import Claim, Exhibit, Source, Timeline
from claimstream.streams.records.times import iso_times


def basis(explanation: str, text_post: Exhibit | None, survivor: str | None) -> str:
    if survivor:
        return f"Merged into {survivor}."
    if text_post and text_post.role == "denies":
        return f"The post shown denies this claim: the status is that of what it denies. {explanation}"
    return explanation


def statements_of(posts: Sequence[Exhibit | None]) -> list[str]:
    """Of the claims that these posts stand for."""
    return stated([post.text if post else "" for post in posts], [bool(p and p.role == "denies") for p in posts])


def _objects(values: Iterable[object]) -> Array:
    return np.fromiter(values, object)


def _ids_or_null(keys: Array) -> list[str | None]:
    ids = np.full(len(keys), None, object)
    ids[keys > 0] = _objects(claim_ids(keys[keys > 0]))
    return list(ids.tolist())


def _tuples(exhibits: Array, places: Array) -> list[tuple[Exhibit, ...]]:
    """Each row's exhibits, without the Nones that pad it."""
    flat, ends = tuple(exhibits[places >= 0]), np.cumsum(np.count_nonzero(places >= 0, axis=1)).tolist()
    return [flat[begin:end] for begin, end in zip([0, *ends], ends, strict=False)]


class RecordMaker:
    def __init__(
        self, theme: str, found: Assessment, noted: Annotations, strings: dict[str, StringColumn], past_steps: Array
    ) -> None:
        self._theme, self._found, self._survey, self._strings = theme, found, found.survey, strings
        self._noted, self._statements = noted, np.full(len(found.survey.claims), None, object)
        self._statements[list(noted.statements)] = _objects(noted.statements.values())
        self._chronicle = Chronicle(found.survey, past_steps)
        (self.as_of,) = iso_times(np.array([found.survey.clock_ms]))

    def _exhibits(self, places: Array) -> Array:
        """An Exhibit for each place in the survey's posts, and None for -1."""
        survey, strings = self._survey, self._strings
        distinct, which = np.unique(np.append(places, -1), return_inverse=True)
        posts, rows = survey.posts.take(distinct[1:]), survey.rows[distinct[1:]]
        exhibits = records(
            Exhibit,
            id=strings["post_ids"].take(rows),
            source_id=[id_ or None for id_ in strings["source_ids"].take(posts["source"])],
            source_name=[name or None for name in strings["source_names"].take(posts["source"])],
            created_at=iso_times(np.where(posts["dated"], posts["time_ms"], UNDATED)),
            text=strings["texts"].take(rows),
            role=ROLES[posts["role"]].tolist(),
            credibility=rounded_or_null(posts["credibility"]),
            reasons=phrases(np.ascontiguousarray(posts["reasons"])),
        )
        return _objects((None, *exhibits))[which[:-1]].reshape(places.shape)

    def text_posts(self, claims: Array) -> list[Exhibit | None]:
        """The post whose text stands for each claim, or for the one that it was merged into."""
        places = self._survey.exhibits[self._survey.survivor[claims], shown.REPRESENTATIVE]
        return list(self._exhibits(places).tolist())

    def statements(self, claims: Array) -> list[str]:
        if len(missing := claims[np.equal(self._statements[claims], np.array(None))]):
            self._statements[missing] = _objects(statements_of(self.text_posts(missing)))
        return list(self._statements[claims].tolist())

    def _timelines(self, claims: Array) -> list[Timeline | None]:
        lines = self._chronicle.timelines(claims)
        used, ends = np.arange(STEPS) < lines.steps[:, None], np.cumsum(lines.steps).tolist()
        posts, denials = lines.posts[used].tolist(), lines.denials[used].tolist()
        columns = iso_times(lines.start_ms), (lines.step_ms // 1000).tolist(), [0, *ends], ends
        return [
            Timeline(start, step, posts[begin:end], denials[begin:end]) if end > begin else None
            for start, step, begin, end in zip(*columns, strict=False)
        ]

    def explanations(self, claims: Array) -> list[str]:
        return self._noted.explanations(self._found, claims)

    def claims(self, rows: Array, revision: int, active: Array) -> list[Claim]:
        """`active` is by claim."""
        found, survey = self._found, self._survey
        places, tallies, keys = survey.exhibits[rows], survey.tallies[rows], survey.claims["key"]
        exhibits, counts = self._exhibits(places), tallies.round().astype(np.int64)
        text_posts = exhibits[:, shown.REPRESENTATIVE].tolist()
        survivors = _ids_or_null(keys[survey.survivor[rows]] * survey.merged[rows])
        relevance, truth = found.relevance[rows].round(DECIMALS), found.truth[rows].round(DECIMALS)
        supporting, denying = slice(shown.SUPPORTING, shown.DENYING), slice(shown.DENYING, None)
        with np.errstate(invalid="ignore", divide="ignore"):
            credibility = tallies[:, CREDIBILITY] / tallies[:, SCORED]
        claims = records(
            Claim,
            claim_id=claim_ids(keys[rows]),
            theme=repeat(self._theme),
            revision=repeat(revision),
            text=[post.text if post else "" for post in text_posts],
            relevance=relevance.tolist(),
            truth=truth.tolist(),
            value=np.round(relevance * truth, 2 * DECIMALS).tolist(),
            status=STATUSES[found.status[rows]].tolist(),
            basis=map(basis, self.explanations(rows), text_posts, survivors),
            posts=counts[:, POSTS].tolist(),
            sources=np.maximum(counts[:, SOURCES], counts[:, INDEPENDENT]).tolist(),
            independent_sources=counts[:, INDEPENDENT].tolist(),
            denials=counts[:, DENIALS].tolist(),
            questions=counts[:, QUESTIONS].tolist(),
            credibility=rounded_or_null(credibility),
            recent_posts=survey.recent[rows].tolist(),
            first_seen=iso_times(survey.first_ms[rows]),
            last_seen=iso_times(survey.last_ms[rows]),
            as_of=repeat(self.as_of),
            active=active[rows].tolist(),
            merged_into=survivors,
            timeline=self._timelines(rows),
            first_post=exhibits[:, shown.FIRST].tolist(),
            supporting=_tuples(exhibits[:, supporting], places[:, supporting]),
            denying=_tuples(exhibits[:, denying], places[:, denying]),
            superseded_by=_ids_or_null(found.superseded_by[rows]),
            story_id=story_ids(survey.stories[rows]),
            checkable=rounded(survey.checkable[rows]),
            statement=statements_of(text_posts),
            post_id=[post and post.id for post in text_posts],
        )
        made = dict(zip(rows.tolist(), claims, strict=True))
        for row in made.keys() & self._noted.notes.keys():
            self._noted.notes[row].write_on(made[row])
        for row in made.keys() & self._noted.statements.keys():
            made[row].statement, made[row].reworded = self._noted.statements[row], True
        self._statements[rows] = _objects([claim.statement for claim in made.values()])
        return list(made.values())

    def sources(self, places: Array) -> Iterator[tuple[str, Source]]:
        """`places` are in the assessment's `reporting`."""
        found, rows, prefix = self._found, self._found.reporting[places], f"{self._theme}/"
        ids = self._strings["source_ids"].take(rows)
        sources = records(
            Source,
            source_id=ids,
            theme=repeat(self._theme),
            name=[name or None for name in self._strings["source_names"].take(rows)],
            reliability=rounded(found.estimates.reliability[places]),
            awareness=rounded(found.estimates.awareness[places]),
            claims=found.source_claims[rows].tolist(),
            track_record=rounded(found.estimates.track_record[places]),
            trusted=found.survey.trusted[rows].tolist(),
        )
        return zip([prefix + id_ for id_ in ids], sources, strict=True)
