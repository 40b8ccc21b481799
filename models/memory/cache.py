"""Embeddings on disk, so that a text is embedded once. Only a digest of the text is stored."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

_FORMAT = 1
"""Raise it when a text's vector changes under the same encoder."""
_PATIENCE_S = 10


class VectorCache:
    """Threads and processes may share it. If it cannot be read or written, it says so once and misses."""

    def __init__(self, folder: Path, encoder: str) -> None:
        self._path = folder / f"{encoder}-{_FORMAT}.sqlite"
        self._warned = False

    def get(self, texts: Sequence[str]) -> list[bytes]:
        """Empty for a text that is not here."""
        keys = list(map(_key, texts))
        query = f"select key, vector from vectors where key in ({','.join('?' * len(keys))})"
        found = dict(self._with_table(lambda table: table.execute(query, keys).fetchall()))
        return [found.get(key, b"") for key in keys]

    def put(self, vectors: Mapping[str, bytes]) -> None:
        rows = [(_key(text), vector) for text, vector in vectors.items()]
        self._with_table(lambda table: table.executemany("replace into vectors values (?, ?)", rows).fetchall())

    def _with_table(self, work: Callable[[sqlite3.Connection], list[Any]]) -> list[Any]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, _PATIENCE_S)) as connection, connection:
                connection.execute("create table if not exists vectors (key blob primary key, vector blob)")
                return work(connection)
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                self._warned = True
                log.warning("Cannot use %s, so fact-checks will be embedded again next time: %s", self._path, error)
            return []


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
