"""Measure claimstream, each figure beside its yardstick, with reading off. It needs the extras `dev` and `benchmark`.

python -m benchmarks --real tweets/*.jsonl.gz     every part: about 25 minutes and 8 GB of disk
python -m benchmarks run hard --posts 100000      some parts, on a smaller simulated stream

`start_up` and `reader` also use the reader. sentence-transformers cannot be installed beside claimstream, so install it
in an environment of its own, and set SENTENCE_TRANSFORMERS_PYTHON to that one's interpreter.
"""

import argparse
import multiprocessing
import os
import tempfile
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.parts import KAFKA_PARTS, PARTS, report


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS + KAFKA_PARTS))
    parser.add_argument("--real", nargs="+", type=Path, default=[], metavar="FILE", help="real v1.1 tweets, one a line")
    parser.add_argument("--posts", type=int, default=1_000_000, help="the size of the simulated stream")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the generated inputs here, for the next run")
    args = parser.parse_args()
    if unknown := set(args.parts).difference(PARTS, KAFKA_PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    os.environ["CLAIMSTREAM_READING"] = "off"  # for every command that a part starts
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(args.keep or Path(scratch), args.real)
        inputs.folder.mkdir(parents=True, exist_ok=True)
        # A command's peak memory is at least that of the process that starts it, so each part gets a fresh one.
        for part in ["prepare", *(args.parts or PARTS + KAFKA_PARTS)]:
            process = multiprocessing.get_context("spawn").Process(target=report, args=(part, inputs, args.posts))
            process.start()
            process.join()
            if process.exitcode:
                raise SystemExit(f"{part} failed")


if __name__ == "__main__":
    main()
