// The layer switch, the legend and the chosen parcel. Users' text only ever enters as text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const colours = new Map(atlas.colours);
const swatch = (colour) => element("i", { style: `background: ${colour ?? atlas.inks.blank}` });
const row = (head, ...cells) =>
  element("tr", {}, element("th", {}, ...head), ...cells.map((cell) => element("td", {}, cell)));
const layerNamed = (name) => atlas.layers.find((layer) => layer.name === name);
const valueIn = (name, n) => layerNamed(name)?.key[layerNamed(name).codes[n]]?.[0];

function showLayer(name) {
  const { key, codes, note, plots } = layerNamed(($("layer").value = name));
  const areas = key.map(() => 0);
  codes.forEach((code, n) => code >= 0 && (areas[code] += (plots ? atlas.plotAreas : atlas.areas)[n]));
  const total = atlas.areas.reduce((sum, area) => sum + area);
  $("note").textContent = note;
  $("legend").replaceChildren(...key.map(([text, colour], code) =>
    row([swatch(colour), text], `${(areas[code] / 1e6).toFixed(2)} km²`, `${Math.round((100 * areas[code]) / total)}%`)));
  paint(codes.map((code) => key[code]?.[1] ?? atlas.inks.blank), plots);
}

function chances(n) {
  const ranked = atlas.classes.map((name, at) => [name, atlas.probabilities[n][at], atlas.shares?.[n][at]]);
  return element("table", { className: "bars" }, ...ranked
    .filter(([, chance, share]) => chance >= 2 || share >= 5)
    .sort((a, b) => b[1] - a[1])
    .map(([name, chance, share]) => row(
      [name], element("b", { style: `width: ${chance}%; background: ${colours.get(name)}` }), `${chance}%`,
      element("span", { className: "faint" }, share >= 5 ? `${share}% of area` : ""))));
}

function showParcel(n) {
  if (n === undefined) return $("parcel").replaceChildren();
  const [lon, lat] = atlas.places[n];
  const part = (title, body) => (body ? [element("h4", {}, title), body] : []);
  const text = (words) => words && element("p", {}, words);
  const link = { href: `https://www.openstreetmap.org/?mlat=${lat}&mlon=${lon}#map=18/${lat}/${lon}`, target: "_blank", rel: "noreferrer" };
  const about = element("p", { className: "faint" },
    `${atlas.ids[n]} · ${(atlas.areas[n] / 1e4).toFixed(2)} ha · `, element("a", link, "OpenStreetMap"));
  const types = part("Main POI types", text(atlas.types[n].join(", ") || "none"));
  // The model's guess would sway whoever is labelling.
  if ($("labelling").open) return $("parcel").replaceChildren(about, ...types);

  const reasons = atlas.evidence[n].split("; ").map((reason) => element("li", {}, reason));
  const alike = atlas.similar[n].map((other, rank) => element(
    "button", { onclick: () => goTo(other), title: atlas.ids[other] },
    swatch(colours.get(valueIn("Function", other))), rank + 1));
  const origin = valueIn("Given labels", n) === undefined ? " predicted" : " given label";
  $("parcel").replaceChildren(
    element("h3", {}, swatch(colours.get(valueIn("Function", n))), valueIn("Function", n), element("span", { className: "faint" }, origin)),
    about,
    ...part("Changed", text(valueIn("Change", n))),
    ...part(`Probabilities${atlas.calibrated[n] ? "" : " (not calibrated)"}`, atlas.probabilities[n].some(Boolean) && chances(n)),
    ...part(`Why ${valueIn("Prediction", n)}`, atlas.evidence[n] && element("ul", {}, ...reasons)),
    ...types,
    ...part("Most like it", alike.length && element("p", { className: "row" }, ...alike)),
  );
}

for (const label of new Set(atlas.layers.map((layer) => layer.group))) {
  const members = atlas.layers.filter((layer) => layer.group === label);
  $("layer").append(element("optgroup", { label }, ...members.map(({ name }) => new Option(name))));
}
$("layer").onchange = () => showLayer($("layer").value);
whenChosen(showParcel);
showLayer("Plots");
Bokeh.Plotting.show(plot, $("map")).then((view) => view.ready).then(() => (document.body.dataset.drawn = "yes"));
