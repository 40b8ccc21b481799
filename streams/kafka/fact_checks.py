"""Writing to the topic `fact-checks`: one fact-check a record, keyed by its id."""

import asyncio
import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.json import encode

from claimstream.models.memory.checks import Check
from claimstream.streams.factchecks import as_claim_review, read_files, read_message
from claimstream.streams.factchecks.entries import page_of
from claimstream.streams.kafka.clients import persist
from claimstream.streams.kafka.internals import mend_fetching
from claimstream.streams.kafka.read_back import latest
from claimstream.streams.kafka.sender import Headers, Sender
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.kafka.topics import ensure_topics

log = logging.getLogger(__name__)

_TOPIC = "fact-checks"
_SEEDED = ("from", b"worker")
_BATCH = 500


def _records(checks: Iterable[Check]) -> Iterator[tuple[bytes, bytes]]:
    return ((check.id.encode(), encode(as_claim_review(check, wordings=True))) for check in checks)


async def _send(kafka: KafkaSettings, records: Iterator[tuple[bytes, bytes | None]], headers: Headers) -> int:
    sender, sent = await persist(lambda: Sender.open(kafka, [_TOPIC])), 0
    try:
        while batch := await asyncio.to_thread(list, islice(records, _BATCH)):
            keys, values = zip(*batch, strict=True)
            await sender.send(_TOPIC, keys, values, headers=[headers] * len(batch))
            sent += len(batch)
    finally:
        try:
            await sender.flush()  # what was read before a bad file is not lost
        finally:
            await sender.close()
    return sent


async def add(kafka: KafkaSettings, checks: Iterable[Check]) -> int:
    """Returns how many were sent. One that was retracted comes back. Raises InputError if Kafka is away at first."""
    await ensure_topics(kafka, [_TOPIC])
    return await _send(kafka, _records(checks), [])


async def retract(kafka: KafkaSettings, names: Collection[str]) -> dict[str, list[Check]]:
    """Retract all that has one of these names as its link, its id or its record's key. Returns what each name found."""
    await ensure_topics(kafka, [_TOPIC])
    mend_fetching()
    wanted = {page_of(name) or name for name in names}

    def known_as(key: bytes | None, check: Check) -> set[str | None]:
        return {check.id, page_of(check.url or ""), page_of(text := (key or b"").decode(errors="replace")) or text}

    def if_named(record: Any) -> list[Check]:
        checks = read_message(record.key, record.value, lambda _: None)
        return checks if any(wanted & known_as(record.key, check) for check in checks) else []

    found: dict[str, list[Check]] = {name: [] for name in names}
    changes: dict[bytes, bytes | None] = {}
    for key, checks in (await latest(kafka, _TOPIC, if_named)).items():
        kept = [check for check in checks if not wanted & known_as(key, check)]
        for name in names if checks else ():
            found[name] += [check for check in checks if (page_of(name) or name) in known_as(key, check)]
        if checks:
            changes[key] = encode([as_claim_review(check, wordings=True) for check in kept]) if kept else None
    # Whatever key brought it, a tombstone under its id is what keeps a worker's file from bringing it back.
    gone = dict.fromkeys(check.id.encode() for checks in found.values() for check in checks)
    await _send(kafka, iter((gone | changes).items()), [])
    return found


async def seed(kafka: KafkaSettings, paths: Sequence[Path]) -> None:
    """Send the entries of a worker's files. They replace only older entries of such files, and never a person's word.

    It waits for an absent broker, and raises as `read_files` does.
    """
    if not paths:
        return
    await persist(lambda: ensure_topics(kafka, [_TOPIC]))
    mend_fetching()
    held = await latest(kafka, _TOPIC, lambda record: hash(record.value) if _SEEDED in record.headers else None)

    def news() -> Iterator[tuple[bytes, bytes]]:
        """Of two entries with one id the last stands, so nothing is sent until all are read."""
        changed = {}
        for key, value in _records(read_files(paths, log.warning)):
            changed[key] = value
            if held.get(key, 0) in (None, hash(value)):
                del changed[key]
        yield from changed.items()

    log.info("sent the fact-checks that were new", extra={"entries": await _send(kafka, news(), [_SEEDED])})
