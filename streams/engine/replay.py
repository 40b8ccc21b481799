"""The analysis of an ordered stream on one thread: how files are driven through the two stages."""

import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from claimstream.models.batch import Batch
from claimstream.models.clock import Watermark, believed
from claimstream.models.identity import qualified
from claimstream.models.post import Post
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.reading import BudgetedReader
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.engine.scores import ScoresStage, Scoring
from claimstream.streams.engine.theme_state import Step
from claimstream.streams.engine.themes import ThemeRouter


def replay(
    batches: Iterable[Sequence[Post]],
    claims: ClaimsStage,
    scores: ScoresStage | None,
    reader: BudgetedReader | None = None,
) -> Iterator[Scoring | Step | Refresh]:
    """Yield what each stage gives, and each refresh once it has run: at every expiry, and at the end.

    The reader is asked just before each refresh. A refresh can be read only until the next item is asked for.
    """
    router, watermark = ThemeRouter(claims.settings.active_themes()), Watermark(claims.settings.window_ms)

    def read(theme: str, leaving_only: bool) -> Iterator[Step]:
        if reader:
            yield from reader.read(theme)
        yield claims.bind_waiting(theme, leaving_only)

    def refreshed(theme: str) -> Iterator[Refresh]:
        if reader:
            reader.recall(theme)
        refresh = claims.begin_refresh(theme)
        refresh.run()
        yield refresh
        refresh.finish()

    for posts in qualified(filter(None, batches)):
        batch = Batch(posts)
        dates = believed(batch.created_ms, int(time.time() * 1000))
        clock = watermark.advance(dates)
        if scoring := scores and scores.process(batch, dates, clock):
            yield scoring
        for theme, positions, unmatched in router.route(posts):
            rows, needy = np.array(positions), np.searchsorted(positions, unmatched).tolist()
            for step in claims.process(theme, batch.take(rows), dates[rows], clock[rows], needy):
                yield step
                if scoring:
                    claims.note_scores(theme.name, scoring.scored)
                if step.expires:
                    yield from read(theme.name, leaving_only=True)
                    yield from refreshed(theme.name)
        yield from claims.tick(int(clock[-1]), router.names, len(batch), Batch([]))
    del scores  # the last refresh needs the memory of the authors' history
    for name in claims.themes:  # all of them first, as one theme's verdicts are precedents in another
        yield from read(name, leaving_only=False)
    if reader:  # a verdict whose claim is not in these posts is a precedent too, if it has its words
        reader.memory.put(filter(None, (one.as_check() for one in claims.ledger.waiting())))
    for name in claims.themes:
        yield from refreshed(name)
    while stale := claims.stale():
        yield from refreshed(stale[0])
