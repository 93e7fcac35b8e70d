"""The report's size and its time to draw, for a city and for ten copies of it side by side."""

import shutil
import tempfile
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.timing import timed
from ufz_core.report.page import render
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.registry import METHODS
from ufz_dagster.warehouse import Warehouse


def tiled(table: pd.DataFrame, copies: int) -> pd.DataFrame:
    def copy(number: int) -> pd.DataFrame:
        moved = table.assign(
            **{c: table[c] + f"-{number}" for c in ("parcel_id", "other_id") if c in table}
        )
        if "geometry" in table:
            moved["geometry"] = table.translate(0.17 * (number % 4), 0.11 * (number // 4))
        return moved

    return pd.concat(map(copy, range(copies)), ignore_index=True) if "parcel_id" in table else table


def compare(warehouse: Warehouse, city: str) -> None:
    stored = {name: warehouse.load(name, city) for name in STEPS["report"].parents.values()}
    notes = {name: stamp.notes for name, (_, stamp) in stored.items()}
    for copies in (1, 10):
        tables = {name: tiled(content, copies) for name, (content, _) in stored.items()}
        html = render(
            tables,
            notes,
            methods=METHODS,
            further={},
            name=city,
            title=city,
            credit="",
            synthetic=False,
        )
        print(
            f"report of {len(tables['zones']):,} parcels: {len(html.encode()) / 1e6:.1f} MB,",
            _use(html),
        )


def _use(html: str) -> str:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (file := Path(folder, "report.html")).write_text(html, encoding="utf-8")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        actions = {
            "drawn": lambda: (page.goto(file.as_uri()), page.wait_for_selector("body[data-drawn]")),
            "layer switched": lambda: page.select_option("#layer", "Confidence"),
            "zoomed": lambda: page.click("#closer"),
        }
        painted = "new Promise(f => setTimeout(() => requestAnimationFrame(() => f()), 50))"
        seconds = {
            name: timed(lambda do=do: (do(), page.evaluate(painted)))[0]
            for name, do in actions.items()
        }
    return ", ".join(f"{name} in {spent:.1f} s" for name, spent in seconds.items())
