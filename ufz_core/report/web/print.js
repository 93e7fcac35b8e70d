// On paper the map is drawn anew, so that all that is in sight fits whatever the window's size.
const SHEET = 860; // pixels along the longer side

function drawForPaper() {
  const [seen, around] = [boxOf(state.view), grown(wholeCity, 0.01 * sheet.width)];
  const cut = seen.map((edge, side) => (side < 2 ? Math.max : Math.min)(edge, around[side]));
  const box = cut[0] < cut[2] && cut[1] < cut[3] ? cut : wholeCity;
  const shape = clamp((box[2] - box[0]) / (box[3] - box[1]), 0.6, 2);
  const view = fitted(box, SHEET * Math.min(shape, 1), SHEET / Math.max(shape, 1));
  drawMap(new Easel($("printed"), view, 2.5), state.layer);
  $("caption").replaceChildren(
    element("div", {}, element("h3", {}, state.layer.name), faint(state.layer.note), faint($("backgroundCredit").textContent)),
    element("table", {}, ...legendOf(state.layer)),
    element("p", { className: "key faint" }, ...bearingsKey()),
  );
}

addEventListener("beforeprint", drawForPaper);
matchMedia("print").addEventListener("change", ({ matches }) => matches && drawForPaper());
$("print").onclick = () => print();
