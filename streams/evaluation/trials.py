"""Streaming posts through the analysis, to learn what each method last said of each labelled post."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from claimstream.models.claims.ids import claim_ids
from claimstream.models.compiled import Array
from claimstream.models.evidence import Convergence
from claimstream.models.post import Post
from claimstream.models.stance.model import StanceModel
from claimstream.models.truth.baselines import Pairs
from claimstream.models.truth.paper import Ranking
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.reading import BudgetedReader, open_reader
from claimstream.streams.engine.refresh import Refresh
from claimstream.streams.engine.replay import replay
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.theme_state import Step
from claimstream.streams.terminal.progress import progress

_OWN = ("relevance", "truth", "status")
_WITHOUT_CLAIM = (0.0, 0.5, 0)


@dataclass(frozen=True)
class Trial:
    """One pass over the posts. Arrays are by labelled post, in the order of `ids`."""

    ids: Sequence[str]
    present: Array  # bool: the post came, was not deleted, and was assigned
    claims: Array  # a number for its claim after all merges; a post with no claim has one of its own
    roles: Array  # str; empty for a post with no claim
    scores: dict[str, Array]  # relevance, truth, status, and each baseline's score
    convergence: dict[str, Convergence]  # of each half of EM, in the largest window


def _with_progress(batches: Sequence[Sequence[Post]], description: str) -> Iterator[Sequence[Post]]:
    with progress(description, len(batches)) as advance:
        for batch in batches:
            yield batch
            advance(1)


def run_trial(
    batches: Sequence[Sequence[Post]],
    settings: AnalysisSettings,
    theme: str,
    labelled: Sequence[str],
    baselines: Mapping[str, Callable[[Pairs], Ranking]],
    stance: StanceModel | None = None,
) -> Trial:
    """The baselines are run on the same claims and windows as the method of `settings`."""
    wanted = set(labelled)
    placed: dict[str, tuple[str | None, str | None]] = {}
    survivors: dict[str, str] = {}
    latest: dict[str, Array] = {}
    largest: tuple[int, dict[str, Convergence]] = (-1, {})
    reader = open_reader(settings)
    stage = ClaimsStage(settings, stance=stance, reading=bool(reader))
    for item in replay(
        _with_progress(batches, f"Method {settings.method}"),
        stage,
        None,
        BudgetedReader(reader, stage) if reader else None,
    ):
        if isinstance(item, Step):
            for key, assigned in item.assignments:
                if assigned is None:
                    placed.pop(key.partition("/")[2], None)
                elif assigned.id in wanted and assigned.theme == theme:
                    placed[assigned.id] = assigned.claim_id, assigned.role
                elif assigned.id in wanted:
                    placed.setdefault(assigned.id, (None, None))
        elif isinstance(item, Refresh) and item.theme == theme:
            changed = item.outputs()["claims"]
            survivors.update((id_, claim.merged_into) for id_, claim in changed if claim and claim.merged_into)
            evidence, estimates = item.assessment.evidence, item.assessment.estimates
            if len(evidence.claim_keys):
                columns = [getattr(estimates, name) for name in _OWN]
                columns += [baseline(Pairs.of(evidence)).claims for baseline in baselines.values()]
                latest.update(zip(claim_ids(evidence.claim_keys), np.stack(columns, axis=1), strict=True))
            if len(evidence.reports.claim) > largest[0]:
                largest = len(evidence.reports.claim), estimates.convergence

    def survivor(claim_id: str) -> str:
        while claim_id in survivors:
            claim_id = survivors[claim_id]
        return claim_id

    places = [placed.get(id_, (None, None)) for id_ in labelled]
    claims = [survivor(claim or f"/{id_}") for id_, (claim, _) in zip(labelled, places, strict=True)]
    nothing = np.append(_WITHOUT_CLAIM, np.zeros(len(baselines)))
    matrix = np.array([latest.get(claim, nothing) for claim in claims])
    numbers = {claim: number for number, claim in enumerate(claims)}
    return Trial(
        labelled,
        np.array([id_ in placed for id_ in labelled]),
        np.array([numbers[claim] for claim in claims]),
        np.array([role or "" for _, role in places]),
        dict(zip((*_OWN, *baselines), matrix.T, strict=True)),
        largest[1],
    )
