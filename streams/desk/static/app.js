// Loading and drawing the view that the address names.
// A view is {title, load(params, pass, what it last loaded) → data, draw(data, params) → nodes}.

const TABS = {
  board: boardView, review: reviewView, briefing: briefingView, ...(desk.live && { search: searchView, check: checkView }),
  sources: sourcesView, alerts: alertsView, audit: auditView,
};
const VIEWS = { ...TABS, story: storyView, claim: claimView, source: sourceView };
const REFRESH_MS = 1500;
const SLOWEST_REFRESH_MS = 8000;
const TYPING_MS = 200;

const main = document.getElementById("main");
const app = { turn: 0, timer: 0, typingTimer: 0, shown: null, pass: null, failure: null, answeredAt: null, arriving: null };
const places = new Map(); // by address: how far it was scrolled, and which row had the focus

function redraw() {
  keepingRowsStill(() => {
    drawHeader(route());
    if (app.shown) morph(main, app.shown.view.draw(app.shown.data, app.shown.params));
  });
}

/** `anew`: the reader asked for this, so the rows may move. */
async function refresh({ anew = false } = {}) {
  const [turn, now, pass, started] = [++app.turn, route(), new Pass(), performance.now()];
  const view = VIEWS[now.name];
  clearTimeout(app.timer);
  if (anew) {
    steady.keys.clear();
    app.shown = app.pass = null;
    main.ariaBusy = "true";
    main.style.paddingTop = "";
    drawHeader(now); // its links carry the theme and the time
  }
  try {
    [session.overview, session.me] = await Promise.all([desk.get("overview"), desk.get("me")]);
    const [data] = await Promise.all([view.load(now.params, pass, app.shown?.data), renewDialogs(), announceOutcomes()]);
    if (turn !== app.turn) return;
    Object.assign(app, { shown: { view, params: now.params, data }, pass, failure: null, answeredAt: Date.now() });
    redraw();
    steady.keys = pass.keys;
  } catch (error) {
    if (turn !== app.turn) return;
    app.failure = { status: error.status, message: explain(error) };
    if (error.status === 401) app.shown = app.pass = session.overview = session.me = null;
    if (!error.forReader) app.shown = null;
    if (!app.shown) morph(main, error.status === 401 ? tokenForm() : failureView(now));
    redraw();
  }
  Object.assign(main, { ariaBusy: null, inert: false });
  document.title = `${view.title} · claimstream`;
  app.arriving?.();
  app.arriving = null;
  const rest = Math.min(Math.max(REFRESH_MS, 10 * (performance.now() - started)), SLOWEST_REFRESH_MS); // longer if the desk is busy
  if (desk.live && !document.hidden && app.failure?.status !== 401) app.timer = setTimeout(refresh, awaited.size ? REFRESH_MS / 3 : rest);
}

const failureView = ({ name, params }) => [
  h("h1.unseen", "Not loaded"),
  empty("This view could not be loaded", app.failure.message, " ", app.failure.status < 500 &&
    h("a", { href: href(name, { id: params.id, in: params.in, theme: null, as_of: null }) }, "Clear its filters")),
];

function togglePause() {
  steady.paused = !steady.paused;
  refresh({ anew: !steady.paused });
}

function rememberPlace(hash) {
  places.set(hash, { top: scrollY, key: focusedRow()?.dataset.key, index: focusedPlace() });
}

/** Back where the reader left this address. If that row has gone, as it does from the queue, its successor has the focus. */
function arrive(from, now, withinView) {
  const place = places.get(location.hash);
  const links = rowLinks();
  const link = place && (links.find((one) => one.closest(".row").dataset.key === place.key) ?? links[Math.min(place.index, links.length - 1)]);
  const turnedPage = from.params.offset !== now.params.offset;
  if (link || !withinView || turnedPage || document.activeElement === document.body) (link ?? main).focus({ preventScroll: true });
  if (document.activeElement.matches(".search")) return;
  if (place || !withinView) scrollTo(0, place?.top ?? 0);
  if (place || !(turnedPage && withinView || from.params.role !== now.params.role)) return;
  const list = main.querySelector(".anchor") ?? main;
  const { top } = list.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) list.scrollIntoView();
}

let here = null;

function navigate() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.setItem("claimstream.token", location.hash.slice("#token=".length));
    history.replaceState(null, "", "#/board");
  }
  if (!location.hash) history.replaceState(null, "", "#/board");
  const [from, now] = [here, { ...route(), hash: location.hash }];
  const withinView = from?.name === now.name && from.params.id === now.params.id;
  if (from && !app.arriving) rememberPlace(from.hash);
  here = now;
  lastChoices.set(now.name, now.params);
  if (!withinView) {
    selection.clear();
    main.inert = true; // until it is replaced, or a tick or a verdict would go to the page that the reader has left
  }
  for (const dialog of openDialogs.keys()) dialog.close();
  app.arriving = from && (() => arrive(from, now, withinView));
  refresh({ anew: true });
}

/** A search is one step of the history, however many keys it took. */
function typed(field) {
  const again = history.state?.typed && field.value;
  history[again ? "replaceState" : "pushState"]({ typed: Boolean(field.value) }, "", hrefWith({ q: field.value }));
  field.isBeingTyped = false;
  navigate();
}

document.addEventListener("input", ({ target }) => {
  if (target.form || !target.name) return;
  if (target.type !== "search") return location.assign(hrefWith({ [target.name]: target.type === "checkbox" ? target.checked : target.value }));
  const { name } = route();
  target.isBeingTyped = true;
  clearTimeout(app.typingTimer);
  app.typingTimer = setTimeout(() => (route().name === name ? typed(target) : (target.isBeingTyped = false)), TYPING_MS);
});

main.addEventListener("submit", (event) => {
  event.preventDefault();
  const { token, text } = Object.fromEntries(new FormData(event.target));
  if (token) sessionStorage.setItem("claimstream.token", token.trim());
  if (text) history.pushState(null, "", hrefWith({ text }));
  navigate();
});

document.addEventListener("visibilitychange", () => desk.live && !document.hidden && refresh());
history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
navigate();
