// Posts, each with its author and a link to the original, and choosing some to correct.

const POSTS_PAGE = 25;
const MOST_SELECTED = 200;
const PLATFORMS = { x: "X", bluesky: "Bluesky", mastodon: "Mastodon" };

const selection = new Set(); // post ids, on the claim that is open

const authorName = (post) => h("bdi", post.source_name ? `@${post.source_name}` : post.source_id ?? "Unknown author");
const authorLink = (post, theme) => (post.source_id && theme ? h("a", { href: sourceHref(theme, post.source_id) }, authorName(post))
  : authorName(post));
const roleTag = (role) => role && h(`span.role.${role}`, { title: ROLE[role][1] }, ROLE[role][0]);
const placeOf = (post, theme) => post.claims.find((place) => !theme || place.theme === theme);

const originalLink = ({ url, platform }) =>
  isWebAddress(url) && outside(url, Object.hasOwn(PLATFORMS, platform) ? `Original on ${PLATFORMS[platform]}` : "Original");

function parentLink({ reply_to, quote_of, repost_of }) {
  const [id, words] = [[repost_of, "a repost"], [reply_to, "a reply"], [quote_of, "a quote"]].find(([parent]) => parent) ?? [];
  return id && h("a", { href: href("search", { id }), title: "Show the earlier post" }, words);
}

function selectBox({ id, source_name }) {
  function onclick({ target }) {
    if (!selection.delete(id) && selection.size < MOST_SELECTED) selection.add(id);
    target.checked = selection.has(id);
    redraw();
  }
  return h("input.pick", { type: "checkbox", checked: selection.has(id), onclick,
    "aria-label": `Select the post by ${source_name ?? "an unknown author"}` });
}

/** A role is towards a claim. So a post names its claim unless it is listed `under` it: a held one may have been moved. */
function postRow(post, { theme, under, trusted = [] }) {
  const place = placeOf(post, theme);
  const withClaim = !under || place?.claim_id !== under;
  return h("li.row.post", { "data-key": post.id },
    h("div.byline", !withClaim && mayWrite() && selectBox(post), !withClaim && roleTag(place?.role),
      h("b", authorLink(post, place?.theme)), trusted.includes(post.source_id) && h("span.tag", "trusted"),
      h("span.quiet", joined([post.followers != null && `${compact(post.followers)} followers`, when(post.created_at), parentLink(post)])),
      h("span.quiet.last", joined([
        post.credibility != null && h("span",
          { title: joined(["How it presents itself, not whether it is true", ...post.reasons], "; ").join("") },
          `credibility ${percent(post.credibility)}`),
        originalLink(post),
      ]))),
    h("p.quote", { dir: "auto" }, post.text),
    withClaim && place && h("p.about", under && "Now in another claim: ", roleTag(place.role), " ",
      h("a.row-link", { href: claimHref(place.claim_id) }, stated(place)), place.status && [" ", badge(place.status)]));
}

const postList = (posts, options) => rows("post", posts, (post) => postRow(post, options));

/** `roles` counts the posts of each role, if that is known. */
function roleSegments(params, roles) {
  const all = roles && Object.values(roles).reduce((sum, number) => sum + number, 0);
  return segments(params, "role", "Role", [["", withCount("All", all)],
    ...Object.entries(ROLE).map(([role, [name, meaning]]) => [role, withCount(name, roles && (roles[role] ?? 0)), meaning])]);
}

const selectionBar = (claim) => selection.size > 0 && h("div.selection", { role: "group", "aria-label": "Selected posts" },
  h("b", `${count(selection.size)} selected`),
  button("Change role…", () => askForRole(claim, [...selection])),
  button("Move…", () => askToMove(claim, [...selection])),
  button("Clear", () => (selection.clear(), redraw())));
