"""The archive's settings."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.terminal.settings import duration_ms, setting

FILE_IN_FOLDER = "archive.sqlite"


@dataclass(frozen=True)
class ArchiveSettings:
    archive: str | None = setting(
        None,
        "the desk's database: postgresql://USER@HOST/NAME, or a SQLite file; by default a file in the results folder, "
        "or in your data folder",
    )
    archive_retention_ms: int | None = setting(
        None, "how long the archive keeps what it has read, such as 90d; for ever by default", duration_ms
    )


def default_path(kafka: KafkaSettings) -> Path:
    """One file for each broker and prefix."""
    stream = f"{kafka.prefix}@{kafka.broker}"
    readable, digest = re.sub(r"[^\w.@-]", "-", stream)[:80], hashlib.sha256(stream.encode()).hexdigest()[:8]
    return platformdirs.user_data_path("claimstream") / "archives" / f"{readable}-{digest}.sqlite"
