"""How quick the desk is when it holds many claims, and what the report of a run costs.

    python -m benchmarks.desk --claims 500000

A real `claimstream desk` reads invented records from a local Kafka, and is asked over HTTP.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from urllib.request import urlopen

import msgspec
import psutil

from claimstream.streams.archive.intake import TOPICS
from claimstream.streams.broker.node import KafkaNode
from claimstream.streams.broker.tether import Tethered
from claimstream.streams.desk.report import build_report
from claimstream.streams.kafka.sender import Sender
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.kafka.topics import ensure_topics
from claimstream.streams.records import Claim, Exhibit, Source, Timeline

REQUESTS = {
    "overview": "overview",
    "board": "claims?limit=100",
    "board by growth": "claims?limit=100&sort=growth",
    "review queue": "claims?limit=100&sort=review",
    "search": "claims?limit=100&q=river+closed",
    "claim": "claim?id=c0",
    "claims of a source": "claims?source=s0&chatter=true",
    "sources": "sources?limit=100",
    "search of sources": "sources?limit=100&q=name_12",
}


def invented_claims(count: int, sources: int) -> Iterator[Claim]:
    """Half are lone posts and a few are huge. Each has 18 words, a timeline and its quoted posts."""
    rng = random.Random(0)
    words = ["river", "closed", *("".join(rng.choices("etaoinshrdlucm", k=rng.randint(2, 9))) for _ in range(20_000))]
    shares = list(accumulate(1 / rank for rank in range(5, len(words) + 5)))

    def post(source: int, time: str) -> Exhibit:
        text = " ".join(rng.choices(words, cum_weights=shares, k=18))
        reasons = ("has a link", "established account")
        return Exhibit(str(rng.getrandbits(60)), f"s{source}", f"name_{source}", time, text, "asserts", 0.6, reasons)

    for number in range(count):
        posts = min(int(rng.paretovariate(1)), 50_000)
        seen = f"2031-03-04T{number * 24 // count:02}:{rng.randrange(60):02}:00Z"
        quoted = tuple(post((number + n) % sources, seen) for n in range(min(1 + posts // 3, 8)))
        relevance, truth = round(rng.random(), 4), round(rng.random(), 4)
        steps = [rng.randint(0, posts) for _ in range(min(posts, 24))]
        yield Claim(
            *(f"c{number}", f"theme-{number % 3}", 1, quoted[0].text, relevance, truth, relevance * truth),
            *("unverified", "Too few independent sources.", posts, posts, 1 + posts // 4, posts // 9, 0, 0.6),
            *(posts // 2, seen, seen, seen, True, None, Timeline(seen, 600, steps, [0] * len(steps))),
            *(quoted[0], quoted[:5], quoted[5:]),
        )


def invented_sources(count: int) -> Iterator[Source]:
    rng = random.Random(0)
    for n in range(count):
        yield Source(f"s{n}", f"theme-{n % 3}", f"name_{n}", rng.random(), rng.random(), 1, rng.expovariate(1), False)


async def _fill(settings: KafkaSettings, count: int) -> None:
    await ensure_topics(settings, TOPICS)
    claims = ((claim.claim_id, claim) for claim in invented_claims(count, count))
    sources = ((f"{source.theme}/{source.source_id}", source) for source in invented_sources(count))
    async with Sender(settings, ["claims", "sources"]) as sender:
        for topic, records in (("claims", claims), ("sources", sources)):
            while batch := list(islice(records, 2000)):
                keys = [key.encode() for key, _ in batch]
                await sender.send(topic, keys, [msgspec.json.encode(record) for _, record in batch])


def _fetch(url: str) -> tuple[float, bytes]:
    start = time.perf_counter()
    with urlopen(url) as response:
        content = response.read()
    return (time.perf_counter() - start) * 1000, content


def api_latencies(claims: int, repeats: int = 20) -> dict[str, float]:
    """With that many claims and as many sources: the median milliseconds of each of REQUESTS, as "NAME ms".

    Also the slowest answer of all, the time to export every claim, and the CPU and memory that catching up took.
    """
    with tempfile.TemporaryDirectory() as folder, KafkaNode(0, Path(folder, "kafka")) as node:
        asyncio.run(_fill(KafkaSettings(broker=node.address), claims))
        bounds = ["--desk-claims", str(max(claims, 100)), "--desk-sources", str(max(claims, 100))]
        command = [sys.executable, "-m", "claimstream", "desk", "--broker", node.address, "--desk-port", "0", *bounds]
        desk = Tethered(command, Path(folder, "desk.log"))
        try:
            while not (address := re.search(r"http://\S+", desk.log.read_text())):
                if not desk.running:
                    raise RuntimeError(desk.log.read_text())
                time.sleep(0.1)
            api = f"{address[0]}api/"
            while (
                min((totals := json.loads(_fetch(api + "overview")[1])["totals"])["claims"], totals["sources"]) < claims
            ):
                time.sleep(0.5)
            process = psutil.Process(desk.process.pid)
            figures = {"catch-up CPU s": sum(process.cpu_times()[:2])}
            times = {name: [_fetch(api + path)[0] for _ in range(repeats)] for name, path in REQUESTS.items()}
            figures |= {f"{name} ms": statistics.median(each) for name, each in times.items()}
            figures["slowest answer ms"] = max(map(max, times.values()))
            figures["export of all s"] = _fetch(api + "claims.csv?chatter=true")[0] / 1000
            figures["memory MB"] = process.memory_info().rss / 1e6
            return figures
        finally:
            desk.stop()


def report_cost(claims: int = 100_000, sources: int = 70_000) -> dict[str, float]:
    """The median CPU time of writing report.html, and its size."""
    records = list(invented_claims(claims, sources)), list(invented_sources(sources))
    with tempfile.TemporaryDirectory() as folder:
        path, times = Path(folder, "report.html"), []
        for _ in range(5):
            start = time.process_time()
            path.write_bytes(build_report(*records, [], []))
            times.append(time.process_time() - start)
        return {"report CPU ms": statistics.median(times) * 1000, "report MB": path.stat().st_size / 1e6}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claims", type=int, default=500_000)
    for name, figure in (api_latencies(parser.parse_args().claims) | report_cost()).items():
        print(f"{name:24}{figure:8.1f}")
