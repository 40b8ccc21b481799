"""Who is asking, and whether they may write: by a sign-in proxy's word, their own token or the shared one."""

import hmac
import ipaddress
import os
from dataclasses import dataclass
from typing import Literal

from aiohttp import web
from yarl import URL

from claimstream.models.errors import InputError
from claimstream.streams.archive.database import Archive
from claimstream.streams.desk.access_settings import AccessSettings
from claimstream.streams.desk.people import SHARED_MARK, Role, is_name, list_people, token_hash
from claimstream.streams.desk.settings import DeskSettings


@dataclass(frozen=True)
class Asker:
    """With no `name`, they type one, and `suffix` is added to it."""

    name: str | None
    role: Role
    via: Literal["open", "shared", "token", "proxy"]
    suffix: str = ""


def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to is for its owner to choose.

    >>> [is_loopback(host) for host in ("localhost", "127.0.0.2", "::1", "0.0.0.0", "", "localhost.example.org")]
    [True, True, True, False, False, False]
    """
    return host.lower() == "localhost" or bool((address := _address(host)) and address.is_loopback)


def _address(text: str | None) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text or "")
    except ValueError:
        return None


def _host(request: web.Request) -> str:
    try:
        return URL(f"//{request.headers.get('Host', '')}").host or ""
    except ValueError:
        return ""


class Access:
    """A site that points its own name at the desk (DNS rebinding) can send any header, but must send that name.

    So whoever comes without a token, to an open desk or from the proxy's address, is held to the names that it has.
    """

    def __init__(self, settings: AccessSettings, desk: DeskSettings, archive: Archive) -> None:
        """Raises InputError if the desk would be open by mistake."""
        self.settings, self._shared, self._archive = settings, desk.desk_token, archive
        for variable in ("CLAIMSTREAM_DESK_TOKEN", "CLAIMSTREAM_DESK_TOKEN_FILE"):
            if self._shared is None and variable in os.environ:
                raise InputError(f"{variable} is set but empty: give the desk its token, or unset the variable")
        guarded, local = bool(self._shared or settings.desk_proxy), is_loopback(desk.desk_host)
        with archive.reading() as db:
            people = list_people(db)
        if not (guarded or local or people):
            raise InputError(
                f"to listen on {desk.desk_host or 'every address'}, the desk needs a token: set CLAIMSTREAM_DESK_TOKEN "
                "or CLAIMSTREAM_DESK_TOKEN_FILE, run `claimstream token add`, or name a sign-in proxy"
            )
        self._may_be_open = local and not guarded

    async def check_host(self, request: web.Request) -> None:
        """Raises HTTPForbidden if the desk is open, and is called by another's name."""
        if self._may_be_open and not is_loopback(_host(request)) and not await self._archive.ask(list_people):
            raise web.HTTPForbidden(reason="Without a token, the desk answers only as localhost or a loopback address")

    async def identify(self, request: web.Request) -> Asker:
        """Raises HTTPUnauthorized or HTTPForbidden."""
        if asker := self._by_proxy(request):
            return asker
        people = await self._archive.ask(list_people)
        if self._may_be_open and not people:
            return Asker(None, "analyst", "open")
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and token.isascii():
            if self._shared and hmac.compare_digest(token, self._shared):
                return Asker(None, "analyst", "shared", SHARED_MARK if people or self.settings.desk_proxy else "")
            hashed = token_hash(token)
            for person in people:
                if person.token_hash == hashed:
                    return Asker(person.name, person.role, "token")
        raise web.HTTPUnauthorized(reason="The token is missing or wrong")

    def _by_proxy(self, request: web.Request) -> Asker | None:
        settings, peer = self.settings, _address(request.remote)
        if not (peer and any(peer in network for network in settings.desk_proxy)):
            return None
        names = request.headers.getall(settings.desk_proxy_header, [])
        if not any(names):
            return None
        host = _host(request)
        if not (is_loopback(host) or _address(host) or (settings.desk_url and host == settings.desk_url.host)):
            raise web.HTTPForbidden(reason="The desk was called by a name that is not the one in its desk_url setting")
        if len(names) > 1 or not is_name(names[0]):
            raise web.HTTPForbidden(reason="The sign-in proxy must send one name, of at most 100 characters of UTF-8")
        lists = request.headers.getall(settings.desk_proxy_groups_header, [])
        groups = {group.strip() for line in lists for group in line.split(settings.desk_proxy_groups_separator)}
        listed = {name.lower() for name in settings.desk_analysts} & {"*", names[0].lower()}
        return Asker(names[0], "analyst" if listed or groups & set(settings.desk_analyst_groups) else "reader", "proxy")
