// Building and updating the page. Strings only ever become text nodes, so no post can become markup.

const SVG_TAGS = new Set(["svg", "rect", "line", "title"]);

const flatten = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

/** h("td.number.wide", {title: "…"}, ...children). Attributes are optional; null and false are left out.
 *  An `onclick` is a function. It is kept as a property, which `morph` renews. */
function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const { onclick, ...attributes } = children[0]?.constructor === Object ? children.shift() : {};
  if (onclick) node.onclick = onclick;
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.classList.add(...classes.filter(Boolean));
  node.append(...flatten(children));
  return node;
}

/** Make a node's children match `wanted`, keeping the nodes that remain, and so the focus, selection and typing. */
function morph(parent, wanted) {
  const keyOf = (node) => node.dataset?.key ?? node.nodeName;
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const nodes = flatten(wanted).map((child) => {
    const fresh = child instanceof Node ? child : document.createTextNode(child);
    const node = spare.get(keyOf(fresh))?.shift();
    if (node) update(node, fresh);
    return node ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  nodes.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
  });
}

function update(node, fresh) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  const { value, checked } = fresh;
  node.onclick = fresh.onclick;
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  morph(node, [...fresh.childNodes]);
  // A field in a form is the reader's draft. Any other shows what the address says.
  if (!node.matches("input, select") || node.form || node.isBeingTyped) return;
  if (node.value !== value) node.value = value;
  if (node.type === "checkbox") node.checked = checked;
}

const isWebAddress = (url) => /^https?:\/\/[^\s/]/i.test(url ?? "");

/** A link to another site. Only http and https are ever clickable: anything else gives the words alone. */
const outside = (url, ...words) =>
  isWebAddress(url)
    ? h("a.outside", { href: url, target: "_blank", rel: "noopener noreferrer", title: url }, words)
    : h("span", words);

/** The parts that are there, with a separator between them. */
const joined = (parts, between = " · ") => parts.filter(Boolean).flatMap((part, place) => (place ? [between, part] : [part]));

function download(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
