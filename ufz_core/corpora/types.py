"""What holds of POI types as a whole: their frequencies, influence and semantic space."""

import numpy as np
from pandas import DataFrame, Series

from ufz_core.corpora.words import words_of
from ufz_core.errors import NoData, UfzError
from ufz_core.settings import Source
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account
from ufz_core.sources.reader import read_source
from ufz_core.tables import Noted
from ufz_core.threads import one_sklearn_thread

INFLUENCE_M = (100, 300)
_PERPLEXITY = 6.5


def rank_types(pois: DataFrame) -> Noted:
    """The finest types by frequency, and the fit of log frequency to log rank."""
    counts = Series(words_of(pois, 3)).sort_values().value_counts()
    rank = np.arange(1, len(counts) + 1)
    table = DataFrame({"word": counts.index, "pois": counts.to_numpy(), "rank": rank})
    if counts.nunique() < 2:
        return Noted(table, {})
    x, y = np.log(rank), np.log(table.pois)
    fit = {"slope": np.polyfit(x, y, 1)[0], "r_squared": np.corrcoef(x, y)[0, 1] ** 2}
    return Noted(table, {name: round(float(value), 4) for name, value in fit.items()})


def influence_distances(pois: DataFrame, given: Source | None, *, level: int = 2) -> DataFrame:
    """Each type's influence, scaled linearly to 100-300 m.

    Unless `given`, influence is a type's rarity, -log(POIs): by central place theory, the fewer
    there are of a kind, the larger the area that each serves.
    """
    counts = Series(words_of(pois, level)).value_counts().sort_index()
    influence = _read_influence(given, counts) if given else -np.log(counts)
    near, far = INFLUENCE_M
    scaled = ((influence - influence.min()) / (influence.max() - influence.min())).fillna(0.5)
    return DataFrame({"word": counts.index, "distance_m": near + (far - near) * scaled.to_numpy()})


@one_sklearn_thread
def map_types(
    pois: DataFrame, vectors: DataFrame, *, level: int, iterations: int, seed: int
) -> DataFrame:
    """The types in three dimensions, by t-SNE. `vectors` has a row for each word."""
    from sklearn.manifold import TSNE

    if len(vectors) <= _PERPLEXITY + 1:
        raise NoData("there are too few POI types to map")
    method = "exact" if len(vectors) < 300 else "barnes_hut"  # whichever is faster
    tsne = TSNE(3, perplexity=_PERPLEXITY, max_iter=iterations, method=method, random_state=seed)
    places = DataFrame(tsne.fit_transform(vectors.fillna(0).to_numpy()), vectors.index, list("xyz"))
    about = pois.groupby(words_of(pois, level)).category_1.agg(category_1="first", pois="size")
    return places.join(about).reset_index(names="word")


def _read_influence(source: Source, counts: Series) -> Series:
    """Types that the table leaves out get its median."""
    account = Account()
    listed: dict[str, float] = {}
    fix = "Give it the columns category and influence"
    for raw in read_source(source, account):
        names = values.code(raw.need("category", columns.CATEGORY, None, fix=fix))
        numbers = values.numbers(
            raw.need("influence", columns.INFLUENCE, None, fix=fix), large=True
        )
        listed |= dict(zip(names, numbers, strict=True))
    influence = values.code(counts.index.to_series().str.split(";").str[-1]).map(listed)
    if influence.isna().all():
        raise UfzError(
            f"{account.origin} lists none of the city's POI types, such as {counts.idxmax()!r}."
        )
    return influence.fillna(influence.median())
