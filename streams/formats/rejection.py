"""Why a record could not be read."""

from msgspec import MsgspecError, Struct


class Rejected(Struct, gc=False):
    """A record that is not a post, a delete or a known notice. Only files fill in more than `reason`."""

    reason: str
    original: bytes = b""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        line = "" if self.line is None else f", line {self.line}"
        return self.reason if self.file is None else f"{self.file}{line}: {self.reason}"


class Unreadable(Exception):
    """Raised by a format's reader, with the reason. It becomes a `Rejected`."""


def shown(value: object) -> str:
    """A user's value, short and on one line, for a message."""
    text = repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


FAULTS = (Unreadable, MsgspecError, ValueError, RecursionError)
"""All that reading a bad record raises."""


def rejection(error: Exception) -> Rejected:
    if isinstance(error, RecursionError):
        return Rejected("the JSON is nested too deeply")
    if isinstance(error, UnicodeError):
        return Rejected("not valid UTF-8")
    cause, _, path = str(error).partition(" - at `$.")
    reason = f"bad value for {path.rstrip('`')}: {cause}" if path else cause
    return Rejected(" ".join(reason[:300].encode(errors="replace").decode().split()))
