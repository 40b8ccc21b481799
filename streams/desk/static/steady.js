// Rows keep their places while the reader is among them. Only their keys are remembered: what a row says is always
// from the desk's latest answer, so no held row can keep a deleted post's text or an old status.

const POINTER_RESTS_MS = 4000;
const SCROLLED_PX = 120;

const steady = { keys: new Map(), paused: false, touch: matchMedia("(hover: none)").matches, pointer: null };

for (const kind of ["pointermove", "pointerdown"]) {
  addEventListener(kind, ({ pointerType, target }) => {
    steady.touch = pointerType === "touch";
    steady.pointer = { region: target.closest?.("[data-steady]")?.dataset.steady, at: Date.now() };
  });
}

/** `region` is "rail" for the latest alerts, which only a reader who is in them holds, or "rows". */
function isHeld(region) {
  const pointing = steady.pointer?.region === region && Date.now() - steady.pointer.at < POINTER_RESTS_MS;
  if (steady.paused || pointing || document.querySelector(`[data-steady=${region}] :focus-visible`)) return true;
  // A finger gives no warning of where it will land.
  return region === "rows" && (steady.touch || scrollY > SCROLLED_PX || selection.size > 0 || isAsking());
}

/** One loading of a view. It counts what the held lists keep from the reader. */
class Pass {
  keys = new Map();
  newRows = 0;
  behind = false;

  /** `fresh`, or the rows now on screen brought up to date. `reload(keys)` fetches those that `fresh` lacks.
   *  A row that no longer exists becomes {gone: its key}. */
  async hold(name, fresh, keyOf, reload, { region = "rows", evenEmpty = false } = {}) {
    const [shown, wanted] = [steady.keys.get(name), fresh.map(keyOf)];
    const held = shown && (shown.length > 0 || evenEmpty) && isHeld(region);
    this.keys.set(name, held ? shown : wanted);
    if (!held) return fresh;
    this.newRows += wanted.filter((key) => !shown.includes(key)).length;
    this.behind ||= wanted.join() !== shown.join();
    const missing = shown.filter((key) => !wanted.includes(key));
    const latest = new Map([...fresh, ...(missing.length ? await reload(missing) : [])].map((item) => [keyOf(item), item]));
    return shown.map((key) => latest.get(key) ?? { gone: key });
  }

  /** The same for a list of the API that can be asked by id: claims, posts or alerts. */
  async list(path, query, options) {
    const page = await desk.get(path, query);
    return { ...page, [path]: await this.records(path, path, page[path], options) };
  }

  records(name, path, fresh, options) {
    const key = { claims: "claim_id", posts: "id", alerts: "alert_id" }[path];
    return this.hold(name, fresh, (item) => item[key], (ids) => byId(path, ids), options);
  }
}

/** A few at a time, as a proxy may refuse a long address. */
async function byId(path, ids) {
  if (!ids.length) return [];
  const query = { id: ids.slice(0, PAGE), limit: PAGE, as_of: scope().as_of, chatter: path === "claims" || path === "stories" };
  return [...(await desk.get(path, query))[path], ...await byId(path, ids.slice(PAGE))];
}

/** Makes `change` to the page without moving held rows, even if a count or a banner above them takes another line. */
function keepingRowsStill(change) {
  const first = steady.keys.size > 0 && isHeld("rows") && main.querySelector("[data-steady=rows]");
  const before = first && first.getBoundingClientRect().top;
  change();
  if (!first?.isConnected) return;
  const drift = () => first.getBoundingClientRect().top - before;
  scrollBy(0, drift());
  if (drift() <= -1) main.style.paddingTop = `${(parseFloat(main.style.paddingTop) || 0) - drift()}px`;
}

const goneRow = (kind, key) => h(`li.row.gone.${kind}`, { "data-key": key }, h("span.quiet", "No longer here: merged, moved or deleted."));

/** A list whose rows are held. `draw` gives a row for each record that still exists. */
const rows = (kind, items, draw) =>
  h("ol.rows", { "data-steady": "rows" }, items.map((item) => (item.gone ? goneRow(kind, item.gone) : draw(item))));
