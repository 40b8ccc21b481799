// Published fact-checks, and verdicts on other claims. A rating is of the words that were checked, so those are shown.

const RELATION = { same: "says the same", denies: "says the opposite", related: "is related, but not the same" };

const precedentClaimIds = ({ precedents }) => precedents.map((precedent) => precedent.claim_id).filter(Boolean);

/** A verdict's words are read from the claim that was judged, among `claims`, so that they go when its post is deleted. */
const withWordsJudged = (precedents, claims) => precedents.map((precedent) => {
  if (precedent.kind !== "verdict") return precedent;
  const verdicts = claims.filter((claim) => claim.claim_id === precedent.claim_id).flatMap(inForce);
  return { ...precedent, text: verdicts.find(({ by, verdict }) => by === precedent.publisher && verdict === precedent.ruling)?.text };
});

function precedentLine({ kind, publisher, date, rating, ruling, url, text, claim_id, relation, decides }) {
  const [who, day] = [h("b", h("bdi", publisher || (kind === "verdict" ? "An analyst" : "An unnamed publisher"))), date?.slice(0, 10)];
  const rated = rating ? quoted(rating) : ruling === "unknown" ? "(no rating given)" : ruling;
  const act = kind === "verdict"
    ? [` ${VERDICT[ruling]?.status ?? "judged"} another claim`, day && ` on ${day}`]
    : [`, ${day ?? "undated"}, rated `, h("b", rated)];
  return [
    who, act, text && [": ", quoted(text)], `. This ${RELATION[relation]}, as the machine reads it. `,
    decides && "The status rests on it. ",
    isWebAddress(url) && outside(url, "Read the fact-check"),
    claim_id && h("a.inward", { href: claimHref(claim_id) }, "The claim that was judged"),
  ];
}

const precedentList = (precedents) =>
  h("ul.notes.precedents", precedents.map((precedent) => h("li", precedentLine(precedent),
    precedent.about && [" · ", h("a", { href: claimHref(precedent.about) }, "The claim in this story")])));
