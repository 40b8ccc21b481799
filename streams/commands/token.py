"""Make, list and revoke people's tokens for the desk. See docs/access.md.

They are kept in the desk's archive, so give the same --archive, --broker and --prefix. No restart is needed.

  claimstream token add "Ana Reyes" --role analyst
  claimstream token list
  claimstream token revoke "Ana Reyes"
"""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from claimstream.models.errors import InputError
from claimstream.streams.archive.arrivals import to_iso
from claimstream.streams.archive.database import open_archive
from claimstream.streams.archive.settings import FILE_IN_FOLDER, ArchiveSettings, default_path
from claimstream.streams.desk.people import add_token, list_people, revoke_token
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.terminal.settings import add_flags, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "list", "revoke"))
    parser.add_argument("name", nargs="?", metavar="NAME", help="as it will stand on their verdicts")
    parser.add_argument("--role", choices=("reader", "analyst"), default="reader", help="default: reader")
    parser.add_argument("--results", type=Path, metavar="DIR", help="for a desk on this folder of results")
    add_flags(parser, ArchiveSettings, KafkaSettings)


def main(args: argparse.Namespace) -> None:
    if (args.name is None) != (args.action == "list"):
        raise InputError("add and revoke take a name, and list takes none")
    if args.results and not args.results.is_dir():
        raise InputError(f"{args.results} is not a folder")
    default = args.results / FILE_IN_FOLDER if args.results else default_path(load(KafkaSettings, args))
    with closing(open_archive(load(ArchiveSettings, args).archive, default)) as archive:
        with archive.writing() as db:
            token = add_token(db, args.name.strip(), args.role) if args.action == "add" else None
            if args.action == "revoke":
                revoke_token(db, args.name.strip())
            people = list_people(db) if args.action == "list" else []
        for person in people:
            print(person.name, person.role if person.token_hash else "revoked", to_iso(person.made_ms), sep="\t")
        if token:
            print(token, flush=True)
            print(f"It is shown only now. A desk on {archive.place} takes it, and is no longer open.", file=sys.stderr)
