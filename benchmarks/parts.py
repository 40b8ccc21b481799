"""What each part of the benchmark measures, and on which streams."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks import clustering, credibility, files, read_status, reader, refresh, start_up, through_kafka
from benchmarks.inputs import HARD, Inputs
from benchmarks.timing import command
from claimstream.streams.broker.node import KafkaNode

Figures = Iterator[tuple[str, Mapping[str, float]]]
PARTS = ("start_up", "run", "hard", "memory", "clustering", "credibility", "refresh", "reader", "commands")
KAFKA_PARTS = ("worker", "latency", "read_status", "scaling", "recovery", "burst")


class Parts:
    def __init__(self, inputs: Inputs, posts: int, stack: ExitStack) -> None:
        self._inputs, self._posts, self._stack = inputs, posts, stack

    @cached_property
    def _broker(self) -> str:
        folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        return self._stack.enter_context(KafkaNode(0, folder)).address

    def _each_stream(self, measure: Callable[[Path], Mapping[str, float]]) -> Figures:
        if real := self._inputs.real():
            yield "real", measure(real)
        yield "simulated", measure(self._inputs.simulated(self._posts))

    def prepare(self) -> Figures:
        """Write the real stream, and compile the kernels if they are not cached."""
        self._inputs.real()
        files.run(self._inputs.simulated(2000))
        yield from ()

    def start_up(self) -> Figures:
        small = files.head(self._inputs.real() or self._inputs.simulated(2000), 100)
        yield "help", start_up.of_help()
        for reading in ("off", "on"):
            yield f"reading {reading}", start_up.of_run(small, reading)

    def run(self) -> Figures:
        yield from self._each_stream(files.run_against_json)

    def hard(self) -> Figures:
        for name in HARD:
            yield name, files.run_against_json(self._inputs.hard(name, self._posts // 5))

    def memory(self) -> Figures:
        for days in (5, 20):
            cost = files.run(self._inputs.simulated(self._posts // 20 * days, f"{days}d"))
            yield f"{days} windows", {"peak_mb": cost.peak_mb}

    def clustering(self) -> Figures:
        yield from self._each_stream(clustering.against_river)
        yield "growth", clustering.as_the_window_grows(self._inputs.simulated(self._posts))

    def credibility(self) -> Figures:
        yield from self._each_stream(credibility.against_libraries)

    def refresh(self) -> Figures:
        yield "", refresh.warm_against_cold()

    def reader(self) -> Figures:
        if python := os.environ.get(reader.PYTHON_VARIABLE):
            yield from reader.against_sentence_transformers(
                self._inputs.real() or self._inputs.simulated(2000), Path(python)
            )
        else:
            print(f"reader: left out, as {reader.PYTHON_VARIABLE} names no interpreter")

    def commands(self) -> Figures:
        for posts in (2000, self._posts // 5):
            path = self._inputs.simulated(posts)
            figures = files.other_commands(path)
            yield (
                f"{posts} posts",
                figures | {"produce_seconds": command("produce", path, "--broker", self._broker).wall_seconds},
            )

    def worker(self) -> Figures:
        yield from self._each_stream(lambda path: through_kafka.cost(self._broker, path))

    def latency(self) -> Figures:
        for rate in (5000, 5):
            yield "", through_kafka.latency(self._broker, self._inputs.simulated(self._posts), rate)

    def read_status(self) -> Figures:
        yield "", read_status.latency(self._broker, self._inputs.simulated(self._posts))

    def scaling(self) -> Figures:
        yield from through_kafka.scaling(self._broker, self._inputs.simulated(self._posts // 2)).items()

    def recovery(self) -> Figures:
        yield "", through_kafka.recovery(self._broker, self._inputs.simulated(self._posts))

    def burst(self) -> Figures:
        for sample in through_kafka.burst(self._broker, self._inputs.simulated(self._posts // 2)):
            yield "", sample


def report(part: str, inputs: Inputs, posts: int) -> None:
    with ExitStack() as stack:
        for case, figures in getattr(Parts(inputs, posts, stack), part)():
            shown = (f"{name} {value:.{'0f' if value >= 1000 else '3g'}}" for name, value in figures.items())
            print(f"{part} {case}: {', '.join(shown)}", flush=True)
