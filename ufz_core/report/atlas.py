"""What a page's map is drawn from: shapes, the layers that colour them, and facts about each."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame, Index, Series

from ufz_core.report.backdrop import backdrop
from ufz_core.report.colours import BLANK, INK, RAMP, USUAL, WATER
from ufz_core.report.sheet import Sheet
from ufz_core.uses import UNKNOWN

Tables = Mapping[str, DataFrame]
Colours = Mapping[str, str]
Json = dict[str, Any]
BASES = {  # what each `basis` is called, and its colour
    "label": ("a given label", "#253470"),
    "land_use": ("mapped land use, and the model", "#55aab4"),
    "model": ("the model, adapted to the labels", "#a9d3ad"),
    "learn_from": ("the model, with other cities' lessons", "#ddcc77"),
    "trained": ("the model alone", "#f3efc1"),
    "change": ("a change in its POIs", "#cc6677"),
    "none": ("nothing", USUAL[UNKNOWN]),
}
_MAIN_TYPES = 4


def base_atlas(sheet: Sheet, tables: Tables, colours: Colours) -> Json:
    """What both pages draw: the parcels, on their backdrop."""
    zones, pois = tables["zones"], tables["parcel_pois"]
    parcel = Index(zones.parcel_id).get_indexer(pois.parcel_id)
    types = main_types(parcel, pois.category_3, len(zones))
    parcels = shapes(sheet, zones.assign(types=types), "function", "label", "types")
    return {
        "sheet": sheet.described(),
        "inks": {"water": WATER, "blank": BLANK, "ink": INK},
        "colours": list(colours.items()),
        "backdrop": backdrop(sheet, tables),
        "ids": zones.parcel_id.tolist(),
        "shapes": {"parcels": parcels},
    }


def map_atlas(sheet: Sheet, tables: Tables, colours: Colours) -> Json:
    atlas, ids = base_atlas(sheet, tables, colours), Index(tables["zones"].parcel_id)
    plots, areas = tables["plot_zones"], _areas(tables)
    told = plots.assign(
        basis=basis_names(plots), confidence=(100 * plots.confidence).round().astype("Int64")
    )
    atlas["shapes"] |= {
        "plots": shapes(
            sheet, told, "function", "label", "predicted", "confidence", "basis", "evidence"
        )
        | {"parcels": ids.get_indexer(plots.parcel_id).tolist()},
        "departures": shapes(sheet, tables["reference_departures"], "function", "reference"),
        "areas": shapes(sheet, areas, "area"),
    }
    changes, dumps = tables["zone_changes"].sort_values("to_dump", kind="stable"), tables["dumps"]
    steps = changes.assign(parcel=ids.get_indexer(changes.parcel_id))
    return atlas | {
        "layers": list(_layers(tables, colours)),
        "totals": tables["area_totals"][["area", "function", "hectares"]].to_numpy().tolist(),
        "dumps": dumps.dump[dumps.pois > 0].tolist(),
        "changes": steps.drop(columns=["parcel_id", "shift"]).to_dict("records"),
    }


def shapes(sheet: Sheet, table: DataFrame, *facts: str) -> Json:
    """Outlines with their areas, and each column of `facts` as its values and a code a row."""
    coded = {name: pd.factorize(table[name]) for name in facts}
    return {
        "packed": sheet.pack(table.geometry),
        "areas": table.area_m2.round().astype(int).tolist(),
        "facts": {name: [found.tolist(), codes.tolist()] for name, (codes, found) in coded.items()},
    }


def layer(name: str, note: str, on: str, values: Series, colours: Colours, blank: str) -> Json:
    """A colour for each of the shapes that it is `on`. Those with none of `colours` are `blank`."""
    values, present = values.where(values.isin(list(colours)), blank), set(values.dropna())
    key = {text: colour for text, colour in colours.items() if text in present}
    if (values == blank).any():
        key.setdefault(blank, BLANK)
    codes = Index(list(key)).get_indexer(values).tolist()
    return dict(name=name, note=note, on=on, key=list(key.items()), codes=codes)


def basis_names(plots: DataFrame) -> Series:
    return plots.basis.map({basis: name for basis, (name, _) in BASES.items()}).fillna(plots.basis)


def main_types(owner: np.ndarray, categories: Series, owners: int) -> Series:
    """The commonest types of POI of each owner, as text. A POI whose owner is -1 has none."""
    pois = DataFrame({"owner": owner, "type": categories.array})[owner >= 0]
    counts = pois.groupby(["owner", "type"]).size().reset_index(name="pois")
    top = counts.sort_values("pois", ascending=False, kind="stable").groupby("owner")
    rows = top.head(_MAIN_TYPES)
    texts = rows.type.str.replace("_", " ") + " (" + rows.pois.astype("str") + "), "
    joined = texts.astype(object).groupby(rows.owner).sum().astype("str")
    return joined.str.removesuffix(", ").reindex(range(owners))


def _areas(tables: Tables) -> DataFrame:
    """Each area that holds some of the map, with its mapped land."""
    land = 1e4 * tables["area_totals"].groupby("area").hectares.sum()
    return tables["areas"].join(land.rename("area_m2"), on="area", how="inner")


def _layers(tables: Tables, colours: Colours) -> Iterator[Json]:
    plots, zones = tables["plot_zones"], tables["zones"]
    departures, given = tables["reference_departures"], plots.label.notna()

    note = "The given label where there is one, and elsewhere the model's estimate."
    note = note if given.any() else "The model's estimate for each piece of land."
    yield layer("Function, by plot", note, "plots", plots.function, colours, UNKNOWN)
    note = "Each parcel's label, or else the function with most of its land."
    yield layer("Function, by parcel", note, "parcels", zones.function, colours, UNKNOWN)
    note = "How evenly each parcel divides among functions: 0% is one, and 100% is six equal ones."
    yield layer("Mix of uses", note, "parcels", *_banded(zones.mix, [10, 25, 40, 55]), UNKNOWN)
    bands, ramp = _banded(plots.confidence, [50, 65, 80, 95])
    bands, ramp = bands.mask(given, "a given label"), ramp | {"a given label": "#8c6d1f"}
    note = "The chance that the estimate is right."
    yield layer("Confidence", note, "plots", bands, ramp, "no estimate")
    note = "What each plot's function stands on."
    yield layer("Basis", note, "plots", basis_names(plots), dict(BASES.values()), "other")
    if given.any():
        yield layer("Given labels", "What the labels say.", "plots", plots.label, colours, "none")
        differs = plots.predicted.where(given & ~plots.predicted.eq(plots.label))
        note = "What the model would say of labelled land, where that differs from the label."
        known = {name: colour for name, colour in colours.items() if name != UNKNOWN}
        yield layer("Model against labels", note, "plots", differs, known, "no disagreement")
    if len(tables["reference_scores"]):
        note = "Where the map differs from the reference, in the colour of the reference's class."
        found = layer(
            "Departures from the reference", note, "departures", departures.reference, colours, ""
        )
        yield found | {"elsewhere": "agrees, or not compared"}
    if len(tables["area_totals"]):
        note = "Choose an area for its hectares of each function. The legend is of the whole map."
        found = layer("Totals by area", note, "plots", plots.function, colours, UNKNOWN)
        yield found | {"byArea": True}


def _banded(shares: Series, limits: list[int]) -> tuple[Series, dict[str, str]]:
    names = [f"{low} to {high}%" for low, high in zip([0, *limits], [*limits, 100], strict=True)]
    bands = pd.cut(100 * shares, [-1, *limits, 101], labels=names).astype(object)
    return bands, dict(zip(names, RAMP, strict=True))
