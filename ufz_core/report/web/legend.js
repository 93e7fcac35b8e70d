// The layer switch and the legend, which holds every colour on the map.
const mappedArea = shapes.parcels.areas.reduce((sum, area) => sum + area, 0);
const layerNamed = (name) => atlas.layers.find((layer) => layer.name === name) ?? atlas.layers[0];
const valueOf = (layer, n) => layer.key[layer.codes[n]];

/** @param {Layer} layer */
function showLayer(layer) {
  state.layer = layer;
  if (atlas.layers.includes(layer)) $("layer").value = layer.name;
  announce("layer");
}

function legendOf(layer) {
  if (layer.legend) return layer.legend();
  const areas = layer.key.map(() => 0);
  layer.codes.forEach((code, n) => (areas[code] += shapes[layer.on].areas[n]));
  const rows = layer.key.map(([text, colour], code) =>
    row([swatch(colour), text], `${number(areas[code] / 1e6, 2)} km²`, percent(areas[code] / mappedArea)));
  return layer.elsewhere ? [...rows, row([swatch(), layer.elsewhere], "", "")] : rows;
}

function bearingsKey() {
  const key = new Map(BEARINGS.map(({ name, colour }) => [name, colour])).set("not mapped", PAPER);
  return [...key].map(([name, colour]) => element("span", {}, swatch(colour), name));
}

function offerLayers() {
  for (const label of new Set(atlas.layers.map((layer) => layer.group))) {
    const options = atlas.layers.filter((layer) => layer.group === label).map(({ name }) => new Option(name));
    $("layer").append(...(label ? [element("optgroup", { label }, ...options)] : options));
  }
  $("layer").onchange = () => showLayer(layerNamed($("layer").value));
  $("bearings").replaceChildren(...bearingsKey());
}

on("layer", () => {
  $("note").textContent = state.layer.note;
  $("legend").replaceChildren(...legendOf(state.layer));
});
