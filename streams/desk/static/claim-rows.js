// A claim as one row of a list. Rows have fixed heights, so that a change in one moves no other.

function standing(claim) {
  if (claim.pending) return h("span.waiting", `${VERDICT[claim.pending_verdict.verdict].act}: waiting`);
  return isRuled(claim) ? ["by ", personName(claim.verdict?.by)] : `estimate: ${percent(claim.truth)} true`;
}

const cautions = (claim) => [
  claim.review && h("span.warn", { title: REVIEW[claim.review][1] }, REVIEW[claim.review][0]),
  isRuled(claim) && claim.verdict?.text && !judgedThese(claim.verdict, claim) && h("span.warn", "ruled on other words"),
];

const remarks = (claim) => [
  claim.superseded_by && h("a", { href: claimHref(claim.superseded_by),
    title: "A later claim has overtaken it, which does not make it false" }, "superseded"),
  claim.precedents?.length > 0 && plural(claim.precedents.length, "precedent"),
  claim.chatter && "chatter",
];

/** `before` starts its second line, with the cautions after its first part so that they are never cut off. */
function claimCells(claim, { before = [], review = false } = {}) {
  const { claim_id, denials, questions, independent_sources, posts } = claim;
  return [
    h("div.words",
      h("a.row-link", { href: claimHref(claim_id), dir: "auto" }, stated(claim)),
      h("div.sub", joined([before[0], ...cautions(claim), ...before.slice(1), ...remarks(claim), themeTag(claim)]))),
    h("div.standing", badge(claim.status), h("div.sub", standing(claim))),
    h("div.counts",
      h("div", { title: "Sources that said it in their own words, and all its posts" },
        h("b", compact(independent_sources)), ` independent · ${compact(posts)} ${posts === 1 ? "post" : "posts"}`),
      h("div", { title: "Sources, each counted once" }, joined([
        denials > 0 && h("a.denies", { href: claimHref(claim_id, { role: "denies" }) }, `denied by ${compact(denials)}`),
        questions > 0 && `questioned by ${compact(questions)}`,
      ]))),
    h("div.trend", sparkline(claim.timeline), h("div.sub", { title: "Its first post" }, when(claim.first_seen))),
    review && h("div.actions", verdictButtons(claim)),
  ];
}

const claimRow = (claim, options) => h("li.row.claim", { "data-key": claim.claim_id }, claimCells(claim, options));
const claimList = (claims, options = () => ({})) => rows("claim", claims, (claim) => claimRow(claim, options(claim)));

/** A change of status, in words that say whether a person or the machine made it. */
const changeWords = ({ was, status, by }) => [
  was ? [STATUS[was].name, " → "] : "First flagged ", badge(status),
  h("span.quiet", isRuled({ status }) ? [" by ", by ? personName(by) : "a person"] : " by the machine’s estimate"),
];

const changeList = (changes) => h("ul.notes", changes.map((change) =>
  h("li", h("span.quiet", `${when(change.at)} `), changeWords(change), ": ",
    h("a.plain", { href: claimHref(change.claim_id) }, stated(change)))));

function noClaims(page, params) {
  if (page.hidden) return empty("No claim matches", `But ${count(page.hidden)} would, among chatter. `,
    h("a", { href: hrefWith({ chatter: true }) }, "Show chatter"));
  if (scope().as_of) return empty("No claim matches", `None that matches had been published by ${when(scope().as_of, true)} UTC.`);
  if (session.overview.totals.claims) {
    return empty("No claim matches", params.q && desk.live
      ? h("a", { href: href("search", { q: params.q }) }, "Search every post instead") : "Try another filter or theme.");
  }
  if (session.overview.feed?.kind !== "kafka") return empty("No claims", "This run found no claims in its posts.");
  return empty("No claims yet", "Claims appear here once a worker is running and posts arrive. To send some: ",
    h("code", "claimstream produce FILE --broker HOST:PORT"));
}
