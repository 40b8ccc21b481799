// The briefing, to copy or print. Every line says whether it rests on a person or on the machine, so that it stays
// true when it is pasted alone, with no colour and no heading.

const SINCE_HOURS = [1, 3, 6, 12, 24];
const MOST_DENIERS = 3;

const briefLink = (claim, words) => h("a.plain", { href: claimHref(claim.claim_id) }, words);
const asPosted = (claim) => briefLink(claim, [claim.only_denied && "what this post denies: ",
  quoted(headline(claim.statement || claim.text))]);
const ruledBy = (verdict) => [` by `, personName(verdict.by), verdict.at && `, ${when(verdict.at, true)} UTC`];
const statusInWords = (status) => h(`b.tone.${status}`, STATUS[status].name,
  status !== "unverified" && !isRuled({ status }) && " (machine estimate)");

/** With its own status, as a later claim may well be the false one. */
const laterClaim = (later) => later && [" That one is ",
  isRuled(later) && later.verdict?.text ? [later.status, ruledBy(later.verdict), ": ", briefLink(later, quoted(later.verdict.text))]
    : [statusInWords(later.status), ": ", asPosted(later)]];

/** `named` has the claims that the briefing refers to, by id. */
const briefCautions = (claim, named) => [
  claim.pending && awaiting(claim),
  claim.review && ["it is up for review. ", REVIEW[claim.review][1]],
  claim.superseded_by && ["it may be out of date, as a later claim has overtaken it.", laterClaim(named.get(claim.superseded_by))],
].filter(Boolean).map((words) => h("p.warn", "Caution: ", words));

/** A verdict is reported on the words that it judged, never on the claim's wording today. */
function briefClaim(claim, named) {
  const { verdict } = claim;
  if (!isRuled(claim) || !verdict) {
    const earlier = inForce(claim).filter(({ text }) => text).map((one) =>
      h("p", `Other words were ${VERDICT[one.verdict].status}`, ruledBy(one), ": ", quoted(one.text)));
    return [h("p", statusInWords(claim.status), ": ", asPosted(claim)), earlier, briefCautions(claim, named)];
  }
  const others = inForce(claim).filter((other) => other.by !== verdict.by);
  return [
    h("p", statusInWords(claim.status), ruledBy(verdict), ": ",
      verdict.text ? briefLink(claim, quoted(verdict.text))
        : ["the words judged are not on record. The claim now reads ", asPosted(claim)]),
    verdict.note && h("p", "Note: ", h("bdi", verdict.note)),
    verdict.text && !judgedThese(verdict, claim) &&
      h("p.warn", "Caution: the claim now reads ", asPosted(claim), ", which was not judged."),
    others.map((other) => h(other.verdict === verdict.verdict ? "p" : "p.warn",
      other.verdict === verdict.verdict ? "Also " : "Caution: ", VERDICT[other.verdict].status, ruledBy(other),
      other.text && other.text !== verdict.text && [", on the words ", quoted(other.text)], other.note && [": ", h("bdi", other.note)])),
    briefCautions(claim, named),
  ];
}

/** Quoted, because a role is the machine's reading: the editor can see what each really said. */
function deniers(claim, urls) {
  const shown = claim.denying.slice(0, MOST_DENIERS);
  return shown.length > 0 && [
    h("p.quiet", `Read as denials (${count(shown.length)} of ${plural(Math.max(claim.denials, shown.length), "source")}):`),
    shown.map((post) => h("p.cited", outside(urls.get(post.id), authorName(post)), `, ${when(post.created_at)}: `,
      quoted(headline(post.text)))),
  ];
}

function briefSection(title, total, items, draw, none) {
  const part = total > items.length ? `${count(items.length)} of ${count(total)}` : count(total);
  return (total > 0 || none) && h("section", { "data-key": title }, h("h2", total ? `${title} (${part})` : title),
    total ? h("ul", items.map((item) => h("li", draw(item)))) : h("p.quiet", none));
}

function briefChange(change, named) {
  const was = STATUS[change.was ?? "unverified"].name.toLowerCase();
  const before = isRuled(change) ? `It was ${was} before.` : change.was ? `It was ${was} until ${when(change.at)}.`
    : `First flagged ${when(change.at)}.`;
  return [briefClaim(named.get(change.claim_id), named), h("p.quiet", before)];
}

/** Only a claim's last change, from where it stood before its first, so that no line has since been overturned. */
function netChanges(changes) {
  const last = new Map();
  for (const change of changes) last.set(change.claim_id, { ...(last.get(change.claim_id) ?? change), was: change.was });
  return [...last.values()];
}

function briefing({ urls, named, ...brief }) {
  const inFull = (claim) => [briefClaim(claim, named),
    withWordsJudged(claim.precedents, [...named.values()]).map((precedent) => h("p", "Precedent: ", precedentLine(precedent)))];
  const estimated = (claim) => [inFull(claim), h("p.quiet", claim.basis), claim.status !== "likely_true" && deniers(claim, urls)];
  const group = (title, status, draw, none) => briefSection(title, brief[status].total, brief[status].claims, draw, none);
  const story = (one) => [inFull(one.claims[0]), h("p.quiet", joined([
    one.new && h("b", "New"), `Story began ${when(one.first_seen)}`,
    [`${plural(one.posts, "post")} in ${plural(one.claim_count, "claim")}`,
      one.claim_count > 1 && statusCounts(one).length > 0 && [", of which ", joined(statusCounts(one), ", ")]],
  ]))];
  const { total, changes } = brief.changes ?? {};
  const changed = changes && netChanges(changes).filter((change) => named.has(change.claim_id) && change.status !== change.was);
  return h("article.briefing",
    h("h1", "Briefing", brief.theme && [": ", h("bdi", brief.theme)]),
    h("p", `From posts up to ${when(brief.as_of, true)}. All times are UTC. Words in quotes are what was claimed. `,
      "Only “Confirmed” and “Refuted” are a person’s verdict: every other status is a machine’s estimate, and is not fit to publish as fact."),
    scope().as_of && h("p.warn", "Caution: this is how things stood then, in today’s wordings. Later posts and verdicts are left out."),
    deskCautions().map((words) => h("p.warn", "Caution: ", words)),
    briefSection("Main stories", brief.stories.length, brief.stories, story, "None."),
    group("Confirmed by a person", "confirmed", inFull, "Nothing has been confirmed."),
    group("Refuted by a person", "refuted", inFull, "Nothing has been refuted."),
    changes && h("section", h("h2", `What changed since ${when(brief.since, true)}`),
      changed.length ? h("ul", changed.map((change) => h("li", briefChange(change, named)))) : h("p.quiet", "No status differs from then."),
      total > changes.length && h("p.warn", `These are from the last ${count(changes.length)} of ${count(total)} changes.`)),
    group("Disputed, with no verdict", "disputed", estimated, "Nothing is disputed."),
    group("Likely false, with no verdict", "likely_false", estimated),
    group("Likely true, with no verdict", "likely_true", estimated));
}

const briefingView = {
  title: "Briefing",
  async load({ since, hours }) {
    const brief = await desk.get("briefing", { ...scope(), since: since ?? (hours && shifted(clock(), -hours)) });
    const cited = ["disputed", "likely_false"].flatMap((status) => brief[status].claims).flatMap((claim) =>
      claim.denying.slice(0, MOST_DENIERS));
    const posts = desk.live ? await byId("posts", cited.map((post) => post.id)) : [];
    const listed = [...brief.stories.map((story) => story.claims[0]),
      ...Object.keys(STATUS).flatMap((status) => brief[status]?.claims ?? [])];
    const ids = [...listed.flatMap((claim) => [claim.superseded_by, ...precedentClaimIds(claim)]), ...(brief.changes?.changes ?? []).map((change) => change.claim_id)];
    const named = await byId("claims", [...new Set(ids.filter(Boolean))]);
    return { ...brief, urls: new Map(posts.map((post) => [post.id, post.url])),
      named: new Map(named.map((claim) => [claim.claim_id, claim])) };
  },
  draw: (brief, params) => [h("div.sheet.narrow",
    h("div.tools",
      desk.live && [h("span", "Changes in the last"), h("nav.segments", { "aria-label": "Changes in the last" }, SINCE_HOURS.map((hours) =>
        h("a", { href: hrefWith({ hours, since: null }), "aria-current": !params.since && hours === Number(params.hours ?? 1) && "true" },
          `${hours} h`))),
      button("Since…", askForTime.bind(null, "What changed since", "since", brief.since))],
      h("div.actions.last", button("Copy", copyBriefing, { class: "primary" }), button("Print", () => print()))),
    briefing(brief))],
};
