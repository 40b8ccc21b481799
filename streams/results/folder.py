"""`claimstream run`: files in, a folder of results out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from claimstream.streams.desk.excerpt import Excerpt
from claimstream.streams.desk.report import build_report
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.files.drafts import Drafts
from claimstream.streams.files.posts import PostFiles
from claimstream.streams.formats import Rejected
from claimstream.streams.records import SCHEMA, Claim, Verdict
from claimstream.streams.results.local import STATE, save_state
from claimstream.streams.results.outputs import OUTPUTS, outputs
from claimstream.streams.results.record_file import RecordFile


@dataclass(frozen=True)
class Totals:
    claims: int  # not counting those merged into others
    stories: int  # likewise
    sources: int
    foremost: list[Claim]
    unmatched_verdicts: list[str]  # ids that no claim has


def write_results(files: PostFiles, settings: AnalysisSettings, verdicts: Sequence[Verdict], folder: Path) -> Totals:
    """Replace NAME.jsonl for each of `OUTPUTS`, rejected.jsonl, `STATE` and report.html: all of them, or none."""
    excerpt = Excerpt()
    unmatched = {verdict.claim_id.lower(): verdict.claim_id for verdict in verdicts}
    with Drafts() as drafts:
        out = {name: RecordFile(drafts.create(folder / f"{name}.jsonl")) for name in OUTPUTS}
        rejected, report = drafts.create(folder / "rejected.jsonl"), drafts.create(folder / "report.html")
        keep = partial(save_state, drafts.create(folder / STATE), verdicts)
        batches = files.batches(on_rejected=lambda record: rejected.write(_rejected_line(record)))
        for name, keyed in outputs(batches, settings, verdicts, keep=keep):
            out[name].write(keyed)
            excerpt.take(name, keyed)
            if name == "claims" and unmatched:
                for key, _ in keyed:
                    unmatched.pop(key, None)
        counts = {name: file.finish() - len(excerpt.merged.get(name, ())) for name, file in out.items()}
        report.write(build_report(excerpt, verdicts, counts))
    return Totals(counts["claims"], counts["stories"], counts["sources"], excerpt.claims(), [*unmatched.values()])


def _rejected_line(record: Rejected) -> bytes:
    place = {"file": record.file, "line": record.line, "base64": record.original}
    return msgspec.json.encode({"reason": record.reason, **place, "schema": SCHEMA}) + b"\n"
