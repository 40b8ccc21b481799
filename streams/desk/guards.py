"""Who may use the desk: its own page and programs on this machine, or those with the token. Never another site."""

import hmac
import ipaddress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from claimstream.models.errors import InputError
from claimstream.streams.desk.settings import DeskSettings

_OPEN_PATHS = ("/", "/healthz", "/readyz")  # they hold no data
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to is for its owner to choose.

    >>> [is_loopback(host) for host in ("localhost", "127.0.0.2", "::1", "0.0.0.0", "", "localhost.example.org")]
    [True, True, True, False, False, False]
    """
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_exposure(settings: DeskSettings) -> None:
    if settings.desk_token is None and not is_loopback(settings.desk_host):
        raise InputError(
            f"to listen on {settings.desk_host or 'every address'}, the desk needs a token: "
            "set CLAIMSTREAM_DESK_TOKEN or CLAIMSTREAM_DESK_TOKEN_FILE"
        )


def refusal(status: int, message: str) -> web.Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return web.json_response({"error": message}, status=status, headers=headers)


def _names_loopback(request: web.Request) -> bool:
    try:
        return is_loopback(URL(f"//{request.headers.get('Host', '')}").host or "")
    except ValueError:
        return False


def _is_from_another_site(request: web.Request) -> bool:
    """Pages cannot set either header. Browsers send the first only over HTTPS or to loopback."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")


def _has_token(request: web.Request, token: str) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and given.isascii() and hmac.compare_digest(given, token)


def signed(request: web.Request, typed: str | None) -> str | None:
    """The name to store with what this request writes."""
    if typed is not None and not typed.strip():
        raise web.HTTPBadRequest(reason="The name in `by` is blank")
    return typed


def guard(token: str | None) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site that points its own name at this machine (DNS rebinding) still sends that name, and has no token.
        if token is None and not _names_loopback(request):
            return refusal(403, "Without a token, the desk answers only as localhost or a loopback address.")
        if request.path not in _OPEN_PATHS:
            if _is_from_another_site(request):
                return refusal(403, "The desk does not answer other sites.")
            if token is not None and not _has_token(request, token):
                return refusal(401, "The token is missing or wrong.")
        # No other site can send this type without asking first, and the desk never agrees.
        if request.method == "POST" and request.content_type != "application/json":
            return refusal(415, "Send JSON, as Content-Type: application/json.")
        return await handler(request)

    return check


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
