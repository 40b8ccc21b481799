// How figures, times and statuses are put into words.

const ESTIMATE = "The machine’s estimate. No person has ruled on it.";
const STATUS = {
  unverified: { mark: "○", name: "Unverified", meaning: "Too little evidence either way. No person has ruled on it." },
  disputed: { mark: "◇", name: "Disputed", meaning: "The machine finds that sources contradict it. No person has ruled on it." },
  likely_true: { mark: "△", name: "Likely true", meaning: ESTIMATE },
  likely_false: { mark: "▽", name: "Likely false", meaning: ESTIMATE },
  confirmed: { mark: "✓", name: "Confirmed", meaning: "A person ruled it true." },
  refuted: { mark: "✕", name: "Refuted", meaning: "A person ruled it false." },
};
const ROLE = {
  asserts: ["Asserts", "States it in its own words"],
  repeats: ["Repeats", "Reposts or copies it, which is only reach"],
  denies: ["Denies", "Contradicts or debunks it"],
  questions: ["Questions", "Asks about it"],
  comments: ["Comments", "Takes no side"],
};
const REVIEW = {
  precedent: ["against a precedent", "The posts’ evidence stands against a fact-check or an earlier verdict."],
  drifted: ["drifted from its verdict", "It no longer says what was judged."],
};
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const HOUR_MS = 3_600_000;

const isRuled = ({ status }) => status === "confirmed" || status === "refuted";
const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${number === 1 ? noun : noun.replace(/y$/, "ie") + "s"}`;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

/** A list's total, which is only a floor if the desk stopped counting. */
const totalOf = (page, noun) => (page.more ? "At least " : "") + plural(page.total, noun);

/** An estimate is never shown as certain. */
function percent(probability) {
  if (probability == null) return "–";
  return probability > 0.99 ? ">99%" : probability < 0.01 ? "<1%" : `${Math.round(probability * 100)}%`;
}

/** A time with no zone is UTC, as the desk reads it. */
const toDate = (time) => new Date(/T[\d:.]+$/.test(time) ? `${time}Z` : time ?? NaN);

/** "22 Oct 14:05", in UTC. */
function when(time, withYear = false) {
  const date = toDate(time);
  if (isNaN(date)) return "undated";
  const day = `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}${withYear ? " " + date.getUTCFullYear() : ""}`;
  return `${day} ${date.toISOString().slice(-13, -8)}`;
}

/** An ISO time so many hours later, or null if `time` is not one. */
const shifted = (time, hours) => new Date(toDate(time).getTime() + hours * HOUR_MS).toJSON()?.replace(".000Z", "Z") ?? null;

function span(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

/** A post's text for a list, where its links would take the room of its words. */
const headline = (text) => (text ? text.replace(/https?:\/\/\S+/g, "").replace(/\s+/g, " ").trim() || text : "(no text)");

/** A claim in a line. It is always the side that the status is about, or says that it is not. */
const stated = ({ text, statement, only_denied }) =>
  [only_denied && h("span.quiet", "Known only from a denial: "), h("bdi", headline(statement || text))];

const quoted = (text) => ["“", h("bdi", text), "”"];
const personName = (name) => h("bdi", name || "an unnamed person");

/** Only a person's verdict has a filled badge. */
const badge = (status) =>
  h(`span.status.${status}`, { title: STATUS[status].meaning },
    h("span.mark", { "aria-hidden": "true" }, STATUS[status].mark), STATUS[status].name);

const empty = (title, ...advice) => h("div.empty", h("h2", title), h("p", advice));
