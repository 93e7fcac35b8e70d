"""Labels: what the user knows to be true."""

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import NoData, UfzError
from ufz_core.settings import LabelSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas, read_classified
from ufz_core.sources.classes import classify
from ufz_core.sources.locate import locate
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw
from ufz_core.spreadsheet import GUARD
from ufz_core.tables import HARD, RANDOM

_MAX_LABELS = 100
_EXPORTED = ["function", "label", "predicted", "basis"]


def read_labels(
    source: LabelSource, boundary: GeoDataFrame, extra: LabelSource | None = None
) -> Layer:
    """One row a labelled polygon or point, from one source or two."""
    account, parts = Account(), []
    for each in filter(None, [source, extra]):
        if is_osm(each.path):
            raws = osm.labels(each, account)
        else:
            raws = read_classified(each, boundary, account)
        parts += [_labels(raw, each, is_correction=each is extra) for raw in raws]
    parts = [_latest_answers(pd.concat(parts, ignore_index=True), account)] if parts else []
    if not account.kept and {"sample", "edits"} & set(account.columns):
        raise NoData(f"no label is filled in yet in {account.origin}")
    labels = as_areas(parts, account, source, "labels", keep_points=True).table

    # `Residential` and `residential` are one class, under its commonest spelling.
    spellings = labels.label.sort_values().value_counts().index.to_series()
    labels["label"] = values.code(labels.label).map(
        spellings.groupby(values.code(spellings)).first()
    )
    if labels.label.nunique() > _MAX_LABELS:
        raise UfzError(
            f"{account.origin} has {labels.label.nunique():,} different labels, over the limit of "
            f"{_MAX_LABELS}. Name the right column, or group them under [labels.classes]."
        )
    return Layer(labels, account)


def _latest_answers(labels: GeoDataFrame, account: Account) -> GeoDataFrame:
    """The page dates each answer, so the latest for a place counts whatever its file is called.
    An empty one takes the others back, and a place stays in the random sample once it is there."""
    labels = labels.sort_values("answered", na_position="first", kind="stable")
    answers = labels[labels["sample"].isin([RANDOM, HARD])]
    places = answers.geometry.to_wkb()
    labels.loc[places.index[places.isin(places[answers["sample"] == RANDOM])], "sample"] = RANDOM
    dated = places[places.isin(places[answers.answered.notna()])]
    replaced = labels.index.isin(dated.index[dated.duplicated(keep="last")])
    labels = account.drop(labels, replaced, "answered again later", harmless=True)
    labels = account.drop(labels, labels.label.isna(), "no label", harmless=True)
    return labels.drop(columns="answered")


def _edits(exported: DataFrame, *, keep_labels: bool) -> Series:
    """What a user has changed in an export of `zones` or `plot_zones`."""
    function, label, predicted, basis = (values.text(exported[name]) for name in _EXPORTED)
    was_labelled = basis == "label"
    edited = function.where(
        values.code(function) != values.code(label.where(was_labelled, predicted))
    )
    return edited.fillna(label if keep_labels else label.mask(was_labelled))


def _labels(raw: Raw, source: LabelSource, *, is_correction: bool) -> GeoDataFrame:
    fix = "Name it with column under [labels] in city.toml"
    if not source.column and set(_EXPORTED) <= set(raw.frame):
        cells = _edits(raw.frame, keep_labels=not is_correction)
        raw.account.columns["edits"] = "function"
    else:
        cells = raw.need("label", columns.LABEL, source.column, fix=fix)
    folds = raw.find("fold", (), source.fold_column)
    rows = DataFrame({"label": values.text(cells).str.replace(GUARD, r"\1", regex=True)})
    rows["correction"] = is_correction
    rows["fold"] = Series(dtype="str") if folds is None else values.code(folds)
    marks = raw.find("sample", ["sample"])  # as `ufz suggest` writes it
    rows["sample"] = Series(dtype="str") if marks is None else values.code(marks)
    times = raw.frame.get("answered", Series(index=rows.index, dtype="str"))
    rows["answered"] = pd.to_datetime(
        times.astype("str"), utc=True, format="ISO8601", errors="coerce"
    )
    blank = rows.label.str.lower().fillna("unknown") == "unknown"
    rows["label"] = rows.label.mask(blank)
    rows = raw.account.drop(rows, blank & rows.answered.isna(), "no label", harmless=True)
    if source.classes:
        given = rows.label.notna()
        rows["label"] = classify(rows.label[given], source.classes, file=raw.name, section="labels")
        unlisted = given & rows.label.isna()
        rows = raw.account.drop(rows, unlisted, "a class that is not listed", harmless=True)
    labels = locate(raw, source, rows)
    # An answer is about one site, whichever outline it was drawn with.
    answers = labels["sample"].isin([RANDOM, HARD])
    labels.loc[answers, "geometry"] = labels[answers].representative_point()
    return labels
