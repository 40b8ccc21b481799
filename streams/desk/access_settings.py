"""The settings of a desk behind a proxy."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Any

from yarl import URL

from claimstream.models.errors import InputError
from claimstream.streams.terminal.settings import one_of, setting, words

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def http_url(value: Any) -> URL:
    url = URL(str(value))
    if url.scheme not in ("http", "https") or not url.host or re.search(r"\s", str(value)):
        raise ValueError("expected an http:// or https:// address")
    return url


def _networks(value: Any) -> tuple[Network, ...]:
    networks = tuple(map(ipaddress.ip_network, words(value)))
    if any(network.prefixlen == 0 for network in networks):
        raise ValueError("that is every address, so anyone could give any name")
    return networks


def _header(value: Any) -> str:
    if not re.fullmatch(r"[\w-]*", str(value), re.ASCII):
        raise ValueError("expected the name of a header, such as X-Forwarded-Email")
    return str(value)


@dataclass(frozen=True)
class AccessSettings:
    desk_url: URL | None = setting(None, "the address at which people open the desk; webhooks link to it", http_url)
    desk_proxy: tuple[Network, ...] = setting("", "the IP addresses or networks of a sign-in proxy", _networks)
    desk_proxy_header: str = setting("", "the header in which that proxy gives the person's name", _header)
    desk_proxy_groups_header: str = setting("", "the header in which it gives their groups", _header)
    desk_proxy_groups_separator: str = setting(",", "what it puts between groups", one_of(",", "|", ";"))
    desk_analysts: tuple[str, ...] = setting("", "the proxy's users who may write, or `*`; the others only read", words)
    desk_analyst_groups: tuple[str, ...] = setting("", "the proxy's groups whose members may write", words)

    def __post_init__(self) -> None:
        for name, needed in (
            ("desk_proxy", "desk_proxy_header"),
            ("desk_proxy_header", "desk_proxy"),
            ("desk_analysts", "desk_proxy"),
            ("desk_analyst_groups", "desk_proxy"),
            ("desk_analyst_groups", "desk_proxy_groups_header"),
        ):
            if getattr(self, name) and not getattr(self, needed):
                raise InputError(f"the setting {name} needs {needed}")
