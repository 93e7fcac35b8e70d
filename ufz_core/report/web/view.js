// What the map on the screen shows: its view, its layer and the chosen place.
const state = {
  /** @type {View} */ view: fitted(wholeCity, $("map").clientWidth, $("map").clientHeight),
  /** @type {Layer} */ layer: atlas.layers[0],
  /** @type {Point | undefined} */ place: undefined,
  isWhole: true,
};
const marks = []; // functions that draw on the screen's map
const CLOSEST = 0.15; // metres a pixel
let drawn = { view: state.view, ms: Infinity }, frame, pause;

function look(changes, isWhole = false) {
  const view = { ...state.view, ...changes };
  const farthest = 2 * fitted(wholeCity, view.width, view.height).scale;
  const [west, north, east, south] = grown(wholeCity, 0.2 * Math.max(sheet.width, sheet.height));
  state.view = { ...view, x: clamp(view.x, west, east), y: clamp(view.y, north, south), scale: clamp(view.scale, CLOSEST, farthest) };
  state.isWhole = isWhole;
  announce("view");
}

const showWhole = () => look(fitted(wholeCity, state.view.width, state.view.height), true);
const goTo = (box, margin = 200) => look(fitted(grown(box, margin), state.view.width, state.view.height));
const pan = (right, down) => look({ x: state.view.x + right * state.view.scale, y: state.view.y + down * state.view.scale });

/** Zoom about a point, which stays where it is on the screen. */
function zoom(factor, [x, y] = [state.view.x, state.view.y]) {
  const before = state.view;
  look({ scale: before.scale * factor });
  const by = state.view.scale / before.scale;
  look({ x: x + (before.x - x) * by, y: y + (before.y - y) * by });
}

/** @param {Point | undefined} place */
function choose(place) {
  state.place = place;
  announce("place");
}

const chosenIn = (set) => (state.place ? set.at(state.place) : undefined);

function redraw() {
  const start = performance.now();
  drawMap(new Easel($("canvas"), state.view, Math.min(devicePixelRatio, 2)), state.layer, marks);
  drawn = { view: state.view, ms: performance.now() - start };
  $("canvas").style.transform = "";
  document.body.dataset.drawn = "yes";
}

function redrawSoon() {
  clearTimeout(pause);
  cancelAnimationFrame(frame);
  delete document.body.dataset.drawn;
  frame = requestAnimationFrame(redraw);
}

// Where drawing takes long, the last picture is moved instead until the hand rests.
on("view", () => {
  if (drawn.ms < 8) return redrawSoon();
  const [was, now] = [drawn.view, state.view];
  $("canvas").style.transform = `translate(${(was.x - now.x) / now.scale}px, ${(was.y - now.y) / now.scale}px) scale(${was.scale / now.scale})`;
  delete document.body.dataset.drawn;
  clearTimeout(pause);
  pause = setTimeout(redrawSoon, 120);
});
on("layer place", redrawSoon);

new ResizeObserver(() => {
  const size = { width: $("map").clientWidth, height: $("map").clientHeight };
  const isSame = size.width === state.view.width && size.height === state.view.height;
  if (isSame || !size.width || !size.height) return; // it has no size while it is printed
  look(state.isWhole ? fitted(wholeCity, size.width, size.height) : size, state.isWhole);
  redrawSoon();
}).observe($("map"));
