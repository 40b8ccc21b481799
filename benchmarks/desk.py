"""How quickly the desk takes records in, and answers, when its archive is large.

    python -m benchmarks.desk --posts 5000000 --archive /var/tmp/large.sqlite

It fills the archive with an invented stream, unless that has been done. A real `claimstream desk` then reads more of
the stream into it from a local Kafka, and is asked over HTTP. 5,000,000 posts need about 9 GB of disk.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import urlopen

import msgspec
import numpy as np
import psutil

from benchmarks.desk_stream import POST_MS, START_MS, THEMES, WORDS, invented_records
from claimstream.streams.archive.arrivals import now_ms, to_iso
from claimstream.streams.archive.database import open_archive
from claimstream.streams.archive.intake import BATCH, TOPICS, Message, take
from claimstream.streams.archive.tallies import tally
from claimstream.streams.broker.node import KafkaNode
from claimstream.streams.broker.tether import Tethered
from claimstream.streams.kafka.sender import Sender
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.kafka.topics import ensure_topics

# Each field is drawn afresh. A word is as often one of the 10 commonest as one of the next 90, and so on.
REQUESTS = [
    *("overview", "alerts", "changes?theme={theme}", "audit", "audit?q={word}", "briefing?theme={theme}"),
    *("stories", "stories?theme={theme}&sort={sort}", "stories?flag={flag}", "stories?q={word}", "story?id={story}"),
    *("stories?as_of={time}", "briefing?as_of={time}", "claims?sort={sort}&as_of={time}"),
    *("claims?theme={theme}&sort={sort}", "claims?sort=review", "claims?q={word}", "claim?id={claim}"),
    *("posts?claim={claim}", "posts?claim={claim}&role=denies", "posts?claim={claim}&q={word}", "spread?id={claim}"),
    *("posts?q={word}", "posts?q={word}+{other}", "posts?q=%22{word}+{other}%22", "posts?q={word}&theme={theme}"),
    *("posts?q={word}&as_of={time}", "posts?q={word}&role=denies"),
    *("sources?sort={rank}", "sources?q={word}", "source?theme={home}&id={source}", "posts?source={source}"),
]


def _messages(first: int, count: int) -> Iterator[list[Message]]:
    records = invented_records(first, count)
    while batch := [
        Message(topic, key.encode(), value and msgspec.json.encode(value), now_ms())
        for topic, key, value in islice(records, BATCH)
    ]:
        yield batch


def fill(address: str, posts: int) -> int:
    """Returns how many posts the archive has been given in all."""
    with closing(open_archive(address, Path())) as archive:
        with archive.reading() as db:
            first = tally(db, "serials")
        for batch in _messages(first, max(0, posts - first)):
            take(archive, batch)
    return max(first, posts)


async def _produce(settings: KafkaSettings, first: int, count: int) -> None:
    await ensure_topics(settings, TOPICS)
    async with Sender(settings, TOPICS) as sender:
        for batch in _messages(first, count):
            by_topic = defaultdict(list)
            for message in batch:
                by_topic[message.topic].append((message.key, message.value))
            for topic, pairs in by_topic.items():
                await sender.send(topic, *map(list, zip(*pairs, strict=True)))


def _get(url: str) -> Any:
    with urlopen(url) as response:
        return json.loads(response.read())


def _draws(api: str, posts: int) -> Iterator[dict[str, str]]:
    """Claims, stories and sources come from the top of their lists, where the largest are."""
    rng, claims = random.Random(0), _get(f"{api}claims?limit=50")["claims"]
    sources = _get(f"{api}sources?sort=active")["sources"]
    while True:
        claim, source = rng.choice(claims), rng.choice(sources)
        word, other = (WORDS[int(10 ** rng.uniform(0, 5)) - 1] for _ in range(2))
        yield {
            **{"claim": claim["claim_id"], "story": claim["story_id"], "word": word, "other": other},
            **{"source": source["source_id"], "home": source["theme"], "theme": rng.choice(THEMES)},
            "time": quote(to_iso(START_MS + rng.randrange(posts) * POST_MS)),
            "sort": rng.choice(["top", "value", "growth", "dispute", "newest", "flagged"]),
            "flag": rng.choice(["disputed", "false", "true", "any", "new"]),
            "rank": rng.choice(["record", "reliable", "unreliable", "active"]),
        }


def _time_requests(api: str, posts: int, repeats: int, desk: psutil.Process) -> None:
    draws = _draws(api, posts)
    print(f"{'ms':44}{'median':>8}{'p95':>8}{'CPU p95':>8}")
    for request in REQUESTS:
        times, costs = [], []
        for draw in islice(draws, repeats):
            start, spent = time.perf_counter(), sum(desk.cpu_times()[:2])
            _get(api + request.format(**draw))
            times.append((time.perf_counter() - start) * 1000)
            costs.append((sum(desk.cpu_times()[:2]) - spent) * 1000)
        figures = *np.percentile(times, [50, 95]), np.percentile(costs, 95)
        print(f"{request:44}" + "".join(f"{figure:8.0f}" for figure in figures), flush=True)


def measure(address: str, first: int, more: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder, KafkaNode(0, Path(folder, "kafka")) as node:
        asyncio.run(_produce(KafkaSettings(broker=node.address), first, more))
        flags = ["--broker", node.address, "--desk-port", "0", "--archive", address]
        child = Tethered([sys.executable, "-m", "claimstream", "desk", *flags], Path(folder, "desk.log"))
        try:
            while not (found := re.search(r"http://\S+", child.log.read_text())):
                if not child.running:
                    raise RuntimeError(child.log.read_text())
                time.sleep(0.05)
            api, desk = f"{found[0]}api/", psutil.Process(child.process.pid)
            start, spent, memory = time.perf_counter(), sum(desk.cpu_times()[:2]), 0
            while (feed := (overview := _get(f"{api}overview"))["feed"])["state"] != "live" or feed["behind"]:
                memory = max(memory, desk.memory_info().rss)
                time.sleep(0.25)
            rates = more / (time.perf_counter() - start), more / (sum(desk.cpu_times()[:2]) - spent)
            print(
                f"{overview['totals']}\nPosts in: {rates[0]:,.0f} a second, {rates[1]:,.0f} a second of the desk's CPU"
            )
            spent = sum(desk.cpu_times()[:2])
            while desk.cpu_percent(2) > 5:
                memory = max(memory, desk.memory_info().rss)
            print(f"Scrubbing what was deleted: {sum(desk.cpu_times()[:2]) - spent:.0f} s of CPU")
            _time_requests(api, first + more, repeats, desk)
            print(f"Memory: {max(memory, desk.memory_info().rss) / 1e6:.0f} MB")
        finally:
            child.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--archive", required=True, help="a SQLite file or a PostgreSQL URL, which is kept")
    parser.add_argument("--posts", type=int, default=5_000_000, help="to fill it with")
    parser.add_argument("--more", type=int, default=300_000, help="posts to send through Kafka")
    parser.add_argument("--repeats", type=int, default=40, help="of each request")
    args = parser.parse_args()
    measure(args.archive, fill(args.archive, args.posts), args.more, args.repeats)
