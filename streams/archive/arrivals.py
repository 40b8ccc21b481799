"""Records on their way into the archive."""

import time
from datetime import UTC, datetime
from typing import Generic, TypeVar

from msgspec import Struct

R = TypeVar("R")


class Arrival(Struct, Generic[R], gc=False):
    """`record` is None for a tombstone. `origin` is the same whenever this very message is read again."""

    key: str
    record: R | None
    sent_ms: int
    origin: str = ""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def to_ms(time: str | datetime | None) -> int:
    """0 if it is unknown. A time with no zone is UTC. Raises ValueError."""
    if not time:
        return 0
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def to_iso(ms: int | None) -> str | None:
    """
    >>> to_iso(to_ms("2031-03-04T13:00:00.7+01:00")), to_iso(0)
    ('2031-03-04T12:00:00Z', None)
    """
    return datetime.fromtimestamp(ms // 1000, UTC).isoformat().replace("+00:00", "Z") if ms else None
