"""The files of an extract."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyogrio.errors import DataLayerError, DataSourceError

from ufz_core.errors import UfzError
from ufz_core.sources.formats.archives import unpacked
from ufz_core.sources.osm import geofabrik
from ufz_core.sources.paths import files_of, suffix, with_companions


@contextmanager
def opened(path: Path) -> Iterator[list[Path]]:
    """The plain files. What goes wrong while they are parsed is put down to damage."""
    with unpacked(path) as files:
        try:
            yield [file.path for file in files]
        except (RuntimeError, ValueError, DataSourceError, DataLayerError) as error:
            raise UfzError(
                f"{files[0].name} is damaged, cut short or no OSM extract ({error}). "
                "Download it again."
            ) from None


def is_download(files: list[Path]) -> bool:
    """Whether these are Geofabrik's shapefiles or GeoPackage."""
    return any(suffix(file) in geofabrik.SUFFIXES for file in files)


def versions_of(path: Path) -> tuple[tuple[Path, int], ...]:
    """A key under which a parse may be kept."""
    parts = (part for file in files_of(path) for part in with_companions(file))
    return tuple((part, part.stat().st_ctime_ns) for part in parts)
