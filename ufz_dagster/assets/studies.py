"""The papers' long protocols. Each is an asset of its own, so that a study resumes."""

from functools import partial

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.embeddings.baselines import baselines_of
from ufz_core.projection import centres_of
from ufz_core.vectors import Features
from ufz_core.zoning.evaluation import study
from ufz_core.zoning.evaluation.folds import outside_buffer
from ufz_core.zoning.evaluation.protocols import BUFFER_M, Protocols
from ufz_core.zoning.predictions import by_parcel
from ufz_dagster.assets.corpora import TYPES
from ufz_dagster.assets.model import MODEL_TABLES, Notes, plot_model
from ufz_dagster.engine.graph import DECLARED, city_asset
from ufz_dagster.engine.registry import each_method
from ufz_dagster.engine.steps import STUDY

_MODES = {"single": 1, "pair": 2, "triple": 3, "quadruple": 4}
_EMBEDDINGS = partial(each_method, "embedding")


@city_asset(group=STUDY, needs=["parcel_labels", "path_corpus"])
def sentence_labels(parcel_labels: DataFrame, path_corpus: DataFrame) -> DataFrame:
    """One row per labelled parcel that has a sentence, as the multi-pattern paper requires."""
    return parcel_labels[parcel_labels.parcel_id.isin(path_corpus.parcel_id)]


@city_asset(
    group=STUDY,
    needs=["sentence_labels", "multi_pattern_embedding"],
    settings=["multi_pattern", "seed"],
)
def forest_grid_study(
    city: City, multi_pattern_embedding: DataFrame, sentence_labels: DataFrame
) -> DataFrame:
    """One row per number of features a split and of trees: the out-of-bag accuracy."""
    folds = city.multi_pattern.grid_folds
    return study.forest_grid(multi_pattern_embedding, sentence_labels, seed=city.seed, folds=folds)


def _protocols(city: City, labels: DataFrame) -> Protocols:
    return Protocols(labels, city.seed, city.study.repeats)


def _declare_mode(mode: str, size: int) -> None:
    @city_asset(
        group=STUDY,
        name=f"corpus_{mode}_study",
        description=f"One row per {mode} of corpora and measure, over 100 splits of 70/30.",
        parents=TYPES,
        needs=["forest_grid_study", *(["C"] if size == len(TYPES) else [])],
        settings=["word2vec", "study", "seed"],
    )
    def protocol(
        city: City,
        parcel_pois: DataFrame,
        sentence_labels: DataFrame,
        forest_grid_study: DataFrame,
        **types: DataFrame,
    ) -> DataFrame:
        protocols = _protocols(city, sentence_labels)
        return protocols.corpora(types, size, parcel_pois, forest_grid_study, city.word2vec)


for _mode, _size in _MODES.items():
    _declare_mode(_mode, _size)


@city_asset(group=STUDY, parents=TYPES, needs=["forest_grid_study"], settings=["word2vec", "seed"])
def combination_zones(
    city: City,
    parcel_pois: DataFrame,
    sentence_labels: DataFrame,
    forest_grid_study: DataFrame,
    **types: DataFrame,
) -> DataFrame:
    """One row per combination of corpora and parcel: its function. The first case is the labels."""
    protocols = Protocols(sentence_labels, city.seed)
    return protocols.combination_maps(types, parcel_pois, forest_grid_study, city.word2vec)


@city_asset(group=STUDY, needs=["forest_grid_study"], settings=["word2vec", "study", "seed"])
def four_seeds_study(
    city: City,
    parcel_pois: DataFrame,
    path_corpus: DataFrame,
    sentence_labels: DataFrame,
    forest_grid_study: DataFrame,
) -> DataFrame:
    """One row per measure of corpus A trained four times: the control for extra dimensions."""
    protocols = _protocols(city, sentence_labels)
    return protocols.four_seeds(path_corpus, parcel_pois, forest_grid_study, city.word2vec)


@city_asset(
    group=STUDY,
    needs=["parcel_labels", "block2vec_embedding"],
    settings=["block2vec", "word2vec", "lda", "study", "seed"],
)
def block2vec_study(
    city: City,
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    parcel_labels: DataFrame,
    block2vec_embedding: DataFrame,
) -> DataFrame:
    """One row per measure of Block2vec and its baselines, over 100 splits of 50/50."""
    embeddings = baselines_of(
        parcels, parcel_pois, city.block2vec, city.word2vec, topics=city.lda.topics, seed=city.seed
    )
    embeddings["block2vec"] = block2vec_embedding
    return _protocols(city, parcel_labels).baselines(embeddings)


@city_asset(
    group=STUDY, needs=["parcel_labels", "block_sequences"], settings=["block2vec", "study", "seed"]
)
def dimensions_study(city: City, block_sequences: DataFrame, parcel_labels: DataFrame) -> DataFrame:
    """One row per size of Block2vec's state and measure, over 20 splits of 50/50."""
    return _protocols(city, parcel_labels).dimensions(block_sequences, city.block2vec)


@city_asset(group=STUDY, needs=["parcel_labels", "rang_embedding"], settings=["study", "seed"])
def rang_study(city: City, rang_embedding: Features, parcel_labels: DataFrame) -> DataFrame:
    """One row per set of RANG's indices and measure, over 30 splits of 30/70."""
    return _protocols(city, parcel_labels).rang(rang_embedding)


@city_asset(group=STUDY, parents=_EMBEDDINGS, needs=["folds"], settings=["seed", "has_labels"])
def same_classifier_study(
    city: City, parcels: DataFrame, parcel_labels: DataFrame, folds: DataFrame, **vectors: DataFrame
) -> DataFrame:
    """One row per method and measure, with one and the same forest on every method's features."""
    if not city.has_labels:
        del vectors["fused"]  # it has read the land use that it would be scored on
    predictions = Protocols(parcel_labels, city.seed).one_forest(vectors, parcels, folds)
    return study.scored(predictions, parcel_labels)


@city_asset(
    group=STUDY, parents=lambda: _EMBEDDINGS() | MODEL_TABLES, needs=["folds"], settings=["seed"]
)
def buffer_study(
    city: City,
    notes: Notes,
    parcels: GeoDataFrame,
    parcel_labels: DataFrame,
    folds: DataFrame,
    labelled_ground: GeoDataFrame,
    **tables: DataFrame,
) -> DataFrame:
    """One row per method and measure, with no training parcel within 500 m of a held-out one."""
    by_parcels, by_plots = (
        partial(outside_buffer, centres_of(units), buffer_m=BUFFER_M)
        for units in (parcels, tables["plots"])
    )
    vectors = {name: tables[name] for name in _EMBEDDINGS() if name != "fused"}
    predictions = Protocols(parcel_labels, city.seed).one_forest(
        vectors, parcels, folds, by_parcels
    )
    if len(labelled_ground):
        model = plot_model(tables, notes, city.seed)
        predictions["fused"] = by_parcel(
            model.predict(labelled_ground, folds[folds.split == "spatial"], by_plots)
        )
    return study.scored(predictions, parcel_labels)


STUDIES = [name for name, step in DECLARED.items() if step.group == STUDY]
