// Drawing the map on a canvas: on the screen, on paper and in small.
/** @typedef {{x: number, y: number, scale: number, width: number, height: number}} View
 *  Its middle, the metres that a pixel stands for, and its size in pixels. */
/** @typedef {{name: string, note: string, on: string, key: [string, string][], codes: number[],
 *  elsewhere?: string, byArea?: boolean, paint?: Function, decorate?: Function, legend?: Function,
 *  lead?: Function, describe?: Function}} Layer
 *  It gives each of the shapes that it is `on` a colour from its `key`, and `elsewhere` names the
 *  land that those leave out. `paint` draws under the bearings, and `decorate` over them. */
const PAPER = "#fbfbf9";
// Each is drawn once a pixel stands for fewer metres than `from`.
const BEARINGS = [
  { of: "water", name: "water", colour: atlas.inks.water, from: Infinity },
  { of: "rivers", name: "water", colour: atlas.inks.water, from: Infinity, metres: 5, pixels: 1 },
  { of: "buildings", name: "building", colour: "#0000002b", from: 3.5 },
  { of: "paths", name: "street or path", colour: "#fff", from: 2.5, metres: 1.2, pixels: 0.6 },
  { of: "streets", name: "street or path", colour: "#fff", from: 9, metres: 6, pixels: 0.7 },
  { of: "mainRoads", name: "main road", colour: "#a3a09a", from: Infinity, metres: 5, pixels: 0.8 },
  { of: "railways", name: "railway", colour: "#3b3f45", from: Infinity, metres: 1.2, pixels: 0.35 },
].filter(({ of }) => backdrop[of].count);

/** @returns {Box} */
function boxOf({ x, y, scale, width, height }) {
  return [x - (width * scale) / 2, y - (height * scale) / 2, x + (width * scale) / 2, y + (height * scale) / 2];
}

/** @returns {View} */
function fitted([west, north, east, south], width, height) {
  const scale = 1.04 * Math.max((east - west) / width, (south - north) / height);
  return { x: (west + east) / 2, y: (north + south) / 2, scale, width, height };
}

/** A canvas that is drawn on in the sheet's metres, or for a moment in pixels. */
class Easel {
  constructor(canvas, view, density) {
    Object.assign(canvas, { width: Math.round(view.width * density), height: Math.round(view.height * density) });
    Object.assign(this, { view, density, box: boxOf(view), pen: canvas.getContext("2d") });
    const zoom = density / view.scale;
    this.pen.setTransform(zoom, 0, 0, zoom, -this.box[0] * zoom, -this.box[1] * zoom);
    this.pen.lineJoin = "round";
  }

  pixel([x, y]) {
    return [(x - this.box[0]) / this.view.scale, (y - this.box[1]) / this.view.scale];
  }

  inPixels(draw) {
    this.pen.save();
    this.pen.setTransform(this.density, 0, 0, this.density, 0, 0);
    draw(this.pen);
    this.pen.restore();
  }

  fill(set, colourOf, which = set.within(this.box)) {
    let last;
    for (const n of which) {
      const colour = colourOf(n);
      if (!colour) continue;
      if (colour !== last) this.pen.fillStyle = last = colour;
      this.pen.beginPath();
      set.trace(this.pen, n, this.view.scale / this.density);
      this.pen.fill("evenodd");
    }
  }

  stroke(set, colour, pixels, which = set.within(this.box)) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: pixels * this.view.scale });
    for (const n of which) {
      this.pen.beginPath();
      set.trace(this.pen, n, this.view.scale);
      this.pen.stroke();
    }
  }

  outline(set, n, colour = "#000") {
    if (n === undefined) return;
    this.stroke(set, "#fff", 5, [n]);
    this.stroke(set, colour, 2.5, [n]);
  }
}

/** @param {Layer} layer */
function drawLayer(easel, layer) {
  if (layer.elsewhere) easel.fill(shapes.parcels, () => atlas.inks.blank);
  easel.fill(shapes[layer.on], (n) => layer.key[layer.codes[n]]?.[1]);
  layer.paint?.(easel);
}

function drawBearings(easel) {
  const { scale } = easel.view;
  for (const { of, colour, from, metres, pixels } of BEARINGS) {
    if (scale >= from) continue;
    if (metres) easel.stroke(backdrop[of], colour, clamp(metres / scale, pixels, 12));
    else easel.fill(backdrop[of], () => colour);
  }
}

function drawScale({ view, box }, pen) {
  const power = 10 ** Math.floor(Math.log10(130 * view.scale));
  const metres = power * [5, 2, 1].find((step) => step * power <= 130 * view.scale);
  // Mercator's scale is true in the city's middle, and is corrected for elsewhere.
  const stretch = sheet.radius / 6378137 / Math.cos(toDegrees(0, box[3])[1] * radians);
  const [length, y] = [(metres * stretch) / view.scale, view.height - 12];
  pen.fillStyle = "#ffffffd9";
  pen.fillRect(4, y - 20, length + 52, 28);
  Object.assign(pen, { fillStyle: atlas.inks.ink, font: "12px system-ui, sans-serif" });
  pen.fillRect(12, y, length, 2);
  for (const x of [12, 11 + length]) pen.fillRect(x, y - 4, 1, 4);
  pen.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 16, y - 6);
  pen.fillText("↑N", length + 26, y);
}

/** The whole picture. `marks` are drawn over the land and under the names. */
function drawMap(easel, layer, marks = []) {
  const { pen, view } = easel;
  easel.inPixels(() => {
    pen.fillStyle = PAPER;
    pen.fillRect(0, 0, view.width, view.height);
  });
  const hasBackground = drawBackground(easel);
  pen.globalAlpha = hasBackground ? (layer.overBackground ?? 0.55) : 1;
  drawLayer(easel, layer);
  pen.globalAlpha = 1;
  if (!hasBackground) drawBearings(easel);
  if (layer.byArea) easel.stroke(shapes.areas, atlas.inks.ink, 2);
  layer.decorate?.(easel);
  for (const mark of marks) mark(easel);
  easel.inPixels(() => drawNames(easel, layer));
  easel.inPixels(() => drawScale(easel, pen));
}
