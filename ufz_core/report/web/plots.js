// What the map's page says of a place: its plot, its parcel and its area.
const { plots, departures, areas } = shapes;

function verdict(plot) {
  const [label, predicted, confidence] = ["label", "predicted", "confidence"].map((name) => plots.fact(name, plot));
  if (label === undefined && confidence === undefined) return [paragraph("Nothing in the data speaks for this land.")];
  if (label !== undefined) {
    const differs = predicted !== label && ![undefined, "unknown"].includes(predicted);
    return [paragraph(`It is labelled ${label}.`, differs && element("strong", {}, ` The model disagrees: it estimates ${predicted}.`))];
  }
  const reasons = plots.fact("evidence", plot)?.split("; ").map((reason) => element("li", {}, reason));
  return [
    paragraph(`It is estimated to be ${predicted}, with ${confidence}% confidence, from ${plots.fact("basis", plot)}.`),
    reasons && element("ul", {}, ...reasons),
  ];
}

function landOf(parcel) {
  const amounts = new Map();
  plots.parcels.forEach((own, n) => {
    if (own === parcel) amounts.set(plots.fact("function", n), (amounts.get(plots.fact("function", n)) ?? 0) + plots.areas[n]);
  });
  return [...amounts];
}

function details(parcel) {
  const { layer } = state;
  const plot = chosenIn(plots) ?? plots.parcels.indexOf(parcel), departure = chosenIn(departures);
  const shown = { plots: plot, parcels: parcel, departures: departure }[layer.on];
  const [text, colour] = valueOf(layer, shown) ?? [layer.elsewhere];
  const isFunction = atlas.layers.indexOf(layer) < 2 && text !== "unknown";
  const origin = isFunction && (shapes[layer.on].fact("label", shown) === undefined ? "estimate" : "given label");
  return [
    ...(layer.lead?.(parcel) ?? [headline(text, colour, origin || (layer === atlas.layers[0] ? "" : layer.name.toLowerCase()))]),
    ...(layer.on === "plots" ? [] : [element("h4", {}, "This plot")]),
    ...verdict(plot),
    departure !== undefined && paragraph(`The reference has ${departures.fact("reference", departure)} here.`),
    ...part("The parcel's land", bars(landOf(parcel))),
    ...poiTypes(parcel),
    whereabouts(parcel),
  ];
}

function describeArea() {
  const n = chosenIn(areas);
  if (n === undefined) return [paragraph("No area is here.")];
  const name = areas.fact("area", n);
  const amounts = atlas.totals.filter(([area]) => area === name).map(([, use, size]) => [use, 1e4 * size]);
  return [element("h3", {}, name), bars(amounts)];
}

for (const layer of atlas.layers) if (layer.byArea) layer.describe = describeArea;
