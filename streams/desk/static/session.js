// Who is at the desk, and so what they may do.

const session = { overview: null, me: null };

/** The past is for reading: a verdict given there would be on words and figures that have since changed. */
const mayWrite = () => session.me?.role === "analyst" && !scope().as_of;

const typedName = () => localStorage.getItem("claimstream.name") ?? "";

/** As it stands on this person's verdicts. */
const myName = () => session.me.name ?? (typedName() && typedName() + (session.me.suffix ?? ""));

const nameField = () =>
  !session.me.name && h("label", "Your name",
    h("input", { name: "by", value: typedName(), required: true, pattern: ".*\\S.*", title: "A name, not only spaces", maxlength: 80,
      autocomplete: "name" }));

function rememberName(fields) {
  if (fields.by) localStorage.setItem("claimstream.name", fields.by.trim());
  return fields.by?.trim();
}

const askForName = () => ask({ title: "Who is at the desk?", fields: [nameField()], act: "Save", send: rememberName });

function signOut() {
  sessionStorage.removeItem("claimstream.token");
  refresh({ anew: true });
}

const tokenForm = () => [
  h("form.empty", { "data-key": "token", name: "token" }, h("h1", "This desk needs a token"),
    h("p", { role: "alert" }, sessionStorage.getItem("claimstream.token") ? "That token was refused." : "Ask whoever runs it."),
    h("input", { type: "password", name: "token", "aria-label": "Token", required: true, autocomplete: "current-password" }),
    h("button.primary", "Open")),
];
