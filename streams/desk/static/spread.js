// How a claim spread: who was first, and who carried it furthest.

function spreadNotes({ first, first_denial, carriers, widest }, { theme }) {
  const entry = (post, figure, withText) => h("li",
    h("div.byline", h("b", authorLink(post, theme)), roleTag(placeOf(post, theme)?.role), h("span.quiet", figure),
      h("span.last", isWebAddress(post.url) && outside(post.url, "Original"))),
    withText && h("p.lines", { dir: "auto" }, headline(post.text)));
  const part = (title, posts, figure) => posts.length > 0 &&
    [h("h3", title), h("ol.notes", posts.slice(0, 3).map((post, place) => entry(post, figure(post), place === 0)))];
  return [
    part("First in this stream", first, (post) => when(post.created_at)),
    part("First to deny it", first_denial ? [first_denial] : [], (post) => when(post.created_at)),
    part("Most reposted, quoted or answered", carriers, (post) => plural(post.echoes, "time")),
    part("Voiced it to the most followers", widest, (post) => compact(post.followers)),
  ];
}
