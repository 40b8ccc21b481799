// The queue of claims that wait for a verdict.

const reviewView = {
  title: "Review",
  load: (params, pass) => pass.list("claims", { ...scope(), q: params.q, chatter: params.chatter, sort: "review", ...pageOf(params) }),
  draw: (page, params) => [
    h("div.tools", h("h1", "Review queue"), searchBox(params, "Search the queue"), toggle(params, "chatter", "Chatter")),
    h("p.tally", totalOf(page, "claim"), heldOnly(page, page.total),
      ". First those that stand against a precedent or have drifted from their verdict, then by reach and doubt."),
    page.claims.length ? h("div.queue", claimList(page.claims, () => ({ review: mayWrite() })))
      : params.q || !session.overview.totals.claims ? noClaims(page, params)
      : empty("Nothing to review", "No relevant claim of fact waits for a verdict."),
    pager(params, page),
  ],
};
