"""Logs as JSON lines on standard error, with no post text and no secrets."""

import json
import logging
import math
import traceback
from datetime import UTC, datetime

from aiokafka.errors import KafkaError

from claimstream.models.errors import InputError

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_QUIET_S = 10


class JsonFormatter(logging.Formatter):
    """Whatever is passed as `extra` becomes a field."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        } | {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            # Any other exception's message may quote the post that raised it.
            safe = isinstance(error, KafkaError | InputError | OSError)
            line["error"] = repr(error) if safe else type(error).__name__
            line["stack"] = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)]
        return json.dumps(line, default=str)


class _Repeats(logging.Filter):
    """While a broker is away, every client reports it ten times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place = record.pathname, record.lineno
        if record.name.startswith("aiokafka") and record.created < self._last.get(place, -math.inf) + _QUIET_S:
            return False
        self._last[place] = record.created
        return True


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    handler.addFilter(_Repeats())
    # Below warnings, aiokafka logs whole requests: records and SASL exchanges too.
    logging.basicConfig(handlers=[handler], level=logging.ERROR if level == "error" else logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("claimstream").setLevel(level.upper())
    # Faust quotes events and exceptions, so the worker reports its failures. Our subclasses log under our name.
    # aiohttp quotes whatever a port scanner sends.
    subclasses = "claimstream.streams.kafka.faust_app", "claimstream.streams.kafka.faust_driver"
    for name in ("faust", "mode", "aiohttp", *subclasses):
        logging.getLogger(name).setLevel(logging.CRITICAL)
