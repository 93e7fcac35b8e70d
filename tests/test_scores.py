import numpy as np
import pandas as pd
import pytest
import scenes

from ufz_core import vectors
from ufz_core.zoning.evaluation.folds import outside_buffer
from ufz_core.zoning.evaluation.scores import calibration_error, score_methods


def test_scores_come_from_the_random_sample_and_say_how_far_they_reach():
    parcels = scenes.parcels(*[(x, 0, x + 50, 50) for x in [*range(0, 1_900, 100), 9_000]])
    labels = pd.DataFrame({"parcel_id": parcels.parcel_id[:16], "label": list("xy") * 8})
    labels["sample"] = ["random"] * 10 + ["hard"] * 6
    said = labels[["parcel_id"]].assign(
        split="spatial", predicted=list("xy" * 5 + "yx" * 3), confidence=0.75, has_vector=True
    )
    (row,) = score_methods({"fused": said}, labels, parcels).itertuples()
    assert (row.accuracy, row.parcels, row.sample) == (1, 10, "random sample")
    assert (row.calibration_error, row.labelled_reach) == (0.25, 0.95)
    assert row.accuracy_low == pytest.approx(0.72, abs=0.01)

    labels["sample"] = ["random"] + [None] * 15  # one parcel does not speak for a city
    assert score_methods({"fused": said}, labels, parcels).parcels.tolist() == [16]


def test_calibration_error_weighs_each_bin_by_its_parcels():
    confidence, right = pd.Series([0.95, 0.95, 0.95, 0.5]), pd.Series([True, True, True, False])
    assert calibration_error(confidence, right) == pytest.approx((3 * 0.05 + 0.5) / 4)


def test_the_buffer_keeps_near_parcels_out_of_training():
    centres = np.array([[0, 0], [400, 0], [600, 0]])
    assert outside_buffer(centres, np.array([True, False, False]), buffer_m=500).tolist() == [
        0,
        0,
        1,
    ]


def test_similar_parcels_are_found_in_parts_as_in_the_whole(monkeypatch):
    random = np.random.default_rng(0)
    matrix = np.repeat(random.normal(size=(400, 8)), 3, axis=0) + random.normal(0, 1e-3, (1_200, 8))
    embedding = vectors.as_embedding(list(map(str, range(1_200))), matrix)
    whole = vectors.most_similar(embedding, count=2)
    assert (whole.parcel_id.astype(int) // 3 == whole.other_id.astype(int) // 3).all()
    monkeypatch.setattr(vectors, "_COMPARED", 500)
    parts = vectors.most_similar(embedding, count=2)
    assert (parts.parcel_id.astype(int) // 3 == parts.other_id.astype(int) // 3).mean() > 0.98
