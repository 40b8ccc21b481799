// The page of one claim.

function grounds(claim, later) {
  const verdicts = inForce(claim).toReversed();
  const caution = (...words) => h("p.caution", words);
  return h(`section.grounds.${isRuled(claim) ? "ruled" : "estimated"}`, { "aria-label": "Status" },
    h("div",
      isRuled(claim) && verdicts.length ? verdicts.map(verdictLines) : h("p", badge(claim.status), " ", STATUS[claim.status].meaning),
      h("p.basis", claim.basis),
      !isRuled(claim) && verdicts.length > 0 &&
        [h("p.quiet", "These verdicts were on other words, and do not set its status:"), verdicts.map(verdictLines)],
      claim.pending && caution(awaiting(claim)),
      isRuled(claim) && new Set(verdicts.map(({ verdict }) => verdict)).size > 1 &&
        caution("Analysts disagree. The latest verdict sets the status."),
      isRuled(claim) && claim.verdict?.text && !judgedThese(claim.verdict, claim) &&
        caution("The headline is no longer the words that were judged. Quote those."),
      claim.review && caution(h("b", "Up for review. "), REVIEW[claim.review][1]),
      claim.superseded_by && caution(["likely_false", "refuted"].includes(claim.status) ? "Superseded by "
        : "Superseded, which does not make it false, by ",
        h("a", { href: claimHref(claim.superseded_by) }, later ? stated(later) : "a later claim"), later && [" ", badge(later.status)])),
    mayWrite() && h("div.actions", verdictButtons(claim),
      button("Reword…", askToReword.bind(null, { claim_id: claim.claim_id, statement: claim.statement })),
      button("Merge…", askToMergeClaim.bind(null, identity(claim)))));
}

function claimFigures(claim) {
  const toPosts = (number, role) => h("a", { href: hrefWith({ role }) }, count(number));
  return h("dl.figures",
    figure("Independent", toPosts(claim.independent_sources, "asserts"), "sources assert it in their own words"),
    figure("Deny", toPosts(claim.denials, "denies"), "sources, each once and not for a repost"),
    figure("Question", toPosts(claim.questions, "questions"),
      "sources ask about it. Only a call for proof or a correction counts above, as “doubt”"),
    figure("Reach", toPosts(claim.posts, null), `posts by ${plural(claim.sources, "source")}`),
    !isRuled(claim) && figure("Estimate", percent(claim.truth),
      claim.precedents.some((one) => one.decides) ? "that it is true, going by a precedent" : "that it is true, going by its sources alone"),
    figure("Relevance", percent(claim.relevance), "that it is about the theme"));
}

/** In a report, which has only the posts that the claim's record quotes. */
const quotedOnly = (claim, posts) => h("p.caution",
  `This report quotes ${count(posts.length)} of the claim’s ${plural(claim.posts, "post")}`,
  claim.denials > 0 && `, and ${count(claim.denying.length)} of the ${plural(claim.denials, "source")} that deny it`,
  ". ", h("code", "claimstream desk"), " on its folder has them all, with links to the originals.");

function claimPosts({ claim, sources, posts }, params) {
  const trusted = sources.filter((source) => source.trusted).map((source) => source.source_id);
  return h("section.anchor", { "data-key": "posts" }, h("h2", "Posts"),
    desk.live ? [
      h("div.tools", roleSegments(params, posts.roles), searchBox(params, "Search its posts"),
        choice(params, "sort", "Order", [["", "Oldest first"], ["newest", "Newest first"], ["reach", "Most followers first"]])),
      h("p.tally", totalOf(posts, "post"), ". These count posts, and the figures above count sources. ",
        "A role is the machine’s reading, so read a post before you cite it.", mayWrite() && " Tick posts to correct them."),
    ] : [h("div.tools", roleSegments(params)), quotedOnly(claim, posts.posts)],
    posts.posts.length ? postList(posts.posts, { theme: claim.theme, under: claim.claim_id, trusted })
      : h("p.quiet", params.role === "denies" && !params.q ? "No denial is on record. That does not make it true."
        : "No such post is on record."),
    pager(params, posts, POSTS_PAGE), selectionBar(identity(claim)));
}

function claimHistory({ changes, alerts, verdicts, corrections }) {
  const then = (at) => (desk.live && at ? h("a", { href: hrefWith({ as_of: at }), title: "See the claim as it was then" }, when(at))
    : when(at));
  const events = [
    ...changes.map((change) => [change.at, changeWords(change)]),
    ...alerts.map((alert) => [alert.at, [alertKind(alert), " ", h("span.quiet", alert.detail)]]),
  ].sort(([one], [other]) => toDate(other) - toDate(one));
  const acts = [...verdicts.map((entry) => ({ ...entry, kind: "verdict" })),
    ...corrections].sort((one, other) => toDate(other.at) - toDate(one.at));
  return [
    acts.length > 0 && section("Verdicts and corrections", h("ul.notes", acts.map((entry) => h("li", auditLines(entry))))),
    events.length > 0 && section("Changes and alerts", h("ul.notes", events.map(([at, words]) => h("li", then(at), " ", words)))),
  ];
}

const claimView = {
  title: "Claim",
  async load({ id, role, q, sort, ...params }, pass) {
    const { as_of } = scope();
    const page = await desk.get("claim", { id, as_of });
    if (!page) return null;
    const { claim_id, superseded_by } = page.claim;
    const [posts, spread, named] = await Promise.all([
      pass.list("posts", { claim: claim_id, role, q, sort, as_of, ...pageOf(params, POSTS_PAGE) }),
      desk.get("spread", { id: claim_id, as_of }),
      byId("claims", [superseded_by, ...precedentClaimIds(page.claim)].filter(Boolean)),
    ]);
    const later = named.find((other) => other.claim_id === superseded_by);
    return { ...page, posts, spread, later, precedents: withWordsJudged(page.claim.precedents, named) };
  },
  draw(page, params) {
    if (!page) return notHere("claim");
    const { claim, story, spread } = page;
    return [h("div.sheet", { "data-key": claim.claim_id },
      h("div",
        h("p.trail", joined([
          h("a", { href: tabHref("board") }, "Board"),
          story && h("a", { href: storyHref(story.story_id) }, `Story of ${plural(story.claim_count, "claim")}`),
          `Claim ${claim.claim_id}`, themeTag(claim), `${when(claim.first_seen, true)} to ${when(claim.last_seen)} UTC`,
          !claim.active && "left the window, so these are its last figures",
          params.id !== claim.claim_id && h("span.warn", `${params.id} was merged into this claim`),
        ])),
        h("h1", { dir: "auto" }, stated(claim)),
        Boolean(claim.text) && claim.text !== headline(claim.statement || claim.text) &&
          h("p.quiet", claim.reworded ? "Reworded by an analyst, from the post: " : "From the post: ", h("bdi.quote", claim.text))),
      grounds(claim, page.later),
      claim.precedents.length > 0 && section("Precedents", precedentList(page.precedents)),
      claimFigures(claim),
      h("div.columns", claimPosts(page, params),
        h("div.side", section("How it spread", timelineChart(claim), spread && spreadNotes(spread, claim)), claimHistory(page))))];
  },
};
