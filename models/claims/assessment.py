"""One pass of truth discovery over a window. It changes nothing, and decides nothing about what is published."""

import numpy as np

from claimstream.models.claims.survey import Survey, read_reports
from claimstream.models.compiled import Array, State, leaf
from claimstream.models.evidence import Estimates, Evidence, Reports
from claimstream.models.keys import KeyTable
from claimstream.models.matching.lexicon import lexicon
from claimstream.models.matching.statements import HASHTAG, STATEMENT, read_statement
from claimstream.models.text.tokens import tokenise
from claimstream.models.truth.estimate import estimate
from claimstream.models.truth.ledger import Ledger
from claimstream.models.truth.standing import UNKNOWN, earned_standing
from claimstream.models.truth.status import Grounds, Reason, decide
from claimstream.models.window.tables import new_numbers

PAST_REPORTS = Ledger("sources.claims.", width=1, capacity=500_000, half_life_ms=2**62)
"""By source: the claims that it posted about and that are no longer counted from the window."""


def _keyword_terms(keywords: tuple[str, ...]) -> Array:
    tokens, statements = tokenise(keywords), np.zeros(len(keywords), STATEMENT)
    for i, statement in enumerate(statements):
        read_statement(tokens, i, lexicon(), statement)
    return np.array(sorted({term for s in statements for term in s["term"][: s["size"]]}), np.uint64)


@leaf
def _read_terms(centroids: Array, claims: Array, offsets: Array, terms: Array, shares: Array, tagged: Array) -> None:
    for c in range(len(claims)):
        centroid = centroids[claims[c]]
        for k in range(offsets[c + 1] - offsets[c]):
            terms[offsets[c] + k] = centroid["term"][k]
            shares[offsets[c] + k] = min(centroid["count"][k] / centroid["texts"], 1)
            tagged[offsets[c] + k] = centroid["marks"][k] & HASHTAG != 0


class Assessment:
    """Arrays by claim and by source have the window's numbering. A merged claim has its survivor's estimates.

    `leaving` marks the posts of the survey that leave the window after this, so that `estimates` remember them.
    `verdicts` is by claim: 1 for true, -1 for false, and otherwise 0.
    """

    def __init__(
        self,
        survey: Survey,
        centroids: Array,
        memory: State,
        leaving: Array,
        *,
        verdicts: Array,
        keywords: tuple[str, ...],
        method: str,
        reading: bool,
    ) -> None:
        self.survey, sources = survey, survey.sources
        self.verdicts = verdicts
        self.superseded_by = self._successors()
        self.places = np.flatnonzero(survey.reports["decides"])
        claim, source = survey.survivor[survey.posts["claim"][self.places]], survey.posts["source"][self.places]
        past_reports = PAST_REPORTS.weights(memory, sources["key"], 0)[:, 0].round().astype(np.int64)
        self.source_claims = np.bincount(source, minlength=len(sources)) + past_reports
        self.judged = np.flatnonzero(np.bincount(claim))
        self.reporting = np.flatnonzero(self.source_claims) if len(claim) else np.zeros(0, np.int64)
        claim, source = (
            new_numbers(self.judged, len(survey.claims))[claim],
            new_numbers(self.reporting, len(sources))[source],
        )
        reports = read_reports(survey.posts, survey.reports, self.places, claim, source)
        reports.leaving[:] = leaving[self.places]
        if survey.has_readings:
            reports.read[:] = survey.readings(self.places)[1]
        self._earn_standing(reports)

        offsets = np.append(0, np.cumsum(centroids["size"][self.judged], dtype=np.int64))
        terms, shares, tagged = (np.empty(offsets[-1], dtype) for dtype in (np.uint64, np.float32, np.bool_))
        _read_terms(centroids, self.judged, offsets, terms, shares, tagged)
        unknown = np.where(survey.past["estimated"][self.judged], 0, np.nan).astype(np.float32)
        self.evidence = Evidence(
            reports=reports,
            source_keys=sources["key"][self.reporting],
            anonymous=sources["anonymous"][self.reporting],
            trusted=survey.trusted[self.reporting],
            claim_keys=survey.claims["key"][self.judged],
            verdicts=verdicts[self.judged],
            term_offsets=offsets,
            terms=terms,
            term_shares=shares,
            term_tagged=tagged,
            keyword_terms=_keyword_terms(keywords),
            rivals=np.where(survey.claims["superseded_by"][self.judged], -1, self._linked("rival")),
            opponents=self._linked("opponent"),
            checkable=survey.checkable[self.judged] >= 0.5,
            relevance=survey.past["relevance"][self.judged] + unknown,
            truth=survey.past["truth"][self.judged] + unknown,
            carried=survey.folded(survey.past["carried"].copy())[self.judged],
            clock_ms=int(survey.counts["clock_ms"]),
            window_ms=int(survey.counts["window_ms"]),
        )
        self.estimates = estimate(self.evidence, memory, method)
        self._spread(self.estimates)
        unread = self.grounds[:, -1] & Reason.UNREAD.value != 0
        self.grounds[unread, -1] |= (
            np.where(survey.claims["unreadable"][unread], Reason.LANGUAGE, 0) if reading else Reason.READER_OFF
        )

    def _successors(self) -> Array:
        """The key of the claim that supersedes each, after merges; 0 for none."""
        claims, survivor = self.survey.claims, self.survey.survivor
        keys = claims["superseded_by"].copy()
        if len(rows := np.flatnonzero(keys)):
            later = survivor[KeyTable(claims["key"]).rows(keys[rows])]
            keys[rows] = np.where(later >= 0, claims["key"][later], keys[rows]) * (later != survivor[rows])
        return np.asarray(keys)

    def _earn_standing(self, reports: Reports) -> None:
        """An account with no profile has only what the stream shows of it: who passes its posts on."""
        survey, unknown = self.survey, np.flatnonzero(reports.standing == np.float32(UNKNOWN))
        reposts = np.flatnonzero(survey.posts["repost"] & (survey.posts["parent"] >= 0)) if len(unknown) else unknown
        if len(reposts):
            sources = np.full(survey.counts["posts"], -1)
            sources[survey.rows] = survey.posts["source"]
            carriers, originals = (
                survey.posts["source"][reposts],
                sources.take(survey.posts["parent"][reposts], mode="clip"),
            )
            named = (originals >= 0) & ~survey.sources["anonymous"][carriers]
            earned = earned_standing(carriers[named], originals[named], len(survey.sources))
            reports.standing[unknown] = earned[self.reporting[reports.source[unknown]]]

    def _linked(self, column: str) -> Array:
        survey = self.survey
        others = new_numbers(self.judged, len(survey.claims))[survey.survivor[survey.claims[column][self.judged]]]
        return np.where(others == np.arange(len(others)), -1, others).astype(np.int32)

    def _spread(self, estimates: Estimates) -> None:
        """A claim with no post left in the window keeps its relevance, and nothing is known of its truth."""
        past, verdicts, size = self.survey.past, self.verdicts, len(self.verdicts)
        relevance = np.where(past["estimated"], past["relevance"], np.float64(0.5))
        truth = np.where(verdicts, verdicts > 0, 0.5)
        status = decide(truth, verdicts)
        grounds = np.zeros((size, len(Grounds._fields)), np.int32)
        grounds[:, -1] = Reason.NO_POSTS
        for by_claim, name in ((relevance, "relevance"), (truth, "truth"), (status, "status"), (grounds, "grounds")):
            by_claim[self.judged] = getattr(estimates, name)
        survivor = self.survey.survivor[:-1]
        self.relevance, self.truth, self.status, self.grounds = (
            relevance[survivor],
            truth[survivor],
            status[survivor],
            grounds,
        )
