// Small helpers. Users' text only ever enters the page as text nodes.
const $ = (id) => document.getElementById(id);
const atlas = JSON.parse($("atlas").textContent);
const colours = new Map(atlas.colours);

/** Children that are false, empty or missing are left out. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const swatch = (background) => element("i", { style: `background: ${background ?? atlas.inks.blank}` });
const paragraph = (...children) => element("p", {}, ...children);
const faint = (...children) => element("p", { className: "faint" }, ...children);
const row = (head, ...cells) =>
  element("tr", {}, element("th", {}, ...head), ...cells.map((cell) => element("td", {}, cell)));
const part = (title, body) => (body ? [element("h4", {}, title), body] : []);

const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const hectares = (m2) => `${number(m2 / 1e4, m2 < 1e5 ? 2 : 0)} ha`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const counted = (count, thing) => `${number(count)} ${thing}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The parts of the page know each other by three events: "view", "layer" and "place".
const events = new EventTarget();
const announce = (name) => events.dispatchEvent(new Event(name));
const on = (names, react) => names.split(" ").forEach((name) => events.addEventListener(name, react));
