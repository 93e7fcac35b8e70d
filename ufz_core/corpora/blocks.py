"""Block2vec's sequence groups (Sun et al. 2021, section 3.1)."""

import numpy as np
from geopandas import GeoDataFrame
from pandas import DataFrame
from scipy.spatial import cKDTree

from ufz_core.corpora.within import Placed
from ufz_core.corpora.words import as_cells, capped_words
from ufz_core.errors import NoData
from ufz_core.settings import Block2vecSettings

CONTEXT = 4


def block_sequences(
    parcels: GeoDataFrame, parcel_pois: GeoDataFrame, *, settings: Block2vecSettings
) -> DataFrame:
    """For each parcel with POIs: their types from its centre outwards, cut at the 90th percentile
    of length, and the four nearest such parcels."""
    pois = Placed(parcels, parcel_pois, settings.level)
    occupied = np.flatnonzero(pois.counts)
    if len(occupied) <= CONTEXT:
        raise NoData(f"fewer than {CONTEXT + 1} parcels have POIs")
    length = max(int(np.ceil(np.percentile(pois.counts[occupied], 90))), settings.min_length)
    members = pois.from_centres()
    words = capped_words(parcel_pois, settings.level, settings.max_types)
    _, nearest = cKDTree(pois.centres[occupied]).query(pois.centres[occupied], CONTEXT + 1)
    return DataFrame(
        {
            "parcel_id": pois.ids[occupied],
            "words": as_cells([words[members[parcel][:length]] for parcel in occupied]),
            "context": as_cells(list(pois.ids[occupied][nearest[:, 1:]])),
        }
    )
