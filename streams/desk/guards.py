"""Who may use the desk: those whom `Access` knows, from its own page or a program. Never another site."""

import unicodedata
from dataclasses import asdict

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from claimstream.streams.desk.access import Access, Asker

_OPEN_PATHS = ("/", "/healthz", "/readyz")  # they hold no data
_READING_POSTS = ("/api/check", "/api/claims.csv")  # questions that are too long for an address
_ASKER = web.RequestKey("asker", Asker)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: web.Application, access: Access) -> None:
    """Guard every route. The guard raises HTTP errors, for an earlier middleware to word."""
    app.middlewares.append(_guard(access))
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/api/me", _me)


def asker(request: web.Request) -> Asker:
    return request[_ASKER]


def signed(request: web.Request, typed: str | None) -> str | None:
    """The name to store with what this request writes. Raises HTTPBadRequest."""
    who = asker(request)
    if who.name:
        return who.name
    if typed is None:  # a withdrawal with no name at all would clear everyone's verdicts
        return who.suffix.strip() or None
    if all(unicodedata.category(character)[0] in "CZ" for character in typed):
        raise web.HTTPBadRequest(reason="The name in `by` is blank")
    return typed.removesuffix(who.suffix) + who.suffix


def refusal(status: int, message: str) -> web.Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return web.json_response({"error": message}, status=status, headers=headers)


def _is_from_another_site(request: web.Request, own: URL | None) -> bool:
    """Pages cannot set either header. Browsers send the first only over HTTPS or to loopback."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    if origin is None or (own and origin == str(own.origin())):  # a proxy may have replaced Host
        return False
    return origin.partition("://")[2] != request.headers.get("Host")


def _guard(access: Access) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        await access.check_host(request)
        if request.path not in _OPEN_PATHS:
            if _is_from_another_site(request, access.settings.desk_url):
                raise web.HTTPForbidden(reason="The desk does not answer other sites")
            request[_ASKER] = await access.identify(request)
            reads = request.method in ("GET", "HEAD") or (request.method == "POST" and request.path in _READING_POSTS)
            if not reads and asker(request).role != "analyst":
                raise web.HTTPForbidden(reason="You are signed in as a reader, and only analysts can do that")
        # No other site can send this type without asking first, and the desk never agrees.
        if request.method == "POST" and request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(reason="Send JSON, as Content-Type: application/json")
        return await handler(request)

    return check


async def _me(request: web.Request) -> web.Response:
    return web.json_response(asdict(asker(request)))


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
