"""The map's page of the generated town, or of changed tables of it, in a browser."""

from ufz_core.report.page import Heading, map_page
from ufz_dagster.assets import STEPS

MARKUP, FORMULA = "</script><b>x $\\no$", "=1+1"


class Site:
    """It writes and opens pages, and gathers every error and every request in `faults`."""

    def __init__(self, warehouse, folder, browser):
        stored = {name: warehouse.load(name, "town") for name in STEPS["report"].parents.values()}
        self.tables = {name: content for name, (content, _) in stored.items()}
        self.notes = {name: stamp.notes for name, (_, stamp) in stored.items()}
        self.warehouse, self.file, self.browser = warehouse, folder / "town.html", browser
        self.faults = []

    def write(self, **tables):
        html = map_page(self.tables | tables, self.notes, Heading("town", "Town"))
        self.file.write_text(html, encoding="utf-8")

    def open(self, address=None, *, beside=None, **device):
        """In a browser of its own, or in a tab `beside` another page."""
        if not self.file.exists():
            self.write()
        device = {"viewport": {"width": 1280, "height": 800}} | device
        page = (beside.context if beside else self.browser.new_context(**device)).new_page()
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on(
            "request", lambda sent: sent.url.startswith("http") and self.faults.append(sent.url)
        )
        page.goto(address or self.file.as_uri())
        return drawn(page)


def drawn(page):
    page.wait_for_selector("body[data-drawn]")
    return page


def find(page, text):
    page.fill("#query", text)
    page.press("#query", "Enter")
    return drawn(page).inner_text("#place")


def picture(page):
    return drawn(page).evaluate("document.getElementById('canvas').toDataURL()")


def colours_on(page, canvas="canvas", least=300):
    """The pixels of each colour that fills an area, as against an edge."""
    count = """id => {
        const canvas = document.getElementById(id), counts = {};
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const pixels = new Uint32Array(data.buffer);
        for (let n = 0; n < pixels.length; n++) {
            if ([1, 2, 3, canvas.width, 3 * canvas.width].some(by => pixels[n + by] !== pixels[n]))
                continue;
            const name = `rgb(${data.subarray(4 * n, 4 * n + 3).join(", ")})`;
            counts[name] = (counts[name] ?? 0) + 1;
        }
        return counts;
    }"""
    return {name: n for name, n in drawn(page).evaluate(count, canvas).items() if n >= least}


def key_of(page, where="#legend"):
    """The colour of each entry."""
    read = "all => all.map(i => [i.parentNode.textContent, i.style.backgroundColor])"
    return dict(page.eval_on_selector_all(f"{where} i", read))
