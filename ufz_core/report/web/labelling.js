// Labelling on the map. It shows no estimate of the model, which would sway the answer.
const { asked, needed } = atlas.sites;
const OWN_COLOURS = ["#332288", "#44aa99", "#aa4499", "#999933", "#e6842a", "#661100"];
const choices = new Map(); // buttons by label; they are never rebuilt, so that focus stays
let current; // the site that an answer would be about
const stepOf = (site) => asked.findIndex((entry) => entry.site === site);
const colourOf = (label) => colours.get(label) ?? OWN_COLOURS[[...choices.keys()].indexOf(label) % OWN_COLOURS.length];
let step = -1;

/** @type {Layer} */
const labellingLayer = {
  on: "plots",
  isForLabelling: true,
  overBackground: 0.25,
  ...(atlas.layers.find((layer) => layer.name === "Given labels") ?? { key: [["none", atlas.inks.blank]], codes: plots.areas.map(() => 0) }),
  name: "Labels",
  note: "The labels and answers so far.",

  legend() {
    const answered = [...answers.keys()].map(answerTo).filter(Boolean).map(({ label }) => label);
    const labels = [...choices.keys()].filter((label) => answered.includes(label) || this.key.some(([name]) => name === label));
    return [...labels.map((label) => row([swatch(colourOf(label)), label === "unknown" ? "cannot tell" : label])), row([swatch(), "no label"])];
  },

  paint(easel) {
    const own = [...answers.keys()].filter((site) => answerTo(site)?.answered);
    easel.fill(sites, (site) => (answerTo(site).label ? colourOf(answerTo(site).label) : atlas.inks.blank), own);
  },

  decorate: (easel) => easel.outline(sites, current),

  describe(parcel) {
    if (current === undefined) return [paragraph("No site is here.")];
    const [answer, ground] = [answerTo(current), asked[stepOf(current)]?.ground];
    return [
      headline(isLabel(answer) ? answer.label : "no answer", isLabel(answer) ? colourOf(answer.label) : undefined),
      ...part("Main types of POI", paragraph(atlas.sites.types[current] ?? "none")),
      ...part("Mapped here", ground && paragraph(ground)),
      whereabouts(parcel),
    ];
  },
};

/** How many more of the list it takes to have enough labels, and enough of them drawn at random. */
function stillNeeded() {
  const given = [...answers.keys()].map(answerTo).filter(isLabel);
  let [all, random] = [needed.all - given.length, needed.random - given.filter(({ sample }) => sample === "random").length];
  if (all <= 0 && random <= 0) return "There are enough answers for a fair score.";
  const at = asked.filter(({ site }) => !answerTo(site)?.label).findIndex(({ sample }) => {
    [all, random] = [all - 1, random - (sample === "random")];
    return all <= 0 && random <= 0;
  });
  return at < 0 ? "Too few sites are left in the list for a fair score." : `A fair score needs ${counted(at + 1, "more answer")} from this list.`;
}

function offer(label, text = label) {
  if (choices.has(label)) return;
  // The second click of a double click would land on the next site, unseen.
  const button = element("button", { onclick: (event) => event.detail <= 1 && answer(label) });
  choices.set(label, button);
  button.append(swatch(colourOf(label)), text);
  $("choices").append(button);
}

function showLabelling() {
  for (const all of answers.values()) if (isLabel(all.at(-1))) offer(all.at(-1).label);
  const given = answerTo(current)?.label;
  for (const [label, button] of choices) button.setAttribute("aria-pressed", label === given);
  $("step").textContent = step >= 0 && asked[step].site === current ? `Site ${step + 1} of ${asked.length}` : "";
  $("needed").textContent = stillNeeded();
  $("download").textContent = `Download answers (${ownAnswers().length})`;
  $("download").disabled = !ownAnswers().length;
  if (unstored.size) $("saved").textContent = "This browser keeps no answers. Download them before you leave.";
}

function goToStep(to) {
  if (!asked[to]) return;
  const { site } = asked[(step = to)], { lon, lat } = pointOf(site);
  goTo(sites.box(site));
  choose(fromDegrees(lon, lat));
}

const nextOpenStep = () => {
  const isOpen = ({ site }) => !answerTo(site)?.label;
  const later = asked.findIndex((entry, at) => at > step && isOpen(entry));
  return later < 0 ? asked.findIndex(isOpen) : later;
};

function answer(label) {
  if (current === undefined) return hint("Choose a site first");
  if (!label && !answerTo(current)) return;
  // A site that the user picks is no random draw, even if it stands later in the list.
  const isAsked = asked[step]?.site === current;
  giveAnswer(current, label, isAsked && asked[step].sample === "random");
  if (label && isAsked) goToStep(nextOpenStep());
  answersChanged();
}

function answersChanged() {
  showLabelling();
  if ($("labelling").open) announce("layer");
}

function download() {
  readAnswers();
  const href = URL.createObjectURL(new Blob([answersAsCsv()], { type: "text/csv" }));
  const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  element("a", { href, download: `${atlas.city}_labels_${time}.csv` }).click();
}

function toggleLabelling() {
  const { open } = $("labelling");
  if (open === (state.layer === labellingLayer)) return;
  document.body.classList.toggle("labelling", open);
  showLayer(open ? labellingLayer : layerNamed($("layer").value));
  if (open && current === undefined) goToStep(nextOpenStep());
  if (open) revealPanel();
}

readAnswers();
for (const name of atlas.sites.functions) offer(name);
offer("unknown", "cannot tell");
showLabelling();

on("place", () => {
  const degrees = state.place && toDegrees(...state.place).map((value) => +value.toFixed(6));
  current = degrees && siteOf({ lon: degrees[0], lat: degrees[1] });
  showLabelling();
  if ($("labelling").open) announce("layer");
});
$("labelling").ontoggle = toggleLabelling;
$("labelling").addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
$("back").onclick = () => goToStep(step - 1);
$("next").onclick = () => goToStep(step + 1);
$("clear").onclick = () => answer("");
$("download").onclick = download;
$("set").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
$("other").onsubmit = (event) => {
  event.preventDefault();
  const label = event.target.label.value.trim();
  if (label) answer([...choices.keys()].find((known) => known.toLowerCase() === label.toLowerCase()) ?? label);
  event.target.reset();
};
$("resume").onclick = () => $("file").click();
$("file").onchange = async ({ target }) => {
  let count = 0;
  for (const file of target.files) count += takeAnswers(await file.text());
  $("saved").textContent = count ? `Read ${counted(count, "answer")}.` : "That is no file of answers from this page.";
  target.value = "";
  answersChanged();
};
addEventListener("storage", () => answersChanged(readAnswers()));
addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
remembered.site = {
  get: () => ($("labelling").open ? step + 1 : undefined),
  set(value) {
    // The list is drawn anew on each run, so the link's place must still be this step's site.
    step = asked[value - 1]?.site === current && current !== undefined ? value - 1 : -1;
    $("labelling").open = true;
    toggleLabelling();
    showLabelling();
  },
};
