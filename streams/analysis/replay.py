"""The analysis of an ordered stream on one thread: how files are driven through the two stages."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.batch import Batch, Scored
from models.clock import WITNESSES, Watermark, believed
from models.compiled import Array
from models.evidence import Estimates, Evidence
from models.post import Post
from streams.analysis.claim_ids import claim_ids
from streams.analysis.claims import ClaimsStage
from streams.analysis.refresh import Refresh
from streams.analysis.scores import ScoresStage
from streams.analysis.settings import AnalysisSettings
from streams.analysis.themes import ThemeRouter
from streams.files.posts import PostFiles
from streams.records import Assignment, Score

_SMALLEST_CUT = 256  # posts; it bounds the cost of refreshes on a sparse archive that spans years


@dataclass(frozen=True, slots=True)
class Step:
    """What a stretch of posts gave. None is a tombstone."""

    scores: list[tuple[str, Score | None]]
    assignments: list[tuple[str, Assignment | None]]


def cuts(clock: Array, window_ms: int) -> Iterator[slice]:
    """Stretches of a batch over which the clock moves by about half a window at most."""
    start = 0
    while start < len(clock):
        reach = clock[min(start + WITNESSES, len(clock) - 1)]  # by then a new clock is set
        end = max(int(np.searchsorted(clock, reach + window_ms // 2, "right")) + 1, start + _SMALLEST_CUT)
        yield slice(start, end)
        start = end


def replay(
    batches: Iterable[Sequence[Post]], claims: ClaimsStage, scores: ScoresStage | None
) -> Iterator[Step | Refresh]:
    """Yield each step, and each refresh once it has run. A refresh can be read only until the next item is asked for.

    A theme is refreshed whenever its window has slid by half, and at the end.
    """
    router, watermark = ThemeRouter(claims.settings.active_themes()), Watermark()

    def refreshed(themes: Iterable[str]) -> Iterator[Refresh]:
        for theme in themes:
            refresh = claims.begin_refresh(theme)
            refresh.run()
            yield refresh
            claims.finish_refresh(refresh)

    for posts in batches:
        whole = Batch(posts)
        dates = believed(whole.created_ms, int(time.time() * 1000))
        clock = watermark.advance(dates)
        for cut in cuts(clock, claims.settings.window_ms):
            batch = whole if len(posts[cut]) == len(posts) else Batch(posts[cut])
            yield _step(batch, dates[cut], clock[cut], router, claims, scores)
            yield from refreshed([theme for theme in claims.stale() if claims.overdue(theme)])
    yield from refreshed(claims.stale())


def _step(
    batch: Batch, dates: Array, clock: Array, router: ThemeRouter, claims: ClaimsStage, scores: ScoresStage | None
) -> Step:
    scored: Scored | None = None
    step = Step([], [])
    if scores:
        records, scored = scores.process(batch, dates, clock)
        step.scores.extend(records)
    for share in router.route(batch.posts):
        if len(share.positions) == len(batch):
            assigned = claims.process(share.theme, batch, dates, clock, share.guests)
        else:
            part, guests = (
                Batch([batch.posts[i] for i in share.positions]),
                np.searchsorted(share.positions, share.guests),
            )
            assigned = claims.process(
                share.theme, part, dates[share.positions], clock[share.positions], guests.tolist()
            )
        step.assignments.extend(assigned)
        if scored:
            claims.note_scores(share.theme.name, scored)
    return step


@dataclass(frozen=True, slots=True)
class Replayed:
    """One refresh as truth discovery saw it. Claims are numbered as in `evidence`."""

    theme: str
    evidence: Evidence
    estimates: Estimates
    claim_ids: list[str]
    post_claims: dict[str, int]  # for the posts in the window


def evidence_of(paths: Sequence[Path], settings: AnalysisSettings | None = None) -> Iterator[Replayed]:
    """Stream files through the claims stage, so that other methods can be tried on the same evidence."""
    ids: dict[int, str] = {}

    def batches() -> Iterator[Sequence[Post]]:
        for posts in PostFiles(paths).batches():
            batch = Batch(posts)
            ids.update(zip(batch.keys.tolist(), batch.ids, strict=True))
            yield posts

    for item in replay(batches(), ClaimsStage(settings or AnalysisSettings()), None):
        if isinstance(item, Refresh):
            found = item.assessment
            posts = found.groups.posts
            numbers = found.claim_number[found.root[posts["claim"]]].tolist()
            post_claims = {
                ids[key]: n for key, n in zip(posts["key"].tolist(), numbers, strict=True) if n >= 0 and key in ids
            }
            yield Replayed(
                item.theme, found.evidence, found.estimates, claim_ids(found.evidence.claim_keys), post_claims
            )
