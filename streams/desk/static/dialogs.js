// Forms over the page. Each has a dialog of its own, so a slow answer to one can never close or clear another.

const openDialogs = new Map(); // each with what brings it up to date
const isAsking = () => openDialogs.size > 0;
const renewDialogs = () => Promise.allSettled([...openDialogs.values()].map((renew) => renew?.()));

function showDialog(dialog, renew) {
  dialog.onclose = () => {
    if (dialog.open) return;
    openDialogs.delete(dialog);
    dialog.querySelector(".current")?.replaceChildren();
    dialog.remove();
  };
  openDialogs.set(dialog, renew);
  document.body.append(dialog);
  dialog.showModal();
}

const newDialog = (title, ...content) => h("dialog", { "aria-label": title }, h("h2", title), content);
const closeButton = (words) => button(words, ({ target }) => target.closest("dialog").close());

/** `current(fields)` fetches the part that quotes posts or may change meanwhile, and is asked again at every refresh.
 *  `send(fields)` stores the answer. If that fails, the form keeps what was typed, even if it has been closed.
 *  `subject` names what would then be lost. */
function ask({ title, current, fields, act, send, subject = "Your change" }) {
  const [live, problem, submit] = [h("div.current"), h("p.problem", { role: "alert" }), h("button.primary", act)];
  const form = h("form", fields.includes(CURRENT) ? fields.map((field) => (field === CURRENT ? live : field)) : [live, fields],
    problem, h("div.actions", submit, closeButton("Cancel")));
  const dialog = newDialog(title, form);
  const values = () => Object.fromEntries(new FormData(form));
  let [turn, drawn] = [0, null];

  async function renew() {
    const mine = ++turn;
    const nodes = await current?.(values());
    if (nodes && mine === turn && dialog.open) morph(live, nodes);
  }

  function show() {
    showDialog(dialog, renew);
    const blank = [...form.querySelectorAll("input:not([type=radio]), textarea")].find((field) => !field.value);
    (form.querySelector("[autofocus]") ?? blank)?.focus();
    drawn = renew().catch((error) => (problem.textContent = explain(error)));
  }

  form.addEventListener("input", ({ target }) => target.type === "search" && renewDialogs());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    const given = values();
    Object.assign(submit, { ariaDisabled: "true", textContent: "Saving…" });
    problem.replaceChildren();
    try {
      await drawn;
      await send(given);
      dialog.close();
    } catch (error) {
      const outcome = error.unknown ? "may not have been stored: look in the audit before you send it again" : "was not stored";
      morph(problem, [subject, ` ${outcome}. ${explain(error)}`]);
      if (!dialog.open) {
        const again = button("Reopen it", () => (notice.remove(), show()));
        const notice = announce([problem.textContent, " ", again], { failure: true });
      }
    }
    Object.assign(submit, { ariaDisabled: null, textContent: act });
    refresh();
  });
  show();
}

/** Among a form's fields, the place of its `current` part. Otherwise that comes first. */
const CURRENT = Symbol("current");

const noteField = (placeholder) => h("label", "Note", h("input", { name: "note", maxlength: 2000, placeholder, autocomplete: "off" }));
const signature = (fields) => ({ by: rememberName(fields), note: fields.note?.trim() || null });
const radio = (name, value, words, checked) =>
  h("label.option", { "data-key": value }, h("input", { type: "radio", name, value, checked, required: true }), h("span", words));
