"""What all lists share."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, false, func, select

from claimstream.streams.archive.words import terms_of

Answer = dict[str, Any]
Conditions = list[ColumnElement[bool]]


def counted(db: Connection, rows: Select[Any], most: int | None = None) -> Answer:
    """`total` and `more`. Counting stops after `most`."""
    found = db.scalar(select(func.count()).select_from((rows.limit(most + 1) if most else rows).subquery())) or 0
    return {"total": min(found, most or found), "more": found > (most or found)}


def equal(*pairs: tuple[ColumnElement[Any], object]) -> Conditions:
    """A condition for each column whose value is given."""
    return [column == value for column, value in pairs if value is not None]


def within(column: ColumnElement[Any], least: int | None, most: int | None) -> Conditions:
    return [*([] if least is None else [column >= least]), *([] if most is None else [column <= most])]


def scanning(words: ColumnElement[str], q: str, inside: bool = False) -> Sequence[ColumnElement[bool]]:
    """Search a column of `spaced` words. With `inside`, a word may match any part of one."""
    terms = terms_of(q, all_open=True)
    if q.strip() and not terms:
        return [false()]
    return [
        words.like(f"%{'' if inside and t.open else ' '}{' '.join(t.words)}{'' if t.open else ' '}%") for t in terms
    ]
