"""The memory of fact-checks at scale, beside plain BM25 (bm25s). See docs/speed.md.

python -m benchmarks.memory DATA [--entries 250000]

The bulk are real fact-checks' fields, shuffled, each with an invented name. Their vectors are random stand-ins, which
cost as much to hold and to scan. The searches are real posts, embedded and read by the real models.
"""

import argparse
import multiprocessing
import random
import string
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import psutil
from msgspec.structs import replace

from claimstream.models.memory.checks import Check
from claimstream.models.memory.memory import Memory
from claimstream.models.reading.reader import load_reader
from claimstream.streams.training.link_trials import Answered, answered_posts


def _bulk(real: Sequence[Check], entries: int) -> Iterator[Check]:
    draw = random.Random(0)
    for n in range(entries - len(real)):
        first, second, third = draw.choices(real, k=3)
        name = "".join(draw.choices(string.ascii_lowercase, k=6)).title()
        yield replace(first, id=f"{n:020x}", text=f"{first.text} {name}", title=second.title, summary=third.summary)


def _ms_each(work: Callable, items: Iterable) -> list[float]:
    costs = []
    for item in items:
        began = time.process_time()
        work(item)
        costs.append(1000 * (time.process_time() - began))
    return costs


def _resident_mb() -> float:
    return psutil.Process().memory_info().rss / 1e6


def _mrr(search: Callable[[str], list[Check]], posts: Sequence[Answered]) -> float:
    ranks = ([n for n, check in enumerate(search(post.text), 1) if check in post.answers] for post in posts)
    return float(np.mean([1 / found[0] if found else 0 for found in ranks]))


def fill_cache(real: list[Check], _: list[Answered], entries: int, cache: Path) -> dict[str, float]:
    reader, draw = load_reader(), np.random.default_rng(0)
    (embedding_ms,) = _ms_each(Memory(reader, cache).put, [real])
    reader.encoder.encode = lambda _: draw.normal(size=(1, reader.encoder.dimensions))
    Memory(reader, cache).put(_bulk(real, entries))
    return {"embed_ms": embedding_ms / len(real), "cache_mb": sum(f.stat().st_size for f in cache.iterdir()) / 1e6}


def ours(real: list[Check], posts: list[Answered], entries: int, cache: Path) -> dict[str, float]:
    memory, texts = Memory(load_reader(), cache), [post.text for post in posts]
    memory.put(real[:1])
    memory.search(real[0].text)  # loads the kernels and the language identifier
    empty_mb, loading = _resident_mb(), _ms_each(memory.put, [real])
    mrr = _mrr(lambda text: [match.check for match in memory.search(text)], posts)
    loading += _ms_each(memory.put, [_bulk(real, entries)])
    before_reading = _ms_each(memory.candidates, texts)
    figures = {"mrr": mrr, "load_s": sum(loading) / 1000, "search_ms": np.mean(before_reading)}
    figures |= {"p95_ms": np.quantile(before_reading, 0.95), "read_too_ms": np.mean(_ms_each(memory.search, texts))}
    figures |= {"held_mb": _resident_mb() - empty_mb, "process_mb": _resident_mb()}
    return figures | {"replace_ms": np.mean(_ms_each(memory.put, [[check] for check in real[:200]]))}


def bm25(real: list[Check], posts: list[Answered], entries: int, _: Path) -> dict[str, float]:
    """It holds only its index, and cannot take or drop one entry."""
    import bm25s

    def index(checks: Iterable[Check]) -> None:
        texts = [f"{check.text} {check.title} {check.summary}" for check in checks]
        peer.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def search(text: str) -> list[int]:
        return peer.retrieve(bm25s.tokenize(text, show_progress=False), k=5, show_progress=False).documents[0]

    peer = bm25s.BM25()
    index(real)
    mrr, peer, empty_mb = _mrr(lambda text: [real[row] for row in search(text)], posts), bm25s.BM25(), _resident_mb()
    (loading,), costs = _ms_each(index, [[*real, *_bulk(real, entries)]]), _ms_each(search, [p.text for p in posts])
    figures = {"mrr": mrr, "load_s": loading / 1000, "search_ms": np.mean(costs), "p95_ms": np.quantile(costs, 0.95)}
    return figures | {"held_mb": _resident_mb() - empty_mb}


def _report(part: Callable, data: Path, entries: int, cache: Path) -> None:
    real, posts = answered_posts(data)
    figures = part(real, [post for post in posts if post.set_aside], entries, cache)
    print(f"{part.__name__}: {', '.join(f'{name} {value:.3g}' for name, value in figures.items())}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds factchecks/")
    parser.add_argument("--entries", type=int, default=250_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        for part in (fill_cache, ours, bm25):  # each in a fresh process, for the sake of its memory
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(_report, (part, args.data, args.entries, Path(cache)))


if __name__ == "__main__":
    main()
