"""Claims and labels as CSV that a spreadsheet opens as text."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from types import SimpleNamespace

from claimstream.streams.desk.listing import Listing

_FIELDS = (
    *("claim_id", "theme", "text", "status", "basis", "relevance", "truth", "value", "posts", "sources"),
    *("independent_sources", "denials", "questions", "growth", "first_seen", "last_seen", "active"),
)
_LAST_FIELDS = ("statement", "checkable", "story_id", "superseded_by")  # a new column moves no other
_JUDGED = ("judged_text", "judged_post_id")
# The byte order mark tells Excel that the file is UTF-8. It serves as a verdicts file.
HEADER = "\ufeff" + ",".join([*_FIELDS, "verdict", "by", "note", "at", *_LAST_FIELDS, *_JUDGED]) + "\r\n"

_fields, _last_fields = attrgetter(*_FIELDS), attrgetter(*_LAST_FIELDS)
_verdict_fields = attrgetter("verdict", "by", "note", "at", "text", "post_id")
_is_formula = re.compile(r"[\t\r]|[\s\0]*[-=+@＝＋－＠]").match


def _lines(rows: Iterable[Sequence[object]]) -> list[str]:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(["'" + cell if type(cell) is str and _is_formula(cell) else cell for cell in row] for row in rows)
    return lines


def _cells(claim: Listing) -> Sequence[object]:
    verdict = claim.pending_verdict or claim.verdict  # a handover must not lose one that waits
    given = _verdict_fields(verdict) if verdict else ("",) * 6
    return (*_fields(claim), *given[:4], *_last_fields(claim), *given[4:])


def csv_lines(claims: Iterable[Listing]) -> list[str]:
    """One line for each claim."""
    return _lines(map(_cells, claims))


def label_lines(roles: Mapping[str, str]) -> list[str]:
    return ["id,role\r\n", *_lines(roles.items())]
