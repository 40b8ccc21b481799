"""Messages in, posts out. One module reads one format; `message` tells which one a message is in."""

from streams.formats.message import read_message
from streams.formats.native import write_native
from streams.formats.rejection import Rejected

__all__ = ["Rejected", "read_message", "write_native"]
