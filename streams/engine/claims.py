"""The claims side of the analysis: posts in; assignments, and on each refresh claims, sources and alerts, out."""

from collections.abc import Collection, Iterator, Sequence

import msgspec
import numpy as np

from claimstream.models.batch import Batch, Scored
from claimstream.models.claims.ids import claim_key
from claimstream.models.compiled import Array, State, prefixed, under
from claimstream.models.errors import InputError
from claimstream.models.inquiry.agenda import Agenda
from claimstream.models.inquiry.questions import Answer
from claimstream.models.memory.checks import Check
from claimstream.models.stance.model import StanceModel, shipped
from claimstream.models.trust import Trust
from claimstream.models.window import expiry
from claimstream.streams.engine.binding import Binder, merged_with
from claimstream.streams.engine.columns import Keyed
from claimstream.streams.engine.corrections import Corrections
from claimstream.streams.engine.ledger import Judgement, Ledger
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.theme_state import Step, ThemeState
from claimstream.streams.engine.themes import NO_THEME, Theme
from claimstream.streams.engine.unthemed import Unthemed
from claimstream.streams.engine.upgrade import adopt_claims, upgrade_theme
from claimstream.streams.records import Alert, Claim, Correction, Outcome, Verdict

STATE_FORMAT = 2
REVISIONS_PER_EPOCH = 10**9

_LEDGER, _CORRECTIONS = "#ledger/", "#corrections/"  # no theme has such a name


class _Manifest(msgspec.Struct):
    format: int
    method: str
    refreshes: int
    themes: list[Theme]
    verdicts: list[Verdict] = []  # only in format 1: all that were ever given
    upgraded: bool = True


class ClaimsStage:
    """All the themes of one partition. Not thread-safe, but for the Refresh objects that it hands out.

    `epoch` must be higher than that of any earlier owner of the state, so that revisions never go down.
    `reading` says whether its driver has a reader to take its agendas to.
    """

    def __init__(
        self, settings: AnalysisSettings, epoch: int = 0, stance: StanceModel | None = None, reading: bool = False
    ) -> None:
        self.settings, self._epoch = settings, epoch
        self._stance = stance or shipped()
        self.trust, self.reading = Trust(settings.trusted), reading
        self.themes: dict[str, ThemeState] = {}
        self.upgraded = False  # from a release that kept nothing of what had left the window; see `inherit_claims`
        self._unthemed = Unthemed(settings.window_ms, settings.window_posts)
        self._refreshes = 0
        self._inherited: list[Alert] = []  # of themes that it does not have yet
        self.ledger, self._corrections = Ledger(), Corrections()

    def use_stance(self, stance: StanceModel) -> None:
        """Read replies with this model from now on. Earlier posts keep their roles."""
        self._stance = stance
        for state in self.themes.values():
            state.stance = stance

    def theme(self, theme: Theme) -> ThemeState:
        if theme.name not in self.themes:
            self.themes[theme.name] = ThemeState(theme, self.settings, self._stance, self.trust, self.ledger)
            self.inherit_alerts(self._inherited)
        self.themes[theme.name].theme = theme
        return self.themes[theme.name]

    def process(
        self, theme: Theme, batch: Batch, dates: Array, clock: Array, unmatched: Sequence[int] = ()
    ) -> Iterator[Step]:
        """Assign a theme's posts. `unmatched` is as in `Share`."""
        self._take_notices(batch)
        if theme.name == NO_THEME:
            yield Step(NO_THEME, self._unthemed.process(batch, dates, clock, unmatched))
        else:
            yield from self.theme(theme).process(batch, dates, clock, unmatched)
        self._settle()

    def tick(self, clock_ms: int, current: Collection[str], posts: int, notices: Batch) -> Iterator[Step]:
        """Take what concerns every theme from a batch of that many posts, after the themes have had their shares.

        `notices` are its deletes and edits. They go to the themes that are not `current`, which get no share.
        """
        self._take_notices(notices)
        if NO_THEME not in current and len(notices) and self._unthemed:
            yield Step(NO_THEME, self._unthemed.withdraw(notices))
        for name, state in list(self.themes.items()):
            state.tick(clock_ms)
            if name not in current:
                yield from state.withdraw(notices)
                yield state.age(clock_ms, posts)
                if state.empty:
                    del self.themes[name]
        self._settle()

    def note_scores(self, theme_name: str, scored: Scored) -> None:
        """Attach scores to posts already processed. Scores of other posts are ignored."""
        if theme_name in self.themes:
            self.themes[theme_name].note_scores(scored)

    def apply_verdict(self, verdict: Verdict) -> list[Step]:
        """Judge a claim in whichever theme has it. If none has, the verdict waits for `bind_waiting`.

        Returns the assignments that change if the claim has to be taken out of a merge.
        """
        key = self._give(verdict)
        waiting = [one for one in self.ledger.on([key or 0]) if one.theme is None]
        steps = [self._bind(state, waiting) for state in self.themes.values() if waiting]
        self._settle()
        return steps

    def _give(self, verdict: Verdict) -> int | None:
        if (key := claim_key(verdict.claim_id)) is not None:
            claims = {key}.union(*(merged_with(state, key) for state in self.themes.values()))
            self._unsettle(self.ledger.give(verdict, claims))
        return key

    def _unsettle(self, judgements: Sequence[Judgement]) -> None:
        for one in judgements:
            for name, state in self.themes.items():
                if one.theme in (None, name):
                    state.unsettled |= one.claims

    def _take_notices(self, batch: Batch) -> None:
        if self.ledger and len(batch):
            notices = sorted({*np.flatnonzero(batch.deleted).tolist(), *batch.replaced_ids})
            self._unsettle(self.ledger.take_notices(batch.posts[n] for n in notices))

    def _settle(self) -> None:
        for state in self.themes.values():
            if state.unsettled:
                Binder(state).finish()

    def _bind(self, state: ThemeState, judgements: Sequence[Judgement], as_shown: bool = False) -> Step:
        Binder(state).bind(judgements, as_shown)
        self._settle()
        return Step(state.theme.name, state.take_assignments())

    def _bind_as_shown(self) -> None:
        for state in self.themes.values():
            self._bind(state, self.ledger.waiting(), as_shown=True)

    def bind_waiting(self, theme_name: str, leaving_only: bool = False) -> Step:
        """Bind the verdicts that came before their claims. Call it, for the claims that are leaving, before an expiry.

        Until then a verdict takes no part in grouping, so that a file gives again the claims that a person judged.
        """
        state, waiting = self.themes.get(theme_name), self.ledger.waiting()
        if not (state and waiting):
            return Step(theme_name, [])
        if leaving_only:
            claims, counts = state.window["claims"], state.window.counts
            horizon_ms = counts["clock_ms"] - counts["window_ms"]
            old = expiry.past_claims(claims, counts, horizon_ms) | expiry.are_before(claims["first_ms"], horizon_ms)
            leaving = set(claims["key"][old].tolist())
            waiting = [one for one in waiting if one.home in leaving]
        return self._bind(state, waiting)

    def correct(self, correction: Correction) -> tuple[Step, Outcome]:
        state = self.themes.get(correction.theme)
        outcome = self._corrections.apply(correction, state)
        if not state:
            return Step(correction.theme, []), outcome
        Binder(state).finish()
        return Step(correction.theme, state.take_assignments()), outcome

    def judged(self) -> Keyed[Check]:
        """What the memory must learn of verdicts, since the last call."""
        return self.ledger.take_news()

    def agenda(self, theme_name: str) -> Agenda:
        return self.themes[theme_name].agenda()

    def hear(self, theme_name: str, answers: Sequence[Answer]) -> Step:
        """Act on the reader's answers. A repeat does no harm."""
        step = self.themes[theme_name].hear(answers) if theme_name in self.themes else Step(theme_name, [])
        self._settle()
        return step

    def republish(self) -> None:
        """Offer every claim and source again, for when the topics may hold records newer than this state."""
        for state in self.themes.values():
            state.published.forget()
            state.news += 1
        self.ledger.republish()

    def inherit_alerts(self, alerts: Sequence[Alert]) -> None:
        """Learn of the alerts in the topic, which an earlier owner may have raised after its last checkpoint."""
        for name, state in self.themes.items():
            state.alerts.published((alert.alert_id, alert) for alert in alerts if alert.theme == name)
        self._inherited = [alert for alert in alerts if alert.theme not in self.themes]

    def inherit_claims(self, claims: Sequence[Claim]) -> None:
        """Learn of the claims in the topic, if it is `upgraded`. Verdicts that came too late for them now apply."""
        for name, state in self.themes.items():
            adopt_claims(state, [claim for claim in claims if claim.theme == name])
        self.upgraded = False
        for state in self.themes.values():
            state.unsettled.update(claim_key(claim.claim_id) or 0 for claim in claims if claim.verdict)
        self._bind_as_shown()

    def stale(self) -> list[str]:
        """The themes with news since their last refresh."""
        return [name for name, state in self.themes.items() if state.stale]

    def begin_refresh(self, theme_name: str) -> Refresh:
        """A theme may have only one refresh at a time."""
        self._refreshes += 1
        revision = self._epoch * REVISIONS_PER_EPOCH + self._refreshes
        return Refresh(self.themes[theme_name], revision, self.reading)

    def forget(self, before_ms: int) -> None:
        """Drop what the outputs got before that time on the wall clock. No refresh may be under way."""
        self._unthemed.forget(before_ms)
        for state in self.themes.values():
            state.forget(before_ms)

    def sizes(self) -> dict[str, int]:
        sizes = {"posts": 0, "claims": 0, "sources": 0}
        for state in self.themes.values():
            window, horizon_ms = state.window, state.clock_ms - state.window.counts["window_ms"]
            past_claims = expiry.past_claims(window["claims"], window.counts, horizon_ms)
            sizes["posts"] += int(
                np.count_nonzero(~expiry.past_posts(window["posts"]["time_ms"], window.counts, horizon_ms))
            )
            sizes["claims"] += int(np.count_nonzero(~past_claims & (window["claims"]["merged_into"] < 0)))
            sizes["sources"] += len(window["sources"])
        return sizes

    def state(self) -> State:
        """Views of the live arrays: use or copy them before the next call that changes this stage."""
        themes = [state.theme for state in self.themes.values()]
        manifest = _Manifest(STATE_FORMAT, self.settings.method, self._refreshes, themes, [], self.upgraded)
        arrays = {"manifest": np.frombuffer(bytearray(msgspec.json.encode(manifest)), np.uint8)}
        for name, state in self.themes.items():
            arrays |= prefixed(f"{name}/", state.state())
        arrays |= prefixed(_LEDGER, self.ledger.state()) | prefixed(_CORRECTIONS, self._corrections.state())
        return arrays | prefixed(f"{NO_THEME}/", self._unthemed.state())

    def restore(self, arrays: State) -> None:
        """Carry on from `state()`. A changed window applies from now on. Raises InputError if it cannot be used."""
        manifest = msgspec.json.decode(arrays["manifest"].tobytes(), type=_Manifest)
        if not 1 <= manifest.format <= STATE_FORMAT:
            raise InputError(
                f"the claims checkpoint has format {manifest.format}, and this release reads up to {STATE_FORMAT}"
            )
        if manifest.method != self.settings.method:
            raise InputError(
                f"the stored claims were made with method {manifest.method}: keep that method, or use a new prefix"
            )
        self._refreshes, self.upgraded = manifest.refreshes, manifest.upgraded
        self._unthemed.restore(under(arrays, f"{NO_THEME}/"))
        self.ledger.restore(under(arrays, _LEDGER))
        self._corrections.restore(under(arrays, _CORRECTIONS))
        for theme in manifest.themes:
            state = under(arrays, f"{theme.name}/")
            self.theme(theme).restore(upgrade_theme(state, self.trust) if manifest.format == 1 else state)
        for verdict in manifest.verdicts:
            # In that format a withdrawal took back everyone's verdict, as two without a name do now.
            for same in [Verdict(verdict.claim_id, "withdrawn")] * 2 if verdict.verdict == "withdrawn" else [verdict]:
                self._give(same)
        if manifest.verdicts:
            self._bind_as_shown()
