"""The claims agent's side of reading: what a theme asks, within its budget."""

import time
from typing import TYPE_CHECKING

from claimstream.models.inquiry.agenda import Agenda
from claimstream.models.inquiry.questions import Answer, Question, Subject
from claimstream.streams.engine.recollections import RecallAgenda, Suspicions
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.kafka import parcels
from claimstream.streams.kafka.parcels import Questions

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory

PATIENCE_S = 20  # after this a question is not answered, but asked again
_SAVED_S = 10  # of its budget that a theme may save up
_QUESTIONS_A_RECORD = 16


class Inquiry:
    """What one theme has asked of one kind, within its budget."""

    def __init__(self, pairs_a_second: int) -> None:
        self._rate, self._saved, self._saved_at = pairs_a_second, float(pairs_a_second), time.monotonic()
        self._asked: dict[Subject, float] = {}
        self.backlog = self.pressing = 0

    def ask(self, theme: str, agenda: Agenda | RecallAgenda) -> list[bytes]:
        """The records of the next questions. A pressing one may borrow from the budget, and an urgent one more."""
        now, most = time.monotonic(), _SAVED_S * self._rate
        self._saved, self._saved_at = min(self._saved + self._rate * (now - self._saved_at), most), now
        self._asked = {subject: at for subject, at in self._asked.copy().items() if now - at < PATIENCE_S}
        self.backlog, self.pressing = len(agenda), agenda.pressing
        unanswered, questions = sum(subject.cost for subject in self._asked), (list[Question](), list[Question]())
        for n, question in enumerate(agenda.questions()):
            loan, cost = most * ((n < agenda.pressing) + (n < agenda.urgent)), question.subject.cost
            if self._saved < cost - loan or unanswered > most + loan:
                break
            if question.subject not in self._asked:
                questions[n >= agenda.urgent].append(question)
                self._asked[question.subject], self._saved, unanswered = now, self._saved - cost, unanswered + cost
        return [
            parcels.encode(Questions(theme, some[n : n + _QUESTIONS_A_RECORD], urgent))
            for some, urgent in zip(questions, (True, False), strict=True)
            for n in range(0, len(some), _QUESTIONS_A_RECORD)
        ]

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
        self._suspicions = Suspicions()
        self.edition: int | None = None  # of the memory, when it last asked

    @property
    def backlog(self) -> int:
        return sum(inquiry.backlog for inquiry in self._both)

    @property
    def pressing(self) -> int:
        return sum(inquiry.pressing for inquiry in self._both)

    def ask(self, refresh: Refresh, memory: "Memory | None") -> list[bytes]:
        recalls, self.edition = [], None if memory is None else memory.edition
        if memory is not None:
            agenda = refresh.recall_agenda(self.edition or 0)
            agenda.put_suspects_first(self._suspicions, memory)
            recalls = self._recalling.ask(refresh.theme, agenda)
        return recalls + self._reading.ask(refresh.theme, refresh.agenda())

    def ask_again(self) -> None:
        for inquiry in self._both:
            inquiry.ask_again()

    def answered(self, answers: list[Answer]) -> None:
        for inquiry in self._both:
            inquiry.answered(answers)
