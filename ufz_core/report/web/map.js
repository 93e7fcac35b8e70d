// The map: parcels over water, under main roads. Coordinates are metres from its south-west corner.
const $ = (id) => document.getElementById(id);
const atlas = JSON.parse($("atlas").textContent);

function paths(encoded) {
  const axis = (start) => encoded.map((steps) => {
    const places = new Float32Array(steps.length / 2);
    for (let n = 0, at = 0; n < places.length; n++) places[n] = at += steps[2 * n + start] / 2;
    return places;
  });
  return { xs: axis(0), ys: axis(1) };
}

// A parcel's path returns to its start after each ring; an outline must not draw those returns.
function rings(xs, ys) {
  const found = { xs: [], ys: [] };
  for (let start = 0, end = 1; end < xs.length; end++) {
    if (end > start + 2 && xs[end] === xs[start] && ys[end] === ys[start]) {
      found.xs.push(xs.slice(start, end + 1));
      found.ys.push(ys.slice(start, end + 1));
      start = end + 2;
    }
  }
  return found;
}

const source = (data) => new Bokeh.ColumnDataSource({ data });
const [xs, ys] = [{ field: "xs" }, { field: "ys" }];
const parcels = source({ ...paths(atlas.parcels), fill: atlas.ids.map(() => atlas.inks.blank) });
const outline = source({ xs: [], ys: [] });
const wheel = new Bokeh.WheelZoomTool({ zoom_on_axis: false, maintain_focus: false });
const plot = Bokeh.Plotting.figure({
  x_range: [0, 1], y_range: [0, 1], x_axis_type: null, y_axis_type: null, tools: ["pan", wheel],
  toolbar_location: null, sizing_mode: "stretch_both", min_border: 0, outline_line_color: null,
  background_fill_color: "#fcfcfb", lod_threshold: null,
});
plot.toolbar.active_scroll = wheel;
plot.patches(xs, ys, { source: source(paths(atlas.water)), color: atlas.inks.water, line_color: null });
const plots = source({ ...paths(atlas.plots), fill: atlas.plots.map(() => atlas.inks.blank) });
plot.patches(xs, ys, { source: plots, fill_color: { field: "fill" }, line_color: null });
const drawn = plot.patches(xs, ys, { source: parcels, fill_color: { field: "fill" }, line_color: null });
drawn.selection_glyph = drawn.nonselection_glyph = drawn.muted_glyph = null;
plot.multi_line(xs, ys, { source: source(paths(atlas.roads)), color: atlas.inks.road, line_width: 0.9 });
plot.multi_line(xs, ys, { source: outline, color: "#000", line_width: 2.5 });
plot.add_tools(new Bokeh.TapTool({ renderers: [drawn], mode: "replace" }));
plot.add_layout(new Bokeh.ScaleBar({
  range: plot.x_range, unit: "m", location: "bottom_left", bar_length: 0.15, border_line_color: null,
  background_fill_alpha: 0.7, label_text_font_size: "12px", margin: 6, padding: 4,
}));

function look(x, y, metresPerPixel) {
  const [width, height] = [$("map").clientWidth, $("map").clientHeight].map((n) => n * metresPerPixel);
  if (!(width * height > 0 && width < Infinity)) return; // the map has no size while it is laid out
  plot.x_range.setv({ start: x - width / 2, end: x + width / 2 });
  plot.y_range.setv({ start: y - height / 2, end: y + height / 2 });
}

function fit(west, south, east, north, margin) {
  const scale = Math.max((east - west) / $("map").clientWidth, (north - south) / $("map").clientHeight);
  look((west + east) / 2, (south + north) / 2, margin * scale);
}

function zoom(factor) {
  const { x_range: x, y_range: y } = plot;
  look((x.start + x.end) / 2, (y.start + y.end) / 2, (factor * (x.end - x.start)) / $("map").clientWidth);
}

function goTo(parcel) {
  const [x, y] = [parcels.data.xs[parcel].toSorted(), parcels.data.ys[parcel].toSorted()];
  fit(x[0] - 300, y[0] - 300, x.at(-1) + 300, y.at(-1) + 300, 1.2);
  parcels.selected.indices = [parcel];
}

const showWhole = () => fit(0, 0, ...atlas.size, 1.04);
const chosen = () => parcels.selected.indices[0];
const whenChosen = (react) => parcels.selected.properties.indices.change.connect(() => react(chosen()));

// Parcels stay on top, unseen, when plots are shown, so that a click still chooses one.
function paint(fill, ofPlots) {
  plots.data = { ...plots.data, fill: ofPlots ? fill : atlas.plots.map(() => null) };
  parcels.data = { ...parcels.data, fill: ofPlots ? atlas.ids.map(() => null) : fill };
}

whenChosen((n) => (outline.data = rings(parcels.data.xs[n] ?? [], parcels.data.ys[n] ?? [])));
$("closer").onclick = () => zoom(0.5);
$("farther").onclick = () => zoom(2);
$("whole").onclick = showWhole;
new ResizeObserver(() => zoom(1)).observe($("map"));
showWhole();
