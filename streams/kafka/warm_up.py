"""Compiling or loading every kernel before the worker takes any partition, so that no real post waits for it."""

import gc

from models.post import Post
from streams.analysis.claims import ClaimsStage
from streams.analysis.refresh import Refresh
from streams.analysis.replay import replay
from streams.analysis.scores import ScoresStage
from streams.analysis.settings import AnalysisSettings
from streams.kafka.partitioning import partitions_of
from streams.kafka.reloading import LiveAnalysis


def warm_up(live: LiveAnalysis) -> None:
    """Run throwaway posts through throwaway stages, over enough time for the window to slide."""
    settings = AnalysisSettings(window_ms=60_000, method=live.settings.method)
    posts = [Post(str(n), f"Bridge {n // 50} is closed #flood", f"a{n % 7}", created_ms=n * 1000) for n in range(600)]
    for item in replay([posts], ClaimsStage(settings), ScoresStage(live.model, settings.window_ms)):
        if isinstance(item, Refresh):
            _ = [*item.claims(), *item.sources()]
    partitions_of([b"key"], 2)
    gc.collect()
    gc.freeze()  # or each full collection walks the compiler's objects, and holds up every thread meanwhile
