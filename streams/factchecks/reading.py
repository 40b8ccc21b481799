"""Fact-checks from files and Kafka records. A bad entry costs only itself, and is reported with its place."""

import codecs
import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import msgspec

from claimstream.models.errors import InputError
from claimstream.models.memory.checks import Check
from claimstream.streams.factchecks.claim_review import from_claim_review, reviews_in
from claimstream.streams.factchecks.entries import day, fact_check
from claimstream.streams.factchecks.ratings import ruling_of_words
from claimstream.streams.files import framing
from claimstream.streams.files.opening import CHUNK_BYTES, DAMAGED, as_utf8, display_name, open_bytes
from claimstream.streams.files.tables import table_in
from claimstream.streams.formats.dates import order_of
from claimstream.streams.formats.rejection import FAULTS, Unreadable, rejection, shown

log = logging.getLogger(__name__)

Report = Callable[[str], None]

_REQUIRED = {"claim": ("claimReviewed", "claim_text", "statement", "text")}
_OPTIONAL = {
    "rating": ("textualRating", "verdict", "ruling", "label"),
    "title": ("headline",),
    "summary": ("description",),
    "publisher": ("publisher_name", "fact_checker"),
    "date": ("datePublished", "reviewDate", "published"),
    "url": ("link", "review_url"),
}
_JSON = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*[\[{]")
_FEED = re.compile(rb'\s*\{(?:(?!\n\{).){0,4096}?"(?:dataFeedElement|@graph|claims)"\s*:\s*(?=\[)', re.DOTALL)
_AFTER_FEED = re.compile(rb'\}|"[^"]*"\s*:')
_EMPTY: tuple[object, ...] = ([], {}, {"claims": []})  # the second is Google's answer when it finds nothing


def read_files(
    paths: Iterable[Path], report: Report, advance: Callable[[float], None] = lambda _: None
) -> Iterator[Check]:
    """`advance` is told of bytes read. Raises OSError, or InputError for a file of which nothing could be read."""
    for path in map(Path, paths):
        file, found, done = display_name(path), 0, 0
        faults: list[str] = []

        def note(fault: str, faults: list[str] = faults) -> None:
            faults[1:] = [fault]
            report(f"Left out a fact-check: {fault}")

        with open_bytes(path) as (content, position):
            try:
                for check in (_in_json if _JSON.match(content.peek(64)) else _in_table)(content, file, note):
                    found += 1
                    advance(-done + (done := position()))
                    yield check
            except DAMAGED as error:
                note(f"{file} is cut off or damaged: {error}")
        if faults and not found:
            raise InputError(f"no fact-check could be read: {faults[0]}")
        if not found:
            report(f"{file} holds no fact-checks.")


def read_message(key: bytes | None, value: bytes | None, report: Report = log.warning) -> list[Check]:
    """Those in a Kafka record, in any of the JSON forms. A tombstone has none."""
    name = f"the record {shown(key.decode(errors='replace'))}" if key else "a record with no key"
    return list(_in_chunks(iter([value or b""]), name, lambda fault: report(f"Left out a fact-check: {fault}")))


def _in_table(content: io.BufferedReader, file: str, report: Report) -> Iterator[Check]:
    if not content.peek(1).strip():
        return
    table = table_in(content, file, _REQUIRED, _OPTIONAL, report)
    if "date" in table:
        order = next(filter(None, map(order_of, table["date"])), None)
        table.columns["date"] = [day(cell, order) or "" for cell in table["date"]]
    columns = [table.columns.get(name, [""] * len(table)) for name in (*_REQUIRED, *_OPTIONAL)]
    for row, (claim, rating, *details) in enumerate(zip(*columns, strict=True)):
        try:
            yield fact_check(claim, rating, ruling_of_words(rating), *details)
        except Unreadable as error:
            report(str(table.error(row, str(error))))


def _in_json(content: io.BufferedReader, file: str, report: Report) -> Iterator[Check]:
    return _in_chunks(as_utf8(iter(partial(content.read1, CHUNK_BYTES), b""), None), file, report)


def _in_chunks(chunks: Iterator[bytes], name: str, report: Report) -> Iterator[Check]:
    head = b""
    while len(head) < CHUNK_BYTES and (chunk := next(chunks, b"")):
        head += chunk
    head = head.removeprefix(codecs.BOM_UTF8)
    # A feed is one object of any size. Unless it is small and whole, its list is read an entry at a time.
    if feed := None if _starts_whole(head) else _FEED.match(head):
        head = b"\n" * feed[0].count(b"\n") + head[feed.end() :]
    number = 0
    for frames in framing.values(chain([head], chunks)):
        for message, line in zip(*frames, strict=True):
            if not (feed and _AFTER_FEED.match(message)):
                for entry in _entries(message):
                    number += 1
                    if isinstance(entry, Check):
                        yield entry
                    else:
                        report(f"{name}, line {line}, entry {number}: {rejection(entry).reason}")


def _starts_whole(head: bytes) -> bool:
    try:
        first = next((message for frames in framing.values([head]) for message in frames.messages), b"")
        msgspec.json.decode(first, type=msgspec.Raw)
    except FAULTS:
        return False
    return True


def _entries(message: bytes) -> Iterator[Check | Exception]:
    try:
        value = msgspec.json.decode(message)
        reviews = list(reviews_in(value))
    except FAULTS as error:
        yield error
        return
    if not reviews and value not in _EMPTY and not (isinstance(value, dict) and "@type" in value):
        yield Unreadable("it is neither ClaimReview nor an answer of Google's Fact Check Tools API")
    for review in reviews:
        try:
            yield from_claim_review(review)
        except FAULTS as error:
            yield error
