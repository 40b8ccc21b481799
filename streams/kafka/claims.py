"""The claims agent's work on one partition of themes."""

import asyncio
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from claimstream.models.batch import Batch
from claimstream.models.compiled import Array, State
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.engine.theme_state import Step
from claimstream.streams.engine.themes import Theme
from claimstream.streams.factchecks import as_claim_review
from claimstream.streams.kafka import metrics
from claimstream.streams.kafka.inquiries import Inquiries
from claimstream.streams.kafka.ownership import OwnedPartition, Resources
from claimstream.streams.kafka.parcels import (
    CLOCK,
    DATE,
    SENT,
    UNMATCHED,
    Answers,
    GivenCorrection,
    GivenVerdict,
    Intake,
    Parcel,
    Scores,
    Stamped,
    ThemePosts,
    Tick,
)
from claimstream.streams.kafka.partitioning import theme_partition
from claimstream.streams.kafka.read_back import latest_records
from claimstream.streams.kafka.sender import Packed, Sender
from claimstream.streams.records import Alert, Claim

log = logging.getLogger(__name__)

# A refresh costs what the window holds, however little is new. So a theme rests for several times as long as its last
# one took, but no longer than keeps its claims this fresh, unless it is working through a backlog.
_LEAST_REST_S, _RESTS_A_REFRESH, _FRESH_S = 1.0, 10, 8.0
_FRESH_TO_READ_S = 3.0  # with the reader, since a refresh is also when it is asked
_RECORDS_A_SEND = 1024
_LAST_CALL_S = 12
_NO_POSTS = np.zeros(0, np.int64)


@dataclass
class _Rhythm:
    began: float = -np.inf
    took_s: float = 0.0
    oldest_sent_ms: int | None = None
    urgent: bool = False

    def due(self, backlog: bool, reading: bool) -> float:
        # While posts are live a refresh pauses as it publishes. A long rest on top would only make the next one larger.
        soonest = self.took_s * (1.1 if reading and not backlog else 2)
        if self.urgent:
            return self.began + soonest
        period = self.took_s * (1 + _RESTS_A_REFRESH)
        if not backlog:
            period = min(period, max((_FRESH_TO_READ_S if reading else _FRESH_S) - 1.5 * self.took_s, soonest))
        return self.began + max(period, _LEAST_REST_S)


@dataclass(frozen=True, slots=True)
class _Assigned:
    theme: str
    packed: list[Packed]
    expires: bool
    sent_ms: Array  # of the posts that are now done


class ThemePartition(OwnedPartition):
    topic = "by-theme"
    outputs = ("assignments", "claims", "stories", "sources", "alerts", "outcomes", "judged", "questions")
    stage: ClaimsStage

    def __init__(self, number: int, sender: Sender, published: int, resources: Resources) -> None:
        super().__init__(number, sender, published, resources)
        self.sizes: dict[str, int] = {}
        self._stale: list[str] = []  # the loop's copy of `stage.stale()`
        self._to_republish: set[str] = set()
        self.inquiries: dict[str, Inquiries] = {}
        self._rhythms: dict[str, _Rhythm] = {}
        self._refreshing = asyncio.Lock()
        self._give_up_at = np.inf

    def _start(self, epoch: int, state: State | None, clean: bool) -> None:
        live = self.resources.live
        self.stage, self._was_clean = ClaimsStage(live.settings, epoch, live.stance), clean
        if state is not None:
            self.stage.restore(state)
            if not clean:
                self._republish()
        self.sizes, self._stale = self.stage.sizes(), self.stage.stale()

    def _republish(self) -> None:
        """The topics may hold revisions that the state does not know of."""
        self.stage.republish()
        self._stale = self.stage.stale()
        self._to_republish = set(self._stale)

    @property
    def clean(self) -> bool:
        return super().clean and not self._to_republish

    def _rhythm(self, theme: str) -> _Rhythm:
        return self._rhythms.setdefault(theme, _Rhythm())

    async def _catch_up(self) -> None:
        """The outputs may quote posts in records that the checkpoint does not know of."""
        live, number, count = self.resources.live, self.place.partition, self.sender.partitions["by-theme-changelog"]
        hosts = self.stage.themes or any(theme_partition(name, count) == number for name in live.router.names)
        if (upgraded := self.stage.upgraded) and hosts:
            await self.on_thread(self.stage.inherit_claims, await latest_records(self.resources.kafka, "claims", Claim))
        if (upgraded or not self._was_clean) and hosts:
            await self.on_thread(self.stage.inherit_alerts, await latest_records(self.resources.kafka, "alerts", Alert))

    async def _process(self, batch: list[Parcel], quietly: bool) -> int:
        steps, count = self._steps(batch, quietly), 0
        while step := await self.on_thread(next, steps, None):
            count += len(step.sent_ms)
            if step.packed:
                await self.publish(step.packed)
            if len(step.sent_ms) and not quietly:
                metrics.observe_latency(step.sent_ms, "assignment")
                rhythm = self._rhythm(step.theme)
                rhythm.oldest_sent_ms = rhythm.oldest_sent_ms or int(step.sent_ms.min())
            if step.expires:
                await self._expire(step.theme, quietly)
        if any(isinstance(p, GivenVerdict | GivenCorrection) or (isinstance(p, Answers) and p.urgent) for p in batch):
            for theme in self._stale:
                self._rhythm(theme).urgent = True
        return count

    def _steps(self, batch: list[Parcel], quietly: bool) -> Iterator[_Assigned]:
        """Join each theme's posts, up to a change of theme or an event that must keep its place among them."""
        waiting: dict[str, list[ThemePosts]] = {}
        scores = [parcel for parcel in batch if isinstance(parcel, Scores)]
        for parcel in [*batch, None]:
            if isinstance(parcel, ThemePosts):
                earlier = waiting.get(parcel.theme.name)
                if earlier and earlier[0].theme != parcel.theme:
                    yield from self._assign(waiting.pop(parcel.theme.name), scores, quietly)
                waiting.setdefault(parcel.theme.name, []).append(parcel)
            elif not isinstance(parcel, Scores | Tick):
                for name in list(waiting):
                    yield from self._assign(waiting.pop(name), scores, quietly)
                yield from self._apply(parcel, quietly)
        self._note_scores(scores)
        for tick in batch:
            if isinstance(tick, Tick):
                steps = self.stage.tick(tick.clock_ms, tick.current, tick.posts, Batch(tick.notices))
                yield from (self._assigned(step, quietly) for step in steps)
        if not quietly and (judged := self.stage.judged()):
            reviews = [(id_, check and as_claim_review(check, wordings=True)) for id_, check in judged]
            yield _Assigned("", self.pack("judged", reviews), False, _NO_POSTS)
        self._stale = self.stage.stale()

    def _apply(self, parcel: Parcel | None, quietly: bool) -> Iterator[_Assigned]:
        steps = []
        if isinstance(parcel, Answers):
            steps = [self.stage.hear(parcel.theme, parcel.answers), self.stage.bind_waiting(parcel.theme)]
            if parcel.theme in self.inquiries:
                self.inquiries[parcel.theme].answered(parcel.answers)
        elif isinstance(parcel, GivenVerdict):
            if self.intakes.setdefault("", Intake()).is_new(parcel.origin, parcel.serial):
                steps = self.stage.apply_verdict(parcel.verdict)
        elif isinstance(parcel, GivenCorrection):
            step, outcome = self.stage.correct(parcel.correction)
            steps = [step]
            if not quietly:
                yield _Assigned(step.theme, self.pack("outcomes", [(outcome.correction_id, outcome)]), False, _NO_POSTS)
        yield from (self._assigned(step, quietly) for step in steps)

    def _note_scores(self, scores: list[Scores]) -> None:
        for parcel in scores:
            for name in parcel.themes:
                self.stage.note_scores(name, parcel.scored())

    def _assign(self, batch: list[ThemePosts], scores: list[Scores], quietly: bool) -> Iterator[_Assigned]:
        theme: Theme = batch[0].theme
        posts = self.intakes.setdefault(theme.name, Intake()).admit(Stamped.joined([p.stamped() for p in batch]))
        if not posts:
            return
        self.stage.use_stance(self.resources.live.stance)
        unmatched, sent_ms = np.flatnonzero(posts.column(UNMATCHED)).tolist(), posts.column(SENT)
        for step in self.stage.process(theme, Batch(posts.posts), posts.column(DATE), posts.column(CLOCK), unmatched):
            if step.expires:  # it is cheaper to score a post before it leaves
                self._note_scores(scores)
            yield self._assigned(step, quietly, sent_ms)
            sent_ms = sent_ms[:0]

    def _assigned(self, step: Step, quietly: bool, sent_ms: Array = _NO_POSTS) -> _Assigned:
        bound = self.stage.bind_waiting(step.theme, leaving_only=True).assignments if step.expires else []
        keyed = step.assignments + bound if bound else step.assignments
        packed = self.pack("assignments", keyed) if keyed and not quietly else []
        return _Assigned(step.theme, packed, step.expires, sent_ms)

    def stale(self) -> dict[str, float]:
        """The themes with news or with questions, and when each is due for a refresh, on the monotonic clock."""
        themes, live = set(self._stale), self.resources.live
        if live.reading and self._give_up_at == np.inf and self.recovered:
            edition, inquiries = None if (memory := live.memory()) is None else memory.edition, self.inquiries.copy()
            themes.update(
                name
                for name in list(self.stage.themes)
                if not (asked := inquiries.get(name)) or asked.backlog or asked.edition != edition
            )
        return (
            {theme: self._rhythm(theme).due(self.lagging, live.reading) for theme in themes} if self.recovered else {}
        )

    async def refresh(self, theme: str) -> None:
        """Estimate a theme and publish what changed. Posts keep coming in meanwhile."""
        async with self._refreshing:
            if time.monotonic() <= self._give_up_at:
                await self._refresh(theme, expiring=False, quietly=False)

    async def _expire(self, theme: str, quietly: bool) -> None:
        """Posts wait for this refresh, and a handover does too: the state that follows depends on it."""
        async with self._refreshing:
            await self._refresh(theme, expiring=True, quietly=quietly)
        log.debug(
            "window expired",
            extra={"theme": theme, "clock_ms": self.stage.themes[theme].window.counts["clock_ms"].item()},
        )

    async def _refresh(self, theme: str, expiring: bool, quietly: bool) -> None:
        rhythm = self._rhythm(theme)
        sent_ms, rhythm.oldest_sent_ms = rhythm.oldest_sent_ms, None
        rhythm.urgent, rhythm.began = False, time.monotonic()
        with self.resources.health.watch(f"the refresh of {self.place}"):
            refresh = await self.on_thread(self._begin, theme, expiring)
            if refresh is None:
                self.inquiries.pop(theme, None)
                return
            await asyncio.to_thread(refresh.run)
            _count_estimate(refresh, time.monotonic() - rhythm.began)
            if self.stage.reading and not expiring and self._give_up_at == np.inf:
                await self.publish(await asyncio.to_thread(self._questions, refresh))
            published = not quietly and await self._publish_refresh(refresh)
            if published or expiring:
                await self.on_thread(self._finish, refresh)
            if not published:
                await self.on_thread(self._republish)
        rhythm.took_s = time.monotonic() - rhythm.began
        self.changed_at = self.changed_at or rhythm.began
        if sent_ms:
            metrics.observe_latency(np.array([sent_ms]), "claim")

    def _questions(self, refresh: Refresh) -> list[Packed]:
        inquiry = self.inquiries.setdefault(refresh.theme, Inquiries(self.stage.settings.reader_rate))
        records = inquiry.ask(refresh, self.resources.live.memory())
        return [packed for record in records for packed in self.sender.pack("questions", None, [record])]

    def _begin(self, theme: str, expiring: bool) -> Refresh | None:
        """An expiry that is due is left to `_process`, which is about to ask for it."""
        self.stage.reading = self.resources.live.reading
        state, self._stale = self.stage.themes.get(theme), self.stage.stale()
        return self.stage.begin_refresh(theme) if state and state.expires == expiring else None

    async def _publish_refresh(self, refresh: Refresh) -> bool:
        """Returns False if a handover cut it short.

        Building records holds the GIL. So while posts are live, it pauses after each part for as long as that took.
        """
        sends, began = self._sends(refresh), time.monotonic()
        while packed := await asyncio.to_thread(next, sends, None):
            if began > self._give_up_at and not refresh.expires:
                return False
            live = not (self.lagging or refresh.expires) and self._give_up_at == np.inf
            await asyncio.gather(self.publish(packed), asyncio.sleep(time.monotonic() - began if live else 0))
            began = time.monotonic()
        return True

    def _sends(self, refresh: Refresh) -> Iterator[list[Packed]]:
        for topic, records in refresh.outputs().items():
            while keyed := list(islice(records, _RECORDS_A_SEND)):
                if packed := self.pack(topic, keyed):
                    yield packed

    def _finish(self, refresh: Refresh) -> None:
        refresh.finish()
        self._to_republish.discard(refresh.theme)
        self.sizes, self._stale = self.stage.sizes(), self.stage.stale()

    def hurry(self) -> None:
        """A handover is coming, and publishing must leave time for its checkpoint."""
        self._give_up_at = min(self._give_up_at, time.monotonic() + _LAST_CALL_S)

    async def refresh_all(self) -> None:
        async with self._refreshing:  # one that is under way may leave nothing stale
            pass
        while (stale := self.stale()) and time.monotonic() <= self._give_up_at:
            await self.refresh(min(stale, key=stale.__getitem__))

    async def resume(self, sender: Sender) -> None:
        self._give_up_at = np.inf
        for inquiry in self.inquiries.values():
            inquiry.ask_again()
        await super().resume(sender)

    async def hand_over(self) -> None:
        self.hurry()
        async with self._turn, self._refreshing:
            pass
        await super().hand_over()


def _count_estimate(refresh: Refresh, seconds: float) -> None:
    metrics.REFRESH_TIME.observe(seconds)
    for half, convergence in refresh.assessment.estimates.convergence.items():
        metrics.EM_ITERATIONS.observe(convergence.iterations, half)
        metrics.EM_RUNS.add(1, half, "true" if convergence.converged else "false")
