// The address holds all that the reader has chosen, so any view can be sent as a link, and Back undoes a choice.

const lastChoices = new Map(); // of each tab, so that coming back to it finds it as it was left

function route() {
  const [, name, query] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  return { name: Object.hasOwn(VIEWS, name) ? name : "board", params: Object.fromEntries(new URLSearchParams(query)) };
}

function searchParams(params) {
  const pairs = Object.entries(params).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "" && value !== false));
}

/** The theme and the time, which go with the reader from view to view. */
function scope() {
  const { theme, as_of } = route().params;
  return { theme, as_of: desk.live ? as_of : undefined };
}

function href(view, params = {}) {
  const query = searchParams({ ...scope(), ...params });
  query.sort();
  return `#/${view}${query.size ? `?${query}` : ""}`;
}

/** This view with other choices, from its first page. */
const hrefWith = (changes) => href(route().name, { ...route().params, offset: null, ...changes });

function tabHref(tab) {
  const { theme, as_of, offset, ...choices } = lastChoices.get(tab) ?? {};
  const sameScope = theme === scope().theme && as_of === scope().as_of;
  return href(tab, { ...choices, offset: sameScope && offset });
}

const claimHref = (id, params) => href("claim", { id, ...params });
const storyHref = (id) => href("story", { id });
const sourceHref = (theme, id) => href("source", { id, in: theme });
