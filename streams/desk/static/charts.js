// Small charts. Each has its figures beside it or in its label, so none relies on colour alone.

function bars(timeline, width, height, withTitles = false) {
  const most = Math.max(1, ...timeline.posts);
  const step = width / Math.max(timeline.posts.length, 12);
  const bar = (kind, number, place) => {
    const tall = Math.max(1.5, (number / most) * height);
    const start = Date.parse(timeline.start) + place * timeline.step_seconds * 1000;
    const title = () => `${when(start)}: ${plural(timeline.posts[place], "post")}, ${timeline.denials[place]} denying`;
    return number > 0 && h(`rect.${kind}`, { x: place * step, y: height - tall, width: step * 0.8, height: tall },
      withTitles && h("title", title()));
  };
  const label = `Posts in steps of ${span(timeline.step_seconds)} from ${when(timeline.start)}, at most ${most} a step`;
  return h("svg.bars", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    h("title", label),
    h("line", { x1: 0, x2: width, y1: height, y2: height }),
    timeline.posts.map((number, place) => bar("posts", number, place)),
    timeline.denials.map((number, place) => bar("denials", number, place)));
}

const sparkline = (timeline) => timeline && bars(timeline, 96, 24);

function timelineChart({ timeline, posts, first_seen }) {
  if (!timeline?.posts.some(Boolean)) return !first_seen && h("p.quiet", "None of its posts has a date.");
  const steps = Math.max(timeline.posts.length, 12);
  const drawn = timeline.posts.reduce((sum, number) => sum + number);
  const tick = (share) => h("span", when(Date.parse(timeline.start) + share * steps * timeline.step_seconds * 1000));
  return h("figure.timeline",
    bars(timeline, 600, 100, true),
    h("div.axis", [0, 0.5, 1].map(tick)),
    h("figcaption", h("span.key.posts"), "posts ", h("span.key.denials"), "denials · ",
      `each bar is ${span(timeline.step_seconds)}; the tallest is ${plural(Math.max(...timeline.posts), "post")}`,
      drawn < posts && `. It shows ${count(drawn)} of the claim’s ${count(posts)} posts.`));
}
