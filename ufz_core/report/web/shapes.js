// Shapes as sheet.py packs them. Coordinates are metres east and south of the north-west corner.
/** @typedef {[number, number]} Point */
/** @typedef {[number, number, number, number]} Box west, north, east and south */
const { sheet } = atlas;
const radians = Math.PI / 180;
const mercator = (lat) => Math.asinh(Math.tan(lat * radians));

/** @returns {Point} */
const fromDegrees = (lon, lat) => [
  sheet.radius * radians * (((lon - sheet.west + 540) % 360) - 180),
  sheet.radius * (mercator(sheet.north) - mercator(lat)),
];
const toDegrees = (x, y) => [
  ((sheet.west + x / sheet.radius / radians + 180) % 360) - 180,
  Math.atan(Math.sinh(mercator(sheet.north) - y / sheet.radius)) / radians,
];
/** @returns {Box} */
const grown = ([west, north, east, south], by) => [west - by, north - by, east + by, south + by];

/** @returns {Promise<Int32Array>} */
async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = binary.charCodeAt(n);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const numbers = new Int32Array(planes.length / 4);
  for (let n = 0, size = numbers.length; n < size; n++) {
    const folded = planes[n] | (planes[size + n] << 8) | (planes[2 * size + n] << 16) | (planes[3 * size + n] << 24);
    numbers[n] = (folded >>> 1) ^ -(folded & 1);
  }
  return numbers;
}

function startsOf(counts) {
  const starts = new Int32Array(counts.length + 1);
  for (let n = 0; n < counts.length; n++) starts[n + 1] = starts[n] + counts[n];
  return starts;
}

class Shapes {
  static async from(packed, about) {
    return Object.assign(new Shapes(await unpack(packed)), about);
  }

  constructor(numbers) {
    const [count, paths] = numbers;
    const steps = numbers.subarray(2 + count + paths);
    this.count = count;
    this.paths = startsOf(numbers.subarray(2, 2 + count));
    this.points = startsOf(numbers.subarray(2 + count, 2 + count + paths));
    const xy = (this.xy = new Float32Array(steps.length));
    for (let n = 0; n < xy.length; n++) xy[n] = steps[n] / 2 + (n < 2 ? 0 : xy[n - 2]);
    const boxes = (this.boxes = new Float32Array(4 * count));
    for (let n = 0; n < count; n++) {
      let west = Infinity, north = Infinity, east = -Infinity, south = -Infinity;
      for (let at = 2 * this.points[this.paths[n]]; at < 2 * this.points[this.paths[n + 1]]; at += 2) {
        west = Math.min(west, xy[at]), east = Math.max(east, xy[at]);
        north = Math.min(north, xy[at + 1]), south = Math.max(south, xy[at + 1]);
      }
      boxes[4 * n] = west, boxes[4 * n + 1] = north, boxes[4 * n + 2] = east, boxes[4 * n + 3] = south;
    }
  }

  /** @returns {Box} */
  box(n) {
    return [...this.boxes.subarray(4 * n, 4 * n + 4)];
  }

  /** The value in one column of the shape's row, if it has any. */
  fact(name, n) {
    const [values, codes] = this.facts[name];
    return values[codes[n]];
  }

  /** The shapes whose boxes meet a box. */
  within([west, north, east, south]) {
    const found = [], { boxes } = this;
    for (let n = 0, at = 0; n < this.count; n++, at += 4) {
      if (boxes[at] <= east && boxes[at + 1] <= south && boxes[at + 2] >= west && boxes[at + 3] >= north) found.push(n);
    }
    return found;
  }

  /** Call `visit(x0, y0, x1, y1)` for each straight stretch of a shape. */
  edges(n, visit) {
    const { xy, paths, points } = this;
    for (let path = paths[n]; path < paths[n + 1]; path++) {
      for (let at = 2 * points[path]; at < 2 * points[path + 1] - 2; at += 2) visit(xy[at], xy[at + 1], xy[at + 2], xy[at + 3]);
    }
  }

  /** Where a shape's outline crosses a line from west to east, in order. */
  crossings(n, y) {
    const xs = [];
    this.edges(n, (x0, y0, x1, y1) => y0 > y !== y1 > y && xs.push(x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)));
    return xs.sort((a, b) => a - b);
  }

  /** The shape that holds a point, if any. */
  at([x, y]) {
    return this.within([x, y, x, y]).find((n) => this.crossings(n, y).filter((edge) => edge < x).length % 2);
  }

  /** @returns {Point} the middle of the shape's widest part, half-way down. */
  inside(n) {
    const [west, north, east, south] = this.box(n);
    const y = (north + south) / 2 + 0.1, xs = this.crossings(n, y);
    let [left, right] = [(west + east) / 2, (west + east) / 2];
    for (let at = 0; at < xs.length; at += 2) if (xs[at + 1] - xs[at] > right - left) [left, right] = xs.slice(at);
    return [(left + right) / 2, y];
  }

  /** Add a shape to the pen's path, without the points that lie closer than `least` together. */
  trace(pen, n, least) {
    const { xy, paths, points } = this;
    for (let path = paths[n]; path < paths[n + 1]; path++) {
      const last = 2 * points[path + 1] - 2;
      let at = 2 * points[path], x = xy[at], y = xy[at + 1];
      pen.moveTo(x, y);
      for (at += 2; at <= last; at += 2) {
        if (at === last || Math.abs(xy[at] - x) + Math.abs(xy[at + 1] - y) > least) pen.lineTo((x = xy[at]), (y = xy[at + 1]));
      }
    }
  }
}

async function unpackAll(entries, make) {
  return Object.fromEntries(await Promise.all(Object.entries(entries).map(async ([name, entry]) => [name, await make(entry)])));
}

const { names, ...packedBackdrop } = atlas.backdrop;
const [shapes, backdrop] = await Promise.all([
  unpackAll(atlas.shapes, ({ packed, ...about }) => Shapes.from(packed, about)),
  unpackAll({ ...packedBackdrop, places: names.points, ways: names.lines }, Shapes.from),
]);
/** @type {Box} */
const wholeCity = [0, 0, sheet.width, sheet.height];
