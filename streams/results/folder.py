"""`claimstream run`: files in, a folder of results out."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from claimstream.streams.desk.ranking import factual
from claimstream.streams.desk.report import build_report
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.files.drafts import Drafts
from claimstream.streams.files.posts import PostFiles
from claimstream.streams.formats import Rejected
from claimstream.streams.records import SCHEMA, Alert, Claim, Source, Verdict
from claimstream.streams.results.local import STATE, save_state
from claimstream.streams.results.outputs import OUTPUTS, Keyed, outputs
from claimstream.streams.results.record_file import RecordFile

_MOST_HELD = {"claims": 20_000, "sources": 100_000, "alerts": 100_000}  # for the report, which shows far fewer

R = TypeVar("R", Claim, Source, Alert)


class _Foremost(Generic[R]):
    """The latest record of each key, cut back to the foremost whenever there are too many."""

    def __init__(self, most: int, rank: Callable[[R], Any]) -> None:
        self._most = most
        self._rank: Callable[[R], Any] = rank
        self._latest: dict[str, R | None] = {}

    def update(self, keyed: Keyed) -> None:
        self._latest.update(keyed)
        if len(self._latest) > self._most:
            ranks = {key: self._rank(record) for key, record in self._latest.items() if record}
            foremost = heapq.nlargest(self._most // 10, ranks, key=ranks.__getitem__)
            self._latest = {key: self._latest[key] for key in foremost}

    def records(self) -> list[R]:
        return list(filter(None, self._latest.values()))


@dataclass(frozen=True)
class Totals:
    claims: int  # not counting those merged into others
    stories: int  # likewise
    sources: int
    foremost: list[Claim]
    unmatched_verdicts: list[str]  # ids that no claim has


def write_results(files: PostFiles, settings: AnalysisSettings, verdicts: Sequence[Verdict], folder: Path) -> Totals:
    """Replace NAME.jsonl for each of `OUTPUTS`, rejected.jsonl, `STATE` and report.html: all of them, or none."""
    held: dict[str, _Foremost[Any]] = {
        "claims": _Foremost(_MOST_HELD["claims"], lambda c: (bool(c.verdict), c.posts * c.relevance * factual(c))),
        "sources": _Foremost(_MOST_HELD["sources"], attrgetter("track_record")),
        "alerts": _Foremost(_MOST_HELD["alerts"], lambda alert: alert.at or ""),
    }
    merged: dict[str, set[str]] = {"claims": set(), "stories": set()}
    unmatched = {verdict.claim_id.lower(): verdict.claim_id for verdict in verdicts}
    with Drafts() as drafts:
        out = {name: RecordFile(drafts.create(folder / f"{name}.jsonl")) for name in OUTPUTS}
        rejected, report = drafts.create(folder / "rejected.jsonl"), drafts.create(folder / "report.html")
        keep = partial(save_state, drafts.create(folder / STATE), verdicts)
        batches = files.batches(on_rejected=lambda record: rejected.write(_rejected_line(record)))
        for name, keyed in outputs(batches, settings, verdicts, keep=keep):
            out[name].write(keyed)
            if name in held:
                held[name].update(keyed)
            if (keys := merged.get(name)) is not None:
                for key, record in keyed:
                    (keys.add if record and record.merged_into else keys.discard)(key)
            if name == "claims" and unmatched:
                for key, _ in keyed:
                    unmatched.pop(key, None)
        counts = {name: file.finish() - len(merged.get(name, ())) for name, file in out.items()}
        totals = {name: counts[name] for name in held}
        claims, sources, alerts = (foremost.records() for foremost in held.values())
        report.write(build_report(claims, sources, alerts, verdicts, totals))
    return Totals(counts["claims"], counts["stories"], counts["sources"], claims, [*unmatched.values()])


def _rejected_line(record: Rejected) -> bytes:
    place = {"file": record.file, "line": record.line, "base64": record.original}
    return msgspec.json.encode({"reason": record.reason, **place, "schema": SCHEMA}) + b"\n"
