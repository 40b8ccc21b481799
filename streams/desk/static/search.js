// Search over every post.

const MOST_CLAIMS_FOUND = 3;

const searchView = {
  title: "Search",
  async load({ q, id, role, sort, ...params }, pass) {
    if (!q && !id) return {};
    const [page, claims] = await Promise.all([
      pass.list("posts", { ...scope(), q, id: !q && id.split(" "), role, sort, ...pageOf(params, POSTS_PAGE) }),
      q && !params.offset && !role && pass.list("claims", { ...scope(), q, chatter: true, limit: MOST_CLAIMS_FOUND }),
    ]);
    return { page, claims };
  },
  draw: ({ page, claims }, params) => [h("div.sheet",
    h("div.tools", h("h1", "Search"), searchBox(params, "Search every post"), roleSegments(params),
      choice(params, "sort", "Order", [["", "Newest first"], ["oldest", "Oldest first"]])),
    claims?.total > 0 && section("Claims", claimList(claims.claims), claims.total > claims.claims.length &&
      h("p", h("a", { href: href("board", { q: params.q, chatter: true }) }, `${totalOf(claims, "claim")} match: see them on the board`))),
    !page ? empty("Search every post", "Give words, or a “quoted phrase”. Case, accents and punctuation make no difference. End a word with * to match its start.")
      : h("section.anchor", { "data-key": "posts" }, h("h2", totalOf(page, "post")),
        page.posts.length ? postList(page.posts, { theme: scope().theme })
          : h("p.quiet", params.q ? "No post in the archive has all of those words." : "That post is not in the archive."),
        pager(params, page, POSTS_PAGE)))],
};
