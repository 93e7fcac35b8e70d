// A street or aerial background. Nothing is requested until the reader chooses one.
const BACKGROUNDS = {
  streets: { service: "World_Street_Map", credit: "Background: Esri, HERE, Garmin, © OpenStreetMap contributors." },
  aerial: { service: "World_Imagery", credit: "Background: Esri, Maxar, Earthstar Geographics." },
};
const tiles = new Map();

function tile(address) {
  if (!tiles.has(address)) {
    const onerror = () => ($("backgroundCredit").textContent = "The background cannot be reached.");
    tiles.set(address, element("img", { onload: () => announce("view"), onerror, src: address }));
    if (tiles.size > 400) tiles.delete(tiles.keys().next().value);
  }
  return tiles.get(address);
}

/** @returns {boolean} whether any of it has arrived. */
function drawBackground({ pen, view, box }) {
  const chosen = BACKGROUNDS[$("background").value];
  if (!chosen) return false;
  const world = 2 * Math.PI * sheet.radius;
  const zoom = clamp(Math.round(Math.log2(world / 256 / view.scale)), 0, 19);
  const side = world / 2 ** zoom;
  const [west, north] = [(-world * (sheet.west + 180)) / 360, sheet.radius * (mercator(sheet.north) - Math.PI)];
  let hasArrived = false;
  for (let column = Math.floor((box[0] - west) / side); west + column * side < box[2]; column++) {
    for (let line = Math.floor((box[1] - north) / side); north + line * side < box[3]; line++) {
      const image = tile(`https://server.arcgisonline.com/ArcGIS/rest/services/${chosen.service}/MapServer/tile/${zoom}/${line}/${column % 2 ** zoom}`);
      if (!image.complete || !image.naturalWidth) continue;
      pen.drawImage(image, west + column * side, north + line * side, side + view.scale / 2, side + view.scale / 2);
      hasArrived = true;
    }
  }
  return hasArrived;
}

$("background").onchange = () => {
  tiles.clear();
  $("backgroundCredit").textContent = BACKGROUNDS[$("background").value]?.credit ?? "";
  announce("view");
};
