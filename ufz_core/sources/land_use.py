"""Land use that is already mapped. It is evidence, and may be patchy or wrong."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.settings import LandUseSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas, read_classified
from ufz_core.sources.classes import class_of, classify
from ufz_core.sources.locate import locate
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.osm import tags
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw
from ufz_core.uses import FUNCTION_OF_USE, VALUES_OF_USE

# Values of OSM's and Overture's that tell no function.
_SILENT = """grass flowerbed garden construction brownfield greenfield garages farmyard basin
reservoir pedestrian plaza track fairway tee bunker rough water_hazard dog_park marina
parking managed greenhouse_horticulture""".split()


def read_land_use(source: LandUseSource, boundary: GeoDataFrame) -> Layer:
    """One row a polygon, with its `use` and the `function` that this speaks for."""
    account = Account()
    if is_osm(source.path):
        raws = osm.land_use(source, account)
    else:
        raws = read_classified(source, boundary, account)
    return as_areas([_uses(raw, source) for raw in raws], account, source, "land use")


def _uses(raw: Raw, source: LandUseSource) -> GeoDataFrame:
    fix = "Name it with column under [land_use] in city.toml"
    if not source.column and len(raw.frame.filter(tags.USES).columns) > 1:  # as osmnx writes them
        cells = tags.uses(raw.frame).astype("str").fillna(_SILENT[0])
    else:
        cells = raw.need("use", columns.LAND_USE, source.column, fix=fix)
    if source.classes:
        named = classify(cells, source.classes, file=raw.name, section="land_use")
        use = class_of(named, VALUES_OF_USE, section="land_use")
    else:
        use = class_of(cells, VALUES_OF_USE, section="land_use")
    rows = DataFrame({"use": use, "function": use.map(FUNCTION_OF_USE)})
    silent = use.isna() & (values.code(cells).isin(_SILENT) | bool(source.classes))
    raw.account.count(silent, "a value that tells no function", harmless=True)
    raw.account.count(unknown := use.isna() & ~silent, "an unknown value")
    raw.account.hint("an unknown value", cells[unknown], "Map them under [land_use.classes]")
    return locate(raw, source, rows[use.notna()])
