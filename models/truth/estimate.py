"""One refresh: both halves of TR-EM on a theme's window."""

import numpy as np

from models.compiled import State
from models.evidence import Estimates, Evidence, Role
from models.truth import paper
from models.truth.em import Table, fit
from models.truth.signs import Signs
from models.truth.status import decide


def estimate(evidence: Evidence, memory: State, method: str) -> Estimates:
    """Pure: neither argument is changed. `memory` is {} at first, and then the last estimate's."""
    reports = evidence.reports
    claims, sources = shape = len(evidence.verdicts), len(evidence.source_keys)
    tagged = reports.keyword if len(evidence.keyword_terms) else reports.hashtag
    relevance = paper.solve(paper.relevance_model(reports.claim, reports.source, tagged, shape))
    asserts, denies = (reports.role == Role.ASSERTS) & ~reports.echo, (reports.role == Role.DENIES) & ~reports.echo
    if method == "paper":
        truth = paper.solve(paper.truth_model(reports.claim, reports.source, shape))
    else:
        rows = asserts | denies
        table = Table(reports.claim[rows], (reports.source + sources * denies)[rows], (claims, 2 * sources))
        signs = Signs(table, np.repeat([0.53, 0.4], sources), 8.0)
        found = fit(signs, np.nan_to_num(evidence.truth, nan=0.5), verdicts=evidence.verdicts, damping=0.2)
        truth = paper.Ranking(found.belief, signs.leans(found.belief)[:sources], found.convergence)
    return Estimates(
        relevance=relevance.claims,
        truth=truth.claims,
        status=decide(truth.claims, evidence.verdicts),
        grounds=np.stack([np.bincount(reports.claim[rows], minlength=claims) for rows in (asserts, denies)], axis=1),
        carried=evidence.carried,
        reliability=truth.sources,
        awareness=relevance.sources,
        track_record=np.bincount(reports.source, np.abs(2 * truth.claims - 1)[reports.claim], sources),
        convergence={"relevance": relevance.convergence, "truth": truth.convergence},
        memory=memory,
    )
