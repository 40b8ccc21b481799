"""Add fact-checks to the service, or retract them. Workers take up the change as they run, also for claims they hold.

examples:
  claimstream fact-checks add reviews.json.gz ours.csv --broker 127.0.0.1:9092
  claimstream fact-checks retract https://checks.example/bridge-photo
"""

import argparse
import asyncio
import sys
from pathlib import Path

from claimstream.models.errors import InputError
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.terminal.progress import progress
from claimstream.streams.terminal.settings import add_flags, load


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "retract"))
    parser.add_argument(
        "names",
        nargs="+",
        metavar="FILE|URL|ID",
        help="to add: ClaimReview, Google's API answers or CSV; to retract: a fact-check's link, or its id",
    )
    add_flags(parser, KafkaSettings)


def main(args: argparse.Namespace) -> None:
    from aiokafka.errors import KafkaError

    from claimstream.streams.kafka.clients import refusal

    try:
        (_add if args.action == "add" else _retract)(load(KafkaSettings, args), args.names)
    except KafkaError as error:
        raise refusal(error) or InputError(f"Kafka failed: {error}") from None


def _add(kafka: KafkaSettings, names: list[str]) -> None:
    from claimstream.streams.factchecks import read_files
    from claimstream.streams.kafka import fact_checks

    paths = list(map(Path, names))
    with progress("Sending", sum(path.stat().st_size for path in paths if str(path) != "-") or None) as advance:
        sent = asyncio.run(fact_checks.add(kafka, read_files(paths, _say, advance)))
    _say(f"Fact-checks sent to {kafka.topic('fact-checks')}: {sent:,}.")


def _retract(kafka: KafkaSettings, names: list[str]) -> None:
    from claimstream.streams.kafka import fact_checks

    found = asyncio.run(fact_checks.retract(kafka, names))
    for check in {check.id: check for checks in found.values() for check in checks}.values():
        _say(f"Retracted {check.id}: {check.text!r}")
    if unknown := [name for name, checks in found.items() if not checks]:
        raise InputError(f"no fact-check in {kafka.topic('fact-checks')} has the link or id {', '.join(unknown)}")
