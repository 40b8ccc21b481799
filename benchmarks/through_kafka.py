"""The worker through a real broker: cost beside plain forwarders, latency, scaling and recovery.

Each function takes a broker's address and a file of one JSON post a line, in time order, and returns its figures.
Costs are CPU time of the measured process alone, after its start-up. Settings are the defaults.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from claimstream.models.post import Post
from claimstream.streams.broker.tether import Tethered
from claimstream.streams.formats import read_message
from claimstream.streams.kafka.settings import DEFAULT_PARTITIONS
from tests.streams.kafka.rig import Service, wait_for

_PEER_POSTS = 100_000  # a forwarder's cost is flat, and Faust's is high


def lines_of(path: Path, most: int | None = None) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from islice(file, most)


def _cpu_s(process: Tethered) -> float:
    return float(sum(psutil.Process(process.process.pid).cpu_times()[:2]))


def _records(service: Any, topic: str) -> int:
    return sum(end for _, end in service.extents(topic).values())


@contextmanager
def fresh_service(broker: str, inputs: int = 1) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder, Service(broker, Path(folder), session_timeout="10s") as service:
        service.create_topics(DEFAULT_PARTITIONS, inputs)
        yield service
        service.delete_topics()


def _work_off(service: Any, workers: int, path: Path) -> dict[str, float]:
    """Workers that are ready meet the whole file as a backlog."""
    started = [service.start() for _ in range(workers)]
    share = DEFAULT_PARTITIONS // workers
    for worker in started:
        wait_for(lambda w=worker: w.metric("claimstream_assigned_partitions", topic="by-theme") == share, "a share")
        worker.wait_until_ready()
    service.send_at_once({"key": str(n), "value": line} for n, line in enumerate(lines_of(path)))
    idle_s, began = list(map(_cpu_s, started)), time.monotonic()
    service.drain(pause_s=0.5)
    seconds = time.monotonic() - began
    posts = sum(worker.metric("claimstream_posts_total", outcome="accepted") for worker in started)
    # Stopping publishes the last claims and writes a last checkpoint, and both are part of the cost.
    usages = [worker.finish() for worker in started]
    costs = [(usage.ru_utime + usage.ru_stime - idle) / posts * 1e6 for usage, idle in zip(usages, idle_s, strict=True)]
    # Two workers share all else evenly, so what one spends more is the part that only the theme's owner can do.
    return ({"owner_us_per_post": max(costs) - min(costs)} if workers == 2 else {}) | {
        "posts": posts,
        "cpu_us_per_post": sum(costs),
        "posts_per_second": posts / seconds,
        "peak_memory_mb": max(usage.ru_maxrss for usage in usages) / (1 << (20 if sys.platform == "darwin" else 10)),
    }


def forwarder_cost(broker: str, path: Path, peer: str) -> float:
    """Microseconds of CPU a message for `faust` or `quix`."""
    with fresh_service(broker) as service:
        command = [sys.executable, "-m", "benchmarks.forwarders", peer, broker, service.prefix, str(service.folder)]
        process = Tethered(command, service.folder / "peer.log")

        def forwarded(count: int) -> bool:
            if not process.running:
                raise RuntimeError(process.log.read_text()[-2000:])
            return _records(service, "scores") >= count

        try:
            lines = list(lines_of(path, _PEER_POSTS))
            service.send(lines[:1])
            wait_for(lambda: forwarded(1), "the forwarder's start")
            idle_s = _cpu_s(process)
            service.send(lines)
            wait_for(lambda: forwarded(1 + len(lines)), "the forwarder", 0.2)
            return (_cpu_s(process) - idle_s) / len(lines) * 1e6
        finally:
            process.kill()


def cost(broker: str, path: Path) -> dict[str, float]:
    """One worker, with every output and checkpoint, beside the two forwarders."""
    with fresh_service(broker) as service:
        figures = _work_off(service, 1, path)
    faust, quix = (forwarder_cost(broker, path, peer) for peer in ("faust", "quix"))
    own = figures["cpu_us_per_post"]
    return figures | {"faust_us": faust, "quix_us": quix, "times_faust": faust / own, "times_quix": quix / own}


def scaling(broker: str, path: Path) -> dict[str, dict[str, float]]:
    """One worker and then two, on an input of several partitions."""
    figures = {}
    for name, workers in (("one_worker", 1), ("two_workers", 2)):
        with fresh_service(broker, DEFAULT_PARTITIONS) as service:
            figures[name] = _work_off(service, workers, path)
    return figures


def send_paced(service: Any, lines: list[bytes], rate: float) -> list[float]:
    """Returns when each was sent, in milliseconds."""
    producer, began, sent_ms = service.producer(), time.monotonic(), list[float]()
    while len(sent_ms) < len(lines):
        for line in lines[len(sent_ms) : int((time.monotonic() - began) * rate)]:
            sent_ms.append(time.time() * 1000)
            producer.produce(service.topic("tweets"), line)
        producer.poll(0)
        time.sleep(0.005)
    producer.flush()
    return sent_ms


def sent_by_id(lines: list[bytes], sent_ms: list[float]) -> dict[str, float]:
    posts = ((item, at) for line, at in zip(lines, sent_ms, strict=True) for item in read_message(line))
    return {item.id: at for item, at in reversed(list(posts)) if isinstance(item, Post)}


def score_delays(service: Any, sent: dict[str, float]) -> list[float]:
    return [m.timestamp()[1] - sent[m.key().decode()] for m in service.messages("scores") if m.value()]


def spread(name: str, delays: list[float]) -> dict[str, float]:
    return {f"{name}_p{q}_ms": float(np.percentile(delays, q)) for q in (50, 99)} | {f"{name}_max_ms": max(delays)}


def latency(broker: str, path: Path, rate: float = 5000, seconds: float = 30) -> dict[str, float]:
    """Milliseconds from a post's being sent until the broker stores its score, and the next revision of its claim."""
    lines = list(lines_of(path, int(rate * seconds)))
    with fresh_service(broker) as service:
        service.configure(["scores", "assignments", "claims"], {"message.timestamp.type": "LogAppendTime"})
        worker = service.start().wait_until_ready()
        sent_ms = send_paced(service, lines, rate)
        service.drain()
        time.sleep(10)  # or stopping would hurry the last refresh
        worker.finish()
        sent = sent_by_id(lines, sent_ms)
        scores, claims = score_delays(service, sent), list(_claim_delays(service, sent))
    return {"posts_per_second": rate, "posts": len(scores)} | spread("score", scores) | spread("claim", claims)


def _claim_delays(service: Any, sent: dict[str, float]) -> Iterator[float]:
    """For each post, the wait for the first revision of its claim that counts as many posts as it then had."""
    revisions: dict[str, list[tuple[int, int]]] = {}
    for message in service.messages("claims"):
        if claim := json.loads(message.value() or "null"):
            posts = sys.maxsize if claim["merged_into"] else claim["posts"]
            revisions.setdefault(claim["claim_id"], []).append((message.timestamp()[1], posts))
    assignments = [json.loads(message.value()) for message in service.messages("assignments") if message.value()]
    counts: dict[str, int] = {}
    for assignment in sorted(assignments, key=lambda assignment: sent[assignment["id"]]):
        if claim_id := assignment["claim_id"]:
            count = counts[claim_id] = counts.get(claim_id, 0) + 1
            at = sent[assignment["id"]]
            yield next(stored for stored, posts in revisions[claim_id] if posts >= count and stored > at) - at


def recovery(broker: str, path: Path) -> dict[str, float]:
    """Seconds from starting a process until it is ready, after kill -9 and after SIGTERM, with the file in its window.

    After kill -9, that includes the wait for the dead worker's session to time out.
    """
    with fresh_service(broker) as service:
        worker, figures = service.start().wait_until_ready(), {}
        service.send_at_once(lines_of(path))
        service.drain(pause_s=0.5)
        for name in ("kill", "finish"):
            getattr(worker, name)()
            began, worker = time.monotonic(), service.start()
            worker.wait_until_ready()
            figures[f"after_{name}_s"] = time.monotonic() - began
            figures[f"after_{name}_restoring_s"] = worker.metric("claimstream_recovery_seconds")
        figures["checkpoint_mb"] = worker.metric("claimstream_checkpoint_bytes") / 2**20
        changelogs = (
            message for topic in ("by-theme", "by-author") for message in service.messages(f"{topic}-changelog")
        )
        figures["changelog_mb"] = sum(len(message.value() or b"") for message in changelogs) / 2**20
        return figures | {"window_posts": worker.metric("claimstream_window_items", kind="posts")}


def burst(broker: str, path: Path) -> list[dict[str, float]]:
    """Lag and memory at each tenth of a file that arrives all at once. A small window keeps the state itself flat."""
    with fresh_service(broker, DEFAULT_PARTITIONS) as service:
        worker = service.start("--window", "1h").wait_until_ready()
        service.send_at_once({"key": str(n), "value": line} for n, line in enumerate(lines_of(path)))
        total, samples = sum(1 for _ in lines_of(path)), []
        for tenth in range(1, 10):
            wait_for(lambda n=total * tenth / 10: worker.metric("claimstream_posts_total") >= n, "progress", 0.2)
            lag, memory = (
                worker.metric("claimstream_lag_records", topic="tweets"),
                worker.metric("process_resident_memory_bytes"),
            )
            samples.append({"lag": lag, "memory_mb": round(memory / 2**20)})
        return samples
