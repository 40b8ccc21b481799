"""`run` beside `json.loads`, and the other commands that read files."""

import csv
import json
import time
from itertools import islice
from pathlib import Path

from benchmarks.timing import Cost, command


def head(path: Path, lines: int) -> Path:
    start = path.with_name(f"{path.stem}-first-{lines}{path.suffix}")
    with path.open("rb") as whole:
        start.write_bytes(b"".join(islice(whole, lines)))
    return start


def run(path: Path, *flags: str) -> Cost:
    return command("run", path, "--out", path.with_name("results"), *flags)


def run_against_json(path: Path) -> dict[str, float]:
    """CPU a post, less that of a 100-post run, which is start-up."""
    start_up = min(run(head(path, 100)).cpu_seconds for _ in range(2))
    cost, posts, parsing = run(path), 0, 0.0
    with path.open("rb") as whole:
        while lines := list(islice(whole, 10_000)):
            began = time.process_time()
            for line in lines:
                json.loads(line)
            posts, parsing = posts + len(lines), parsing + time.process_time() - began
    ours, theirs = 1e6 * (cost.cpu_seconds - start_up) / (posts - 100), 1e6 * parsing / posts
    return {"posts": posts, "run_us": ours, "json_loads_us": theirs, "ratio": theirs / ours, "peak_mb": cost.peak_mb}


def other_commands(simulated: Path) -> dict[str, float]:
    """Wall seconds on a simulated stream, whose labels lie beside it."""
    labels, scratch = simulated.with_suffix(".csv"), simulated.with_name("results")
    credible, pairs = simulated.with_name("credible.csv"), simulated.with_name("pairs.csv")
    with labels.open() as rows, simulated.open("rb") as lines, credible.open("w") as good, pairs.open("w") as table:
        good.write("id,label\n")
        table.write("source,claim\n")
        for row, line in zip(csv.DictReader(rows), lines, strict=True):
            table.write(f"{json.loads(line)['user']['id_str']},{row['story']}\n")
            if row["true"] and row["role"] == "asserts":
                good.write(f"{row['id']},{row['true']}\n")
    calls = {
        "parse": ("parse", simulated),
        "truth": ("truth", pairs, "--out", scratch / "truth"),
        "train": ("train", simulated, "--labels", credible, "--out", scratch / "model"),
        "evaluate": ("evaluate", "claims", simulated, "--labels", labels, "--plots", scratch / "plots"),
    }
    return {f"{name}_seconds": command(*words).wall_seconds for name, words in calls.items()}
