"""The `claimstream` command."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NoReturn

from claimstream.models.errors import InputError
from claimstream.streams.terminal.progress import shown_compiling

COMMANDS = {
    "demo": "start a local Kafka, a worker and the desk, and replay posts through them",
    "run": "analyse files, without Kafka",
    "match": "find the fact-checks that each post of a file repeats",
    "worker": "run the service",
    "broker": "run one local Apache Kafka node",
    "produce": "send files, standard input or Bluesky's live stream to the input topic",
    "fact-checks": "add fact-checks to the running service, or retract them",
    "desk": "serve the analysts' web page",
    "token": "make, list and revoke people's tokens for the desk",
    "parse": "print posts as they are read, one JSON record a line",
    "truth": "run truth discovery on a table of sources and claims",
    "train": "train a credibility model",
    "evaluate": "measure the methods against your own labels",
    "fetch-models": "download the reader's models ahead of time",
    "simulate": "write a simulated crisis whose truth is known",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if words == ["--version"]:
        print("claimstream", importlib.import_module("importlib.metadata").version("claimstream"))
        return 0
    # The arrays are too small for a thread pool to pay, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = _Parser(prog="claimstream", description="Group posts into claims, and estimate which are true.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if name == words[0]:
            module = importlib.import_module(f"claimstream.streams.commands.{name.replace('-', '_')}")
            command.description = module.__doc__
            command.set_defaults(main=module.main)
            module.add_arguments(command)
    args = parser.parse_args(words)
    try:
        with nullcontext() if words[0] == "worker" else shown_compiling():  # the worker's log has it, as JSON
            return int(args.main(args) or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit's flush fails again
        return 141
    except (InputError, OSError) as error:
        about_file = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and about_file else str(error)
        print(f"claimstream {words[0]}: {message}", file=sys.stderr)
        return 1
