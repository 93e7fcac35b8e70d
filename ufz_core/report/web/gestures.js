// Mouse, fingers and keys. The wheel and an upward swipe are left to scroll the page.
const fingers = new Map();
let travelled = 0, hintShown;

/** @returns {Point} */
function pointAt({ clientX, clientY }) {
  const [{ left, top }, [west, north]] = [$("map").getBoundingClientRect(), boxOf(state.view)];
  return [west + (clientX - left) * state.view.scale, north + (clientY - top) * state.view.scale];
}

function hint(text) {
  $("hint").textContent = text;
  clearTimeout(hintShown);
  hintShown = setTimeout(() => ($("hint").textContent = ""), 1500);
}

/** The middle of the fingers, and how far apart they are. */
function grip() {
  const [a, b = a] = fingers.values();
  const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  return { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2, spread };
}

/** On a phone the map goes to the top, so that the panel shows under it. */
function revealPanel() {
  if (matchMedia("(max-width: 760px)").matches) $("frame").scrollIntoView();
  else if (!state.layer.isForLabelling) $("place").firstChild.scrollIntoView({ block: "nearest" });
}

function pick([x, y]) {
  // From afar a street is a hairline, and whoever hits it means the land beside it.
  const reach = 3 * state.view.scale;
  const near = [[x, y], [x + reach, y], [x - reach, y], [x, y + reach], [x, y - reach]];
  choose(near.find((point) => shapes.parcels.at(point) !== undefined) ?? [x, y]);
  revealPanel();
}

$("map").onpointerdown = (event) => {
  if (event.button) return;
  if (!fingers.size) travelled = 0;
  fingers.set(event.pointerId, event);
  $("map").setPointerCapture(event.pointerId);
};
$("map").onpointermove = (event) => {
  if (!fingers.has(event.pointerId)) return;
  const before = grip();
  fingers.set(event.pointerId, event);
  const after = grip();
  const [right, down] = [before.clientX - after.clientX, before.clientY - after.clientY];
  if ((travelled += Math.hypot(right, down)) <= 4) return;
  if (event.pointerType === "touch" && fingers.size === 1) return hint("Use two fingers to move the map");
  pan(right, down);
  if (before.spread && after.spread) zoom(before.spread / after.spread, pointAt(after));
};
$("map").onpointerup = $("map").onpointercancel = (event) => fingers.delete(event.pointerId);
$("map").addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault(), { passive: false });
$("map").onclick = (event) => travelled <= 4 && pick(pointAt(event));
$("map").ondblclick = (event) => zoom(0.5, pointAt(event));
$("map").addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return hint("Hold Ctrl or ⌘ to zoom with the wheel");
  event.preventDefault();
  zoom(2 ** (clamp(event.deltaY, -50, 50) / 80), pointAt(event));
}, { passive: false });

const KEYS = new Map(Object.entries({
  ArrowLeft: (step) => pan(-step, 0),
  ArrowRight: (step) => pan(step, 0),
  ArrowUp: (step) => pan(0, -step),
  ArrowDown: (step) => pan(0, step),
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  Home: showWhole,
  Enter: () => pick([state.view.x, state.view.y]),
  Escape: () => choose(undefined),
}));
$("map").onkeydown = (event) => {
  if (!KEYS.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS.get(event.key)(event.shiftKey ? 8 : 60);
};
$("closer").onclick = () => zoom(0.5);
$("farther").onclick = () => zoom(2);
$("whole").onclick = showWhole;
