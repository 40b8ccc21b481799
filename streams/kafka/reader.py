"""The reader agent, and the claims agent's side of their exchange.

Questions are spread over the partitions of their topic, so every worker answers a share. They need no offsets: one that
is lost is asked again. The answers go into the theme's own log, so that a replay runs no model.
"""

import asyncio
import time
from typing import TYPE_CHECKING

from claimstream.models.inquiry.agenda import Agenda
from claimstream.models.inquiry.questions import Answer, Question, Subject, answer
from claimstream.models.window.logbook import now_ms
from claimstream.streams.engine.reading import open_reader
from claimstream.streams.engine.recollections import RecallAgenda
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.factchecks.loading import empty_memory
from claimstream.streams.kafka import metrics, parcels
from claimstream.streams.kafka.clients import persist
from claimstream.streams.kafka.fetches import Fetch, Group, Place
from claimstream.streams.kafka.memory_feed import MemoryFeed
from claimstream.streams.kafka.parcels import Answers, Questions
from claimstream.streams.kafka.partitioning import theme_partition
from claimstream.streams.kafka.priority import idle_thread
from claimstream.streams.kafka.reloading import LiveAnalysis
from claimstream.streams.kafka.sender import Sender
from claimstream.streams.kafka.settings import KafkaSettings

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory
    from claimstream.models.reading.reader import Reader

_PATIENCE_S = 20  # after this a question is not answered, but asked again
_SAVED_S = 10  # of its budget that a theme may save up
_QUESTIONS_A_RECORD = 25


class Inquiry:
    """What one theme has asked of one kind, within its budget."""

    def __init__(self, pairs_a_second: int) -> None:
        self._rate, self._saved, self._saved_at = pairs_a_second, float(pairs_a_second), time.monotonic()
        self._asked: dict[Subject, float] = {}
        self.backlog = self.pressing = 0

    def ask(self, theme: str, agenda: Agenda | RecallAgenda) -> list[bytes]:
        """The records of the next questions. A pressing one may borrow from the budget."""
        now, most = time.monotonic(), _SAVED_S * self._rate
        self._saved, self._saved_at = min(self._saved + self._rate * (now - self._saved_at), most), now
        self._asked = {subject: at for subject, at in self._asked.copy().items() if now - at < _PATIENCE_S}
        self.backlog, self.pressing = len(agenda), agenda.pressing
        unanswered, questions = sum(subject.cost for subject in self._asked), list[Question]()
        for n, question in enumerate(agenda.questions()):
            pressing, cost = n < agenda.pressing, question.subject.cost
            if self._saved < (cost - most if pressing else cost) or unanswered > most * (2 if pressing else 1):
                break
            if question.subject not in self._asked:
                questions.append(question)
                self._asked[question.subject], self._saved, unanswered = now, self._saved - cost, unanswered + cost
        starts = range(0, len(questions), _QUESTIONS_A_RECORD)
        return [parcels.encode(Questions(theme, questions[n : n + _QUESTIONS_A_RECORD])) for n in starts]

    def ask_again(self) -> None:
        """A rebalance has dropped the questions that were waiting."""
        self._asked = {}

    def answered(self, answers: list[Answer]) -> None:
        for one in answers:
            self._asked.pop(one.subject, None)


class Inquiries:
    """A theme's questions. Reading and recalling have a budget each, so that neither holds up the other."""

    def __init__(self, pairs_a_second: int) -> None:
        self._both = self._reading, self._recalling = Inquiry(pairs_a_second), Inquiry(pairs_a_second)
        self.edition: int | None = None  # of the memory, when it last asked

    @property
    def backlog(self) -> int:
        return sum(inquiry.backlog for inquiry in self._both)

    @property
    def pressing(self) -> int:
        return sum(inquiry.pressing for inquiry in self._both)

    def ask(self, refresh: Refresh, edition: int | None) -> list[bytes]:
        self.edition = edition
        recalls = [] if edition is None else self._recalling.ask(refresh.theme, refresh.recall_agenda(edition))
        return recalls + self._reading.ask(refresh.theme, refresh.agenda())

    def ask_again(self) -> None:
        for inquiry in self._both:
            inquiry.ask_again()

    def answered(self, answers: list[Answer]) -> None:
        for inquiry in self._both:
            inquiry.answered(answers)


class ReaderAgent:
    topics: tuple[str, ...] = ("questions",)

    def __init__(self, kafka: KafkaSettings, live: LiveAnalysis) -> None:
        self._kafka, self._live = kafka, live
        self._thread = idle_thread("reader")
        self._reader: Reader | None = None
        self._feed: MemoryFeed | None = None
        self._offsets: dict[Place, int] = {}

    async def start(self) -> None:
        """The first time it downloads the models. Posts are analysed meanwhile. Then it follows the memory's topics."""
        if self._live.reading:
            self._sender = await persist(lambda: Sender.open(self._kafka, ["by-theme"]))
            self._reader = await asyncio.to_thread(open_reader, self._live.settings)
            self._live.reading = self._reader is not None
        metrics.READER_ON.set(self._live.reading)
        if self._reader:
            self._feed = MemoryFeed(self._kafka, await asyncio.to_thread(empty_memory, self._reader))
            self._live.edition = lambda: None if self._memory is None else self._memory.edition
            await self._feed.follow()

    @property
    def _memory(self) -> "Memory | None":
        """An answer from a part of it would take the rest for retracted."""
        return self._feed.memory if self._feed and self._feed.caught_up else None

    async def assign(self, places: set[Place], group: Group) -> None:
        self._offsets = {place: end for place, end in (await group.end_offsets(self.topics)).items() if place in places}

    def hand_over(self) -> None:
        self._offsets = {}

    def wanted(self) -> dict[Place, int]:
        return self._offsets.copy() if self._reader else {}

    async def handle(self, fetches: list[Fetch]) -> None:
        records = []
        for fetch in fetches:
            if self._offsets.get(fetch.place) == fetch.start:
                self._offsets[fetch.place] = fetch.end
                records += fetch.records
        for record in sorted(records, key=lambda record: record.timestamp):
            asked, timely = parcels.decode(record.value), now_ms() - record.timestamp < 1000 * _PATIENCE_S
            if self._reader and self._offsets and timely and isinstance(asked, Questions):
                answers = await asyncio.get_running_loop().run_in_executor(
                    self._thread, answer, self._reader, asked.questions, self._memory
                )
                partition = theme_partition(asked.theme, self._sender.partitions["by-theme"])
                await self._sender.send("by-theme", None, [parcels.encode(Answers(asked.theme, answers))], partition)
                metrics.ANSWERS.add(len(answers))
