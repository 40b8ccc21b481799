"""The people who have their own tokens. The archive holds only each token's hash."""

import hashlib
import secrets
import unicodedata
from typing import Literal, NamedTuple

from sqlalchemy import Connection, select, update

from claimstream.models.errors import InputError
from claimstream.streams.archive.arrivals import now_ms
from claimstream.streams.archive.dialects import put
from claimstream.streams.archive.tables import people
from claimstream.streams.records import Verdict
from claimstream.streams.records.verdicts import analyst

Role = Literal["reader", "analyst"]

SHARED_MARK = " (shared token)"
"""Ends a typed name once anyone's name is vouched for. No vouched name ends so, and so none can be typed."""


class Person(NamedTuple):
    """With no `token_hash`, their token was revoked."""

    name: str
    role: Role
    token_hash: str | None
    made_ms: int


def _compared(name: str) -> str:
    """As the engine tells one analyst from another."""
    return analyst(Verdict("", "withdrawn", name))


def is_name(text: str) -> bool:
    printable = all(unicodedata.category(character) not in ("Cc", "Cs") for character in text)
    return printable and bool(text.strip()) and len(text) <= 100 and not f" {_compared(text)}".endswith(SHARED_MARK)


def token_hash(token: str) -> str:
    """A token has 192 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


def list_people(db: Connection) -> list[Person]:
    rows = db.execute(select(*(people.c[name] for name in Person._fields)))
    return sorted(Person(*row) for row in rows)


def add_token(db: Connection, name: str, role: Role) -> str:
    """Their new token. Raises InputError."""
    if not is_name(name):
        raise InputError(f"a name is 1 to 100 printable characters, and does not end in{SHARED_MARK}")
    for other in list_people(db):
        if other.token_hash and _compared(other.name) == _compared(name):
            raise InputError(f"{other.name} already has a token: revoke it first")
    token = f"cst_{secrets.token_hex(24)}"
    put(db, people, [Person(name, role, token_hash(token), now_ms())._asdict()])
    return token


def revoke_token(db: Connection, name: str) -> None:
    """The person stays, so that revoking the last token does not open the desk. Raises InputError."""
    revoking = update(people).where(people.c.name == name, people.c.token_hash.is_not(None)).values(token_hash=None)
    if not (is_name(name) and db.execute(revoking).rowcount):
        raise InputError(f"{name!r} has no token: `claimstream token list` shows who has")
