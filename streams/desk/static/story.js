// The page of one story.

const storyView = {
  title: "Story",
  async load({ id }, pass) {
    const story = (await desk.get("story", { id, as_of: scope().as_of }))?.story;
    return story && { ...story, claims: await pass.records("claims", "claims", story.claims) };
  },
  draw(story) {
    if (!story) return notHere("story");
    const { story_id, theme, claims, claim_count, updates, precedents } = story;
    return [h("div.sheet", { "data-key": story_id },
      h("div",
        h("p.trail", joined([h("a", { href: tabHref("board") }, "Board"), "Story", themeTag(story),
          `${when(story.first_seen, true)} to ${when(story.last_seen)} UTC`])),
        h("h1", { dir: "auto" }, quoted(headline(story.title))),
        h("p.byline", h("span", joined([plural(claim_count, "claim"), plural(story.posts, "post"), ...statusCounts(story)])),
          h("span.quiet", "The title is its main claim, true or not. Each claim has its own status."),
          mayWrite() && button("Merge story…", () => askToMergeStory({ story_id, theme }), { class: "last" }))),
      section("Claims", claimList(claims), claims.length < claim_count &&
        h("p.quiet", `${count(claims.length)} of its ${count(claim_count)} claims are listed.`)),
      h("div.pair",
        section("Updates", updates.length ? changeList(updates) : h("p.quiet", "No change of status is on record.")),
        section("Precedents", precedents.length ? precedentList(precedents)
          : h("p.quiet", "No fact-check or earlier verdict is linked."))))];
  },
};
