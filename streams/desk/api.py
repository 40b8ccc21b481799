"""The desk's page and its JSON API."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from claimstream.streams.archive.database import Archive, cause_of
from claimstream.streams.desk import events, queries
from claimstream.streams.desk.access import Access
from claimstream.streams.desk.answers import alerts, audit, changes, claims, overview, posts, sources, stories
from claimstream.streams.desk.answers.listings import listings, listings_of
from claimstream.streams.desk.check import Checker
from claimstream.streams.desk.export import HEADER, csv_lines, label_lines
from claimstream.streams.desk.feed import Event, Feed, NotSent
from claimstream.streams.desk.guards import protect, refusal, signed
from claimstream.streams.desk.page import build_page
from claimstream.streams.desk.requests import body, parameters
from claimstream.streams.desk.webhooks.outbox import conditions

_MOST_BODY_BYTES = 32 * 1024
_CSV_CHUNK = 1000  # claims
_ECHO_SECONDS = 5.0
QUESTIONS: dict[str, tuple[type[queries.Query], Callable[[Connection, Any], object]]] = {
    "claims": (queries.ClaimQuery, claims.claim_list),
    "claim": (queries.Key, claims.claim_page),
    "stories": (queries.ClaimQuery, stories.story_list),
    "story": (queries.Key, stories.story_page),
    "changes": (queries.SpanPage, changes.change_list),
    "posts": (queries.PostQuery, posts.post_list),
    "spread": (queries.Key, posts.spread),
    "sources": (queries.SourceQuery, sources.source_list),
    "source": (queries.SourceKey, sources.source_page),
    "alerts": (queries.AlertQuery, alerts.alert_list),
    "briefing": (queries.Span, overview.briefing),
    "verdicts": (queries.SearchPage, audit.verdict_list),
    "verdicts.jsonld": (queries.ThemeKey, audit.claim_reviews),
    "corrections": (queries.CorrectionQuery, audit.correction_list),
    "audit": (queries.AuditQuery, audit.audit_list),
}
_CAUSES = {404: "There is no such route", 405: "This route does not take that method", 413: "The body is over 32 KB"}

log = logging.getLogger(__name__)


def _json(answer: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(answer), status=status, content_type="application/json")


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"', "Content-Type": "text/csv; charset=utf-8"}


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except queries.Refused as refused:
        return _json({"error": str(refused), **refused.news}, refused.status)
    except web.HTTPClientError as error:
        return refusal(error.status, f"{_CAUSES.get(error.status, error.reason)}.")
    except NotSent as error:
        return refusal(503, str(error))
    except DBAPIError as error:
        log.warning("The archive did not answer %s: %s", request.path, cause_of(error))
        if request.get("streaming"):  # only a broken connection can now say that the file is not whole
            raise
        return refusal(503, "The archive's database is not answering. The desk's log has the cause.")


class _Routes:
    def __init__(self, archive: Archive, feed: Feed, webhooks: Sequence[str], checker: Checker) -> None:
        self._ask, self._feed, self._webhooks, self._checker = archive.ask, feed, webhooks, checker
        self._html, self._policy = build_page()
        self._turn = asyncio.Lock()  # so that each event is checked against all that came before it

    async def page(self, request: web.Request) -> web.Response:
        headers = {"Content-Security-Policy": f"{self._policy}; frame-ancestors 'none'"}
        return web.Response(body=self._html, content_type="text/html", charset="utf-8", headers=headers)

    async def health(self, request: web.Request) -> web.Response:
        state = self._feed.condition().state
        return _json({"state": state}, 200 if state == "live" or request.path == "/healthz" else 503)

    async def overview(self, request: web.Request) -> web.Response:
        condition = msgspec.structs.asdict(self._feed.condition())  # first: the answer then holds all that it counts
        answer = await self._ask(overview.overview)
        answer["feed"] = condition | {"unreadable": answer.pop("unreadable")}
        answer["webhooks"] = await self._ask(conditions, self._webhooks) if self._webhooks else []
        return _json(answer)

    async def answer(self, request: web.Request) -> web.Response:
        kind, question = QUESTIONS[request.path.removeprefix("/api/")]
        return _json(await self._ask(question, parameters(request, kind)))

    async def export(self, request: web.Request) -> web.StreamResponse:
        query = parameters(request, queries.ClaimQuery)
        numbers = await self._ask(claims.claim_numbers, query, "limit" in request.query)

        def lines(db: Connection, some: Sequence[int]) -> bytes:
            return "".join(csv_lines(listings(db, some, query.as_of_ms))).encode()

        response, request["streaming"] = web.StreamResponse(headers=_attachment("claims.csv")), True
        await response.prepare(request)
        await response.write(HEADER.encode())
        for start in range(0, len(numbers), _CSV_CHUNK):
            await response.write(await self._ask(lines, numbers[start : start + _CSV_CHUNK]))
        return response

    async def export_named(self, request: web.Request) -> web.Response:
        asked = await body(request, queries.ExportRequest)
        found = {one.claim_id: one for one in (await self._ask(listings_of, asked.ids, asked.as_of_ms)).values()}
        return web.Response(
            body="".join([HEADER, *csv_lines(found.values())]).encode(), headers=_attachment("claims.csv")
        )

    async def export_labels(self, request: web.Request) -> web.Response:
        labels = await self._ask(audit.role_labels, parameters(request, queries.ThemeKey))
        return web.Response(body="".join(label_lines(labels)).encode(), headers=_attachment("labels.csv"))

    async def check(self, request: web.Request) -> web.Response:
        if not (text := (await body(request, queries.CheckRequest)).text.strip()):
            raise queries.Refused(400, "There is no text to check.")
        alike = await self._ask(claims.alike, text)
        verdicts = await self._ask(audit.judged_checks, queries.ThemeKey()) if self._checker.needs_verdicts else []
        return _json(await self._checker.check(text, alike, verdicts))

    async def give_verdict(self, request: web.Request) -> web.Response:
        asked = await body(request, queries.VerdictRequest)
        return await self._send(events.verdict_from, asked, signed(request, asked.by))

    async def correct(self, request: web.Request) -> web.Response:
        asked = await body(request, queries.CorrectionRequest)
        return await self._send(events.correction_from, asked, signed(request, asked.by))

    async def _send(self, make: Callable[..., Event], asked: object, by: str | None) -> web.Response:
        async with self._turn:
            event = await self._ask(make, asked, by)
            origin, deadline = await self._feed.send(event), time.monotonic() + _ECHO_SECONDS
            while not (entry := await self._ask(audit.entry_from, origin)) and time.monotonic() < deadline:
                await asyncio.sleep(0.02)
        return _json(entry or event, 201)


def build_app(
    archive: Archive, feed: Feed, access: Access, webhooks: Sequence[str], checker: Checker
) -> web.Application:
    routes = _Routes(archive, feed, webhooks, checker)
    app = web.Application(middlewares=[_explain], client_max_size=_MOST_BODY_BYTES)
    protect(app, access)
    app.add_routes(
        [
            web.get("/", routes.page),
            web.get("/healthz", routes.health),
            web.get("/readyz", routes.health),
            web.get("/api/overview", routes.overview),
            *(web.get(f"/api/{name}", routes.answer) for name in QUESTIONS),
            web.get("/api/claims.csv", routes.export, allow_head=False),
            web.post("/api/claims.csv", routes.export_named),
            web.get("/api/labels.csv", routes.export_labels),
            web.post("/api/check", routes.check),
            web.post("/api/verdicts", routes.give_verdict),
            web.post("/api/corrections", routes.correct),
        ]
    )
    return app
