"""What a claim's own reports say about it: its witnesses, and how much it is challenged."""

import math
from typing import Any, NamedTuple

import numpy as np

from models.compiled import Array, leaf
from models.evidence import Evidence, Role
from models.text.roles import Cue

# The columns of a claim's tallies. They add up over reports, and are checkpointed as `Evidence.carried`.
WITNESSES = 0  # sources that assert it in their own words
ESTABLISHED = 1  # those of them that are not weak accounts
SUPPORT = 2  # the weight of the established ones
WEAK_SUPPORT = 3
HEDGED = 4  # the parts of SUPPORT in such words
CONFIRMED = 5
ECHOES = 6
DENIERS = 7
DOUBTERS = 8
CHALLENGE = 9  # the weight of denials, corrections and doubts
WEAK_CHALLENGE = 10
ATTENTION = 11  # the weight of all who could have challenged it
TRUSTED_FOR = 12
TRUSTED_AGAINST = 13
RECORDS = slice(14, 16)  # kept by `TrackRecords`

WEAK_STANDING = 0.28
_WEAK_CROWD = 1.5  # what any number of weak accounts is worth, in ordinary witnesses
_ASSERTS, _REPEATS, _DENIES = Role.ASSERTS.value, Role.REPEATS.value, Role.DENIES.value
_HEDGED, _DEBUNK, _DOUBT, _CORRECTION = Cue.HEDGED.value, Cue.DEBUNK.value, Cue.DOUBT.value, Cue.CORRECTION.value
_FIRM = Cue.CONFIRMED.value | Cue.EYEWITNESS.value

# Challenges come at a gamma-distributed rate for each unit of attention: (shape, shape / mean).
_NORMAL_RATE = (1.5, 1.5 / 0.03)
_EXPOSED_RATE = (2.5, 2.5 / 0.35)
_FALSE_EXPOSED = 0.45  # many false claims pass unchallenged, so a quiet crowd is little comfort
_TRUE_EXPOSED = 0.02


class _Columns(NamedTuple):
    claim: Array
    source: Array
    role: Array
    echo: Array
    reply: Array
    cues: Array
    standing: Array
    leaving: Array
    anonymous: Array
    trusted: Array


@leaf
def _challenge(role: Any, cues: Any, reply: Any) -> float:
    """Replies contradict all the time, and mostly something other than the claim."""
    if role == _DENIES:
        return 1.0 if cues & _DEBUNK else 0.2 if reply else 0.7
    return 0.5 if cues & _CORRECTION else 0.3 if cues & _DOUBT else 0.0


@leaf
def _count(reports: _Columns, leaving_only: bool, tallies: Array) -> None:
    for i in range(len(reports.claim)):
        if leaving_only and not reports.leaving[i]:
            continue
        c, role, cues, reply = reports.claim[i], reports.role[i], reports.cues[i], reports.reply[i]
        echo, trusted = reports.echo[i] or role == _REPEATS, reports.trusted[reports.source[i]]
        weak = not trusted and (reports.standing[i] < WEAK_STANDING or reports.anonymous[reports.source[i]])
        weight = 2.0 if trusted else 2.0 * reports.standing[i]
        challenge = _challenge(role, cues, reply)
        if trusted and role <= _REPEATS:
            tallies[c, TRUSTED_FOR] += 0.3 if echo or cues & _HEDGED else 1.0
        elif trusted and role == _DENIES:
            tallies[c, TRUSTED_AGAINST] += 0.3 if echo else challenge
        if echo:
            tallies[c, ECHOES] += role <= _REPEATS
            continue
        tallies[c, DENIERS] += role == _DENIES
        tallies[c, DOUBTERS] += role != _DENIES and challenge > 0
        tallies[c, WITNESSES] += role == _ASSERTS
        if weak:
            tallies[c, WEAK_SUPPORT] += weight * (role == _ASSERTS)
            tallies[c, WEAK_CHALLENGE] += weight * challenge
            continue
        tallies[c, CHALLENGE] += weight * challenge
        tallies[c, ATTENTION] += weight * (0.5 if reply and challenge < 1 else 1.0)
        if role == _ASSERTS:
            tallies[c, ESTABLISHED] += 1
            weight *= 0.3 if reply else 1.0  # a reply that agrees has at least read the post above it
            tallies[c, SUPPORT] += weight
            tallies[c, HEDGED] += weight * (cues & _HEDGED != 0)
            tallies[c, CONFIRMED] += weight * (cues & _FIRM != 0 and not cues & _HEDGED)


def tally(evidence: Evidence) -> tuple[Array, Array]:
    """Each claim's tallies over all its reports, past and present, and over those that are or will be gone."""
    r = evidence.reports
    columns = _Columns(
        r.claim, r.source, r.role, r.echo, r.reply, r.cues, r.standing, r.leaving, evidence.anonymous, evidence.trusted
    )
    tallies, carried = evidence.carried.copy(), evidence.carried.copy()
    _count(columns, False, tallies)
    _count(columns, True, carried)
    return tallies, carried


@leaf
def _capped(weak: float) -> float:
    return _WEAK_CROWD * weak / (_WEAK_CROWD + weak)


@leaf
def _log_chance(challenges: float, attention: float, rate: tuple[float, float]) -> float:
    """The negative binomial, less the terms that do not depend on the rate."""
    shape, inverse_scale = rate
    log_chance = shape * math.log(inverse_scale) - (shape + challenges) * math.log(inverse_scale + attention)
    return log_chance + math.lgamma(shape + challenges) - math.lgamma(shape) if challenges else log_chance


class Testimony(NamedTuple):
    """By claim."""

    support: Array  # in ordinary independent witnesses
    exposure: Array  # how much likelier its challenges are if it has been exposed than if they are the usual noise
    log_odds: Array


@leaf
def _weigh(tallies: Array, out: Testimony) -> None:
    for c in range(len(tallies)):
        t = tallies[c]
        support = t[SUPPORT] - 0.7 * t[HEDGED] + t[CONFIRMED] + _capped(t[WEAK_SUPPORT])
        weak = _capped(t[WEAK_CHALLENGE])
        challenges, attention = t[CHALLENGE] + weak, t[ATTENTION] + weak
        ratio = _log_chance(challenges, attention, _EXPOSED_RATE) - _log_chance(challenges, attention, _NORMAL_RATE)
        exposure = math.exp(min(ratio, 30.0))
        backing = (1 + support) ** 0.4
        if_true = backing * (1 - _TRUE_EXPOSED) + _TRUE_EXPOSED * exposure
        if_false = 1 - _FALSE_EXPOSED + _FALSE_EXPOSED * exposure
        out.support[c], out.exposure[c], out.log_odds[c] = support, exposure, math.log(if_true / if_false)


def weigh_posts(tallies: Array) -> Testimony:
    testimony = Testimony(*np.empty((3, len(tallies))))
    _weigh(tallies, testimony)
    return testimony
