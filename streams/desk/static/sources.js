// The list of sources, and the page of one.

const SOME_EVIDENCE = 0.5;
const SOURCE_ORDERS = [["record", "Longest record"], ["reliable", "Most reliable"], ["unreliable", "Least reliable"],
  ["active", "Busiest"]];

const hasRecord = (source) => source.track_record >= SOME_EVIDENCE;
const sourceName = ({ name, source_id }) => authorName({ source_name: name, source_id });
const sourceKey = ({ theme, source_id }) => JSON.stringify([theme, source_id]);

/** Without evidence, reliability is only the starting assumption, and a figure would read as a finding. */
const reliability = (source) => (hasRecord(source) ? percent(source.reliability) : "–");

function recordInWords(source) {
  if (!hasRecord(source)) return "no record";
  return source.track_record < 3 ? "thin record" : source.track_record < 10 ? "some record" : "long record";
}

const sourceRow = (source) => h("li.row.source", { "data-key": sourceKey(source) },
  h("div", h("a.row-link", { href: sourceHref(source.theme, source.source_id) }, sourceName(source)), " ",
    source.trusted && h("span.tag", "trusted"), themeTag(source)),
  h("div", hasRecord(source) && [h("b", reliability(source)), " reliable"]),
  h("div.quiet", recordInWords(source), hasRecord(source) && ` (${source.track_record.toFixed(1)})`),
  h("div.quiet", plural(source.claims, "claim"), " in the window"));

const sourcesView = {
  title: "Sources",
  ignoresTime: true,
  async load({ q, sort, ...params }, pass) {
    const page = await desk.get("sources", { theme: scope().theme, q, sort, ...pageOf(params) });
    const one = (key) => JSON.parse(key).reduce((theme, id) => desk.get("source", { theme, id }));
    const reload = async (keys) => (await Promise.all(keys.map(one))).filter(Boolean);
    return { ...page, sources: await pass.hold("sources", page.sources, sourceKey, reload) };
  },
  draw: (page, params) => [h("div.sheet",
    h("div",
      h("div.tools", h("h1", "Sources"), searchBox(params, "Search sources"),
        desk.live && segments(params, "sort", "Order", SOURCE_ORDERS)),
      h("p.tally", totalOf(page, "source"), heldOnly(page, page.total),
        page.unranked > 0 && `; ${count(page.unranked)} with no record are not ranked`,
        ". Reliability is an estimate, from judged claims. The record is their weight."),
      page.sources.length ? rows("source", page.sources, sourceRow)
        : empty("No such source", page.unranked ? "None has enough judged claims to be ranked."
          : "A source is an author who has posted about a claim."),
      pager(params, page)))],
};

const SIDE = { asserts: "Asserted it", repeats: "Repeated it", denies: "Denied it" };

function sideTaken(claim) {
  const outcome = claim.agrees == null ? "undecided"
    : `${claim.agrees ? "borne out" : "contradicted"} by ${isRuled(claim) ? "a verdict" : "an estimate only"}`;
  return { before: [h(`span.role.${claim.side}`, SIDE[claim.side]), outcome] };
}

const sourceView = {
  title: "Source",
  ignoresTime: true,
  async load({ id, role, ...params }, pass) {
    const theme = params.in ?? params.theme;
    const source = await desk.get("source", { theme, id });
    if (!source) return null;
    const posts = await pass.list("posts", { theme, source: id, role, ...pageOf(params, POSTS_PAGE) });
    return { source, posts, judged: await pass.hold("judged", source.judged ?? [], (claim) => claim.claim_id, async () => []) };
  },
  draw(page, params) {
    if (!page) return notHere("source");
    const { source, posts, judged } = page;
    return [h("div.sheet", { "data-key": sourceKey(source) },
      h("div",
        h("p.trail", joined([h("a", { href: tabHref("sources") }, "Sources"), `Source ${source.source_id}`, themeTag(source)])),
        h("h1", sourceName(source), " ", source.trusted && h("span.tag", "trusted in the settings"))),
      h("dl.figures",
        figure("Reliability", reliability(source),
          hasRecord(source) ? "estimate that a claim it asserts is true" : "too few of its claims have been judged to say"),
        figure("Record", source.track_record.toFixed(1), `${recordInWords(source)}: the weight of verdicts and estimates behind that`),
        figure("Awareness", percent(source.awareness), "estimate that a claim it posts about is relevant")),
      desk.live && section("The judged claims behind its score", judged.length
        ? [h("p.tally", "Its side is that of its last post on the claim, as the machine reads it."), claimList(judged, sideTaken)]
        : h("p.quiet", "It took no side on a claim that is flagged or has a verdict.",
          hasRecord(source) && " Its score rests on estimates of claims that are still unverified.")),
      h("section.anchor", { "data-key": "posts" }, h("h2", "What it posted"),
        desk.live ? h("div.tools", roleSegments(params, source.roles))
          : h("p.caution", "This report has only the posts that its claims quote, and not the claims behind this score."),
        posts.posts.length ? postList(posts.posts, { theme: source.theme })
          : h("p.quiet", "No such post is on record here."),
        pager(params, posts, POSTS_PAGE)))];
  },
};
