// Published fact-checks, and verdicts on other claims. A rating is of the words that were checked, so those are shown.

const RELATION = { same: "says the same", denies: "says the opposite", related: "is related, but not the same" };

function precedentLine({ kind, publisher, date, rating, ruling, url, text, claim_id, relation, decides }) {
  const who = [h("b", h("bdi", publisher || (kind === "verdict" ? "An analyst" : "An unnamed publisher"))),
    date ? `, ${date.slice(0, 10)},` : ", undated,"];
  const rated = rating ? quoted(rating) : ruling === "unknown" ? "(no rating given)" : ruling;
  return [
    who, kind === "verdict" ? " ruled " : " rated ", h("b", rated), text ? [": ", quoted(text)] : " a claim", ". ",
    `This ${RELATION[relation]}, as the machine reads it. `, decides && "The status rests on it. ",
    isWebAddress(url) && outside(url, "Read the fact-check"),
    claim_id && h("a", { href: claimHref(claim_id) }, "The claim that was judged"),
  ];
}

const precedentList = (precedents) =>
  h("ul.notes.precedents", precedents.map((precedent) => h("li", precedentLine(precedent),
    precedent.about && [" · ", h("a", { href: claimHref(precedent.about) }, "The claim in this story")])));
