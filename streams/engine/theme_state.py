"""All that is kept of one theme, and the events of the log that change it."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from claimstream.models.batch import UNDATED, Batch, Scored
from claimstream.models.claims.admission import Parts, admit
from claimstream.models.claims.arrivals import Arrivals, read_arrivals, store_strings
from claimstream.models.claims.assessment import Assessment
from claimstream.models.claims.past_posts import PastPosts, add_scores, take_back
from claimstream.models.claims.reviser import Reviser
from claimstream.models.claims.survey import Survey
from claimstream.models.compiled import Array, State, from_array, prefixed, to_array, under
from claimstream.models.inquiry.agenda import Agenda
from claimstream.models.inquiry.answers import Hearing
from claimstream.models.inquiry.meanings import Meanings
from claimstream.models.inquiry.questions import Answer, Purpose
from claimstream.models.keys import NO_KEY
from claimstream.models.matching.lexicon import lexicon
from claimstream.models.matching.matcher import new_matcher
from claimstream.models.matching.statements import STATEMENT
from claimstream.models.post import Post
from claimstream.models.stance.model import StanceModel
from claimstream.models.text.keywords import Keywords
from claimstream.models.threads.removal import seen_rows
from claimstream.models.threads.waiting import ABSENT, Times, Waiting
from claimstream.models.threads.withdrawals import Screened, Withdrawals
from claimstream.models.trust import Trust
from claimstream.models.window import expiry
from claimstream.models.window.tables import Fate
from claimstream.models.window.window import Window
from claimstream.streams.engine.alerts import RaisedAlerts
from claimstream.streams.engine.annotations import Annotations, Known
from claimstream.streams.engine.assignments import assignments
from claimstream.streams.engine.closed_claims import ClosedClaims
from claimstream.streams.engine.columns import Keyed
from claimstream.streams.engine.ledger import Ledger
from claimstream.streams.engine.notes import Notes, Words, annotate
from claimstream.streams.engine.publishing import Published
from claimstream.streams.engine.recollections import RecallAgenda, Recollections
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.themes import Theme
from claimstream.streams.formats.dates import time_ms
from claimstream.streams.records import Assignment

_LATE_POSTS = 1000  # the latest, which are admitted after all if the clock turns out to have been wrong


class Step(NamedTuple):
    """What a stretch of a theme's posts gave. If it `expires`, refresh the theme before asking for the next."""

    theme: str
    assignments: Keyed[Assignment]
    expires: bool = False


class _Part(Protocol):
    def state(self) -> State: ...

    def restore(self, state: State, /) -> None: ...


class ThemeState:
    def __init__(
        self, theme: Theme, settings: AnalysisSettings, stance: StanceModel, trust: Trust, ledger: Ledger
    ) -> None:
        self.theme, self.method, self.stance = theme, settings.method, stance
        self.trust, self.meanings = trust, Meanings()
        self.ledger, self.recollections = ledger, Recollections()
        self.statements: dict[int, str] = {}  # by claim key, as people have reworded them
        self.story_heirs: dict[int, int] = {}  # the keys of the stories that people have merged, and where to
        self.pinned: set[int] = set()  # the keys of the posts that state claims for verdicts
        self.unsettled: set[int] = set()  # the keys of claims whose verdicts or precedents have changed
        self.window = Window(theme.name, settings.window_ms, settings.window_posts)
        self.matcher = new_matcher(settings.method)
        self.memory: State = {}
        self.past_posts, self.closed = PastPosts(), ClosedClaims()
        self.published, self.alerts = Published(), RaisedAlerts()
        self.taken_down: list[str] = []  # sources outside the window whose records are still to be retracted
        self.news, self.refreshed = 0, -1  # events so far, and those that the last refresh had seen
        self._withdrawals, self._waiting = Withdrawals(), Waiting()
        self._late: deque[Post] = deque(maxlen=_LATE_POSTS)
        self._stream_clock_ms = UNDATED

    @property
    def clock_ms(self) -> int:
        """The time of its records, which goes on while the theme is quiet."""
        return max(int(self.window.counts["clock_ms"]), self._stream_clock_ms)

    @property
    def stale(self) -> bool:
        return self.news != self.refreshed or self.closed.has_news

    @property
    def expires(self) -> bool:
        """Whether its next refresh frees what has left. Until then it takes no post."""
        return expiry.is_due(self.window.counts)

    @property
    def empty(self) -> bool:
        return not (self.stale or len(self.window["posts"]) or self.past_posts or self.closed or self.alerts)

    def process(self, batch: Batch, dates: Array, clock: Array, unmatched: Sequence[int]) -> Iterator[Step]:
        """`unmatched` are the positions of the posts that belong to the theme only if their parents do."""
        outside = np.zeros(len(batch), np.bool_)
        if len(unmatched) or self._waiting:
            rows, parent_ms = self.window.post_rows(batch.parents), np.full(len(batch), ABSENT)
            parent_ms[rows >= 0] = self.window["posts"]["time_ms"][rows[rows >= 0]]
            times = Times.of(dates, clock, parent_ms, self.window.counts["window_ms"])
            batch, positions, dates, outside = self._waiting.arrange(batch, dates, unmatched, times)
            clock = clock[positions]
        if len(batch):
            yield from self._admit(batch, self._read(batch, dates, clock, self._withdrawals.screen(batch), outside))

    def withdraw(self, notices: Batch) -> Iterator[Step]:
        """Take deletes and edits, for a theme that gets no more posts."""
        if len(notices):
            undated = np.full(len(notices), UNDATED)
            yield from self._admit(
                notices, self._read(notices, undated, undated, self._withdrawals.screen(notices), True)
            )

    def _read(self, batch: Batch, dates: Array, clock: Array, screened: Screened, outside: Array | bool) -> Arrivals:
        phrases = (*self.theme.keywords, *(f"#{tag.lstrip('#')}" for tag in self.theme.hashtags))
        keyword = Keywords(phrases).positions([post.text for post in batch.posts]) if phrases else []
        arrivals = read_arrivals(batch, dates, clock, screened, keyword, self.stance)
        arrivals.posts["outside"] = outside
        self.matcher.prepare(arrivals.posts)
        self.past_posts.recognise(arrivals.posts)
        return arrivals

    def _admit(self, batch: Batch, arrivals: Arrivals) -> Iterator[Step]:
        window, parts, start = self.window, Parts(self.matcher, lexicon(), np.zeros(1, STATEMENT)), 0
        while start < len(batch):
            tables, first_row = window.tables(len(batch) - start), len(window["posts"])
            part = slice(start, admit(tables, parts, arrivals, start))
            store_strings(window, batch)
            late = first_row + np.flatnonzero(window["posts"]["fate"][first_row:] == Fate.LATE)
            self._late += [batch.posts[i] for i in tables.links["arrival"][late[-_LATE_POSTS:]].tolist()]
            keyed = self._withdraw_past(arrivals, part) + self.take_assignments()
            if tombstones := self._notices(batch, arrivals, part):
                keyed = list(dict(keyed + tombstones).items())
            expires, start = self.expires, part.stop
            self.news += 1
            yield Step(self.theme.name, keyed, expires)
            if not expires and start < len(batch):
                yield from self._admit_late()
            if start < len(batch):
                self.past_posts.recognise(arrivals.posts[start:])

    def _admit_late(self) -> Iterator[Step]:
        """The clock has fallen back."""
        clock_ms, late = self.window.counts["clock_ms"], Batch(list(self._late))
        timely = late.created_ms >= clock_ms - self.window.counts["window_ms"]
        self._late = deque(late.take(np.flatnonzero(~timely)).posts, _LATE_POSTS)
        if len(batch := late.take(np.flatnonzero(timely))):
            # Their rows say which of them have been withdrawn since.
            screened = self._withdrawals.screen(batch)._replace(news=np.ones(len(batch), np.bool_))
            yield from self._admit(
                batch, self._read(batch, batch.created_ms, np.full(len(batch), clock_ms), screened, False)
            )

    def take_assignments(self) -> Keyed[Assignment]:
        """Those that are new or have changed since the last call."""
        window, rows = self.window, self.window.take_noted()
        posts, keys = window["posts"].take(rows), window["claims"]["key"]
        gone = posts[posts["fate"] >= Fate.REPLACED]
        self.alerts.withdraw(gone["key"])
        if self.pinned and not self.pinned.isdisjoint(gone["key"].tolist()):
            self.unsettled.update(keys[gone["claim"]].tolist())
        claim_keys = keys[posts["claim"]] if len(keys) else posts["key"]
        return assignments(self.theme.name, posts, window.strings["post_ids"].take(rows), claim_keys)

    def _withdraw_past(self, arrivals: Arrivals, part: slice) -> Keyed[Assignment]:
        keyed: Keyed[Assignment] = []
        for removed in self.past_posts.remove(arrivals, part):
            self.closed.remove_posts(take_back(self.window, removed))
            self.alerts.withdraw(removed.rows["key"])
            keyed += assignments(self.theme.name, removed.rows, removed.ids, removed.rows["claim_key"])
        return keyed

    def _notices(self, batch: Batch, arrivals: Arrivals, part: slice) -> Keyed[Assignment]:
        """A delete gets its tombstone even if the post is unknown here, as an earlier release may have assigned it."""
        rows = part.start + np.flatnonzero(arrivals.posts["deleted"][part] & arrivals.posts["news"][part])
        accounts = rows[batch.keys[rows] == NO_KEY]
        absent = accounts[self.window.source_rows(batch.authors[accounts]) < 0] if len(accounts) else accounts
        self.taken_down += [batch.posts[i].author_id or "" for i in absent.tolist()]
        return [(f"{self.theme.name}/{id_}", None) for i in rows.tolist() if (id_ := batch.posts[i].id)]

    def note_scores(self, scored: Scored) -> None:
        """Scores of posts that the theme has not had are ignored."""
        rows, posts = seen_rows(self.window.tables(), scored.keys), self.window["posts"]
        known = rows >= 0
        posts["credibility"][rows[known]], posts["reasons"][rows[known]] = (
            scored.credibility[known],
            scored.reasons[known],
        )
        late = self.past_posts.take_scores(scored)
        if len(late.claim_keys):
            self.closed.add_scores(add_scores(self.window, late))
        self.news += bool(known.any() or len(late.claim_keys))

    def _not_in_window(self, keys: Collection[int]) -> list[int]:
        wanted = np.fromiter(keys, np.uint64)
        return list(wanted[self.window.claim_rows(wanted) < 0].tolist())

    def settle(self) -> None:
        """Publish what has changed in the notes of the `unsettled` claims. A refresh sees to the open ones."""
        closed, self.unsettled = self.closed.get(self._not_in_window(self.unsettled), survivors=True), set()
        self.news += 1
        judgements, amended = self.ledger.of(self.theme.name), []
        for key, one in {int(one.row["key"]): one for one in closed.values()}.items():
            homes, claim, before = self.closed.merged_with(key), one.claim, Notes.of(one.claim)
            own = [judgement for judgement in judgements if not judgement.claims.isdisjoint(homes)]
            first_ms, recollection = time_ms(claim.first_seen) or UNDATED, self.recollections.found.get(key)
            if (notes := annotate(one.words(), first_ms, own, recollection, one)) != before:
                notes.write_on(claim)
                one.restate()
                amended.append(one)
        self.closed.amend(amended)

    def known(self) -> Known:
        return Known(self.ledger.of(self.theme.name), self.recollections.found.copy(), self.statements.copy())

    def citing(self) -> dict[int, Words]:
        """The closed claims that have precedents."""
        return {key: one.words() for key, one in self.closed.get(self._not_in_window(self.recollections.found)).items()}

    def survey(self) -> Survey:
        survey = Survey(self.window, self.clock_ms)
        survey.count(self.trust)
        return survey

    def assess(
        self, survey: Survey, centroids: Array, leaving: Array, reading: bool, known: Known
    ) -> tuple[Assessment, Annotations]:
        """It changes nothing, so any thread may call it."""
        noted = Annotations(survey, self.window.strings["texts"], known)
        found = Assessment(
            survey,
            centroids,
            self.memory,
            leaving,
            verdicts=noted.verdicts,
            keywords=(*self.theme.keywords, *self.theme.hashtags),
            method=self.method,
            reading=reading,
        )
        noted.overrule(found)
        return found, noted

    def agenda(self) -> Agenda:
        """What the reader could tell, without a refresh. A verdict that is still waiting changes nothing in it."""
        survey, known = self.survey(), self.known()
        known = known._replace(judgements=[one for one in known.judgements if one.theme])
        found, _ = self.assess(survey, self.window["centroids"], np.zeros(len(survey.posts), np.bool_), True, known)
        return Agenda(found, self.meanings.pairs, self.window.strings["texts"])

    def recall_agenda(self, edition: int) -> RecallAgenda:
        texts, asked = self.window.strings["texts"], self.recollections.asked()
        return RecallAgenda(self.survey(), texts, self.known(), asked, self.citing(), edition)

    def hear(self, answers: Sequence[Answer]) -> Step:
        recalled = [one for one in answers if one.subject.purpose == Purpose.RECALL]
        self.unsettled.update(one.subject.post_key for one in recalled if self.recollections.take(one))
        if read := [one for one in answers if one.subject.purpose != Purpose.RECALL]:
            reviser = Reviser(self.window, self.matcher)
            Hearing(reviser, self.meanings, self.matcher.terms.frequency, self.trust).take(read)
            self.news += 1
        return Step(self.theme.name, self.take_assignments())

    def tick(self, clock_ms: int) -> None:
        """Learn the stream's clock. It decides what is published as active, but no post's claim."""
        before_ms, behind_ms = self.clock_ms, self._stream_clock_ms - clock_ms
        if clock_ms != UNDATED and not 0 < behind_ms < self.window.counts["window_ms"] // 2:  # routers differ a little
            self._stream_clock_ms = clock_ms // 1000 * 1000
        self.news += self.clock_ms != before_ms and len(self.window["claims"]) > 0

    def age(self, clock_ms: int, posts: int) -> Step:
        """Let the window slide by the stream's clock, for a theme that gets no more posts."""
        counts = self.window.counts
        if clock_ms != UNDATED and len(self.window["posts"]):
            (expiry.raise_clock if clock_ms >= counts["clock_ms"] else expiry.lower_clock)(counts, clock_ms)
            expiry.confirm(counts, posts)
        return Step(self.theme.name, [], self.expires)

    def forget(self, before_ms: int) -> None:
        """Drop what was last published before that time on the wall clock. No refresh may be under way."""
        for part in (self._withdrawals, self.past_posts, self.closed, self.alerts):
            part.forget(before_ms)
        for by_claim in (self.recollections.found, self.statements):
            closed = self._not_in_window(by_claim)
            for key in set(closed) - self.closed.get(closed).keys():
                del by_claim[key]

    def _parts(self) -> dict[str, _Part]:
        return {
            "window/": self.window,
            "withdrawals/": self._withdrawals,
            "waiting/": self._waiting,
            "past_posts/": self.past_posts,
            "closed/": self.closed,
            "published/": self.published,
            "alerts/": self.alerts,
            "meanings/": self.meanings,
            "recollections/": self.recollections,
        }

    def state(self) -> State:
        state = {"rest": to_array((list(self._late), self.taken_down, self._stream_clock_ms))}
        state["corrected"] = to_array((self.statements, self.story_heirs, self.pinned))
        for prefix, part in self._parts().items():
            state |= prefixed(prefix, part.state())
        return state | prefixed("matcher/", self.matcher.state()) | prefixed("memory/", self.memory)

    def restore(self, state: State) -> None:
        for prefix, part in self._parts().items():
            part.restore(under(state, prefix))
        for name, array in under(state, "matcher/").items():
            self.matcher.state()[name][:] = array
        self.memory = {name: array.copy() for name, array in under(state, "memory/").items()}
        if "corrected" in state:
            self.statements, self.story_heirs, self.pinned = from_array(
                state["corrected"], tuple[dict[int, str], dict[int, int], set[int]]
            )
        if "rest" in state:
            late, self.taken_down, self._stream_clock_ms = from_array(state["rest"], tuple[list[Post], list[str], int])
            self._late += late
