"""The credibility agent's work on one partition of authors."""

from collections import defaultdict
from itertools import chain

from claimstream.models.batch import Batch, Scored
from claimstream.models.compiled import State
from claimstream.streams.engine.scores import ScoresStage
from claimstream.streams.kafka import metrics, parcels
from claimstream.streams.kafka.ownership import OwnedPartition
from claimstream.streams.kafka.parcels import CLOCK, DATE, SENT, UNMATCHED, AuthorPosts, Intake, Parcel, Stamped
from claimstream.streams.kafka.partitioning import theme_partition
from claimstream.streams.kafka.sender import Packed


class AuthorPartition(OwnedPartition):
    topic = "by-author"
    outputs = ("scores", "posts", "by-theme")
    stage: ScoresStage

    def _start(self, epoch: int, state: State | None, clean: bool) -> None:
        self.stage = ScoresStage(self.resources.live.model, self.resources.live.settings.window_ms)
        if state is not None:
            self.stage.restore(state)

    async def _process(self, batch: list[Parcel], quietly: bool) -> int:
        posts, packed = await self.on_thread(self._score, [p for p in batch if isinstance(p, AuthorPosts)], quietly)
        if packed:
            await self.publish(packed)
            metrics.observe_latency(posts.column(SENT), "score")
        return len(posts)

    def _score(self, batch: list[AuthorPosts], quietly: bool) -> tuple[Stamped, list[Packed]]:
        posts = self.intakes.setdefault("", Intake()).admit(Stamped.joined([parcel.stamped() for parcel in batch]))
        if not posts:
            return posts, []
        if self.stage.model is not (model := self.resources.live.model):
            self.stage.use_model(model)
        foreign = posts.column(UNMATCHED) > 0
        scoring = self.stage.process(Batch(posts.posts), posts.column(DATE), posts.column(CLOCK), foreign)
        if quietly:
            return posts, []
        metrics.CREDIBILITY.observe(scoring.scored.credibility)
        themes = {theme for parcel in batch for theme in parcel.themes}
        packed = self.pack("posts", chain.from_iterable(scoring.post_records()))
        return posts, self.pack("scores", scoring.scores) + self._for_themes(scoring.scored, themes) + packed

    def _for_themes(self, scored: Scored, themes: set[str]) -> list[Packed]:
        names = defaultdict(list)
        for theme in sorted(themes):
            names[theme_partition(theme, self.sender.partitions["by-theme"])].append(theme)
        return [
            packed
            for partition, themes_there in names.items()
            for packed in self.sender.pack("by-theme", None, parcels.encode_scores(scored, themes_there), partition)
        ]
