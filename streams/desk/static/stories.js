// Folding claims that share most of their words under the first of them, so that one story does not fill the screen.
// This is only a way of listing: each claim keeps its own status and figures.

const FOLD_AT = 0.5;
const FILLERS = new Set(
  ("the and for are was were has have had been that this with from its his her their they who will says say said " +
    "after into about breaking update just now news via more").split(" "));

function storyWords(text) {
  const words = headline(text).toLowerCase().replace(/@\w+/g, "").match(/[\p{L}\p{M}]{3,}|\p{N}+/gu) ?? [];
  return new Set(words.filter((word) => !FILLERS.has(word)).map((word) => word.replace(/s$/, "").slice(0, 5)));
}

/** A claim never folds under one with other numbers, the opposite sense, or a different doubt or verdict. */
function foldingClass({ theme, status, text }) {
  const numbers = [...new Set(headline(text).match(/\b\d+\b/g))].sort();
  const negated = /\b(no|not|never|false|fake|hoax)\b|n['’]t\b/i.test(text);
  return [theme, status === "likely_true" ? "unverified" : status, negated, numbers].join(" ");
}

/** Claims in order → [{lead, similar}] in order, by the cosine of their words, of which the rare weigh most. */
function foldStories(claims) {
  const words = claims.map((claim) => storyWords(claim.text));
  const uses = new Map();
  for (const word of words.flatMap((set) => [...set])) uses.set(word, (uses.get(word) ?? 0) + 1);
  const weigh = (list) => list.reduce((sum, word) => sum + Math.log(1 + claims.length / uses.get(word)), 0);
  const stories = [];
  claims.forEach((claim, place) => {
    const own = [...words[place]];
    const weight = weigh(own);
    const kind = foldingClass(claim);
    let nearest = null;
    let most = FOLD_AT;
    for (const story of stories) {
      if (story.kind !== kind) continue;
      const shared = weigh(own.filter((word) => story.words.has(word))) / Math.sqrt(weight * story.weight);
      if (shared > most) [nearest, most] = [story, shared];
    }
    if (nearest) nearest.similar.push(claim);
    else stories.push({ lead: claim, similar: [], words: words[place], weight, kind });
  });
  return stories;
}
