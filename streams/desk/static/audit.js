// The audit: every verdict and correction, with who made it and why.

const auditKey = ({ kind, number }) => `${kind} ${number}`;

const auditLines = (entry) => (entry.kind === "verdict"
  ? [verdictLines(entry), entry.verdict !== "withdrawn" && entry.in_force === false && h("p.warn", "No longer in force.")]
  : correctionLines(entry));

/** A verdict's `text` is the words judged, and a correction's is its claim's. */
function claimNow({ kind, claim_id, text, statement }) {
  if (kind === "correction" && text) return h("bdi", headline(text));
  return statement && statement !== text ? ["Now reads: ", h("bdi", headline(statement))] : `Claim ${claim_id}`;
}

const auditRow = (entry) => h("li.row.entry", { "data-key": auditKey(entry) },
  h("div", auditLines(entry)),
  h("div", entry.claim_id && h("a.row-link", { href: claimHref(entry.claim_id) }, claimNow(entry)), " ", entry.theme && themeTag(entry)));

const exportButton = (words, path, done, title) =>
  button(words, () => exportFile(path, { theme: scope().theme }, undefined, done), { title });

const auditView = {
  title: "Audit",
  ignoresTime: true,
  async load({ q, kind, ...params }, pass) {
    const query = { theme: scope().theme, q, kind };
    const page = await desk.get("audit", { ...query, ...pageOf(params) });
    // Entries are only ever added, at the top, so those that have left this page are further down.
    const reload = async () => (await desk.get("audit", { ...query, ...pageOf(params, 500) })).entries;
    const entries = await pass.hold("entries", page.entries, auditKey, reload);
    const id = entries.map((entry) => entry.undoes).filter(Boolean);
    const undone = id.length ? (await desk.get("corrections", { id })).corrections : [];
    return { ...page, entries: entries.map((entry) => ({ ...entry, original: undone.find((one) => one.correction_id === entry.undoes) })) };
  },
  draw: (page, params) => [h("div.sheet", h("div",
    h("div.tools", h("h1", "Audit"), searchBox(params, "Search the audit"), desk.live && [
      segments(params, "kind", "Kind", [["", "All"], ["verdict", "Verdicts"], ["correction", "Corrections"]]),
      h("div.actions.last",
        exportButton("Export labels", "labels.csv", "the roles that stand corrected", "Corrected roles, for claimstream train"),
        exportButton("Export ClaimReview", "verdicts.jsonld", "the verdicts that stand", "The verdict that stands on each claim")),
    ]),
    h("p.tally", totalOf(page, "entry"), heldOnly(page, page.total), ", newest first."),
    page.entries.length ? rows("entry", page.entries, auditRow)
      : empty("No entries", params.q ? "None has all of those words."
        : "Verdicts and corrections are listed here, with who made them and why."),
    pager(params, page)))],
};
