// Checking a pasted text against the claims and precedents.

const MOST_CHECKED = 2000;

const checkView = {
  title: "Check",
  ignoresTime: true,
  // Checking runs the models, so a routine refresh reuses the answer, and renews only what may quote a post.
  async load({ text }, pass, shown) {
    if (!text) return {};
    const answer = shown?.answer ?? await desk.post("check", { text }, { patient: true });
    const id = [...answer.claims, ...answer.precedents].map((one) => one.claim_id).filter(Boolean);
    const held = id.length ? (await desk.get("claims", { id, chatter: true })).claims : [];
    const claims = answer.claims.flatMap(({ claim_id, relation }) =>
      held.filter((claim) => claim.claim_id === claim_id).map((claim) => ({ ...claim, relation })));
    return { answer, claims, precedents: withWordsJudged(answer.precedents, held) };
  },
  draw: ({ answer, claims, precedents }, { text }) => [h("div.sheet",
    h("form.check", { name: "check", "data-key": `check ${text}` }, h("h1", "Check a text"),
      h("textarea", { name: "text", rows: 4, required: true, maxlength: MOST_CHECKED, dir: "auto", "aria-label": "Text to check",
        placeholder: "Paste a post, a message or a headline" }, text),
      h("div.actions", h("button.primary", "Check"), h("span.quiet", "The text is not stored, and joins no claim."))),
    answer && [
      answer.notes.length > 0 && h("p.caution", answer.notes.join(" ")),
      section("Matching claims", claims.length
        ? claimList(claims, ({ relation }) =>
          ({ before: [relation ? [h("b", `Your text ${RELATION[relation]}`), ", as the machine reads it"]
          : "Only shares words with your text"] }))
        : h("p.quiet", "No claim in the archive matches. That says nothing about whether it is true.")),
      section("Precedents", precedents.length ? precedentList(precedents)
        : h("p.quiet", "No fact-check or verdict that this desk holds is linked to it.")),
      h("dl.figures", figure("Credibility", percent(answer.credibility),
        ["how the text presents itself, which is no evidence of truth", answer.reasons.length > 0 && ` (${answer.reasons.join("; ")})`])),
    ])],
};
