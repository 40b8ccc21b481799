"""Serve the analysts' web page: the board, each claim's evidence, search, the review queue and the alerts.

It copies the public topics, or a folder that `run` wrote, into an archive, and answers from that. It listens on
loopback; to listen elsewhere it needs a token in CLAIMSTREAM_DESK_TOKEN, people's own tokens or a sign-in proxy
(docs/access.md). From Kafka, it also sends alerts to webhooks (docs/webhooks.md).

  claimstream desk results
  claimstream desk --broker localhost:9092
  claimstream desk --broker kafka:9092 --archive postgresql://desk@db/claimstream
"""

import argparse
import asyncio
import gc
import logging
import signal
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from claimstream.models.errors import InputError
from claimstream.streams.archive.settings import FILE_IN_FOLDER, ArchiveSettings, default_path
from claimstream.streams.desk.access_settings import AccessSettings
from claimstream.streams.desk.settings import DeskSettings
from claimstream.streams.desk.webhooks.settings import WebhookSettings, read_endpoints
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.terminal.settings import add_flags, load

if TYPE_CHECKING:
    from claimstream.streams.results.local import LocalEngine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="?", type=Path, metavar="RESULTS_DIR", help="serve this folder, with no Kafka")
    groups = DeskSettings, AccessSettings, ArchiveSettings, KafkaSettings, AnalysisSettings
    checking = "model", "reading", "encoder", "reader_models", "fact_checks"
    add_flags(parser, *groups, only={AnalysisSettings: checking})


def main(args: argparse.Namespace) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # it logs each retry; the feed gives the cause once
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(args))


def _open_engine(folder: Path, settings: AnalysisSettings) -> "LocalEngine":
    from claimstream.streams.results.local import LocalEngine

    return LocalEngine(folder, settings)


async def _serve(args: argparse.Namespace) -> None:
    from claimstream.streams.archive.database import open_archive
    from claimstream.streams.desk.access import Access
    from claimstream.streams.desk.api import build_app
    from claimstream.streams.desk.check import Checker
    from claimstream.streams.desk.feed import keep_up
    from claimstream.streams.desk.folder_feed import FolderFeed, check_folder
    from claimstream.streams.desk.follower import Follower
    from claimstream.streams.desk.server import listening
    from claimstream.streams.desk.webhooks.sending import sending
    from claimstream.streams.kafka.clients import BrokerUnreachable, check_broker

    settings, kept, kafka = load(DeskSettings, args), load(ArchiveSettings, args), load(KafkaSettings, args)
    if folder := args.results:
        check_folder(folder)
    elif args.fact_checks:
        raise InputError("on Kafka the desk has the service's fact-checks: use `claimstream fact-checks add`")
    checker = Checker(analysis := load(AnalysisSettings, args), None if folder else kafka)
    entry, endpoints = load(AccessSettings, args), [] if folder else read_endpoints(load(WebhookSettings, args))
    with closing(open_archive(kept.archive, folder / FILE_IN_FOLDER if folder else default_path(kafka))) as archive:
        engine = partial(_open_engine, folder, analysis)
        feed = FolderFeed(folder, archive, engine) if folder else Follower(kafka, archive)
        webhooks = [endpoint.name for endpoint in endpoints]
        app = build_app(archive, feed, Access(entry, settings, archive), webhooks, checker)
        async with listening(settings, app) as address, sending(endpoints, archive, feed, entry.desk_url):
            if not folder:
                with suppress(BrokerUnreachable):  # that may pass, but a refused password or certificate will not
                    await check_broker(kafka)
            gc.freeze()  # or each full collection walks every module, and holds up an answer meanwhile
            gc.set_threshold(50_000)
            print(f"The desk is at {address}\nIts archive is at {archive.place}", flush=True)
            await asyncio.gather(feed.follow(), keep_up(archive, kept.archive_retention_ms))
