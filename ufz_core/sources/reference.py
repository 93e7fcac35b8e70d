"""An independent map, to compare with. It is never trained on."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.settings import ReferenceSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas, read_classified
from ufz_core.sources.classes import classify
from ufz_core.sources.locate import locate


def read_reference(source: ReferenceSource, boundary: GeoDataFrame) -> Layer:
    """One row a polygon or point of an independent map. A label `a|b` is either of two classes."""
    account, parts = Account(), []
    for raw in read_classified(source, boundary, account):
        fix = "Name it with column under [reference] in city.toml"
        label = values.text(raw.need("label", columns.LABEL, source.column, fix=fix))
        if source.classes:
            options = label.str.split("|").explode()
            named = classify(options, source.classes, file=raw.name, section="reference").dropna()
            label = named.groupby(level=0).agg("|".join) if len(options) > len(label) else named
        rows = DataFrame({"label": label}, raw.frame.index)
        rows = account.drop(rows, rows.label.isna(), "no listed class", harmless=True)
        parts.append(locate(raw, source, rows))
    return as_areas(parts, account, source, "reference", keep_points=True)
