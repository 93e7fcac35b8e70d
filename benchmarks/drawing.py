"""The size of a city's map page, its time to draw, and how smoothly it pans.

python -m benchmarks.drawing warehouse/reports/vienna.html
"""

import shutil
import statistics
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.timing import timed

_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_PAN = """async () => {
    const map = document.getElementById("map"), gaps = [];
    for (let frame = 0, last = performance.now(); frame < 120; frame++) {
        const key = frame < 60 ? "ArrowRight" : "ArrowLeft";
        map.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey: true }));
        await new Promise(requestAnimationFrame);
        gaps.push(-last + (last = performance.now()));
    }
    return gaps;
}"""


def measure(file: Path) -> None:
    print(f"{file.name}: {file.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})

        def settled() -> None:
            page.wait_for_selector("body[data-drawn]")
            page.evaluate(_PAINTED)

        for name, act in {
            "drawn": lambda: (page.goto("about:blank"), page.goto(file.absolute().as_uri())),
            "layer switched": lambda: page.select_option("#layer", "Confidence"),
        }.items():
            seconds, _ = timed(lambda act=act: (act(), settled()), repeats=3)
            print(f"  {name} in {seconds:.1f} s")
        for name in ("the whole city", "its buildings"):
            gaps = page.evaluate(_PAN)
            print(
                f"  a frame while panning {name}: median {statistics.median(gaps):.0f} ms, "
                f"95th percentile {statistics.quantiles(gaps, n=20)[-1]:.0f} ms"
            )
            for _ in range(4):
                page.click("#closer")
            settled()


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
