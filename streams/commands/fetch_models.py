"""Download the reader's models from the Hugging Face hub, and make them ready to run.

The first command that reads does this by itself, into ~/.cache/claimstream. For a closed network, fetch them into a
folder, and carry that over. The download is 320 MB, and the folder 160 MB. HF_ENDPOINT names a mirror of the hub.

  claimstream fetch-models --to models
"""

import argparse
from pathlib import Path

from claimstream.models.reading.relations import DEFAULT_ENCODER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", type=Path, metavar="DIR", help="where to put them (default: your cache)")
    parser.add_argument(
        "--encoder",
        default=DEFAULT_ENCODER,
        metavar="NAME",
        help="the sentence encoder: a name on the hub, or a folder (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> None:
    from claimstream.models.reading.store import fetch, open_network

    for place in fetch(args.encoder, args.to):
        open_network(place)
        print(place)
