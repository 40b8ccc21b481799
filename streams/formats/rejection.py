"""Why a record could not be read."""

from msgspec import Struct


class Rejected(Struct, gc=False):
    """A record that is not a post, a delete or a known notice. Only files fill in more than `reason`."""

    reason: str
    original: bytes = b""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        return self.reason if self.file is None else f"{self.file}, line {self.line}: {self.reason}"


class Unreadable(Exception):
    """Raised by a format's reader, with the reason. It becomes a `Rejected`."""


def shown(value: object) -> str:
    """A user's value, short and on one line, for a message."""
    text = repr(value)
    return text if len(text) <= 60 else text[:59] + "…"
