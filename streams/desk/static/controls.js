// The controls that views share. Each is a link or a named field, and changes only the address.

const PAGE = 50;

const pageOf = (params, limit = PAGE) => ({ limit, offset: params.offset });
const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

const searchBox = (params, label) =>
  h("input.search", { type: "search", name: "q", value: params.q ?? "", placeholder: label, "aria-label": label, maxlength: 200 });

/** Options are [value, words, hint]. The first is the default, and is left out of the address. */
const segments = (params, name, label, options) =>
  h("nav.segments", { "aria-label": label, "data-key": name }, options.map(([value, words, title], place) =>
    h("a", { href: hrefWith({ [name]: place > 0 && value }), title, "aria-current": value === (params[name] ?? options[0][0]) && "true" },
      words)));

const choice = (params, name, label, options) =>
  h("select", { name, "aria-label": label, "data-key": name },
    options.map(([value, words]) => h("option", { value, selected: value === params[name] }, words)));

const toggle = (params, name, label, title) =>
  h("label.toggle", { title }, h("input", { type: "checkbox", name, checked: params[name] === "true" }), label);

const withCount = (words, number) => [words, number != null && h("span.count", ` ${count(number)}`)];

function pager(params, { total, more }, size = PAGE) {
  const offset = Number(params.offset) || 0;
  const turn = (words, to, possible) =>
    possible ? h("a", { href: hrefWith({ offset: to > 0 && to }), "data-key": words }, words) : h("span.quiet", words);
  const range = `${count(Math.min(total, offset + 1))}–${count(Math.min(total, offset + size))}`;
  return (total > size || offset > 0) && h("nav.pager", { "aria-label": "Pages" },
    turn("Previous", offset - size, offset > 0),
    h("span", `${range} of ${more ? "at least " : ""}${count(total)}`),
    turn("Next", offset + size, offset + size < total));
}

const section = (title, ...content) => h("section", { "data-key": title }, h("h2", title), content);
const figure = (name, value, meaning) => h("div", h("dt", name), h("dd", h("b", value), h("p", meaning)));
const themeTag = ({ theme }) => session.overview.themes.length > 1 && !scope().theme && h("span.tag", theme);

/** For a claim, story or source that the address names. */
function notHere(what) {
  const { as_of } = scope();
  return [h("h1.unseen", "Not found"), empty(`This ${what} is not here`,
    !desk.live ? ["A report holds only a part of its run. ", h("code", "claimstream desk"), " on its folder has the rest."]
    : as_of ? `Nothing had been published about it by ${when(as_of, true)} UTC, or it has since been deleted.`
    : "It may have been deleted, or not have been published yet.")];
}

/** In a report, a count is of what it holds. This adds the run's own, where that is more or is not known. */
const heldOnly = ({ in_run, partial }, held) =>
  in_run > held ? ` in this report, of ${count(in_run)} in the run` : partial && " among those in this report";
