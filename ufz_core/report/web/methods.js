// The methods' page: what each method makes of the chosen parcel, and their maps side by side.
function details(parcel) {
  const { layer } = state, { parcels } = shapes;
  const [text, colour] = valueOf(layer, parcel), label = parcels.fact("label", parcel);
  const differs = layer.group === "Predictions" && label !== undefined && ![label, "no data"].includes(text);
  const others = atlas.layers.filter((other) => other.group === "Predictions" && other !== layer).map((other) => {
    const [name, ink] = valueOf(other, parcel);
    return row([other.method], element("span", {}, name, " ", swatch(ink)));
  });
  const alike = atlas.similar[parcel]?.map((other, rank) => element("button", {
    title: atlas.ids[other],
    onclick: () => (goTo(parcels.box(other)), choose(parcels.inside(other))),
  }, swatch(colours.get(parcels.fact("function", other))), `${rank + 1}`));
  const origin = { Predictions: `estimate by ${layer.method}`, Clusters: `cluster by ${layer.method}` };
  return [
    headline(text, colour, origin[layer.group] ?? (label === undefined ? "estimate" : "given label")),
    label !== undefined && paragraph(`It is labelled ${label}.`, differs && element("strong", {}, " This method disagrees.")),
    ...part("Other estimates", others.length && element("table", {}, ...others)),
    ...poiTypes(parcel),
    ...part("Most like it", alike && element("p", { className: "row" }, ...alike)),
    whereabouts(parcel),
  ];
}

// The small maps follow the large one, and are drawn again only while they are in sight.
const small = new Map(), inSight = new Set();
let smallDue;

function drawSmall(canvas) {
  const view = fitted(state.isWhole ? wholeCity : boxOf(state.view), 320, 260);
  const easel = new Easel(canvas, view, 2);
  easel.fill(backdrop.water, () => atlas.inks.water);
  drawLayer(easel, small.get(canvas));
  easel.outline(shapes.parcels, chosenIn(shapes.parcels));
}

const watcher = new IntersectionObserver((changes) => changes.forEach(({ target, isIntersecting }) =>
  (isIntersecting ? (inSight.add(target), drawSmall(target)) : inSight.delete(target))), { rootMargin: "300px" });

for (const layer of atlas.layers) {
  const canvas = element("canvas", { width: 640, height: 520 });
  const onclick = () => (showLayer(layer), $("frame").scrollIntoView({ block: "nearest" }));
  const key = layer.key.map(([name, colour]) => element("span", {}, swatch(colour), name));
  $(layer.group === "Clusters" ? "clusterMaps" : "predictionMaps").append(element("section", {},
    element("h3", {}, layer.name),
    element("button", { onclick, ariaLabel: `Show ${layer.name} on the large map` }, canvas),
    element("p", { className: "key faint" }, ...key)));
  small.set(canvas, layer);
  watcher.observe(canvas);
  setTimeout(drawSmall, 300 + 30 * small.size, canvas);
}
on("view place", () => {
  clearTimeout(smallDue);
  smallDue = setTimeout(() => inSight.forEach(drawSmall), 400);
});
addEventListener("beforeprint", () => [...small.keys()].forEach(drawSmall));
