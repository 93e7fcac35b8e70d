"""The papers' figures, each a plain function of stored tables. `list_figures` has them all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from pandas import DataFrame

from ufz_core.report.charts.clusters import perplexity, rhythms, silhouettes, similarity
from ufz_core.report.charts.maps import class_maps, cluster_maps, ratio_map
from ufz_core.report.charts.pois import sequence_lengths, type_map, type_ranks
from ufz_core.report.charts.scores import (
    calibration,
    confusion,
    dimensions,
    forest_grid,
    importance,
    methods,
)
from ufz_core.report.colours import Chosen

__all__ = [
    "Chart", "calibration", "class_maps", "cluster_maps", "confusion", "dimensions", "forest_grid",
    "importance", "list_figures", "methods", "perplexity", "ratio_map", "rhythms",
    "sequence_lengths", "silhouettes", "similarity", "type_map", "type_ranks",
]  # fmt: skip

Tables = Mapping[str, DataFrame]
Notes = Mapping[str, Mapping[str, Any]]


class Chart(NamedTuple):
    name: str
    title: str
    tables: tuple[str, ...]  # all that it reads
    draw: Callable[[Tables, Notes], Figure]  # from those tables and their notes, by name
    needs: Callable[[Iterable[int]], bool] = all  # or `any` of its tables

    def is_drawable(self, tables: Tables) -> bool:
        """Whether the tables that it needs are there and have rows."""
        return self.needs(len(tables.get(name, ())) for name in self.tables)


def list_figures(method_names: Sequence[str], colours: Chosen | None = None) -> list[Chart]:
    """Every figure, paper by paper. `colours` are those of the user's own functions."""
    vectors, forest = "multi_pattern_embedding", "multi_pattern_predictions"
    return [
        _plain("methods", "Every method on held-out labels", methods, "scores"),
        Chart(
            "silhouettes",
            "The silhouette by number of clusters",
            tuple(f"{name}_clusters" for name in method_names),
            lambda _, notes: silhouettes(_curves(method_names, notes)),
            needs=any,
        ),
        Chart(
            "type_ranks",
            "POI types by rank and frequency (Qin et al., figure 2)",
            ("type_ranks",),
            lambda tables, notes: type_ranks(tables["type_ranks"], notes["type_ranks"]),
        ),
        _plain("type_map", "The space of POI types (Qin et al., figure 8)", type_map, "type_map"),
        _plain(
            "similarity", "The similarity of parcels (Qin et al., figure 9)", similarity, vectors
        ),
        _plain(
            "similarity_by_cluster",
            "The similarity of parcels, by cluster (Qin et al., figure 11)",
            similarity,
            vectors,
            "multi_pattern_clusters",
        ),
        _plain(
            "forest_grid",
            "Accuracy by the forest's size (Qin et al., figure 12)",
            forest_grid,
            "forest_grid_study",
        ),
        Chart(
            "importance",
            "The importance of each corpus's dimensions (Qin et al., figure 13)",
            (vectors, forest),
            lambda _, notes: importance(notes[vectors]["features"], notes[forest]["importance"]),
        ),
        _plain(
            "combination_maps",
            "The labels, and the map of each combination of corpora (Qin et al., figure 14)",
            lambda parcels, classes: class_maps(parcels, classes, colours),
            "parcels",
            "combination_zones",
        ),
        Chart(
            "sequence_lengths",
            "The lengths of POI sequences (Sun et al., figure 6)",
            ("parcel_pois", "block_sequences"),
            lambda tables, _: sequence_lengths(tables["parcel_pois"]),
        ),
        _cuts("block2vec", "Block2vec's clusters at several k (Sun et al., figure 8)"),
        _plain(
            "dimensions",
            "Accuracy by the size of Block2vec's state (Sun et al., figure 12)",
            dimensions,
            "dimensions_study",
        ),
        Chart(
            "perplexity",
            "DMR's perplexity in training (Zhang et al. 2018, figure 5a)",
            ("dmr_embedding",),
            lambda _, notes: perplexity(notes["dmr_embedding"]["perplexity"]),
        ),
        _cuts("dmr", "DMR's clusters at several k (Zhang et al. 2018, figure 6)"),
        _plain(
            "rhythms",
            "The rhythm of each cluster (Zhang et al. 2018, figures 4 and 7)",
            rhythms,
            "cluster_rhythms",
        ),
        _plain(
            "ratio_zones",
            "Single-function and mixed zones by category ratio",
            lambda zones: ratio_map(zones, colours),
            "ratio_zones",
        ),
        *map(_confusion, method_names),
    ]


def _plain(name: str, title: str, draw: Callable[..., Figure], *read: str) -> Chart:
    return Chart(name, title, read, lambda tables, _: draw(*(tables[table] for table in read)))


def _cuts(method: str, title: str) -> Chart:
    def draw(parcels: DataFrame, cuts: DataFrame, _: DataFrame) -> Figure:
        return cluster_maps(parcels, cuts[cuts.method == method])

    return _plain(f"{method}_maps", title, draw, "parcels", "cluster_cuts", f"{method}_clusters")


def _confusion(method: str) -> Chart:
    def draw(counts: DataFrame, _: DataFrame) -> Figure:
        return confusion(counts[(counts.method == method) & (counts.split == "spatial")])

    title = f"The confusion matrix of {method}, in spatial folds"
    return _plain(f"{method}_confusion", title, draw, "confusion", f"{method}_predictions")


def _curves(method_names: Sequence[str], notes: Notes) -> dict[str, Any]:
    curves = {name: notes.get(f"{name}_clusters", {}).get("silhouettes") for name in method_names}
    return {name: curve for name, curve in curves.items() if curve}
