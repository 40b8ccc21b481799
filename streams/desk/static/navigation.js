// Going from one address to another, by a link, a field or Back, and finding one's place there. It starts the page.

const TYPING_MS = 200;

const places = new Map(); // by address: how far it was scrolled, and which row had the focus
let [here, typingTimer] = [null, 0];

function rememberPlace(hash) {
  places.set(hash, { top: scrollY, key: focusedRow()?.dataset.key, index: focusedPlace() });
}

/** Back where the reader left this address. If that row has gone, as it does from the queue, its successor has the focus. */
function arrive(from, now, withinView) {
  if (withinView && document.activeElement.matches(".search")) return;
  const place = places.get(location.hash);
  const links = rowLinks();
  const link = place && (links.find((one) => one.closest(".row").dataset.key === place.key) ?? links[Math.min(place.index,
    links.length - 1)]);
  const turnedPage = from.params.offset !== now.params.offset;
  if (link || !withinView || turnedPage || document.activeElement === document.body) (link ?? main).focus({ preventScroll: true });
  if (place || !withinView) scrollTo(0, place?.top ?? 0);
  if (place || !(turnedPage && withinView || from.params.role !== now.params.role)) return;
  const list = main.querySelector(".anchor") ?? main;
  const { top } = list.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) list.scrollIntoView();
}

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
  clearTimeout(typingTimer);
  const again = history.state?.typed && field.value;
  history[again ? "replaceState" : "pushState"]({ typed: Boolean(field.value) }, "", hrefWith({ q: field.value }));
  field.isBeingTyped = false;
  navigate();
}

/** To the first result of all that has been typed. */
function leaveSearch(field) {
  if (field.isBeingTyped) typed(field);
  if (main.ariaBusy) app.arriving = () => stepRow(1);
  else stepRow(1);
}

document.addEventListener("input", ({ target }) => {
  if (target.form || !target.name) return;
  if (target.type !== "search") return location.assign(hrefWith({ [target.name]: target.type === "checkbox" ? target.checked
    : target.value }));
  const { name } = route();
  target.isBeingTyped = true;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => (route().name === name ? typed(target) : (target.isBeingTyped = false)), TYPING_MS);
});

main.addEventListener("submit", (event) => {
  event.preventDefault();
  const { token, text } = Object.fromEntries(new FormData(event.target));
  if (token) sessionStorage.setItem("claimstream.token", token.trim());
  if (text) history.pushState(null, "", hrefWith({ text }));
  navigate();
});

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
navigate();
