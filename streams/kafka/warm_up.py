"""Compiling or loading every kernel before the worker takes any partition, so that no real post waits for it."""

import gc

from claimstream.models.inquiry.questions import Answer
from claimstream.models.post import Post
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.engine.replay import replay
from claimstream.streams.engine.scores import ScoresStage
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.kafka.partitioning import partitions_of
from claimstream.streams.kafka.reloading import LiveAnalysis
from claimstream.streams.records import Correction, Verdict


def warm_up(live: LiveAnalysis) -> None:
    """Run throwaway posts through throwaway stages, enough of them for the window to slide."""
    settings = AnalysisSettings(window_ms=60_000, method=live.settings.method)
    posts = [
        Post(str(n), f"Bridge {n // 50} is closed {n % 2 * 'today'}", f"a{n % 7}", created_ms=n * 1000)
        for n in range(1200)
    ]
    claims = ClaimsStage(settings)
    for item in replay([posts, [Post("1", deleted=True)]], claims, ScoresStage(live.model, settings.window_ms)):
        if isinstance(item, Refresh):
            _ = [list(records) for records in item.outputs().values()]
    moved = claims.correct(Correction("1", "default", "move", ("1199",), "denies"))[1]
    claims.apply_verdict(Verdict(moved.claim_id or "", "false"))
    if live.reading:
        questions = list(claims.agenda("default").questions())
        claims.hear("default", [Answer(question.subject, True, meaning=b"\x01\x02") for question in questions])
        subjects = [question.subject for question in claims.agenda("default").questions()]
        claims.hear("default", [Answer(subject, True, (0, 0, 0, 1)) for subject in subjects if subject.purpose])
    partitions_of([b"key"], 2)
    gc.collect()
    gc.freeze()  # or each full collection walks the compiler's objects, and holds up every thread meanwhile
