// Building and updating the page. Strings only ever become text nodes, so no post can become markup.

const SVG_TAGS = new Set(["svg", "rect", "line", "title"]);

/** h("td.number.wide", {title: "…"}, ...children). Attributes are optional; null and false are left out. */
function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.classList.add(...classes.filter(Boolean));
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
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
  const nodes = wanted.map((fresh) => {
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
  if (!node.isEqualNode(fresh)) {
    for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    morph(node, [...fresh.childNodes]);
  }
  if (node.matches("input, select") && node !== document.activeElement) Object.assign(node, { value, checked });
}

function searchParams(params) {
  const pairs = Object.entries(params).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "" && value !== false));
}

function href(view, params = {}) {
  const query = searchParams(params).toString();
  return `#/${view}${query && "?" + query}`;
}

function download(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
