"""The demo's worker, desk and replay: each a `claimstream` command of its own, as in production."""

import os
import sys
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

import msgspec
from prometheus_client.parser import text_string_to_metric_families

from claimstream.models.errors import InputError
from claimstream.streams.broker.node import HOST, checked_port, free_port
from claimstream.streams.broker.tether import Tethered
from claimstream.streams.desk.listing import Listing
from claimstream.streams.desk.settings import DeskSettings
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.kafka.metrics import PUBLISHED
from claimstream.streams.terminal.settings import declared

_READY_TIMEOUT_S = 600  # the first start compiles the kernels


class _ClaimList(msgspec.Struct):
    claims: list[Listing]


class Service:
    """Its processes are killed when `stack` closes: their data is about to be thrown away."""

    def __init__(self, broker: str, settings: AnalysisSettings, folder: Path, stack: ExitStack) -> None:
        self._broker, self._folder, self._stack = broker, folder, stack
        self._children: dict[str, Tethered] = {}
        self._worker_port = free_port()
        try:
            self._desk_port = checked_port(DeskSettings().desk_port)
        except InputError:
            self._desk_port = free_port()
        self.desk_address = f"http://{HOST}:{self._desk_port}/"
        config = folder / "settings.toml"
        config.write_bytes(msgspec.toml.encode(_settings_table(settings)))
        self._start("worker", "--web-port", self._worker_port, "--partitions", 1, "--config", config)
        self._start("desk", "--desk-port", self._desk_port, "--archive", folder / "archive.sqlite")

    def await_ready(self) -> None:
        deadline = time.monotonic() + _READY_TIMEOUT_S
        for name, port in (("worker", self._worker_port), ("desk", self._desk_port)):
            while _get(port, "/readyz") is None:
                self.check()
                if time.monotonic() > deadline:
                    raise InputError(f"the {name} was not ready in {_READY_TIMEOUT_S} s: {self._last_words(name)}")
                time.sleep(0.2)

    def replay(self, posts: Path, rate: int) -> None:
        self._start("produce", posts, "--rate", rate)

    @property
    def replaying(self) -> bool:
        return self._children["produce"].running

    def check(self) -> None:
        """Raise InputError if a process has failed."""
        for name, child in self._children.items():
            if not child.running and (child.process.returncode or name != "produce"):
                raise InputError(f"`{name}` stopped with status {child.process.returncode}: {self._last_words(name)}")

    def scored(self) -> int | None:
        """How many scores the worker has published; None if it did not answer."""
        for family in text_string_to_metric_families((_get(self._worker_port, "/metrics") or b"").decode()):
            for sample in family.samples:
                if sample.name == PUBLISHED.name and sample.labels == {"topic": "scores"}:
                    return int(sample.value)
        return None

    def top_claims(self, count: int) -> list[Listing] | None:
        body = _get(self._desk_port, f"/api/claims?limit={count}")
        return None if body is None else msgspec.json.decode(body, type=_ClaimList).claims

    def _start(self, name: str, *arguments: object) -> None:
        command = [sys.executable, "-P", "-m", "claimstream", name, "--broker", self._broker, *map(str, arguments)]
        # The user's variables may describe a real cluster, with its topics and passwords.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("CLAIMSTREAM_")}
        self._children[name] = child = Tethered(command, self._folder / f"{name}.log", env=environment)
        self._stack.callback(child.kill)

    def _last_words(self, name: str) -> str:
        return (self._children[name].log.read_text(errors="replace").splitlines() or ["it said nothing"])[-1][:500]


def _get(port: int, path: str) -> bytes | None:
    with suppress(OSError, HTTPException), closing(HTTPConnection(HOST, port, timeout=5)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.read() if response.status == 200 else None
    return None


def _settings_table(settings: AnalysisSettings) -> dict[str, Any]:
    """The settings as a TOML file would give them."""
    table: dict[str, Any] = {}
    for field, name, _ in declared(settings):
        if (value := getattr(settings, field)) is not None:
            table[name] = f"{value // 1000}.{value % 1000:03}s" if field.endswith("_ms") else value
    table["themes"] = {theme.name: theme for theme in settings.themes}
    return msgspec.to_builtins(table, enc_hook=str)  # type: ignore[no-any-return]
