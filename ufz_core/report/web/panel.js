// The chosen place. It begins with what the chosen layer shows there; each page adds `details`.
function headline(text, colour, aside) {
  return element("h3", {}, swatch(colour), text, aside && element("span", { className: "faint" }, ` ${aside}`));
}

function whereabouts(parcel) {
  const [lon, lat] = toDegrees(...state.place).map((degrees) => degrees.toFixed(5));
  const href = `https://www.openstreetmap.org/?mlat=${lat}&mlon=${lon}#map=18/${lat}/${lon}`;
  const link = element("a", { href, target: "_blank", rel: "noreferrer", title: "Open in OpenStreetMap" }, `${lat},\u00a0${lon}`);
  return faint(parcel !== undefined && `Parcel ${atlas.ids[parcel]} · ${hectares(shapes.parcels.areas[parcel])} · `, link);
}

/** @param {[string, number][]} amounts square metres by function */
function bars(amounts) {
  const total = amounts.reduce((sum, [, area]) => sum + area, 0);
  return element("table", { className: "bars" }, ...amounts.toSorted((a, b) => b[1] - a[1]).map(([name, area]) => row(
    [name], element("b", { style: `width: ${(100 * area) / total}%; background: ${colours.get(name)}` }), hectares(area), percent(area / total))));
}

const poiTypes = (parcel) => part("Main types of POI in the parcel", paragraph(shapes.parcels.fact("types", parcel) ?? "none"));

on("layer place", () => {
  const parcel = chosenIn(shapes.parcels);
  const parts = !state.place ? [faint("Choose a place on the map to read about it.")]
    : state.layer.describe?.(parcel)
    ?? (parcel === undefined ? [paragraph("No parcel is here: it is a street, water, or off the map."), whereabouts()] : details(parcel));
  $("place").replaceChildren(...parts.filter(Boolean));
});

marks.push((easel) => {
  if (!state.place || state.layer.isForLabelling) return;
  const set = state.layer.byArea ? shapes.areas : shapes[state.layer.on];
  if (set === shapes.plots) easel.stroke(shapes.parcels, "#000", 1, [chosenIn(shapes.parcels) ?? []].flat());
  easel.outline(set, chosenIn(set));
  easel.inPixels((pen) => {
    pen.beginPath();
    pen.arc(...easel.pixel(state.place), 4, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: "#000", strokeStyle: "#fff", lineWidth: 1.5 });
    pen.fill();
    pen.stroke();
  });
});
