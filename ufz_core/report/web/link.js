// The address always reopens what is on the screen. It never turns a background on.
const degreesOf = (point) => toDegrees(...point).reverse().map((value) => value.toFixed(6));

function withNumbers(text, count, use) {
  const numbers = text.split(",").map(Number);
  if (numbers.length === count && numbers.every(Number.isFinite) && Math.abs(numbers[0]) < 90) use(...numbers);
}

/** @type {Record<string, {get: () => unknown, set: (value: string) => void}>} in the order of setting */
const remembered = {
  layer: {
    get: () => ($("layer").selectedIndex > 0 ? $("layer").value : undefined),
    set: (name) => showLayer(layerNamed(name)),
  },
  view: {
    get: () => (state.isWhole ? undefined : [...degreesOf([state.view.x, state.view.y]), state.view.scale.toPrecision(3)]),
    set: (text) => withNumbers(text, 3, (lat, lon, scale) => {
      const [x, y] = fromDegrees(lon, lat);
      look({ x, y, scale });
    }),
  },
  place: {
    get: () => state.place && degreesOf(state.place),
    set: (text) => withNumbers(text, 2, (lat, lon) => choose(fromDegrees(lon, lat))),
  },
};
let linkDue;

function writeLink() {
  const pairs = Object.entries(remembered).map(([key, { get }]) => [key, get()]).filter(([, value]) => value !== undefined);
  history.replaceState(null, "", `#${new URLSearchParams(pairs)}`.replaceAll("%2C", ","));
}

function followLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, { set }] of Object.entries(remembered)) if (given.has(key)) set(given.get(key));
}

/** Once every part has added its layers, and what it remembers. */
function start() {
  offerLayers();
  showLayer(atlas.layers[0]);
  followLink();
  addEventListener("hashchange", followLink);
  on("layer place", writeLink);
  on("view", () => {
    clearTimeout(linkDue); // browsers limit how often the address may change
    linkDue = setTimeout(writeLink, 100);
  });
}

$("link").onclick = () => {
  writeLink();
  const copied = navigator.clipboard?.writeText(location.href) ?? Promise.reject();
  copied.then(() => hint("The link to this view is copied"), () => hint("Copy the link from the address bar"));
};
