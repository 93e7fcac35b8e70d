"""POI categories as the words of a corpus."""

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame, Index
from scipy.sparse import csr_array

MIN_SENTENCE = 3
RARE = "(rare)"


def words_of(pois: DataFrame, level: int) -> ndarray:
    """Each POI's category at a level. A name under several parents is told apart by its path."""
    levels = [f"category_{n}" for n in range(1, level + 1)]
    grouped = pois.groupby(levels)
    paths = grouped.size().index.to_frame(index=False)
    names = paths[levels[-1]]
    words = names.mask(names.duplicated(keep=False), [";".join(path) for path in paths.to_numpy()])
    return words.to_numpy(dtype=object)[grouped.ngroup().to_numpy()]


def capped_words(pois: DataFrame, level: int, most: int) -> ndarray:
    """`words_of`, with at most `most` different words. The rarest give way to their category at
    the next coarser level, and in the end to `RARE`."""
    words = words_of(pois, level)
    for coarser in range(level - 1, -1, -1):
        codes, vocabulary = pd.factorize(words, sort=True)
        if len(vocabulary) <= most:
            break
        common = np.argsort(-np.bincount(codes), kind="stable")[: most - 1]
        words = np.where(
            np.isin(codes, common), words, words_of(pois, coarser) if coarser else RARE
        )
    return words


def sentences(parcel_ids: ndarray, words: ndarray, lengths: ndarray) -> DataFrame:
    """Consecutive runs of `words` as rows, one a length. Those too short to teach anything go."""
    ends = np.cumsum(lengths)
    long = lengths >= MIN_SENTENCE
    runs = [words[end - n : end] for end, n in zip(ends[long], lengths[long], strict=True)]
    return DataFrame({"parcel_id": parcel_ids[long], "words": as_cells(runs)})


def as_cells(runs: list[ndarray]) -> ndarray:
    """A column with one array in each cell, even where all are of one length."""
    return np.fromiter(runs, dtype=object, count=len(runs))


def word_counts(parcel_pois: DataFrame, level: int) -> tuple[csr_array, Index, Index]:
    """How often each word occurs in each parcel that has POIs, with the parcels and the words."""
    inside = parcel_pois.parcel_id.notna().to_numpy()
    row, parcel_ids = pd.factorize(parcel_pois.parcel_id[inside], sort=True)
    column, words = pd.factorize(words_of(parcel_pois, level)[inside], sort=True)
    cells = (row.astype(np.int32), column.astype(np.int32))
    return csr_array((np.ones(len(row)), cells)), Index(parcel_ids), Index(words)
