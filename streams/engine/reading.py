"""Reading for files: the engine asks and the reader answers in turns, at fixed points and on a budget."""

import logging
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from claimstream.models.inquiry.questions import answer
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.recollections import Suspicions
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.theme_state import Step
from claimstream.streams.terminal.progress import progress

if TYPE_CHECKING:
    from claimstream.models.reading.reader import Reader

log = logging.getLogger(__name__)

# In pairs, for each theme. What is not spent is saved, up to a limit, so the cost does not grow with a firehose.
_AT_FIRST, _A_POST, _MOST_SAVED = 1500.0, 0.025, 3000.0
_TURNS = 12
_LEAST_TURN = 100.0


def open_reader(settings: AnalysisSettings, warn: Callable[[str], None] = log.warning) -> "Reader | None":
    """None if reading is off, or its models cannot be had, which `warn` is told."""
    if not settings.reads:
        return None
    from claimstream.models.reading.reader import load_reader
    from claimstream.models.reading.store import ModelsUnavailable

    try:
        return load_reader(settings.encoder, settings.reader_models)
    except ModelsUnavailable as error:
        warn(f"Going on as with --reading off, so no claim will be likely true or false: {error}")
        return None


class BudgetedReader:
    def __init__(self, reader: "Reader", claims: ClaimsStage, warn: Callable[[str], None] = log.warning) -> None:
        """Raises InputError if a file of fact-checks cannot be read. `warn` is told of each bad entry."""
        from claimstream.streams.factchecks import open_memory

        self._reader, self._claims, self.memory = reader, claims, open_memory(claims.settings, reader, warn)
        self._accounts: dict[str, tuple[float, int]] = {}  # by theme: what is saved, and the posts that paid for it

    def read(self, theme: str) -> Iterator[Step]:
        """Answers raise new questions, which may be more pressing than the rest. So each turn spends only a part."""
        saved, paid = self._accounts.get(theme, (_AT_FIRST, 0))
        posts = int(self._claims.themes[theme].window.counts["serial"])
        saved = min(saved + _A_POST * (posts - paid), _MOST_SAVED)
        with progress("Weighing claims", saved) as advance:
            for turn in range(_TURNS):
                allowance, questions = min(saved, max(saved / min(4, _TURNS - turn), _LEAST_TURN)), []
                for question in self._claims.agenda(theme).questions():
                    if (allowance := allowance - question.subject.cost) < 0:
                        break
                    questions.append(question)
                if not questions:
                    break
                saved -= (cost := sum(question.subject.cost for question in questions))
                yield self._claims.hear(theme, answer(self._reader, questions))
                advance(cost)
        self._accounts[theme] = saved, posts

    def recall(self, theme: str, most: int | None = None) -> None:
        """Match every checkable claim against the memory, or only the suspects and so many more."""
        news = self._claims.judged()
        self.memory.remove(id_ for id_, check in news if not check)
        self.memory.put(check for _, check in news if check)
        if not (self.memory.edition or self._claims.themes[theme].recollections.found):
            return
        agenda = self._claims.themes[theme].recall_agenda(self.memory.edition)
        if most is not None:
            agenda.put_suspects_first(Suspicions(), self.memory)
            most += agenda.urgent
        questions, answers = islice(agenda.questions(), most), []
        with progress("Matching claims", min(len(agenda), most or len(agenda))) as advance:
            for question in questions:
                answers += answer(self._reader, [question], self.memory)
                advance(1)
        self._claims.hear(theme, answers)
