"""The default truth half: a claim's own testimony, its sources' records and people's verdicts, in one EM."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from claimstream.models.compiled import Array, State
from claimstream.models.evidence import Convergence, Evidence, Role
from claimstream.models.truth import tallies as columns
from claimstream.models.truth.audience import carry_verdicts
from claimstream.models.truth.em import expit, fit, logit
from claimstream.models.truth.status import LEAST_WITNESSES, LIKELY, Grounds, Reason, decide
from claimstream.models.truth.tallies import Tallies, tally
from claimstream.models.truth.testimony import Testimony, remember_turns, weigh_posts
from claimstream.models.truth.track_records import TrackRecords

_DAMPING = 0.1
_TOLERANCE = 3e-3
_ITERATIONS = 20
_NOTABLE = 0.5  # log-odds that earn a mention in a claim's basis
_TRUSTED = 3.0  # log-odds for a trusted source's plain word
_CHALLENGED, _DISPUTED = 1.5, 4.0  # of `Testimony.exposure`
_SUREST = 5.0  # log-odds: only a person's verdict makes a claim certain


@dataclass(frozen=True, slots=True)
class Veracity:
    """The truth half's part of `Estimates`."""

    truth: Array
    status: Array
    grounds: Array
    carried: Array
    reliability: Array
    track_record: Array
    convergence: Convergence
    memory: State


def _trust(tallies: Array) -> Array:
    """A denial outweighs an assertion, as it usually comes later and is made on purpose."""
    backing, denying = np.log2(1 + tallies[:, columns.TRUSTED_FOR]), np.log2(1 + tallies[:, columns.TRUSTED_AGAINST])
    return np.asarray(_TRUSTED * (backing - 1.7 * denying), np.float64)


def _rivalry(evidence: Evidence, support: Array, log_odds: Array) -> Array:
    """Two numbers cannot both be right: a claim loses by the credible support of its rival against its own."""
    penalty = np.zeros(len(support))
    claims = np.flatnonzero(evidence.rivals >= 0)
    rivals = evidence.rivals[claims]
    against = support[rivals] * expit(log_odds[rivals]) / (1 + support[claims])
    verdicts = evidence.verdicts[rivals]
    penalty[claims] = -np.log1p(np.where(verdicts, 9.0 * (verdicts > 0), np.minimum(against, 3.0)))
    return penalty


def _crowd(evidence: Evidence) -> Array:
    if not evidence.verdicts.any():
        return np.zeros(len(evidence.verdicts))
    reports = evidence.reports
    rows = np.flatnonzero(reports.role <= Role.REPEATS)
    return carry_verdicts(reports.claim[rows], reports.source[rows], evidence.claim_keys, evidence.verdicts)


def _grounds(tallies: Array, testimony: Testimony, records: Array, crowd: Array, rivalry: Array) -> Array:
    holds = {
        Reason.TRUSTED_FOR: tallies[:, columns.TRUSTED_FOR] > 0,
        Reason.TRUSTED_AGAINST: tallies[:, columns.TRUSTED_AGAINST] > 0,
        Reason.CHALLENGED: testimony.exposure > _CHALLENGED,
        Reason.HEDGED: tallies[:, columns.HEDGED] > 1 + 0.12 * tallies[:, columns.SUPPORT],
        Reason.TURNED: (testimony.exposure > _CHALLENGED) & (np.exp(testimony.turned) > testimony.exposure),
        Reason.GOOD_RECORDS: records > _NOTABLE,
        Reason.POOR_RECORDS: records < -_NOTABLE,
        Reason.CROWD_CONFIRMED: crowd > _NOTABLE,
        Reason.CROWD_REFUTED: crowd < -_NOTABLE,
        Reason.RIVAL: rivalry < -0.1,
    }
    grounds = np.zeros((len(Grounds._fields), len(tallies)), np.int32)
    grounds[:-1] = tallies.take(columns.GROUNDS, axis=1).T
    for reason, where in holds.items():
        grounds[-1] += where * np.int32(reason)
    return grounds.T


def _trusted_reports(evidence: Evidence, rows: Array) -> Array:
    reports = evidence.reports
    if not evidence.trusted.any():
        return np.zeros(len(evidence.verdicts), np.bool_)
    rows = rows & evidence.trusted[reports.source] & (reports.role <= Role.DENIES)
    return np.bincount(reports.claim[rows], minlength=len(evidence.verdicts)) > 0


def _as_far_as_read(evidence: Evidence, true: Array, false: Array) -> Evidence:
    """Without what is unread and speaks for the `true` claims, or against the `false` ones."""
    reports, carried = evidence.reports, evidence.carried.copy()
    backs = reports.role <= Role.REPEATS
    dropped = ~reports.read & ~reports.echo & np.where(backs, true[reports.claim], false[reports.claim])
    carried[:, columns.FOR] *= ~true[:, None]
    carried[:, columns.AGAINST] *= ~false[:, None]
    role, cues = np.where(dropped, np.int8(Role.COMMENTS), reports.role), np.where(dropped, np.uint32(0), reports.cues)
    return replace(evidence, reports=replace(reports, role=role, cues=cues), carried=carried)


def _supported(tallies: Array, log_odds: Array, firm: Array) -> Array:
    """Whether a claim may be likely true or false. A crowd needs several voices, and deniers a fair share of all."""
    vouched = (tallies[:, columns.ESTABLISHED] >= LEAST_WITNESSES) & firm | (tallies[:, columns.TRUSTED_FOR] >= 1)
    crowd = (tallies[:, columns.DENIERS] >= LEAST_WITNESSES) & (
        2 * tallies[:, columns.CHALLENGE] >= tallies[:, columns.SUPPORT]
    )
    denied = crowd | (tallies[:, columns.TRUSTED_AGAINST] >= 1)
    return np.where(log_odds > 0, vouched, denied) & (np.abs(log_odds) >= logit(LIKELY))


def _is_disputed(evidence: Evidence, tallies: Array, exposure: Array, truth: Array) -> Array:
    """Denials that have been read need not stand out from the usual noise by as much."""
    reports = evidence.reports
    denies = (reports.role == Role.DENIES) & ~reports.repost
    read = np.bincount(reports.claim[denies & reports.read & ~reports.echo], minlength=len(truth))
    challenged = (exposure >= _DISPUTED) | ((exposure > _CHALLENGED) & (read >= LEAST_WITNESSES))
    doubted = (1 - truth >= LIKELY) & (tallies[:, columns.DENIERS] > 0)
    return np.asarray(challenged | doubted | _trusted_reports(evidence, denies))


def _opposition(evidence: Evidence, support: Array) -> tuple[Array, Array]:
    """Which claims are contradicted by one with a fair share of their support, and which by a trusted source's."""
    opponents, reports = evidence.opponents, evidence.reports
    if not (opposed := opponents >= 0).any():
        return opposed, opposed
    backed = _trusted_reports(evidence, reports.read & ~reports.repost & (reports.role <= Role.REPEATS))
    return opposed & ~backed & (4 * support[opponents] >= support), opposed & backed[opponents]


def estimate_truth(evidence: Evidence, memory: State, weigh: Callable[[Tallies], Testimony] = weigh_posts) -> Veracity:
    """`weigh` says what the claims' tallies are worth."""
    counted = tally(evidence)
    testimony, tallies, carried = weigh(counted), counted.total, counted.after
    carried[:, columns.TURNED] = remember_turns(counted, testimony)
    records = TrackRecords(evidence, memory, evidence.carried[:, columns.RECORDS])
    own = testimony.log_odds + _trust(tallies)
    rivalry, crowd = _rivalry(evidence, testimony.support, own), _crowd(evidence)
    from_records = np.zeros(len(own))
    # New accounts can earn a bad name, but not a good one: that would only take repeating what is known to be true.
    merit = np.minimum(0.2 + 0.8 * tallies[:, columns.SUPPORT], 1.0)
    crowd = np.minimum(crowd, merit * crowd)
    fixed = own + rivalry + crowd

    def model(belief: Array) -> Array:
        ratios = records(belief)
        np.minimum(ratios, merit * ratios, out=from_records)
        return np.asarray((fixed + from_records).clip(-_SUREST, _SUREST) * evidence.checkable)

    start = np.where(np.isnan(evidence.truth), expit(fixed), evidence.truth)
    found = fit(
        model, start, verdicts=evidence.verdicts, damping=_DAMPING, tolerance=_TOLERANCE, max_iterations=_ITERATIONS
    )
    truth = found.belief
    carried[:, columns.RECORDS] += records.departing(truth)
    grounds = _grounds(tallies, testimony, from_records, crowd, rivalry)
    opposed, trusted_opponent = _opposition(evidence, testimony.support)
    firm, log_odds = ~opposed & (grounds[:, -1] & Reason.HEDGED.value == 0), fixed + from_records
    supported = earned = _supported(tallies, log_odds, firm) & evidence.checkable & ~trusted_opponent
    if earned.any() and not evidence.reports.read.all():
        supported = np.zeros(len(truth), np.bool_)
        if evidence.reports.read.any():
            read = tally(_as_far_as_read(evidence, earned & (log_odds > 0), earned & (log_odds < 0)))
            read_odds = log_odds - own + weigh(read).log_odds + _trust(read.total)
            supported = earned & _supported(read.total, read_odds, firm) & (read_odds * log_odds > 0)
    disputed = (_is_disputed(evidence, tallies, testimony.exposure, truth) | trusted_opponent) & evidence.checkable
    # A claim that is only denied is shown by its correction, which a flag would seem to be about.
    asserted = tallies[:, columns.WITNESSES] + tallies[:, columns.ECHOES] > 0
    unread = _trusted_reports(evidence, ~evidence.reports.read) & ~supported
    further = {
        Reason.UNREAD: (earned & ~supported | unread) & asserted,
        Reason.TRUSTED_UNREAD: unread,
        Reason.OPPOSED: opposed & ~trusted_opponent,
    }
    further |= {Reason.TRUSTED_OPPONENT: trusted_opponent, Reason.NOT_CHECKABLE: ~evidence.checkable}
    for reason, where in further.items():
        grounds[where, -1] |= reason.value
    return Veracity(
        truth,
        decide(truth, evidence.verdicts, supported & asserted, disputed & asserted),
        grounds,
        carried,
        *records.reliability(truth),
        found.convergence,
        records.remembered(truth),
    )
