"""Tell which format a message is in, and read it."""

from collections.abc import Sequence

from msgspec import MsgspecError

from models.post import Post
from streams.formats import native, twitter_v1
from streams.formats.rejection import Rejected, Unreadable


def read_message(value: bytes | None, key: bytes | None = None) -> Sequence[Post | Rejected]:
    """Read one Kafka message or line of a file. Returns nothing for a keep-alive or a notice. Never raises."""
    if not value or value.isspace():
        return ()
    try:
        return twitter_v1.read_tweet(value) if b'"id_str"' in value else native.read_native(value)
    except (MsgspecError, Unreadable, ValueError, RecursionError) as error:
        return (Rejected(str(error)),)
