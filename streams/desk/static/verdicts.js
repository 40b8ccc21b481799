// Showing verdicts, and the form that gives one.

const VERDICT = {
  true: { act: "Confirm", status: "confirmed" },
  false: { act: "Refute", status: "refuted" },
  withdrawn: { act: "Withdraw" },
};

const verdictBadge = ({ verdict }) => (VERDICT[verdict].status ? badge(VERDICT[verdict].status) : h("span.status", "Withdrawn"));
const inForce = (claim) => (claim.verdicts?.length ? claim.verdicts : [claim.verdict].filter(Boolean));

/** Whether the claim still reads as it did when this verdict was given. */
const judgedThese = (verdict, claim) => [claim.statement, claim.text].includes(verdict.text);

const wordsJudged = ({ text }) => (text ? ["The words judged: ", quoted(text)]
  : "The words judged are not on record, or their post was deleted.");

const signedBy = ({ by, at, note }) =>
  [" by ", h("b", personName(by)), at && h("span.quiet", `, ${when(at, true)} UTC`), note && [": ", h("bdi", note)]];

const verdictLines = (verdict) => h("div.verdict",
  h("p", verdictBadge(verdict), signedBy(verdict)),
  verdict.verdict !== "withdrawn" && h("p.judged", wordsJudged(verdict)));

const awaiting = ({ pending_verdict: { verdict, by } }) =>
  [`“${VERDICT[verdict].act}” by `, personName(by), " is stored but not yet applied. The status and figures are from before it."];

/** The person's own verdict gives its place to Withdraw, so that the keyboard's focus is not lost. */
function verdictButtons(claim) {
  const mine = [...inForce(claim), claim.pending_verdict].findLast((verdict) => verdict?.by && verdict.by === myName());
  const [claimId, words] = [claim.claim_id, { post_id: claim.post_id, statement: claim.statement }];
  return ["true", "false"].map((verdict) => (verdict === mine?.verdict ? "withdrawn" : verdict)).map((verdict) =>
    button(VERDICT[verdict].act, () => askForVerdict(claimId, verdict, words), { "data-verdict": verdict }));
}

/** `seen` starts as the words on the page. The desk refuses a verdict if they, or the verdicts, have changed since. */
function askForVerdict(id, verdict, seen) {
  let now = null;

  async function current() {
    const page = await desk.get("claim", { id });
    if (!page) return [h("p.caution", "This claim has been deleted.")];
    const { claim, verdicts } = page;
    now = { post_id: claim.post_id, statement: claim.statement, verdict: Math.max(0, ...verdicts.map(({ number }) => number)) };
    seen = { verdict: now.verdict, ...seen };
    return [
      h("p.quote", { dir: "auto" }, stated(claim)),
      h("div", { role: "status" },
        claim.only_denied && h("p.caution", "Your verdict is on what this post denies, not on the denial. Reword the claim first, to say what that is."),
        (now.statement !== seen.statement || now.post_id !== seen.post_id) &&
          h("p.caution", "Its wording has changed since you chose it. Read it again."),
        now.verdict !== seen.verdict && h("p.caution", "A verdict was given or withdrawn while this form was open."),
        verdicts.filter((one) => one.in_force).map(verdictLines)),
      h("p.quiet", verdict === "withdrawn" ? "This takes back your own verdict, and nobody else’s. Both stay in the audit."
        : `Everyone will see your name, your note and these words. ${claim.active
          ? "The verdict also reweighs the claim’s sources." : "The claim has left the window, so no other claim will move."}`),
    ];
  }

  async function send(fields) {
    try {
      await desk.post("verdicts", { claim_id: id, verdict, ...signature(fields), seen });
    } catch (error) {
      if (error.status !== 409) throw error;
      await current();
      const changed = Object.keys(now).filter((name) => now[name] !== seen[name]);
      seen = now;
      const what = changed.includes("verdict") ? "verdicts have" : "wording has";
      throw changed.length ? refusal(`The claim’s ${what} changed. Read the above, and send yours again if it still holds.`) : error;
    }
    announce([`“${VERDICT[verdict].act}” is stored, on `, h("a", { href: claimHref(id) }, `claim ${id}`), "."]);
  }

  const title = verdict === "withdrawn" ? "Withdraw your verdict" : `${VERDICT[verdict].act} these words`;
  const fields = [nameField(), noteField("What did you check?")];
  ask({ title, current, fields, act: VERDICT[verdict].act, send, subject: `Your verdict on claim ${id}` });
}
