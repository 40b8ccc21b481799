// What came of something that the reader did. A notice never quotes a post, which might be deleted while it shows.

const NOTICE_MS = 8000;
const notices = document.getElementById("notices");

/** A failure stays until it is dismissed. Gives the notice, which its maker may remove. */
function announce(content, { failure = false, lasting = failure } = {}) {
  const notice = h(`div.notice.${failure ? "failure" : ""}`, { role: failure && "alert" },
    h("span", content), button("×", () => notice.remove(), { "aria-label": "Dismiss" }));
  notices.append(notice);
  if (!lasting) setTimeout(() => notice.remove(), NOTICE_MS);
  return notice;
}

/** `unknown` says that the request may have been carried out all the same. */
const refusal = (message, more) => Object.assign(new Error(message), { forReader: true, ...more });

/** The desk's refusals are written for the reader. Any other error is a fault of this page, and goes to the console. */
function explain(error) {
  if (error.forReader) return error.message;
  reportError(error);
  return "The page has a fault. Reloading it may help.";
}

async function exportFile(path, params, body, done) {
  const waiting = announce(`Preparing ${path}…`, { lasting: true });
  try {
    download(await desk.file(path, params, body), path);
    announce(`Exported ${done}, as ${path}.`);
  } catch (error) {
    announce(`Not exported. ${explain(error)}`, { failure: true });
  }
  waiting.remove();
}
