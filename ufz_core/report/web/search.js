// Search by name, by coordinates or by a parcel's id.
const MOST_FOUND = 8;
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("ß", "ss").replace(/[\s.-]/g, "");
let gazetteer, highlighted;

function entries() {
  const of = (set, list) => list.map(([name, kind], n) => ({ name, kind, set, n, key: plain(name) }));
  const areaNames = shapes.areas?.areas.map((_, n) => [shapes.areas.fact("area", n), "area"]) ?? [];
  return [
    ...of(shapes.areas, areaNames),
    ...of(backdrop.places, names.places),
    ...of(backdrop.ways, names.ways),
    ...of(shapes.parcels, atlas.ids.map((id) => [id, "parcel"])),
  ];
}

/** Two numbers, as latitude and longitude or the other way round, whichever lies on the map. */
function coordinates(text) {
  const [, a, b] = text.match(/^\s*(-?\d+\.\d+)°?\s*[,;\s]\s*(-?\d+\.\d+)°?\s*$/)?.map(Number) ?? [];
  const [west, north, east, south] = grown(wholeCity, 1000);
  const point = [fromDegrees(b, a), fromDegrees(a, b)].find(([x, y]) => x > west && x < east && y > north && y < south);
  return point ? [{ name: text.trim(), kind: "coordinates", point }] : [];
}

function search(text) {
  const key = plain(text);
  if (!key) return [];
  const rank = (entry) => (entry.key === key ? 0 : entry.key.startsWith(key) ? 1 : 2) + (entry.kind === "parcel" && entry.key !== key ? 3 : 0);
  const found = (gazetteer ??= entries()).filter((entry) => entry.key.includes(key)).sort((a, b) => rank(a) - rank(b));
  const distinct = found.slice(0, 100).filter((entry, at) => at === found.findIndex(({ name, kind }) => name === entry.name && kind === entry.kind));
  return [...coordinates(text), ...distinct].slice(0, MOST_FOUND);
}

function visit({ name, set, n, point }) {
  const isWay = set === backdrop.ways;
  point ??= set.inside(n);
  goTo(set?.box(n) ?? [...point, ...point], set === backdrop.places ? 400 : 200);
  choose(isWay ? undefined : point);
  highlighted = isWay ? n : undefined;
  $("query").value = name;
  $("found").replaceChildren();
  $("map").focus({ preventScroll: true });
  revealPanel();
}

marks.push((easel) => easel.outline(backdrop.ways, highlighted, "#0057ff"));
on("place", () => (highlighted = undefined));
$("query").oninput = () => {
  const found = search($("query").value).map((entry) =>
    element("button", { type: "button", onclick: () => visit(entry) }, entry.name, " ", element("span", { className: "faint" }, entry.kind)));
  const none = names.places.length + names.ways.length ? "Nothing on the map matches." : "The data has no names. Try coordinates or a parcel's id.";
  $("found").replaceChildren(...(found.length || !$("query").value.trim() ? found : [faint(none)]));
};
$("search").onsubmit = (event) => {
  event.preventDefault();
  search($("query").value).slice(0, 1).forEach(visit);
};
$("search").onkeydown = (event) => {
  const stops = [$("query"), ...$("found").querySelectorAll("button")];
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (by) event.preventDefault(), stops[stops.indexOf(document.activeElement) + by]?.focus();
  if (event.key === "Escape") $("found").replaceChildren(), $("query").focus();
};
$("map").addEventListener("pointerdown", () => $("found").replaceChildren());
