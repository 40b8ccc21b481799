// The board: stories, each headed by a claim. A status belongs to a claim's words, so a story has none of its own.

const MOST_FLAGGED_IN_SIGHT = 3;
const MOST_UNFOLDED = 12;
const ORDERS = {
  top: ["Top", "The most reported first, true or not."],
  growth: ["Growth", "Ordered by posts in the last 15 minutes."],
  dispute: ["Dispute", "Ordered by dispute: sources that deny, plus a quarter of those that question."],
  value: ["Value", "Ordered by value: relevance times the estimate that it is true."],
  newest: ["Newest", "The latest to begin first."],
  ...(desk.live && { flagged: ["Last flagged", "Only flagged claims, the latest to change status first."] }),
};
/** The figure that the order follows, which is a whole story's. */
const ORDER_FIGURE = {
  dispute: ({ score }) => `dispute ${count(score)}`,
  value: ({ score }) => `value ${score.toFixed(2)}`,
  growth: ({ growth }) => `+${count(growth)} in 15 min`,
};
const FLAGS = [
  ["", "All"],
  desk.live && ["new", "Newly flagged", "Claims that took a status other than Unverified in the last hour of posts"],
  ["disputed", "Disputed"],
  ["false", "Flagged false", "Refuted by a person, or likely false by the machine’s estimate"],
].filter(Boolean);

const unfolded = new Set(); // by the story and by its leading claim, as either can change while it is open
let moreTools = false; // on a narrow screen, where they would fill it

const boardQuery = ({ q, status, flag, sort, chatter, active }) => ({ ...scope(), q, status, flag, sort, chatter, active });

/** A story's row shows one claim's status, so it must not hide another's doubt or verdict. */
const staysInSight = (claim) => claim.pending || claim.review || !["unverified", "likely_true"].includes(claim.status);

async function loadStory(story, pass, filtered) {
  if (story.gone) return story;
  const [lead, ...rest] = story.claims;
  const open = (unfolded.has(story.story_id) || unfolded.has(lead.claim_id)) &&
    (await desk.get("story", { id: story.story_id, as_of: scope().as_of }))?.story;
  const below = open ? open.claims.filter((claim) => claim.claim_id !== lead.claim_id).slice(0, MOST_UNFOLDED)
    : rest.filter((claim) => filtered || staysInSight(claim)).slice(0, MOST_FLAGGED_IN_SIGHT);
  const name = `${open ? "open" : "shut"} ${lead.claim_id}`;
  return { ...story, lead, open, below: await pass.records(name, "claims", below, { evenEmpty: true }) };
}

const statusCounts = ({ statuses }) => ["refuted", "likely_false", "disputed", "confirmed"].filter((status) => statuses[status])
  .map((status) => h(`span.tone.${status}`, `${count(statuses[status])} ${STATUS[status].name.toLowerCase()}`));

function storyRows(story, { sort, flag }) {
  const { story_id, lead, open, below, claim_count } = story;
  const several = claim_count > 1;
  const fold = button(several ? `${plural(claim_count, "claim")}, ${plural(story.posts, "post")}` : "1 claim", () => {
    for (const id of [story_id, lead.claim_id]) unfolded[open ? "delete" : "add"](id);
    refresh();
  }, { class: "fold", "aria-expanded": String(Boolean(open)), title: "The story’s claims, updates and precedents" });
  const order = Object.hasOwn(ORDER_FIGURE, sort) && h("b", ORDER_FIGURE[sort](story));
  const since = (claim) => (flag === "new" || sort === "flagged") && claim.status_since &&
    h("b", `since ${when(claim.status_since)}`, claim.was && `, was ${STATUS[claim.was].name.toLowerCase()}`);
  return h("li.story", { "data-key": lead.claim_id },
    h("div.row.claim.lead", { "data-key": lead.claim_id },
      claimCells(lead, { before: [fold, order, since(lead), ...(several ? statusCounts(story) : [])] })),
    below.length > 0 && claimList(below, (claim) => ({ before: [since(claim)] })),
    open && h("div.unfolded",
      open.updates.length > 0 && [h("h3", "Updates"), changeList(open.updates)],
      open.precedents.length > 0 && [h("h3", "Precedents"), precedentList(open.precedents)],
      h("a", { href: storyHref(story_id) }, claim_count > below.length + 1 ? `All ${plural(claim_count, "claim")} of this story`
        : "This story’s page")));
}

function askToExport(page, params) {
  const ids = [...main.querySelectorAll(".row.claim:not(.gone)")].map((row) => row.dataset.key);
  const shown = `the ${plural(ids.length, "claim")} on this page`;
  const every = desk.live ? "every claim that matches" : `the ${plural(page.claims, "matching claim")} that this report holds`;
  ask({
    title: "Export as CSV", act: "Export",
    fields: [radio("rows", "shown", `Only ${shown}, in this order`, true), radio("rows", "every", `Or ${every}`)],
    send({ rows }) {
      if (rows === "shown") exportFile("claims.csv", {}, { ids, as_of: scope().as_of }, shown);
      else exportFile("claims.csv", boardQuery(params), undefined, every);
    },
  });
}

const boardView = {
  title: "Board",
  async load(params, pass) {
    const query = boardQuery(params);
    const flagged = async ([flag]) => flag && desk.get("claims", { ...scope(), flag, chatter: params.chatter, limit: 1 });
    const [page, alerts, ...flags] = await Promise.all([
      desk.get("stories", { ...query, ...pageOf(params) }),
      pass.list("alerts", { ...scope(), limit: 8 }, { region: "rail" }),
      ...FLAGS.map(flagged),
    ]);
    // Held stories may have joined since, and each keeps its row.
    const reload = async (ids) =>
      (await byId("stories", ids)).flatMap((story) => story.claims.map((claim) => ({ ...story, claims: [claim] })));
    const stories = await pass.hold("stories", page.stories, (story) => story.claims[0].claim_id, reload);
    const filtered = Boolean(query.q || query.flag || query.status);
    return { ...page, alerts, flags, stories: await Promise.all(stories.map((story) => loadStory(story, pass, filtered))) };
  },
  draw: (page, params) => [
    h("h1.unseen", "Board"),
    h("div.tools",
      searchBox(params, "Search claims"),
      button("More", () => ((moreTools = !moreTools), refresh({ anew: true })),
        { class: "more", "aria-expanded": String(moreTools), "aria-label": "More filters, and export" }),
      segments(params, "flag", "Flags", FLAGS.map(([flag, words, hint], place) =>
        [flag, withCount(words, page.flags[place]?.in_run ?? page.flags[place]?.total), hint])),
      h(`div.further.${moreTools || params.status || params.sort || params.active || params.chatter ? "open" : ""}`,
        choice(params, "status", "Status", [["", "Any status"], ...Object.entries(STATUS).map(([key, { name }]) => [key, name])]),
        choice(params, "sort", "Order", Object.entries(ORDERS).map(([key, [name]], place) => [place ? key : "", `Order: ${name}`])),
        toggle(params, "active", "In window", "Only claims that still count as evidence"),
        toggle(params, "chatter", "Chatter", "Also show claims that are probably not about the theme"),
        button("Export", () => askToExport(page, params), { class: "last" }))),
    h("div.board",
      h("section", { "aria-label": "Stories" },
        h("p.tally", totalOf(page, "story"), ` with ${plural(page.claims, "claim")}`, heldOnly(page, page.claims),
          page.hidden > 0 && `; ${count(page.hidden)} more hidden as chatter`, ". ", ORDERS[params.sort ?? "top"]?.[1]),
        page.stories.length ? rows("claim.lead", page.stories, (story) => storyRows(story, params)) : noClaims(page, params),
        pager(params, page)),
      alertRail(page.alerts)),
  ],
};
