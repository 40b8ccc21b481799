// The views' data, from the snapshot inside a report. The archive's queries gave its records, orders and CSV lines when
// it was written, and this only picks among them. Where it holds a part, `in_run` is the run's own count if that is
// known, and `partial` is true.

const snapshot = JSON.parse(document.getElementById("snapshot").textContent);
const claimsById = new Map(snapshot.claims.map((claim) => [claim.claim_id, claim]));
const storiesById = new Map(snapshot.stories.map((story) => [story.story_id, story]));
const survivors = new Map(Object.entries(snapshot.survivors));
const survivorOf = (id) => claimsById.get(survivors.get(id) ?? id);
const isPart = (name) => snapshot[name].length < snapshot.totals[name];
const inTheme = ({ theme }) => (item) => !theme || item.theme === theme;

const bareWords = (text) => ` ${text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[^\p{L}\p{N}]+/gu, " ").trim()}`;

/** Every word and "quoted phrase" of the query, whatever their case, accents and punctuation. */
function hasWords(texts, query = "") {
  const text = texts.map((one) => bareWords(one ?? "")).join(" | ");
  return (query.match(/["“”„][^"“”„]+["“”„]|\S+/g) ?? []).every((part) => text.includes(bareWords(part).trim()));
}

function paged(name, items, { offset, limit = 50 }, whole = name) {
  const start = Number(offset) || 0;
  return { total: items.length, [name]: items.slice(start, start + limit), partial: isPart(whole) };
}

const FLAGGED = { disputed: ["disputed"], false: ["likely_false", "refuted"] };
const hasStatus = ({ flag, status }) => (item) =>
  (!status || item.status === status) && (!flag || Object.hasOwn(FLAGGED, flag) && FLAGGED[flag].includes(item.status));

function matching(query) {
  const listed = query.sort === "review" ? snapshot.review.map(survivorOf) : snapshot.claims;
  const all = listed.filter(inTheme(query)).filter(hasStatus(query))
    .filter((claim) => (!query.active || claim.active) && (!query.id || query.id.map(survivorOf).includes(claim)))
    .filter((claim) => !query.q || hasWords([claim.text, claim.statement], query.q) || survivorOf(query.q.trim()) === claim);
  const claims = all.filter((claim) => query.chatter || !claim.chatter);
  const isCounted = (query.flag || query.status && query.status !== "unverified") && !query.q && !query.active;
  const in_run = isCounted ? snapshot.flagged.filter(inTheme(query)).filter(hasStatus(query))
    .reduce((sum, group) => sum + (query.chatter || !group.chatter ? group.claims : 0), 0) : undefined;
  return { claims, hidden: all.length - claims.length, in_run, partial: !isCounted && isPart("claims") };
}

function storiesOf(claims, sort = "top") {
  const wanted = new Set(claims);
  const isPlain = (claim) => claim.status === "unverified";
  const flaggedNext = ([lead, ...rest]) => (lead ? [lead, ...rest.sort((one, other) => isPlain(one) - isPlain(other))] : []);
  return (Object.hasOwn(snapshot.story_orders, sort) ? snapshot.story_orders[sort] : [])
    .map(([id, score, members]) => ({ ...storiesById.get(id), score,
      claims: flaggedNext(members.map(survivorOf).filter((claim) => wanted.has(claim))) }))
    .filter((story) => story.claims.length);
}

/** What the report lacks of its run, in words. */
function leftOut() {
  const flagged = snapshot.flagged.reduce((sum, group) => sum + group.claims, 0);
  const held = snapshot.claims.filter((claim) => claim.status !== "unverified").length;
  const parts = ["claims", "sources", "alerts",
    "verdicts"].filter(isPart).map((name) => `${count(snapshot[name].length)} of ${count(snapshot.totals[name])} ${name}`);
  if (isPart("claims") && flagged) parts[0] += ` (with ${held < flagged ? `${count(held)} of the` : "all"} ${count(flagged)} that are flagged or have a verdict)`;
  parts.push(`only the few posts that its claims quote, of ${count(snapshot.totals.posts)}`);
  return `This report holds ${parts.join("; ")}. The run’s folder has the rest.`;
}

function quotedPosts(claim) {
  const posts = new Map([claim.first_post, ...claim.supporting, ...claim.denying].filter(Boolean).map((post) => [post.id, post]));
  return [...posts.values()].map((post) => ({ ...post, claims: [{ ...claim, role: post.role }] }));
}

const answers = {
  overview: () => ({ themes: snapshot.themes, totals: snapshot.totals, left_out: leftOut() }),
  me: () => ({ name: null, role: "reader" }),
  claims(query) {
    const { claims, ...counts } = matching(query);
    return { ...paged("claims", claims, query), ...counts };
  },
  stories(query) {
    const { claims, ...counts } = matching(query);
    return { ...paged("stories", storiesOf(claims, query.sort), query), ...counts, claims: claims.length };
  },
  story({ id }) {
    const story = storiesOf(snapshot.claims).find((one) => one.story_id === id);
    return story && { story };
  },
  claim({ id }) {
    const claim = survivorOf(id);
    const about = (event) => survivorOf(event.claim_id) === claim;
    return claim && {
      claim, story: storiesById.get(claim.story_id), sources: snapshot.sources.filter(inTheme(claim)),
      verdicts: snapshot.verdicts.filter(about), alerts: snapshot.alerts.filter(about), corrections: [], changes: [],
    };
  },
  spread: () => null,
  posts({ claim, source, role, ...query }) {
    const posts = (claim ? [survivorOf(claim)] : snapshot.claims.filter(inTheme(query))).flatMap(quotedPosts);
    const wanted = posts.filter((post) => (!source || post.source_id === source) && (!role || post.claims[0].role === role));
    return paged("posts", wanted, query, "claims");
  },
  sources: (query) => paged("sources", snapshot.sources.filter(inTheme(query)).filter((source) =>
    hasWords([source.source_id, source.name], query.q)), query),
  source: ({ theme, id }) => snapshot.sources.find((source) => source.theme === theme && source.source_id === id),
  alerts: (query) => ({
    ...paged("alerts", snapshot.alerts.filter(inTheme(query)).filter((alert) => !query.kind || alert.kind === query.kind), query),
    in_run: query.theme || query.kind ? undefined : snapshot.totals.alerts,
  }),
  audit: (query) => paged("entries", snapshot.verdicts.filter(inTheme(query))
    .filter((entry) => hasWords([entry.by, entry.note, entry.claim_id, entry.text], query.q)), query, "verdicts"),
  briefing({ theme }) {
    const groups = Object.keys(STATUS).map((status) => [status, answers.claims({ theme, status, limit: 10 })]);
    return {
      ...Object.fromEntries(groups.map(([status, { claims, in_run }]) => [status, { claims, total: in_run }])),
      theme, as_of: latestPost(), stories: answers.stories({ theme, limit: 10 }).stories,
    };
  },
};

const desk = {
  live: false,
  get: async (path, query) => answers[path](query),
  async file(path, query, body) {
    const claims = body ? body.ids.map(survivorOf) : storiesOf(matching(query).claims, query.sort).flatMap((story) => story.claims);
    const lines = claims.map((claim) => snapshot.csv.lines[snapshot.claims.indexOf(claim)]);
    return new Blob([snapshot.csv.header, ...lines], { type: "text/csv" });
  },
};
