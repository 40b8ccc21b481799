// Copying the briefing as HTML and as plain text. Links into the desk are left out: its reader may have no access.

function plainText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, " ");
  const text = [...node.childNodes].map(plainText).join("");
  if (node.matches("a.outside")) return `${text} <${node.href}>`;
  if (node.matches("li")) return `- ${text.trim().replaceAll("\n", "\n  ")}\n`;
  return node.matches("h1, h2") ? `\n${text.toUpperCase()}\n` : node.matches("p") ? `${text.trim()}\n` : text;
}

/** Through the copy event, as `navigator.clipboard` is missing on a desk that is reached over plain HTTP. */
function copyBriefing() {
  const article = document.querySelector(".briefing").cloneNode(true);
  for (const link of article.querySelectorAll("a.inward")) link.remove();
  for (const link of article.querySelectorAll("a:not(.outside)")) link.replaceWith(...link.childNodes);
  function fill(event) {
    event.clipboardData.setData("text/plain", plainText(article).trim() + "\n");
    event.clipboardData.setData("text/html", article.outerHTML);
    event.preventDefault();
  }
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  announce(copied ? "The briefing is copied." : "The browser would not copy it. Select the briefing, and copy it yourself.",
    { failure: !copied });
}
