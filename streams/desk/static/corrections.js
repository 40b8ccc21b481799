// The forms that correct the machine, and what came of each correction.

const MOST_PICKS = 6;
const awaited = new Map(); // corrections sent from this page that have no outcome yet, each with its notice

function correctionWords({ action, post_ids, role, into, statement, claim_id, story_id, outcome, original }) {
  const posts = post_ids?.length > 0 && h("a", { href: href("search", { id: post_ids.join(" ") }) }, plural(post_ids.length, "post"));
  const claim = (id, words = `claim ${id}`) => (id ? h("a", { href: claimHref(id) }, words) : words);
  const story = (id) => h("a", { href: storyHref(id) }, `story ${id}`);
  switch (action) {
    case "set_role": return ["Gave ", posts, ` the role “${role}”`];
    case "move": return ["Moved ", posts, " to ", into ? claim(into) : claim(outcome?.claim_id, "a new claim")];
    case "merge_claims": return [`Merged claim ${claim_id} into `, claim(into)];
    case "merge_stories": return [`Merged story ${story_id} into `, story(into)];
    case "reword": return ["Reworded ", claim(claim_id), statement && [" as ", quoted(statement)]];
    default: return original ? ["Undid ", personName(original.by), "’s correction (", correctionWords(original), ")"]
      : "Undid a correction";
  }
}

function outcomeWords({ outcome, undone }) {
  if (!outcome) return h("span.quiet", "Stored, and waiting to be applied.");
  if (undone) return h("span.quiet", "Undone.");
  return outcome.applied ? h("span.quiet", `Applied. ${outcome.detail}`) : h("span.problem", `Not applied. ${outcome.detail}`);
}

/** A role exports as a label even if it was not applied, so that can always be taken back. */
const undoButton = ({ action, undone, outcome, correction_id }) =>
  mayWrite() && action !== "undo" && !undone && (outcome?.applied || outcome && action === "set_role") &&
    button("Undo", () => askToUndo(correction_id));

const correctionLines = (entry) => h("div",
  h("p", correctionWords(entry), ",", signedBy(entry)),
  h("p", outcomeWords(entry), " ", undoButton(entry)));

async function announceOutcomes() {
  for (const entry of awaited.size ? (await desk.get("corrections", { id: [...awaited.keys()] })).corrections : []) {
    if (!entry.outcome || !awaited.has(entry.correction_id)) continue;
    awaited.get(entry.correction_id).remove();
    awaited.delete(entry.correction_id);
    const words = [correctionWords({ ...entry, statement: null }), ". ", outcomeWords(entry), " ", undoButton(entry)];
    announce(words, { failure: !entry.outcome.applied, lasting: !entry.outcome.applied || Boolean(entry.outcome.detail) });
  }
}

/** `correction(fields)` gives what to send. */
function askToCorrect({ fields = [], correction, ...form }) {
  async function send(given) {
    const { correction_id } = await desk.post("corrections", { ...correction(given), ...signature(given) });
    awaited.set(correction_id, announce("Your correction is stored, and waiting to be applied.", { lasting: true }));
    selection.clear();
  }
  ask({ ...form, fields: [...fields, nameField(), noteField("Why?")], send, subject: "Your correction" });
}

const pickSearch = (label) => h("label", label, h("input", { type: "search", name: "q", maxlength: 200, autofocus: true }));

/** Other claims of the theme to choose from: those that match the search or, before any, those of its story first. */
async function claimPicks({ claim_id, theme, story_id }, q) {
  const query = { theme, q, chatter: true, limit: MOST_PICKS + 1 };
  const pages = await Promise.all([!q && story_id && desk.get("claims", { ...query, story: story_id }), desk.get("claims", query)]);
  const others = new Map(pages.flatMap((page) => page?.claims ?? []).map((other) => [other.claim_id, other]));
  others.delete(claim_id);
  return picks([...others.values()].map((other) =>
    radio("into", other.claim_id, [stated(other), " ", badge(other.status), h("span.quiet", ` ${plural(other.posts, "post")}`)])));
}

const picks = (options) => (options.length ? options.slice(0, MOST_PICKS) : [h("p.quiet", "Nothing else matches.")]);
const identity = ({ claim_id, theme, story_id, active }) => ({ claim_id, theme, story_id, active });
const tooLate = ({ active }) => !active && h("p.caution",
  "This claim has left the window, so the correction will go into the audit but may not be applied.");

async function currentWords(id) {
  const [claim] = await byId("claims", [id]);
  return h("p.quote", { dir: "auto" }, claim ? stated(claim) : "This claim has been deleted.");
}

function chosen(into) {
  if (!into) throw refusal("Choose where it should go.");
  return into;
}

const askForRole = ({ claim_id, active }, post_ids) => askToCorrect({
  title: `Change the role of ${plural(post_ids.length, "post")}`, act: "Change the role",
  current: async () => [h("p.quiet", "The role is towards this claim. Reposts and replies follow."), await currentWords(claim_id)],
  fields: [tooLate({ active }), Object.entries(ROLE).map(([role, [name, meaning]]) =>
    radio("role", role, [h("b", name), h("span.quiet", ` ${meaning}`)]))],
  correction: ({ role }) => ({ action: "set_role", claim_id, post_ids, role }),
});

const askToMove = (claim, post_ids) => askToCorrect({
  title: `Move ${plural(post_ids.length, "post")}`, act: "Move",
  fields: [tooLate(claim), h("p.quiet", "Their copies, reposts and replies go with them."),
    radio("into", "", h("b", "To a new claim"), true), pickSearch("Or find a claim"), CURRENT],
  current: ({ q }) => claimPicks(claim, q),
  correction: ({ into }) => ({ action: "move", claim_id: claim.claim_id, post_ids, into: into || undefined }),
});

const askToMergeClaim = (claim) => askToCorrect({
  title: "Merge this claim into another", act: "Merge",
  fields: [tooLate(claim), h("p.quiet", "Merge only claims that say the same thing: they will share one status."),
    pickSearch("Find the claim to keep"), CURRENT],
  current: ({ q }) => claimPicks(claim, q),
  correction: ({ into }) => ({ action: "merge_claims", claim_id: claim.claim_id, into: chosen(into) }),
});

const askToMergeStory = ({ story_id, theme }) => askToCorrect({
  title: "Merge this story into another", act: "Merge",
  fields: [h("p.quiet", "Each claim keeps its own status."), pickSearch("Find the story to keep"), CURRENT],
  async current({ q }) {
    const { stories } = await desk.get("stories", { theme, q, chatter: true, limit: MOST_PICKS + 1 });
    return picks(stories.filter((other) => other.story_id !== story_id).map((other) =>
      radio("into", other.story_id, [h("bdi", headline(other.title)), h("span.quiet", ` ${plural(other.claim_count, "claim")}`)])));
  },
  correction: ({ into }) => ({ action: "merge_stories", story_id, into: chosen(into) }),
});

const askToReword = ({ claim_id, statement }) => askToCorrect({
  title: "Reword this claim", act: "Reword",
  current: async () => [await currentWords(claim_id)],
  fields: [
    h("label", "Statement", h("textarea", { name: "statement", rows: 3, maxlength: 500, required: true, autofocus: true, dir: "auto" },
      statement)),
    h("p.quiet", "Keep to the side that its posts assert. A verdict stays on the words that it judged."),
  ],
  correction: (given) => ({ action: "reword", claim_id, statement: given.statement.trim() }),
});

const askToUndo = (undoes) => askToCorrect({
  title: "Undo this correction", act: "Undo",
  async current() {
    const { corrections } = await desk.get("corrections", { id: [undoes] });
    return corrections.map((entry) => h("p", correctionWords(entry), ", by ", personName(entry.by), "."));
  },
  correction: () => ({ action: "undo", undoes }),
});
