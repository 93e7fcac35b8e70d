// Change between any two dumps, put together from the changes between successive ones.
const halves = ({ from, to }) => `linear-gradient(90deg, ${colours.get(from)} 50%, ${colours.get(to)} 50%)`;
const moveName = ({ from, to }) => `${from} → ${to}`;
let moves = new Map(); // by parcel

function movesBetween(first, last) {
  const found = new Map();
  for (const step of atlas.changes.filter((step) => step.from_dump >= first && step.to_dump <= last)) {
    found.set(step.parcel, { from: found.get(step.parcel)?.from ?? step.from_function, to: step.to_function });
  }
  return new Map([...found].filter(([, { from, to }]) => from !== to));
}

/** @type {Layer} */
const changeLayer = {
  name: "Change",
  on: "parcels",
  elsewhere: "no change",

  legend() {
    const kinds = new Map();
    for (const move of moves.values()) kinds.set(moveName(move), [...(kinds.get(moveName(move)) ?? []), move]);
    const rows = [...kinds].sort((a, b) => b[1].length - a[1].length)
      .map(([name, own]) => row([swatch(halves(own[0])), name], counted(own.length, "parcel")));
    return [...rows, row([swatch(), "no change"], counted(shapes.parcels.count - moves.size, "parcel"))];
  },

  // A disc tells both functions, and shows where a parcel is too small to see.
  decorate: (easel) => easel.inPixels((pen) => {
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 1.5 });
    for (const [parcel, { from, to }] of moves) {
      for (const [name, start] of [[from, Math.PI / 2], [to, -Math.PI / 2]]) {
        pen.beginPath();
        pen.arc(...easel.pixel(shapes.parcels.inside(parcel)), clamp(40 / easel.view.scale, 6, 12), start, start + Math.PI);
        pen.fillStyle = colours.get(name);
        pen.fill();
        pen.stroke();
      }
    }
  }),

  lead(parcel) {
    const move = moves.get(parcel);
    const steps = atlas.changes.filter((step) => step.parcel === parcel).map((step) => element("li", {},
      `${step.from_dump} to ${step.to_dump}: ${step.from_function} → ${step.to_function}, `
      + `with ${counted(step.pois_gained, "POI")} gained and ${step.pois_lost} lost`));
    return [
      headline(move ? moveName(move) : "no change", move && halves(move), `${$("from").value} to ${$("to").value}`),
      steps.length && element("ul", {}, ...steps),
    ];
  },
};

function compareDumps() {
  const [first, last] = [$("from").value, $("to").value];
  moves = movesBetween(first, last);
  changeLayer.key = [...colours];
  changeLayer.codes = atlas.ids.map((_, n) => changeLayer.key.findIndex(([name]) => name === moves.get(n)?.to));
  changeLayer.note = moves.size
    ? `From ${first} to ${last}, estimated from POIs. A disc has the old function on its left and the new one on its right.`
    : `No change was found from ${first} to ${last}.`;
  if (state.layer === changeLayer) announce("layer");
}

if (atlas.dumps.length > 1) {
  atlas.layers.push(changeLayer);
  $("from").append(...atlas.dumps.slice(0, -1).map((dump) => new Option(dump)));
  $("to").append(...atlas.dumps.slice(1).map((dump) => new Option(dump)));
  $("to").value = atlas.dumps.at(-1);
  // The lists are one dump apart, so equal positions are successive dumps.
  $("from").onchange = () => compareDumps(($("to").selectedIndex = Math.max($("from").selectedIndex, $("to").selectedIndex)));
  $("to").onchange = () => compareDumps(($("from").selectedIndex = Math.min($("from").selectedIndex, $("to").selectedIndex)));
  compareDumps();
  on("layer", () => ($("dumps").hidden = state.layer !== changeLayer));
}

for (const id of ["from", "to"]) {
  remembered[id] = {
    get: () => (state.layer === changeLayer ? $(id).value : undefined),
    set(dump) {
      if (![...$(id).options].some(({ value }) => value === dump)) return;
      $(id).value = dump;
      $(id).onchange();
    },
  };
}
