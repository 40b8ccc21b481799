"""The engine behind a desk on a folder of results. It carries on from the state that `run` left there."""

import logging
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from claimstream.models.compiled import from_array, to_array
from claimstream.models.errors import InputError
from claimstream.models.window.spool import release_pages
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.reading import BudgetedReader, open_reader
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.themes import Theme
from claimstream.streams.engine.upgrade import adopt_claims
from claimstream.streams.records import Claim, Correction, Verdict
from claimstream.streams.results.outputs import Keyed, refreshed

log = logging.getLogger(__name__)

STATE = "state.npz"
_FORMAT, _ABOUT = 1, "#run"
_MOST_RECALLED = 100  # of a theme's largest claims, beside those worded like a verdict: the next event waits for them


class _Run(msgspec.Struct):
    format: int
    window_ms: int
    window_posts: int
    method: str
    trusted: tuple[str, ...]
    reading: bool
    encoder: str
    verdicts: Sequence[Verdict]


def save_state(file: IO[bytes], verdicts: Sequence[Verdict], stage: ClaimsStage) -> None:
    chosen = stage.settings
    sizes = chosen.window_ms, chosen.window_posts
    run = _Run(_FORMAT, *sizes, chosen.method, chosen.trusted, stage.reading, chosen.encoder, verdicts)
    arrays = {name: array for name, array in stage.state().items() if "/matcher/" not in name}  # no post will come
    with zipfile.ZipFile(file, "w") as archive:  # as `np.savez`, which would leave all that is spooled in memory
        for name, array in (arrays | {_ABOUT: to_array(run)}).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
            release_pages()


class LocalEngine:
    """It never changes the folder. The same events in the same order always give the same claims.

    `settings` only say whether it may use the reader, and where its models are.
    """

    def __init__(self, folder: Path, settings: AnalysisSettings | None = None) -> None:
        self._folder, self._settings, self._run = folder, settings or AnalysisSettings(), None
        if (folder / STATE).is_file():
            with np.load(folder / STATE) as stored:
                self._run = from_array(stored[_ABOUT], _Run)
            if self._run.format > _FORMAT:
                raise InputError(f"{folder / STATE} is from a later release of claimstream: upgrade it")
        self.given: Sequence[Verdict] = self._run.verdicts if self._run else ()
        """The verdicts that `run` was given, which have had their effect."""

    @cached_property
    def _stage(self) -> ClaimsStage:
        if not (run := self._run):
            return self._adopted()
        own = AnalysisSettings(run.window_ms, run.window_posts, run.method, trusted=run.trusted, encoder=run.encoder)
        settings = replace(own, reading=self._settings.reading, reader_models=self._settings.reader_models)
        stage = ClaimsStage(settings, epoch=1, reading=run.reading)
        with np.load(self._folder / STATE) as stored:
            stage.restore(dict(stored))
        return stage

    def _adopted(self) -> ClaimsStage:
        """Without a state, as from release 0.1, every claim is like one that has left the window."""
        claims = msgspec.json.Decoder(Claim).decode_lines((self._folder / "claims.jsonl").read_bytes())
        stage = ClaimsStage(AnalysisSettings(), epoch=1)
        for name in {claim.theme for claim in claims}:
            adopt_claims(stage.theme(Theme(name)), [claim for claim in claims if claim.theme == name])
        for verdict in filter(None, (claim.verdict for claim in claims)):
            stage.apply_verdict(verdict)
        return stage

    @cached_property
    def _reader(self) -> BudgetedReader | None:
        """Its memory has the verdicts, and those fact-checks that claims cite: no other could match now."""
        if not (reader := self._stage.reading and open_reader(self._stage.settings)):
            return None
        budgeted = BudgetedReader(reader, self._stage)
        found = (found for state in self._stage.themes.values() for found in state.recollections.found.values())
        budgeted.memory.put(one.check for some in found for one in some.recalled if not one.check.claim_id)
        budgeted.memory.put(filter(None, (one.as_check() for one in self._stage.ledger.waiting())))
        self._stage.ledger.republish()
        return budgeted

    def apply(self, events: Sequence[Verdict | Correction]) -> Iterator[tuple[str, Keyed]]:
        """The records that change, under the names of their outputs. It blocks, at first while it loads the state.

        What follows for other claims, by way of the reader, comes last.
        """
        if not events:
            return
        for event in events:
            if isinstance(event, Verdict):
                yield from (("assignments", step.assignments) for step in self._stage.apply_verdict(event))
            else:
                step, outcome = self._stage.correct(event)
                yield from (("assignments", step.assignments), ("outcomes", [(event.correction_id, outcome)]))
        yield from self._refresh()
        if any(isinstance(event, Verdict) or event.action in ("reword", "undo") for event in events) and self._reader:
            for theme in self._stage.themes:
                self._reader.recall(theme, _MOST_RECALLED)
            yield from self._refresh()

    def _refresh(self) -> Iterator[tuple[str, Keyed]]:
        while stale := self._stage.stale():
            refresh = self._stage.begin_refresh(stale[0])
            refresh.run()
            yield from refreshed(refresh)
            refresh.finish()
