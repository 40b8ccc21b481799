"""Find the fact-checks that each post repeats or denies.

Writes matches.jsonl: for each post, its id and the best five matches. `linked` marks those sure enough to show.

  claimstream match posts.jsonl.gz --fact-checks reviews.json --out results
"""

import argparse
import sys
from pathlib import Path

from msgspec.json import encode

from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.files.drafts import Drafts
from claimstream.streams.files.posts import PostFiles, add_input_arguments
from claimstream.streams.terminal import settings


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for matches.jsonl")
    settings.add_flags(parser, AnalysisSettings, only={AnalysisSettings: ("fact_checks", "encoder", "reader_models")})


def main(args: argparse.Namespace) -> None:
    from claimstream.streams.results.matches import match_posts

    chosen, files, posts, linked = settings.load(AnalysisSettings, args), PostFiles.from_args(args), 0, 0
    with Drafts() as drafts:
        out = drafts.create(args.out / "matches.jsonl")
        for record in match_posts(files.batches(), chosen, _say):
            out.write(encode(record) + b"\n")
            posts, linked = posts + 1, linked + any(match.linked for match in record.matches)
    _say(f"Read {files.summary}.")
    _say(f"Linked {linked:,} of {posts:,} posts to a fact-check: see {args.out / 'matches.jsonl'}")
