// Labelling on the map. The answers outlast a reload where the browser allows local storage.
const STORE = `ufz labels of ${atlas.city}`;
const samples = new Map(atlas.suggested);
const rowOf = new Map(atlas.ids.map((id, n) => [id, n]));
let answers = new Map(); // by parcel id: [label, sample]
let step = -1;
try {
  answers = new Map(JSON.parse(localStorage.getItem(STORE)));
} catch {}

const current = () => [...answers].filter(([id]) => rowOf.has(id));

function showLabelling() {
  const given = answers.get(atlas.ids[chosen()])?.[0];
  const names = new Set([...colours.keys(), ...current().map(([, [label]]) => label)]);
  names.delete("unknown");
  $("choices").replaceChildren(...[...names].map((name) => element(
    "button", { onclick: () => answer(name), ariaPressed: name === given, disabled: chosen() === undefined },
    swatch(colours.get(name)), name)));
  $("step").textContent = `${step + 1} of ${atlas.suggested.length}`;
  $("back").disabled = step <= 0;
  $("next").disabled = step >= atlas.suggested.length - 1;
  $("download").textContent = `Download labels (${current().length})`;
  $("download").disabled = !current().length;
}

function advance(by) {
  if (atlas.suggested[step + by]) goTo(atlas.suggested[(step += by)][0]);
  showLabelling();
}

function answer(label) {
  const n = chosen();
  if (n === undefined) return;
  // A parcel that the user picks is no random sample, even if it stands later in the list.
  const isSuggested = atlas.suggested[step]?.[0] === n;
  if (label) answers.set(atlas.ids[n], [label, isSuggested ? samples.get(n) : "hard"]);
  else answers.delete(atlas.ids[n]);
  try {
    localStorage.setItem(STORE, JSON.stringify([...answers]));
  } catch {}
  if (label && isSuggested) advance(1);
  else showLabelling();
}

function download() {
  // A leading apostrophe keeps a spreadsheet from running text as a formula.
  const cell = (text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = current().map(([id, [label, sample]]) => [cell(id), cell(label), sample, ...atlas.places[rowOf.get(id)]]);
  const csv = ["\ufeffparcel_id,label,sample,wgs84_lon,wgs84_lat", ...lines, ""].join("\n");
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: `${atlas.city}_labels.csv` }).click();
}

$("labelling").ontoggle = () => {
  $("legend").hidden = $("note").hidden = $("layer").hidden = $("labelling").open;
  if (!$("labelling").open) showLayer($("layer").value);
  else {
    paint(atlas.ids.map((_, n) => colours.get(valueIn("Given labels", n)) ?? atlas.inks.blank));
    const first = atlas.suggested.findIndex(([n]) => !answers.has(atlas.ids[n]));
    if (chosen() === undefined && first >= 0) advance(first - step);
  }
  showParcel(chosen());
};
$("back").onclick = () => advance(-1);
$("next").onclick = () => advance(1);
$("clear").onclick = () => answer(null);
$("download").onclick = download;
$("other").onsubmit = (event) => {
  event.preventDefault();
  answer(event.target.label.value.trim());
  event.target.reset();
};
whenChosen(showLabelling);
showLabelling();
