"""The command line of the programs that rebuild a shipped model."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from claimstream.models.errors import InputError


@contextmanager
def rebuild_arguments(description: str | None, folders: str, shipped: Path) -> Iterator[argparse.Namespace]:
    """Yields `data`, `out` and `evaluate`. Bad input met in the block ends the program with its message."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help=f"holds {folders}")
    parser.add_argument("--out", type=Path, default=shipped, metavar="FILE", help="default: inside the package")
    parser.add_argument("--evaluate", action="store_true", help="test it on what is left out, and write nothing")
    try:
        yield parser.parse_args()
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")
