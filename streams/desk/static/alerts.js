// Alerts: the latest beside the board, and all of them.

const ALERT = { surge: "Surge", disputed: "Disputed", reversal: "Reversal", precedent: "Precedent" };

const alertKind = ({ kind }) => h(`span.kind.${kind}`, ALERT[kind]);

const alertRow = (alert) => h("li.row.alert", { "data-key": alert.alert_id },
  h("div.sub", alertKind(alert), ` ${when(alert.at)} `, themeTag(alert)),
  h("a.row-link.lines", { href: claimHref(alert.claim_id), dir: "auto" }, headline(alert.text)),
  h("div.detail", alert.detail));

/** A narrow screen has room for one line. That always leads to the list, as the latest alert may change under a finger. */
const alertRail = ({ alerts, total, in_run }) => h("aside.rail", { "aria-label": "Latest alerts" },
  h("a.heading", { href: href("alerts") }, h("b", withCount("Alerts", in_run ?? total)),
    alerts[0]?.kind && h("span.latest", alertKind(alerts[0]), ` ${when(alerts[0].at)} `, h("bdi", headline(alerts[0].text)))),
  h("ol", { "data-steady": "rail" }, alerts.map((alert) => (alert.gone ? goneRow("alert", alert.gone) : alertRow(alert)))));

const alertsView = {
  title: "Alerts",
  load: (params, pass) => pass.list("alerts", { ...scope(), kind: params.kind, ...pageOf(params) }),
  draw: (page, params) => [
    h("div.tools", h("h1", "Alerts"), segments(params, "kind", "Kind", [["", "All"], ...Object.entries(ALERT)])),
    h("p.tally", totalOf(page, "alert"), heldOnly(page, page.total),
      ", newest first. Each quotes a post as it was then. A surge says that a claim is spreading, not that it is true."),
    page.alerts.length ? rows("alert", page.alerts, alertRow)
      : empty("No alerts", "An alert is raised when a claim surges, comes into dispute, has its status reversed, or is known from a precedent to be false."),
    pager(params, page),
  ],
};
