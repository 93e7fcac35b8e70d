// The answers: those that the map was built with, under those that this browser has kept.
/** @typedef {{lon: number, lat: number, label: string, sample: string, answered?: string}} Answer
 *  An empty label takes an answer back, and `unknown` says that the site cannot be told. */
const sites = (shapes.sites = await Shapes.from(atlas.sites.packed));
const microdegrees = await unpack(atlas.sites.points);
const STORE = `ufz answer in ${atlas.city} at `; // an entry a place, so that tabs never overwrite each other
const COLUMNS = ["parcel_id", "label", "sample", "wgs84_lon", "wgs84_lat", "answered"];
const unstored = new Map(); // where the browser refuses to keep them
const placeOf = ({ lon, lat }) => `${lon},${lat}`;
const pointOf = (site) => ({ lon: microdegrees[site] / 1e6, lat: microdegrees[sites.count + site] / 1e6 });
const isLabel = (answer) => Boolean(answer?.label) && answer.label !== "unknown";
const siteOfPlace = new Map();
/** @type {Map<number | undefined, Answer[]>} by site, the latest last */
let answers = new Map();
const answerTo = (site) => (site === undefined ? undefined : answers.get(site)?.at(-1));

function siteOf(answer) {
  if (!siteOfPlace.has(placeOf(answer))) {
    // A site's own point is exact, where its outline on the page is simplified.
    const point = fromDegrees(answer.lon, answer.lat);
    const own = sites.within(grown([...point, ...point], 2)).find((n) => placeOf(pointOf(n)) === placeOf(answer));
    siteOfPlace.set(placeOf(answer), own ?? sites.at(point));
  }
  return siteOfPlace.get(placeOf(answer));
}

function stored() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(STORE)).map((key) => JSON.parse(localStorage[key]));
  } catch {
    return [];
  }
}

function keep(answer) {
  try {
    localStorage.setItem(STORE + placeOf(answer), JSON.stringify(answer));
  } catch {
    unstored.set(placeOf(answer), answer);
  }
}

function readAnswers() {
  const own = [...stored(), ...unstored.values()].sort((a, b) => a.answered.localeCompare(b.answered));
  answers = new Map();
  for (const answer of [...atlas.sites.answers, ...own]) {
    const others = answers.get(siteOf(answer))?.filter((other) => placeOf(other) !== placeOf(answer)) ?? [];
    answers.set(siteOf(answer), [...others, answer]);
  }
}

/** It replaces every earlier answer for the site, at that answer's own point. */
function giveAnswer(site, label, isDrawn) {
  readAnswers();
  const earlier = answers.get(site) ?? [];
  const sample = isDrawn || earlier.some((answer) => answer.sample === "random") ? "random" : "hard";
  const answered = new Date(Math.max(Date.now(), 1 + (Date.parse(earlier.at(-1)?.answered) || 0))).toISOString();
  for (const { lon, lat } of earlier.length ? earlier : [pointOf(site)]) keep({ lon, lat, label, sample, answered });
  readAnswers();
}

/** Those given on this page. One that now falls between sites is still passed on. */
function ownAnswers() {
  const isNear = ({ lon, lat }) => {
    const point = fromDegrees(lon, lat);
    return sites.within(grown([...point, ...point], 100)).length > 0;
  };
  return [...answers].flatMap(([site, all]) => all.filter((answer) => answer.answered && (site !== undefined || isNear(answer))));
}

function answersAsCsv() {
  // A leading apostrophe keeps a spreadsheet from running text as a formula.
  const cell = (text = "") => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = ownAnswers().map(({ lon, lat, label, sample, answered }) =>
    [cell(atlas.ids[shapes.parcels.at(fromDegrees(lon, lat))]), cell(label), sample, lon, lat, answered]);
  return [`\ufeff${COLUMNS}`, ...lines, ""].join("\n");
}

/** Take in a file that this page gave, but for answers that have been replaced since.
 *  @returns {number} how many answers it holds */
function takeAnswers(csv) {
  const cells = (line) => [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)]
    .map(([, cell]) => cell.replace(/^"|"$/g, "").replaceAll('""', '"').replace(/^'(?=[=+\-@])/, ""));
  const [head, ...rows] = csv.replace(/^\ufeff/, "").split(/\r?\n/).map(cells);
  if (`${head}` !== `${COLUMNS}`) return 0;
  const found = rows.map(([, label, sample, lon, lat, answered]) => ({ lon: +lon, lat: +lat, label, sample, answered }))
    .filter(({ lon, lat, sample, answered }) => Number.isFinite(lon + lat + Date.parse(answered)) && ["random", "hard"].includes(sample));
  const times = new Map(ownAnswers().map((answer) => [placeOf(answer), answer.answered]));
  for (const answer of found) if (answer.answered > (times.get(placeOf(answer)) ?? "")) keep(answer);
  readAnswers();
  return found.length;
}
