"""The default relevance half of TR-EM: the sources' ST rows, and the claims' words."""

from dataclasses import dataclass

import numpy as np

from models.compiled import Array, State
from models.evidence import Convergence, Evidence
from models.truth import vocabulary
from models.truth.em import Table, fit, logit
from models.truth.ledger import Ledger
from models.truth.signs import Signs
from models.truth.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Relevance:
    relevance: Array  # by claim
    awareness: Array  # by source
    convergence: Convergence
    memory: State  # the entries that start with "relevance."


def estimate_relevance(evidence: Evidence, memory: State) -> Relevance:
    """Pure: neither argument is changed."""
    T = vocabulary.T
    reports, claims, sources = evidence.reports, len(evidence.verdicts), len(evidence.source_keys)
    if not claims:
        kept = {name: array for name, array in memory.items() if name.startswith("relevance.")}
        return Relevance(np.empty(0), np.empty(0), Convergence(0, True), kept)

    def sums(values: Array) -> Array:
        return np.bincount(reports.claim, values, claims)

    say = np.where(reports.reply, 1e-3, np.where(reports.echo, 0.01, 1.0))
    said, count = sums(say), np.bincount(reports.claim, minlength=claims)
    trust = sums(say * np.minimum(reports.standing / 0.25, 1)) / said
    voices = np.maximum(sums((say == 1) * 1.0), 1)
    weight = voices**T.gamma * (0.1 + 0.9 * trust)
    words = Vocabulary(evidence, memory, weight, trust, sums(say * reports.keyword) / said)
    anchored = words.anchored**T.xp
    fixed = (T.off + (T.on - T.off) * anchored) * np.minimum(voices, 50) ** T.nv + T.size * np.log(voices)
    fixed += T.link * (sums(say * (reports.cues & 32 > 0)) / said - 0.3)
    fixed += T.feel * (sums(say * (reports.cues & 1024 > 0)) / said - 0.2)
    age = sums(say * (evidence.clock_ms - reports.time_ms.astype(np.float64))) / said
    hour = np.clip(age * 24 / evidence.window_ms, 0, 72).astype(np.intp)

    ledger = Ledger("relevance.sources.", 2, 500_000, 7 * evidence.window_ms)
    past = ledger.weights(memory, evidence.source_keys, evidence.clock_ms)
    signs = Signs(Table(reports.claim, reports.source, (claims, sources)), 0.5, 4.0, past)

    def model(belief: Array) -> Array:
        share = (weight @ belief + 1) / (weight.sum() + 2)
        local = (np.bincount(hour, belief)[hour] - belief + 10 * share) / (np.bincount(hour)[hour] + 9)
        prior = T.pr * logit(share) + T.timew * (logit(local) - logit(share))
        return np.asarray(fixed + prior + words(belief) + T.src * signs(belief) / np.sqrt(count))

    cold = np.maximum(0.9 * anchored, min(0.8, 0.1 * anchored.sum() / (claims - anchored.sum() + 1)))
    start = np.where(np.isnan(evidence.relevance), cold, evidence.relevance)
    found = fit(model, start, tolerance=0.02, max_iterations=15)
    belief = found.belief
    gone = reports.leaving & ~evidence.anonymous[reports.source]
    of_gone = belief[reports.claim[gone]]
    entries = ledger.added(
        memory, evidence.source_keys[reports.source[gone]], np.stack([1 - of_gone, of_gone], axis=1), evidence.clock_ms
    )
    entries |= words.remembered(belief, sums(say * reports.leaving) / said)
    return Relevance(belief, signs.leans(belief), found.convergence, entries)
