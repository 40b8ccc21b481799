"""A claims stage that a test can feed a few invented posts, and read as a consumer of its topics would."""

from functools import cache, cached_property
from itertools import count

import msgspec
import numpy as np

from claimstream.models.batch import Batch
from claimstream.models.clock import believed
from claimstream.models.post import Post
from claimstream.models.reading.reader import load_reader
from claimstream.models.window.expiry import CONFIRMING_POSTS
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.corrections import check_correction
from claimstream.streams.engine.reading import BudgetedReader
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.themes import Theme
from claimstream.streams.records import Correction, Verdict

HOUR = 3_600_000
START = 1_700_006_400_000  # a midnight


def post(id_, text="", hour=0.0, **fields):
    """By an author of its own, unless one is given."""
    return Post(id_, text, **{"author_id": f"by-{id_}", "created_ms": START + round(hour * HOUR), **fields})


def repost(id_, original, hour=0.0):
    origin = {"repost_of": original.id, "original_author_id": original.author_id}
    return post(id_, original.text, hour, is_repost=True, **origin)


def delete(id_):
    return Post(id_, deleted=True)


def takedown(author_id, **fields):
    return Post("", author_id=author_id, deleted=True, whole_account=True, **fields)


reader = cache(load_reader)


class Consumer:
    """What a reader of a stage's outputs is left with. It checks what must hold of every record as it comes."""

    def __init__(self):
        self.assignments, self.claims, self.sources, self.alerts, self.published = {}, {}, {}, {}, []
        self.stories = {}

    def take(self, records):
        for key, record in records:
            theme, _, id_ = key.partition("/")
            earlier = self.assignments.get(key := id_ if theme == "t" else key)
            if record and earlier and record != earlier:
                assert record.revision > earlier.revision
            self.assignments[key] = record

    def read(self, refresh):
        refresh.run()
        outputs = refresh.outputs()
        self.published = list(outputs["claims"])
        for key, claim in self.published:
            assert not (claim and self.claims.get(key)) or claim.revision > self.claims[key].revision
            self.claims[key] = claim
        self.stories.update(outputs["stories"])
        self.sources.update(outputs["sources"])
        self.alerts.update(outputs["alerts"])
        refresh.finish()

    def survivor(self, claim_id):
        claim = self.claims[claim_id]
        return self.survivor(claim.merged_into) if claim and claim.merged_into else claim

    def claim(self, post_id):
        return self.survivor(self.assignments[post_id].claim_id)

    def role(self, post_id):
        return self.assignments[post_id].role

    def everything(self):
        return msgspec.json.encode([self.assignments, self.claims, self.stories, self.sources, self.alerts]).decode()


class Scene(Consumer):
    """Its clock is the latest date so far."""

    def __init__(self, *posts, **settings):
        super().__init__()
        self.stage, self.theme, self.clock = ClaimsStage(AnalysisSettings(**settings)), Theme("t"), START
        self._numbers = count()
        self.send(*posts)

    def send(self, *posts, clock=None):
        batch = Batch(posts)
        dates = believed(batch.created_ms, START + 10_000 * HOUR)
        stamps = np.maximum.accumulate(np.append(self.clock, dates))
        self.clock, records = stamps[-1], []
        for step in self.stage.process(self.theme, batch, dates, stamps[1:] if clock is None else clock):
            records += step.assignments
            if step.expires:
                records += self.stage.bind_waiting("t", leaving_only=True).assignments
                self.refresh()
        self.take(records)
        self.refresh()
        return records

    def pass_time(self, hour):
        """Send enough other posts, that late, for all that is a window older to leave."""
        self.send(*(post(f"filler{hour}-{n}", "", hour) for n in range(2 * CONFIRMING_POSTS + 1)))

    def consult(self):
        """Have the real reader answer, as `run` does before a refresh."""
        self.stage.reading = True
        self.reader._claims = self.stage
        for step in self.reader.read("t"):
            self.take(step.assignments)
        self.reader.recall("t")
        self.refresh()
        return self

    @cached_property
    def reader(self):
        return BudgetedReader(reader(), self.stage)

    def judge(self, post_id, /, verdict, by=None, **fields):
        """Give a verdict on the claim that a post is in."""
        self.give(Verdict(self.claim(post_id).claim_id, verdict, by, **fields))

    def give(self, verdict):
        for step in self.stage.apply_verdict(verdict):
            self.take(step.assignments)
        self.refresh()

    def correct(self, action, *post_ids, **fields):
        """Returns the outcome, whose `correction_id` can be undone."""
        correction = Correction(f"k{next(self._numbers)}", "t", action, post_ids, **fields)
        check_correction(correction)
        step, outcome = self.stage.correct(correction)
        self.take(step.assignments)
        self.refresh()
        return outcome

    def undo(self, outcome):
        return self.correct("undo", undoes=outcome.correction_id)

    def restart(self):
        state, self.stage = (
            self.stage.state(),
            ClaimsStage(self.stage.settings, next(self._numbers) + 1, None, self.stage.reading),
        )
        self.stage.restore(state)

    def refresh(self):
        self.read(self.stage.begin_refresh("t"))
