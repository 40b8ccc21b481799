// The bar above every view: the tabs, the theme, the time, who is signed in, and the state of the desk.

const header = document.getElementById("header");

const themesInScope = () => (session.overview?.themes ?? []).filter(({ name }) => !scope().theme || name === scope().theme);
const latestPost = () => themesInScope().map((theme) => theme.as_of ?? "").sort().pop();

/** The time, among the posts, that the page shows. */
const clock = () => scope().as_of ?? latestPost();

/** Why what the page shows may not be the whole of it. The briefing carries these too. */
function deskCautions() {
  const { feed, left_out } = session.overview ?? {};
  return [
    app.failure && app.shown && `${app.failure.message} What you see is from ${when(app.answeredAt)} UTC.`,
    feed?.state === "disconnected" && `${feed.detail} What you see may be out of date.`,
    ["waiting", "live"].includes(feed?.state) && feed.detail,
    feed?.state === "catching_up" && "The desk is still reading, so figures and statuses may be out of date.",
    feed?.unreadable > 0 && `${plural(feed.unreadable, "record")} could not be read.`,
    left_out,
  ].filter(Boolean);
}

function state() {
  const { feed } = session.overview ?? {};
  if (app.failure?.status === 401) return ["warn", "Locked"];
  if (app.failure && !(app.failure.status < 500)) return ["bad", "Disconnected"];
  if (!desk.live) return ["calm", "Report"];
  if (!feed) return ["warn", "Loading"];
  if (feed.state === "disconnected") return ["bad", "No feed"];
  if (feed.state !== "live") return ["warn", feed.state === "waiting" ? "Waiting" : "Catching up"];
  if (scope().as_of) return ["warn", "Past"];
  if (steady.paused) return ["warn", "Paused"];
  if (app.pass?.behind) return ["warn", "Rows held"];
  if (feed.kind === "folder") return ["calm", "Finished run"];
  return ["good", feed.quiet_seconds > 60 ? `Live, quiet for ${span(feed.quiet_seconds)}` : "Live"];
}

function askForTime(title, name, from) {
  const [first] = themesInScope().map((theme) => theme.first_seen).filter(Boolean).sort();
  ask({
    title, act: "Show",
    fields: [
      h("label", "Time, in UTC", h("input", { type: "datetime-local", name: "time", value: shifted(from, 0)?.slice(0, 16),
        max: "9999-12-31T23:59", required: true, autofocus: true })),
      first && h("p.quiet", `The posts run from ${when(first, true)} to ${when(latestPost(), true)}.`),
    ],
    send: ({ time }) => location.assign(hrefWith({ [name]: `${time}:00Z` })),
  });
}

function pastBanner(view) {
  const { as_of } = scope();
  const step = (words, time) => h("a", { href: hrefWith({ as_of: time }) }, words);
  return as_of && h("p.banner.past", { "data-key": "past" },
    h("b", `As of ${when(as_of, true)} UTC. `),
    view.ignoresTime ? "This view has no past, and shows the present. "
      : "Statuses and figures are from then; wordings and stories are today’s. ",
    h("span", joined([step("1 h earlier", shifted(as_of, -1)), step("1 h later", shifted(as_of, 1)), step("Back to now", null)])));
}

function whoButton() {
  const { name, role, via } = session.me;
  const words = [h("bdi", name ?? (typedName() || "Your name")), role === "reader" && " (reader)"];
  if (via === "token") return button([words, " · Sign out"], signOut, { class: "who" });
  return name || role === "reader" ? h("span.who", words) : button(words, askForName, { class: "who", title: "The name on your verdicts" });
}

function drawHeader({ name, params }) {
  const themes = session.overview?.themes ?? [];
  const [tone, words] = state();
  const time = clock() ? `${scope().as_of ? "As of" : "Posts to"} ${when(clock(), true)} UTC` : null;
  const hooks = (session.overview?.webhooks ?? []).filter((hook) => hook.error).map((hook) =>
    `Alerts are not reaching the webhook ${hook.name}.`);
  const cautions = [...deskCautions(), ...hooks];
  morph(header, [
    h("div.bar",
      button("Skip to content", () => main.focus(), { class: "skip" }),
      h("span.brand", "claimstream"),
      h("nav.tabs", { "aria-label": "Views" }, Object.entries(TABS).map(([tab, { title }]) =>
        h("a", { href: tabHref(tab), "aria-current": tab === name && "page" }, title))),
      h("div.scope",
        themes.length > 1 || params.theme
          ? choice(params, "theme", "Theme", [["", "All themes"],
            ...[...new Set([...themes.map((theme) => theme.name), params.theme])].filter(Boolean).map((one) => [one, one])])
          : themes.length === 1 && themes[0].name !== "default" && h("span.tag", themes[0].name),
        time && (desk.live
          ? button(time, () => askForTime("See the desk as it was", "as_of", scope().as_of ?? shifted(clock(), -1)),
            { class: "time", title: "See the desk as of an earlier time" })
          : h("span.time", time))),
      h("div.session",
        h(`span.state.${tone}`, words),
        session.overview?.feed?.kind === "kafka" &&
          button(steady.paused ? "Resume" : "Pause", togglePause, { "data-key": "pause", title: "Keep the rows in their places" }),
        desk.live && session.me && whoButton(),
        button("?", showHelp, { "data-key": "help", "aria-label": "Help" }))),
    pastBanner(VIEWS[name]),
    h(`p.banner.${tone === "bad" ? "bad" : "cautions"}`, { role: "status" }, cautions.join(" ")),
    app.pass?.behind && button([app.pass.newRows > 0 ? `${count(app.pass.newRows)} new` : "The order has changed", " · Update"],
      () => refresh({ anew: true }), { class: "update primary", "data-key": "update", title: "Key: u" }),
  ]);
}
