// The keyboard, and the help that lists it.

const rowLinks = () => [...main.querySelectorAll("[data-steady=rows] .row")]
  .map((row) => row.querySelector(".row-link") ?? row.querySelector("input, a")).filter(Boolean);
const focusedRow = () => document.activeElement.closest("[data-steady=rows] .row");
const focusedPlace = () => rowLinks().findIndex((link) => link.closest(".row") === focusedRow());

function stepRow(step) {
  const place = focusedPlace();
  rowLinks()[place < 0 ? 0 : place + step]?.focus();
}

const press = (selector) => main.inert || (focusedRow()?.querySelector(selector) ?? main.querySelector(`.grounds ${selector}`))?.click();

const SHORTCUTS = {
  "/": () => main.querySelector(".search, textarea")?.select(),
  j: () => stepRow(1),
  k: () => stepRow(-1),
  x: () => press(":is(.fold, .pick)"),
  c: () => press("[data-verdict=true]"),
  r: () => press("[data-verdict=false]"),
  w: () => press("[data-verdict=withdrawn]"),
  u: () => refresh({ anew: true }),
  p: () => desk.live && togglePause(),
  "?": showHelp,
};

function showHelp() {
  const terms = (pairs) => h("dl.help", pairs.map(([term, meaning]) => [h("dt", term), h("dd", meaning)]));
  const keys = [
    [`1 – ${Object.keys(TABS).length}`, "The tabs, in order"], ["/", "Search"], ["j  k  Enter", "Next row, previous row, open it"],
    ["x", "Unfold a story, or tick a post"], mayWrite() && ["c  r  w", "Confirm, refute, withdraw"],
    desk.live && ["u  p", "Update held rows, pause"], ["?", "This help"],
  ].filter(Boolean);
  showDialog(newDialog("Reading the desk",
    terms([
      ...Object.entries(STATUS).map(([status, { meaning }]) => [badge(status), meaning]),
      ["Independent", "Sources that said it in their own words. Reposts and copies are only reach."],
      ["Precedent", "A published fact-check, or a verdict on another claim, that is about this one."],
      ["Credibility", "How a post presents itself. It is no evidence of truth."],
    ]),
    terms(keys.map(([key, meaning]) => [h("kbd", key), meaning])), closeButton("Close")));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.closest("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const tab = Object.keys(TABS)[key - 1];
  const arrows = focusedRow() ? { ArrowDown: SHORTCUTS.j, ArrowUp: SHORTCUTS.k } : {};
  const leaving = target.matches(".search") && ["Enter", "ArrowDown"].includes(key) && (() => leaveSearch(target));
  const act = target.matches("input:not([type=checkbox]), select, textarea")
    ? leaving : arrows[key] ?? SHORTCUTS[key] ?? (tab && (() => location.assign(tabHref(tab))));
  if (!act) return;
  event.preventDefault();
  act();
});
