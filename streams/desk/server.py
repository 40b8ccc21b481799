"""The desk's web server."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from yarl import URL

from claimstream.models.errors import InputError
from claimstream.streams.desk.settings import DeskSettings


@asynccontextmanager
async def listening(settings: DeskSettings, app: web.Application) -> AsyncIterator[str]:
    """Serves the page and the API, and yields their address. Raises InputError if it cannot listen."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2, max_line_size=1 << 16)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.desk_host, settings.desk_port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            place = f"{settings.desk_host}:{settings.desk_port}"
            raise InputError(f"cannot listen on {place}: {cause}; see --desk-host and --desk-port") from None
        host, port = runner.addresses[0][:2]
        yield str(
            URL.build(scheme="http", host="localhost" if host in ("0.0.0.0", "::") else host, port=port, path="/")
        )
    finally:
        await runner.cleanup()
