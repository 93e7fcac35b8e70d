"""Labels: what the user knows to be true."""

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


def read_labels(
    source: LabelSource, boundary: GeoDataFrame, extra: LabelSource | None = None
) -> Layer:
    """One row a labelled polygon or point, from one source or two."""
    account, parts = Account(), []
    for each in filter(None, [source, extra]):
        if is_osm(each.path):
            raws = osm.labels(each.path, account)
        else:
            raws = read_classified(each, boundary, account)
        parts += [_labels(raw, each) for raw in raws]
    if not account.kept and "sample" in account.columns:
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


def _labels(raw: Raw, source: LabelSource) -> GeoDataFrame:
    fix = "Name it with column under [labels] in city.toml"
    cells = raw.need("label", columns.LABEL, source.column, fix=fix)
    folds = raw.find("fold", (), source.fold_column)
    rows = DataFrame({"label": values.text(cells).str.replace(GUARD, r"\1", regex=True)})
    rows["fold"] = Series(dtype="str") if folds is None else values.code(folds)
    marks = raw.find("sample", ["sample"])  # as `ufz suggest` writes it
    rows["sample"] = Series(dtype="str") if marks is None else values.code(marks)
    rows = raw.account.drop(
        rows, rows.label.str.lower().fillna("unknown") == "unknown", "no label", harmless=True
    )
    if source.classes:
        rows["label"] = classify(rows.label, source.classes, file=raw.name, section="labels")
        rows = raw.account.drop(
            rows, rows.label.isna(), "a class that is not listed", harmless=True
        )
    labels = locate(raw, source, rows)
    # An answer is about one parcel, whichever outline it was drawn with.
    answers = labels["sample"].isin([RANDOM, HARD])
    labels.loc[answers, "geometry"] = labels[answers].representative_point()
    return labels
