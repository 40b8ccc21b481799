"""The themes and the model, which a running worker takes up again when their files change."""

import dataclasses
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from claimstream.models.errors import InputError
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.themes import ThemeRouter
from claimstream.streams.kafka import metrics
from claimstream.streams.training.model_files import load_model, load_stance

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory

log = logging.getLogger(__name__)

_LIVE = ("themes", "keywords", "model")


def _signature(*paths: Path) -> list[object]:
    """Changes when one of the files does, also through a link, as Kubernetes replaces a mounted file."""
    try:
        return [(path, (stat := path.stat()).st_ino, stat.st_mtime_ns, stat.st_size) for path in paths]
    except OSError:
        return []


class LiveAnalysis:
    """Agents read `router`, `model` and `stance` for each batch. A change that cannot be used is only logged."""

    def __init__(self, read_settings: Callable[[], AnalysisSettings], config: Path | None) -> None:
        self._read_settings, self._config = read_settings, config
        self._config_seen = self._config_signature()
        self.settings = read_settings()
        self.router = ThemeRouter(self.settings.active_themes())
        self.reading = self.settings.reads  # until the reader finds that it has no models
        self.memory: Callable[[], Memory | None] = lambda: None
        """The reader's, once it has been read from its topics."""
        self._model_seen = self._model_signature()
        self.model, self.stance = load_model(self.settings.model), load_stance(self.settings.model)
        metrics.MODEL.name_only(self.model.name)

    def _config_signature(self) -> list[object]:
        return _signature(self._config) if self._config else []

    def _model_signature(self) -> list[object]:
        folder = self.settings.model
        return [folder, *_signature(*sorted(folder.glob("[!.]*")))] if folder else []

    def check(self) -> None:
        """Blocks while it reads the files."""
        if (signature := self._config_signature()) != self._config_seen:
            self._config_seen = signature
            self._reload("themes", self._reload_themes)
        if (signature := self._model_signature()) != self._model_seen:
            self._model_seen = signature
            self._reload("model", self._reload_model)

    def _reload(self, subject: str, reload: Callable[[], bool]) -> None:
        try:
            metrics.RELOADS.add(reload(), subject, "applied")
        except (InputError, OSError) as error:
            log.error("a change was refused", extra={"subject": subject, "cause": str(error)})
            metrics.RELOADS.add(1, subject, "refused")

    def _reload_themes(self) -> bool:
        read = self._read_settings()
        self.settings = dataclasses.replace(self.settings, **{name: getattr(read, name) for name in _LIVE})
        if self.settings != read:
            log.warning("only themes, keywords and the model change while running: restart for the other settings")
        if read.active_themes() == self.router.themes:
            return False
        self.router = ThemeRouter(read.active_themes())
        log.info("themes changed", extra={"themes": [theme.name for theme in self.router.themes]})
        return True

    def _reload_model(self) -> bool:
        model, stance = load_model(self.settings.model), load_stance(self.settings.model)
        if (model.name, stance.checksum) == (self.model.name, self.stance.checksum):
            return False
        self.model, self.stance = model, stance
        metrics.MODEL.name_only(model.name)
        log.info("model changed", extra={"model": model.name, "stance": stance.checksum})
        return True
