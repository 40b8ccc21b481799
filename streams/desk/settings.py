"""The desk's settings."""

import re
from dataclasses import dataclass
from typing import Any

from claimstream.streams.terminal.settings import setting, whole


def _token(value: Any) -> str:
    if not re.fullmatch(r"[!-~]{16,512}", str(value)):
        raise ValueError("expected 16 to 512 ASCII characters with no spaces, such as from `openssl rand -hex 24`")
    return str(value)


@dataclass(frozen=True)
class DeskSettings:
    desk_host: str = setting("127.0.0.1", "the address that the desk listens on; any but loopback needs a token")
    desk_port: int = setting(8070, "the desk's port; 0 takes a free one", whole(0, 65535))
    desk_token: str | None = setting(None, "the token that the desk asks its users for", _token, secret=True)
    desk_claims: str | None = setting(None, "has no effect: the archive holds every claim")
    desk_sources: str | None = setting(None, "has no effect: the archive holds every source")
