"""What the command line says after a run."""

from collections.abc import Iterator

from pandas import DataFrame

from ufz_core.city import load_city
from ufz_core.zoning.predictions import MODEL
from ufz_dagster.engine.steps import EMPTY_BECAUSE
from ufz_dagster.folders import cities_folder
from ufz_dagster.runner import Outcome
from ufz_dagster.surveys import dumps_left_out
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.store import REPORT, Stamp


def _losses(city: str, warehouse: Warehouse, names: list[str]) -> Iterator[str]:
    """What was left out of the map although it might belong there."""
    for name in names:
        notes = stamp.notes if (stamp := warehouse.stamp(name, city)) else {}
        if lost := notes.get("rows_lost"):
            reasons = ", ".join(f"{reason} ({rows:,})" for reason, rows in lost.items())
            yield f"  {name} lost {sum(lost.values()):,} of {notes['rows_read']:,} rows: {reasons}"
        if gaps := notes.get("gaps"):
            yield f"  {name} skipped {len(gaps):,} of its files, such as {gaps[0]}"
        if unused := notes.get("labels_unused"):
            yield f"  {_counted(unused, 'label')} changed nothing, being in no parcel or overruled"
        for thing in ("POI", "building"):
            if count := notes.get(f"{thing.lower()}s_in_no_parcel"):
                yield f"  in no parcel: {_counted(count, thing)}"


def summarise(outcome: Outcome, warehouse: Warehouse, names: list[str]) -> Iterator[str]:
    """A few lines on a run, about those of the named assets that are now up to date."""
    city, names = outcome.city, [name for name in names if name not in outcome.unbuilt]
    if outcome.errors and not (outcome.unbuilt and "plot_zones" in names):
        return
    done = f"built {_counted(len(outcome.built), 'asset')} in {outcome.seconds:.0f} s"
    yield f"{city}: {done if outcome.built or outcome.errors else 'up to date'}"
    if outcome.built:
        yield from _losses(city, warehouse, names)
    if outcome.built and "plot_zones" in names:
        yield from _map(city, warehouse)
    if outcome.built and "reference_scores" in names:
        for row in warehouse.read("reference_scores", city).itertuples():
            yield f"  against the reference: {row.accuracy:.0%} of the land, kappa {row.kappa:.2f}"
    if outcome.built and "scores" in names:
        yield _score(*warehouse.load("scores", city))
    if "dumps" in names:
        left_out = dumps_left_out(load_city(cities_folder() / city), warehouse)
        yield from (f"  {reason}" for reason in left_out)
    if "zone_changes" in outcome.built and len(changes := warehouse.read("zone_changes", city)):
        latest = changes[changes.to_dump == changes.to_dump.max()]
        yield f"  {_counted(len(latest), 'parcel')} changed function by {latest.to_dump.max()}"
    if "methods_report" in names:
        yield f"  methods: {warehouse.path('methods_report', city)}"
    if REPORT in names:
        yield f"  map: {warehouse.path(REPORT, city)}"


def _map(city: str, warehouse: Warehouse) -> Iterator[str]:
    zones, stamp = warehouse.read("plot_zones", city), warehouse.stamp("plot_functions", city)
    shares = (zones.groupby("function").area_m2.sum() / zones.area_m2.sum()).nlargest(8)
    listed = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    yield f"  {zones.parcel_id.nunique():,} parcels, {zones.area_m2.sum() / 1e6:,.1f} km²: {listed}"
    if stamp and (expected := stamp.notes["expected_accuracy"]):
        yield f"  expect about {expected:.0%} of the predicted land to be right"
    if stamp and stamp.notes["basis"] != MODEL:
        yield f"  `ufz suggest {city} FILE` starts on labels, which make it better"


def _score(scores: DataFrame, stamp: Stamp) -> str:
    if scores.empty:
        return f"  no scores: {stamp.notes[EMPTY_BECAUSE]}"
    spatial = scores[scores.split == "spatial"].set_index("method")
    name = "fused" if "fused" in spatial.index else spatial.kappa.idxmax()
    best, scored = spatial.loc[name], name if name == "fused" else f"{name} (a method, not the map)"
    return (
        f"  {best.measures}, {scored}: {best.area_accuracy:.2f} by area, kappa {best.kappa:.2f} by "
        f"parcel (spatial folds, {best['sample']}; {best.labelled_share:.0%} of parcels labelled)"
    )


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
