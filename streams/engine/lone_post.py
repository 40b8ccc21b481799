"""The credibility of a post outside any stream."""

import time

from claimstream.models.batch import Batch
from claimstream.models.clock import Watermark, believed
from claimstream.models.credibility.model import Model
from claimstream.models.post import Post
from claimstream.streams.engine.scores import ScoresStage
from claimstream.streams.records import Score


def score_alone(model: Model, post: Post, window_ms: int) -> Score:
    """As its author's first post."""
    batch = Batch([post])
    dates = believed(batch.created_ms, int(time.time() * 1000))
    scoring = ScoresStage(model, window_ms).process(batch, dates, Watermark(window_ms).advance(dates))
    return next(score for _, score in scoring.scores if score)
