// Names on the map. Each is written where it covers none that came before it.
const LETTERING = {
  area: { font: "700 13px", colour: "#111", from: Infinity },
  neighbourhood: { font: "600 13px", colour: "#22303c", from: Infinity, room: 5 },
  station: { font: "600 11px", colour: "#17406b", from: 14, dot: true },
  park: { font: "italic 11px", colour: "#14482a", from: 7 },
  water: { font: "italic 11px", colour: "#1d5b86", from: 7 },
  street: { font: "11px", colour: "#22303c", from: 7 },
};
const CELL = 8; // pixels

/** The longest straight stretch of a way that is in sight: its middle, angle and length. */
function stretchInSight(easel, n) {
  const { width, height } = easel.view;
  let best = { length: 0 };
  backdrop.ways.edges(n, (x0, y0, x1, y1) => {
    const [[ax, ay], [bx, by]] = [easel.pixel([x0, y0]), easel.pixel([x1, y1])];
    let [from, to] = [0, 1];
    for (const [start, step, size] of [[ax, bx - ax || 1e-9, width], [ay, by - ay || 1e-9, height]]) {
      const ends = [-start / step, (size - start) / step];
      [from, to] = [Math.max(from, Math.min(...ends)), Math.min(to, Math.max(...ends))];
    }
    const [length, half] = [(to - from) * Math.hypot(bx - ax, by - ay), (from + to) / 2];
    if (length > best.length) best = { length, x: ax + half * (bx - ax), y: ay + half * (by - ay), angle: Math.atan((by - ay) / (bx - ax)) };
  });
  return best;
}

function drawNames(easel, layer) {
  const { pen, view, box } = easel;
  const taken = new Set(), written = new Set();
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", strokeStyle: "#fffffff0", lineWidth: 3.5 });

  function write([text, kind], { x, y, angle = 0, length = Infinity }) {
    const { font, colour, from, room = 1, dot } = LETTERING[kind];
    if (view.scale >= from || length < 30 || written.has(text)) return;
    pen.font = `${font} system-ui, sans-serif`;
    const half = pen.measureText(text).width / 2;
    if (1.6 * half > length) return;
    const cells = [];
    for (let along = -half - room; along <= half + room; along += CELL / 2) {
      for (let across = -5 - room; across <= 5 + room; across += CELL / 2) {
        const u = x + along * Math.cos(angle) - across * Math.sin(angle);
        const v = y + along * Math.sin(angle) + across * Math.cos(angle) - (dot ? 8 : 0);
        if (u < 0 || v < 0 || u > view.width || v > view.height) return;
        cells.push(Math.floor(u / CELL) * 4096 + Math.floor(v / CELL));
      }
    }
    if (cells.some((cell) => taken.has(cell))) return;
    cells.forEach((cell) => taken.add(cell));
    written.add(text);
    pen.save();
    pen.translate(x, y);
    pen.rotate(angle);
    pen.fillStyle = colour;
    if (dot) pen.strokeRect(-3, -3, 6, 6), pen.fillRect(-3, -3, 6, 6);
    pen.strokeText(text, 0, dot ? -11 : 0);
    pen.fillText(text, 0, dot ? -11 : 0);
    pen.restore();
  }

  const at = (point) => {
    const [x, y] = easel.pixel(point);
    return { x, y };
  };
  if (layer.byArea) for (const n of shapes.areas.within(box)) write([shapes.areas.fact("area", n), "area"], at(shapes.areas.inside(n)));
  for (const n of backdrop.places.within(box)) write(names.places[n], at(backdrop.places.box(n)));
  if (view.scale < LETTERING.street.from) for (const n of backdrop.ways.within(box)) write(names.ways[n], stretchInSight(easel, n));
}
