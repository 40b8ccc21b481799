"""Analyse files of posts as the service would, without Kafka.

Writes posts, scores, assignments, claims, stories, sources, alerts and rejected records as NAME.jsonl, and report.html.
It replaces all of these or, if it fails or is interrupted, none. Other files in the folder are left alone.

  claimstream run posts.jsonl.gz --out results --keywords flood,#riverwatch
"""

import argparse
import atexit
import gc
import sys
from pathlib import Path

from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.files.posts import PostFiles, add_input_arguments
from claimstream.streams.terminal import settings
from claimstream.streams.terminal.allocator import return_large_blocks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    parser.add_argument("--verdicts", metavar="CSV", help="people's verdicts, with the columns claim_id,verdict")
    settings.add_flags(parser, AnalysisSettings)


def main(args: argparse.Namespace) -> None:
    gc.set_threshold(200_000)  # the analysis makes many short-lived tuples and hardly any cycles
    atexit.register(gc.freeze)  # or the exit walks all of the compiler's objects, several times
    return_large_blocks()
    from claimstream.streams.files.tables import read_verdicts
    from claimstream.streams.results.folder import write_results

    gc.freeze()  # or the first collection walks every module
    chosen = settings.load(AnalysisSettings, args)
    verdicts = read_verdicts(args.verdicts) if args.verdicts else []
    files = PostFiles.from_args(args)
    outcome = write_results(files, chosen, verdicts, args.out)
    print(f"Read {files.summary}.", file=sys.stderr)
    if files.summary.rejected:
        print(f"The rejected records and their causes are in {args.out / 'rejected.jsonl'}.", file=sys.stderr)
    if unmatched := outcome.unmatched_verdicts:
        print(
            f"{len(unmatched):,} of the verdicts name no claim of this run, such as {unmatched[0]!r}.", file=sys.stderr
        )
    found = f"{outcome.claims:,} claims in {outcome.stories:,} stories from {outcome.sources:,} sources"
    print(f"Found {found}: see {args.out / 'report.html'}", file=sys.stderr)
