"""Run the service: read posts and verdicts from Kafka, and publish scores, assignments, claims, sources and alerts.

Start more workers with the same prefix to share the load. A worker keeps nothing on disk, logs JSON to standard error
and serves /healthz, /readyz and /metrics. On SIGTERM or Ctrl-C it finishes what it holds and writes a checkpoint.
It takes up a change to the themes in --config, or a new model in the --model folder, without a restart.
It sends the entries of --fact-checks to the topic that all workers read, unless they are there or were retracted.

examples:
  claimstream worker --broker 127.0.0.1:9092
  claimstream worker --broker kafka:9093 --tls-ca ca.pem --config themes.toml
"""

import argparse
import asyncio
import gc
import logging
import os
import signal
import sys
from typing import NoReturn

from claimstream.models.errors import InputError
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.kafka.settings import KafkaSettings, WorkerSettings
from claimstream.streams.terminal.allocator import return_large_blocks
from claimstream.streams.terminal.settings import add_flags, config_path, load

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, KafkaSettings, WorkerSettings, AnalysisSettings)


def main(args: argparse.Namespace) -> None:
    kafka, settings = load(KafkaSettings, args), load(WorkerSettings, args)

    from claimstream.streams.kafka.clients import connection
    from claimstream.streams.kafka.fact_checks import seed
    from claimstream.streams.kafka.health import Health, serve
    from claimstream.streams.kafka.logs import start_logging
    from claimstream.streams.kafka.reloading import LiveAnalysis
    from claimstream.streams.kafka.worker import Worker

    connection(kafka)  # a certificate that cannot be read is refused here, on one plain line
    live = LiveAnalysis(lambda: load(AnalysisSettings, args), config_path(args))
    for path in live.settings.fact_checks:
        path.stat()  # and so is a file that is not there
    health = Health(settings.stall_timeout_ms)
    port = serve(health, settings)
    start_logging(settings.log_level)
    log.info(
        "starting", extra={"broker": kafka.broker, "prefix": kafka.prefix, "web_port": port, "model": live.model.name}
    )
    return_large_blocks()
    gc.set_threshold(50_000)  # a batch allocates this many objects, and none of them is in a cycle
    sys.setswitchinterval(0.001)  # a thread that returns from a kernel or a socket waits this long for the GIL

    async def work() -> NoReturn:
        stop, status = asyncio.Event(), 1
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(
                number, lambda: os._exit(130) if stop.is_set() else stop.set()
            )
        try:
            working = asyncio.create_task(Worker(kafka, settings, live, health).run(stop))
            seeding = asyncio.create_task(seed(kafka, live.settings.fact_checks))
            await asyncio.wait([working, seeding], return_when=asyncio.FIRST_COMPLETED)
            if seeding.done() and seeding.exception():
                stop.set()
            await working
            if seeding.done():
                seeding.result()
            log.info("stopped")
            status = 0
        except (InputError, OSError) as error:
            log.error(str(error))
        except Exception:
            log.exception("failed")
        # All that matters is in Kafka by now, and a thread that is stuck must not keep a failed worker alive.
        os._exit(status)

    asyncio.run(work())
