"""Checking a pasted text: its credibility, the claims that say the same, and its precedents.

The models are imported and loaded by the first check, so that a desk where nobody checks stays small.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import asdict

from claimstream.models.errors import InputError
from claimstream.models.memory.checks import Check
from claimstream.models.post import Post
from claimstream.streams.desk.listing import Listing
from claimstream.streams.desk.queries import Refused
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.kafka.settings import KafkaSettings

if TYPE_CHECKING:
    from claimstream.models.credibility.model import Model
    from claimstream.models.memory.memory import Memory
    from claimstream.models.reading.reader import Reader
    from claimstream.streams.kafka.memory_feed import MemoryFeed

T = TypeVar("T")
Answer = dict[str, Any]

log = logging.getLogger(__name__)

_PATIENCE_S = 5  # for the memory to fill, once
_UNREAD_CLAIMS = 5


class Checker:
    """With `kafka` its memory follows the service's topics. Without, it has the settings' files and given verdicts."""

    def __init__(self, settings: AnalysisSettings, kafka: KafkaSettings | None) -> None:
        self._settings, self._kafka = settings, kafka
        self.needs_verdicts = settings.reads and not kafka
        self._thread = ThreadPoolExecutor(1, "check")  # so that checks take one core at most, and load the models once
        self._feed: MemoryFeed | None = None
        self._following: asyncio.Task[None] | None = None
        self._loading: threading.Thread | None = None
        self._verdicts: set[Check] = set()
        self._problems: list[str] = []
        self._wait_until = 0.0
        for path in () if kafka else settings.fact_checks:
            path.stat()  # a mistyped name is refused at the start

    async def check(self, text: str, alike: Sequence[Listing], verdicts: Sequence[Check]) -> Answer:
        """`alike` are claims that share words with the text. Raises Refused if `model` cannot be loaded."""
        memory = await self._on_thread(lambda: self._memory)
        if memory is not None and not self._wait_until:
            self._wait_until = time.monotonic() + _PATIENCE_S
            self._start_filling(memory)
        while self._is_filling() and time.monotonic() < self._wait_until:
            await asyncio.sleep(0.05)
        return await self._on_thread(lambda: self._answer(text, alike, verdicts))

    async def _on_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    @cached_property
    def _model(self) -> "Model":
        from claimstream.streams.training.model_files import load_model

        try:
            return load_model(self._settings.model)
        except (InputError, OSError) as error:
            log.warning("Cannot load the model: %s", error)
            raise Refused(503, "The credibility model cannot be loaded. The desk's log has the cause.") from None

    @cached_property
    def _reader(self) -> "Reader | None":
        from claimstream.streams.engine.reading import open_reader

        return open_reader(self._settings)

    @cached_property
    def _memory(self) -> "Memory | None":
        from claimstream.streams.factchecks.loading import empty_memory

        return empty_memory(self._reader) if self._reader else None

    def _start_filling(self, memory: "Memory") -> None:
        from claimstream.streams.factchecks import read_files
        from claimstream.streams.kafka.memory_feed import MemoryFeed

        def load() -> None:
            for path in self._settings.fact_checks:
                try:
                    memory.put(read_files([path], log.warning))
                except (InputError, OSError) as error:
                    log.warning("Cannot load the fact-checks: %s", error)
                    self._problems.append(f"{path.name} could not be read. The desk's log has the cause.")

        if self._kafka:
            self._feed = MemoryFeed(self._kafka, memory)
            self._following = asyncio.create_task(self._feed.follow())
        else:
            self._loading = threading.Thread(target=load, daemon=True)
            self._loading.start()

    def _is_filling(self) -> bool:
        return not self._feed.caught_up if self._feed else bool(self._loading and self._loading.is_alive())

    def _answer(self, text: str, alike: Sequence[Listing], verdicts: Sequence[Check]) -> Answer:
        from claimstream.models.memory.recall import recall
        from claimstream.models.statements.checkable import checkable
        from claimstream.streams.engine.lone_post import score_alone
        from claimstream.streams.engine.notes import as_precedent
        from claimstream.streams.formats.fields import hashtags_in, links_in

        post = Post("text", text, hashtags=hashtags_in(text), urls=links_in(text))
        score = score_alone(self._model, post, self._settings.window_ms)
        answer = {"credibility": score.credibility, "reasons": score.reasons}
        answer["checkable"] = round(float(checkable([text])[0]), 4)
        if not self._reader or self._memory is None:
            cause = "The reader's models could not be had" if self._settings.reads else "Reading is off"
            note = f"{cause}, so no precedents were searched, and these claims only share words with the text."
            claims = [asdict(claim) | {"match": None, "relation": None} for claim in alike[:_UNREAD_CLAIMS]]
            return answer | {"claims": claims, "precedents": [], "reading": False, "remembered": None, "notes": [note]}
        if self.needs_verdicts:
            self._memory.remove(check.id for check in self._verdicts.difference(verdicts))
            self._memory.put(set(verdicts) - self._verdicts)
            self._verdicts = set(verdicts)
        notes = self._cautions(self._memory)  # first: the search then covers all that they speak of
        if not self._reader.can_read([text])[0]:
            notes.append("The reader knows only English, so it cannot say whether this text agrees with a match.")
        precedents = list(map(as_precedent, recall(self._reader, self._memory, text)))
        found = {"claims": _same_claims(self._reader, text, alike), "precedents": precedents}
        return answer | found | {"reading": True, "remembered": len(self._memory), "notes": notes}

    def _cautions(self, memory: "Memory") -> list[str]:
        if self._feed and self._feed.problem:
            return ["The desk cannot reach the fact-checks and verdicts in Kafka, so some may be missing."]
        if self._is_filling():
            return [f"Fact-checks are still loading: only {len(memory):,} were searched."]
        if not (self._kafka or self._settings.fact_checks):
            return ["Only verdicts were searched: this desk was started without --fact-checks."]
        return [*self._problems] or ([] if len(memory) else ["There are no fact-checks or verdicts to search yet."])


def _same_claims(reader: "Reader", text: str, alike: Sequence[Listing]) -> list[Answer]:
    """They are matched as verdicts would be, in a memory of their own."""
    from claimstream.models.memory.memory import Memory
    from claimstream.models.memory.recall import recall
    from claimstream.streams.engine.notes import as_precedent

    memory, by_id = Memory(reader), {claim.claim_id: claim for claim in alike}
    memory.put(Check(claim.claim_id, claim.statement or claim.text or "") for claim in alike)
    return [
        asdict(by_id[one.id]) | {"match": one.match, "relation": one.relation}
        for one in map(as_precedent, recall(reader, memory, text))
    ]
