"""The worker's Prometheus metrics, each declared once."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

METRICS: list["Metric"] = []
_lock = threading.Lock()


@dataclass
class Metric:
    """`labels` gives each label's possible values, which start at zero. A histogram takes a batch of observations."""

    name: str
    kind: Literal["counter", "gauge", "histogram"]
    help: str
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    buckets: Sequence[float] = ()

    def __post_init__(self) -> None:
        # A histogram's row is the count in each bucket, the count above them all, and the sum.
        width = len(self.buckets) + 2 if self.buckets else 1
        self._rows = {values: np.zeros(width) for values in product(*self.labels.values())}
        METRICS.append(self)

    def add(self, amount: float, *labels: str) -> None:
        with _lock:
            self._rows[labels][0] += amount

    def set(self, value: float, *labels: str) -> None:
        self._rows[labels][0] = value

    def name_only(self, *labels: str) -> None:
        """Make an info metric show these label values, and no others."""
        self._rows = {labels: np.ones(1)}

    def observe(self, values: ArrayLike, *labels: str) -> None:
        values = np.atleast_1d(values)
        counts = np.bincount(np.searchsorted(self.buckets, values), minlength=len(self.buckets) + 1)
        with _lock:
            self._rows[labels][:-1] += counts
            self._rows[labels][-1] += values.sum()

    def family(self) -> Any:
        kinds = {"counter": CounterMetricFamily, "gauge": GaugeMetricFamily, "histogram": HistogramMetricFamily}
        family: Any = kinds[self.kind](self.name, self.help, labels=list(self.labels))
        bounds = [*(str(float(bound)) for bound in self.buckets), "+Inf"]
        with _lock:
            for labels, row in self._rows.items():
                if self.buckets:
                    family.add_metric(labels, list(zip(bounds, row[:-1].cumsum(), strict=True)), row[-1])
                else:
                    family.add_metric(labels, row[0])
        return family


_READ = {"topic": ("tweets", "verdicts", "corrections", "by-theme", "by-author")}
_WRITTEN = {"topic": ("scores", "assignments", "posts", "claims", "stories", "sources", "alerts", "rejected")}
_HALVES = ("relevance", "truth")
_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

POSTS = Metric(
    "claimstream_posts_total",
    "counter",
    "Posts and other messages read from the input topic",
    {"outcome": ("accepted", "deleted", "private", "ignored", "rejected")},
)
VERDICTS = Metric("claimstream_verdicts_total", "counter", "Verdicts read", {"outcome": ("accepted", "rejected")})
CORRECTIONS = Metric(
    "claimstream_corrections_total", "counter", "Corrections read", {"outcome": ("accepted", "rejected")}
)
UNSEEN_TRUSTED = Metric(
    "claimstream_unseen_trusted_sources", "gauge", "Entries of `trusted` that have matched no source on this worker"
)
READER_ON = Metric("claimstream_reader_on", "gauge", "1 once this worker's reader has its models")
READER_BACKLOG = Metric(
    "claimstream_reader_backlog",
    "gauge",
    "Questions for the reader; a pressing one holds up a status",
    {"kind": ("pressing", "other")},
)
ANSWERS = Metric("claimstream_reader_answers_total", "counter", "Questions that this worker's reader has answered")
PUBLISHED = Metric("claimstream_published_records_total", "counter", "Records and tombstones published", _WRITTEN)
OVERSIZED = Metric("claimstream_oversized_records_total", "counter", "Records left out as too large for Kafka")
LAG = Metric(
    "claimstream_lag_records",
    "gauge",
    "Records waiting in this worker's partitions; an internal topic's record holds many posts",
    _READ,
)
LOST = Metric("claimstream_lost_offsets_total", "counter", "Offsets that Kafka removed before they were read", _READ)
LATENCY = Metric(
    "claimstream_latency_seconds",
    "histogram",
    "From a post's Kafka timestamp until its result is stored; for a claim, of the oldest post in each refresh",
    {"result": ("score", "assignment", "claim")},
    _SECONDS,
)
RESULT_AGE = Metric(
    "claimstream_result_age_seconds", "gauge", "Time since the last record was published, or since the start", _WRITTEN
)
EVENT_TIME = Metric("claimstream_event_time_seconds", "gauge", "The event clock, as a Unix time; 0 until it is set")
CLOCK_MOVES = Metric(
    "claimstream_clock_moves_total",
    "counter",
    "Times that the event clock jumped by more than a window, or fell back",
    {"kind": ("jump", "fall")},
)
WINDOW = Metric(
    "claimstream_window_items", "gauge", "What this worker's windows hold", {"kind": ("posts", "claims", "sources")}
)
REFRESH_TIME = Metric(
    "claimstream_em_duration_seconds", "histogram", "Time to estimate one theme's window", buckets=_SECONDS
)
EM_ITERATIONS = Metric(
    "claimstream_em_iterations", "histogram", "Iterations of one EM run", {"half": _HALVES}, (1, 2, 4, 8, 16, 32, 64)
)
EM_RUNS = Metric("claimstream_em_runs_total", "counter", "EM runs", {"half": _HALVES, "converged": ("true", "false")})
CREDIBILITY = Metric(
    "claimstream_credibility_score", "histogram", "Credibility scores", buckets=[n / 10 for n in range(1, 11)]
)
MODEL = Metric("claimstream_model_info", "gauge", "The credibility model in use", {"model": ()})
RELOADS = Metric(
    "claimstream_reloads_total",
    "counter",
    "Changes to the themes or the model that were found while running",
    {"subject": ("themes", "model"), "outcome": ("applied", "refused")},
)
CHECKPOINT_AGE = Metric(
    "claimstream_checkpoint_age_seconds", "gauge", "Age of the oldest change that no checkpoint holds; 0 if none"
)
CHECKPOINT_BYTES = Metric("claimstream_checkpoint_bytes", "gauge", "Stored size of the latest checkpoints")
CHECKPOINT_TIME = Metric(
    "claimstream_checkpoint_duration_seconds", "histogram", "Time to write one partition's checkpoint", buckets=_SECONDS
)
RECOVERY_TIME = Metric("claimstream_recovery_seconds", "gauge", "Time from the last assignment until it was recovered")
PARTITIONS = Metric("claimstream_assigned_partitions", "gauge", "Partitions that this worker holds", _READ)
REBALANCES = Metric("claimstream_rebalances_total", "counter", "Assignments received from the consumer group")
FENCED = Metric("claimstream_fenced_total", "counter", "Partitions dropped because another worker had taken them over")
HEALTHY = Metric("claimstream_healthy", "gauge", "1 while /healthz passes")
READY = Metric("claimstream_ready", "gauge", "1 while /readyz passes")


_last_published = dict.fromkeys(_WRITTEN["topic"], time.monotonic())


def count_published(batches: Iterable[tuple[str, int, Any]]) -> None:
    """Count the `streams.kafka.sender.Packed` batches that went to public topics."""
    for topic, _, batch in batches:
        if topic in _last_published:
            PUBLISHED.add(batch.record_count(), topic)
            _last_published[topic] = time.monotonic()


def observe_latency(sent_ms: NDArray[np.int64], result: str) -> None:
    LATENCY.observe(np.maximum(time.time() - sent_ms / 1000, 0), result)


class _Declared(Collector):
    def collect(self) -> Iterator[Any]:
        for topic, at in _last_published.items():
            RESULT_AGE.set(time.monotonic() - at, topic)
        return (metric.family() for metric in METRICS)


_registry = CollectorRegistry()
_registry.register(_Declared())
ProcessCollector(registry=_registry)


def exposition() -> bytes:
    """The declared metrics and the standard `process_*` ones, in Prometheus's text format."""
    return generate_latest(_registry)
