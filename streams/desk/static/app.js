// Loading and drawing the view that the address names.
// A view is {title, load(params, pass, what it last loaded) → data, draw(data, params) → nodes}.

const TABS = {
  board: boardView, review: reviewView, briefing: briefingView, ...(desk.live && { search: searchView, check: checkView }),
  sources: sourcesView, alerts: alertsView, audit: auditView,
};
const VIEWS = { ...TABS, story: storyView, claim: claimView, source: sourceView };
const REFRESH_MS = 1500;
const SLOWEST_REFRESH_MS = 8000;

const main = document.getElementById("main");
const app = { turn: 0, timer: 0, shown: null, pass: null, failure: null, answeredAt: null, arriving: null };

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

document.addEventListener("visibilitychange", () => desk.live && !document.hidden && refresh());
