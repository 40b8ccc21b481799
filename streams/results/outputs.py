"""Posts in, each output's keyed records out: the analysis that `run` and `claimstream.analyse` share."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import Any

from claimstream.models.post import Post
from claimstream.models.trust import Trust
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.history import History
from claimstream.streams.engine.reading import BudgetedReader, open_reader
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.engine.replay import replay
from claimstream.streams.engine.scores import ScoresStage
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.theme_state import Step
from claimstream.streams.records import Verdict
from claimstream.streams.training.model_files import load_model, load_stance

OUTPUTS = ("posts", "scores", "assignments", "claims", "stories", "sources", "alerts", "changes")
_CHUNK = 4096

log = logging.getLogger(__name__)

Keyed = Sequence[tuple[str, Any]]
"""Records under their keys. A later record replaces an earlier one, and None is a tombstone."""


def outputs(
    batches: Iterable[Sequence[Post]],
    settings: AnalysisSettings,
    verdicts: Sequence[Verdict],
    warn: Callable[[str], None] = log.warning,
    keep: Callable[[ClaimsStage], None] | None = None,
) -> Iterator[tuple[str, Keyed]]:
    """The records of each of `OUTPUTS` under its name, a few thousand at a time. `keep` gets the stage at the end."""
    scores = ScoresStage(load_model(settings.model), settings.window_ms)
    reader = open_reader(settings, warn)
    claims = ClaimsStage(settings, stance=load_stance(settings.model), reading=bool(reader))
    for verdict in verdicts:
        claims.apply_verdict(verdict)
    if settings.fact_checks and not reader:
        warn("The fact-checks are not used, as matching them takes the reader.")
    history = History(claims)
    items = replay(batches, claims, scores, BudgetedReader(reader, claims, warn) if reader else None)
    del scores  # so that `replay` can free it
    for item in items:
        if isinstance(item, Refresh):
            if reader:  # beside the reader it costs little
                yield "changes", history.up_to_now(item.theme)
            yield from refreshed(item, history)
        elif isinstance(item, Step):
            yield "assignments", item.assignments
        else:
            yield "scores", item.scores
            yield from zip(repeat("posts"), item.post_records())
    warn_of_unmatched(claims.trust, warn)
    if keep:
        keep(claims)


def refreshed(refresh: Refresh, history: History | None = None) -> Iterator[tuple[str, Keyed]]:
    for name, records in refresh.outputs().items():
        while chunk := list(islice(records, _CHUNK)):
            yield name, history.dated(chunk) if history and name == "alerts" else chunk


def warn_of_unmatched(trust: Trust, warn: Callable[[str], None] = log.warning) -> None:
    if unmatched := trust.unmatched():
        warn(f"No post came from these trusted sources: {', '.join(unmatched)}.")
