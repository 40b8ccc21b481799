"""Carrying on from release 0.1, whose claims state has format 1."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.claims.arrivals import in_255ths
from claimstream.models.claims.departure import PAST_POST, sums_of
from claimstream.models.claims.ids import claim_key, story_ids
from claimstream.models.claims.surges import PAUSE_MS
from claimstream.models.claims.survey import RECENT_MS, Survey
from claimstream.models.claims.timelines import steps_of
from claimstream.models.compiled import Array, State, converted, prefixed, under
from claimstream.models.evidence import Role, Status
from claimstream.models.keys import NO_KEY, Strings
from claimstream.models.matching.index import renumber
from claimstream.models.statements.checkable import checkable
from claimstream.models.threads import withdrawals
from claimstream.models.trust import Trust
from claimstream.models.truth.standing import NEUTRAL
from claimstream.models.truth.status import Grounds
from claimstream.models.window import tables
from claimstream.models.window.logbook import now_ms
from claimstream.models.window.strings import StringColumn
from claimstream.models.window.tables import NO_ROLE, Fate, survivors
from claimstream.models.window.window import Window
from claimstream.streams.engine import publishing
from claimstream.streams.engine.claim_records import statements_of
from claimstream.streams.engine.closed_claim import CLOSED
from claimstream.streams.engine.theme_state import ThemeState
from claimstream.streams.formats.dates import time_ms
from claimstream.streams.records import Claim, Exhibit

_ECHO, _REPLY, _HASHTAG, _KEYWORD, _DATED, _TEXT, _UNSEEN, _DELETED, _REPLACED, _LEFT, _OPPOSED = (
    1 << n for n in range(11)
)


def _posts(old: Array, claims: int) -> tuple[Array, Array]:
    """POST and WORDING. Threads were not kept, so a claim's replies and reposts share a wording of their own."""
    posts, flags = converted(old, tables.POST), old["flags"]
    bits = {"echo": _ECHO, "hashtag": _HASHTAG, "keyword": _KEYWORD, "dated": _DATED, "unseen": _UNSEEN}
    for name, bit in (bits | {"has_text": _TEXT}).items():
        posts[name] = flags & bit != 0
    posts["has_text"] &= posts["key"] != NO_KEY
    posts["repost"] = (flags & (_ECHO | _REPLY | _TEXT) == _ECHO) & (flags & (_DELETED | _REPLACED) == 0)
    posts["follows"] = (flags & _REPLY != 0) | (flags & _TEXT == 0) & (old["fingerprint"] == NO_KEY)
    fates = {
        Fate.DELETED: flags & _DELETED != 0,
        Fate.REPLACED: flags & _REPLACED != 0,
        Fate.NO_WORDS: old["claim"] < 0,
    }
    posts["fate"] = np.select(list(fates.values()), list(fates), Fate.ASSIGNED)
    posts["parent"], posts["set_role"] = -1, NO_ROLE
    stated = np.where(old["role"] == 1, 0, old["role"])  # a repeat is an assertion that is an echo
    posts["own_role"] = np.where((flags & _OPPOSED != 0) & (stated <= 2), 2 - stated, stated)

    starters = np.flatnonzero(~posts["follows"] & (old["claim"] >= 0))
    wordings = np.zeros(claims + len(starters), tables.WORDING)
    wordings[claims:] = converted(old[starters], tables.WORDING)
    wordings["claim"][:claims], wordings["set_role"] = np.arange(claims), NO_ROLE
    wordings["opposed"][claims:], wordings["echo"][claims:] = flags[starters] & _OPPOSED != 0, posts["echo"][starters]
    posts["wording"] = old["claim"]
    posts["wording"][starters] = claims + np.arange(len(starters))
    return posts, wordings


def _withdrawals(old: Array) -> Array:
    flags, rows = old["flags"], converted(old, withdrawals.WITHDRAWAL)
    editions = {withdrawals.DELETED: flags & _DELETED != 0, withdrawals.REPLACED: flags & _REPLACED != 0}
    rows["edition"] = np.select(list(editions.values()), list(editions), old["version"].astype(np.int64) * 1000 + 999)
    rows["noted_ms"] = now_ms()
    return np.compress((rows["key"] != NO_KEY) & ((flags & (_DELETED | _REPLACED) != 0) | (old["version"] > 0)), rows)


def _window_state(old: State) -> State:
    heads, beliefs, counts = old["heads"], old["beliefs"], converted(old["counts"], tables.COUNTS)
    posts, wordings = _posts(old["posts"], len(heads))
    sourced = (posts["wording"] >= len(heads)) & (posts["source"] >= 0)
    wordings["source_key"][posts["wording"][sourced]] = old["sources"]["key"][posts["source"][sourced]]
    claims, past, pulses = (
        converted(heads, tables.CLAIM),
        converted(beliefs, tables.PAST),
        np.zeros(len(heads), tables.PULSE),
    )
    claims["opponent"] = claims["anchor"] = -1
    texts = StringColumn(old["texts.data"], old["texts.starts"]).take(np.flatnonzero(posts["has_text"]))
    posts["checkable"][posts["has_text"]] = in_255ths(checkable(texts))
    claims["size"] = heads["posts"]
    past["tallies"][:, tables.SOURCES :] = beliefs["past_tallies"]
    past["first_ms"], past["last_ms"], past["spanned"] = (
        heads["first_ms"],
        heads["last_ms"],
        heads["first_ms"] != UNDATED,
    )
    # Nothing is known of the last half hour, so any post would look like a surge.
    pulses["quiet_until_ms"] = np.maximum(beliefs["surged"] + PAUSE_MS, heads["last_ms"] + 2 * RECENT_MS)
    counts["wordings"], counts["horizon_ms"], counts["expired_serial"] = len(wordings), UNDATED, counts["serial"]
    counts["next_horizon_ms"] = counts["clock_ms"] - counts["window_ms"] // 2
    strings = {name: array for name, array in old.items() if "." in name}
    return strings | {
        "counts": counts,
        "posts": posts,
        "wordings": wordings,
        "claims": claims,
        "centroids": old["centroids"],
        "pulses": pulses,
        "past": past,
        "past_steps": old["past"],
        "sources": converted(old["sources"], tables.SOURCE),
        "surges": np.zeros(0, tables.SURGE),
    }


def _sums(window: Window, trust: Trust) -> tuple[Array, Array]:
    """The `tallies` and `carried` of the rows in the window, by claim."""
    survey = Survey(window, UNDATED)
    survey.count(trust)
    sources = survey.sources[survey.posts["source"]]
    trusted = survey.trusted[survey.posts["source"]]
    return sums_of(
        survey.posts, survey.reports, sources["anonymous"], trusted, survey.posts["claim"], len(survey.claims)
    )


def _count_shown_posts_once(window: Window, left: Array, trust: Trust) -> None:
    """A post that had left, but was kept to be shown, was in its claim's sums. Now every row counts for itself."""
    posts, past = window["posts"], window["past"]
    left = left & (posts["fate"] == Fate.ASSIGNED)
    posts["fate"][left] = Fate.LATE
    without = _sums(window, trust)
    posts["fate"][left] = Fate.ASSIGNED
    tallies, carried = _sums(window, trust)
    past["tallies"] += without[0] - tallies
    past["carried"] += without[1] - carried
    window.past_steps = np.append(window.past_steps, steps_of(posts[left], posts["claim"][left], -1))
    # A claim's count of posts took in those of the claims merged into it.
    claims, own = window["claims"], window["claims"]["size"].astype(np.int64)
    merged = np.flatnonzero(claims["merged_into"] >= 0)
    np.subtract.at(own, claims["merged_into"][merged], claims["size"][merged])
    past["tallies"][:, tables.POSTS] = own - tallies[:, tables.POSTS]


def upgrade_theme(state: State, trust: Trust) -> State:
    """A theme's arrays in format 2. Its closed claims are dropped, for `adopt_claims` to read back from their topic."""
    old = under(state, "window/")
    window = Window("", *old["counts"][0][["window_ms", "window_posts"]].item())
    window.restore(_window_state(old))
    _count_shown_posts_once(window, old["posts"]["flags"] & _LEFT != 0, trust)
    closed = old["beliefs"]["closed"][survivors(window["claims"])[:-1]]
    kept = window.keep(np.flatnonzero(~np.append(closed, False)[window["posts"]["claim"]]), np.flatnonzero(~closed))
    postings = old["postings"].copy()
    renumber(postings, tables.new_numbers(kept.claims, len(closed)))
    told = converted(old["beliefs"][kept.claims], publishing.CLAIM)
    return (
        prefixed("window/", window.state())
        | prefixed("matcher/", {"postings": postings, "frequency": old["frequency"], "shingles": old["shingles"]})
        | {name: array for name, array in state.items() if name.startswith("memory/")}
        | {"withdrawals/rows": _withdrawals(old["posts"]), "published/claims": told}
    )


def adopt_claims(state: ThemeState, claims: Sequence[Claim]) -> None:
    """Remember a theme's claims that release 0.1 published and forgot, and the posts that they quote."""
    keys = np.array([claim_key(claim.claim_id) or 0 for claim in claims], np.uint64)
    claims = list(compress(claims, ((state.window.claim_rows(keys) < 0) & ~state.closed.has(keys)).tolist()))
    rows, posts, ids = np.zeros(len(claims), CLOSED), [], []
    texts = {shown.text: shown for claim in claims for shown in _exhibits(claim)}
    for row, claim in zip(rows, claims, strict=True):
        row["key"], row["survivor"] = claim_key(claim.claim_id) or 0, claim_key(claim.merged_into or "") or 0
        row["date_ms"], row["truth"] = now_ms(), 0.5 if claim.verdict else claim.truth
        row["status"] = Status.UNVERIFIED if claim.verdict else Status[claim.status.upper()]
        row["grounds"] = Grounds(claim.independent_sources, claim.independent_sources, 0, claim.denials, 0, 0)
        row["story"] = row["survivor"] or row["key"]
        (claim.story_id,), claim.checkable = story_ids(row["story"][None]), round(float(checkable([claim.text])[0]), 4)
        (claim.statement,) = statements_of([texts.get(claim.text)])
        claim.verdicts = (claim.verdict,) if claim.verdict else ()
        if claim.text in texts:
            claim.post_id = texts[claim.text].id
            row["text_key"] = Strings([claim.post_id]).keys[0]
        for shown in _exhibits(claim):
            posts.append(_past_post(shown, row["key"], decides=shown in claim.supporting + claim.denying))
            ids.append(shown.id)
    state.closed.add(rows, claims)
    state.past_posts.add(np.array(posts, PAST_POST), StringColumn.of(ids))


def _exhibits(claim: Claim) -> list[Exhibit]:
    return list({shown.id: shown for shown in (claim.first_post, *claim.supporting, *claim.denying) if shown}.values())


def _past_post(shown: Exhibit, claim: np.uint64, decides: bool) -> np.void:
    post: np.void = np.zeros(1, PAST_POST)[0]
    post["key"], post["author"] = Strings([shown.id, shown.source_id or ""]).keys
    post["time_ms"] = post["date_ms"] = time_ms(shown.created_at) or UNDATED
    post["claim_key"], post["role"], post["standing"] = claim, Role[shown.role.upper()], NEUTRAL
    post["report"]["decides"] = post["report"]["seen"] = decides
    return post
