"""The frequency-density baseline, on a scene worked out on paper."""

import json

import pandas as pd
import pytest
import scenes

from ufz_core.errors import NoData, UfzError
from ufz_core.settings import FunctionSettings
from ufz_core.zoning.category_ratio import category_ratios, ratio_predictions, ratio_zones
from ufz_core.zoning.evaluation.scores import confusions

PARCELS = scenes.parcels(*[(10 * n, 0, 10 * n + 9, 9) for n in range(4)])
# In parcels there are 10 shops, 4 homes and 3 schools. The fourth parcel has nothing.
COUNTS = {
    "a": dict(supermarket=5, apartments=2),
    "b": dict(supermarket=4, apartments=1, school=1),
    "c": dict(supermarket=1, apartments=1, school=2),
    None: dict(school=50),
}
POIS = scenes.pois(
    *[(0, 0, kind, p) for p, own in COUNTS.items() for kind, n in own.items() for _ in range(n)]
)


def test_a_ratio_is_a_functions_share_of_the_frequency_densities():
    ratios = category_ratios(POIS).loc["b", ["commercial", "residential", "public", "green"]]
    assert ratios.tolist() == pytest.approx([24 / 59, 15 / 59, 20 / 59, 0])


def test_half_makes_a_single_function_and_less_a_mix_of_two():
    zones = ratio_zones(PARCELS, category_ratios(POIS))
    assert zones.kind.tolist() == ["single", "mixed", "single", "no data"]
    assert zones.zone_type.tolist() == ["residential", "commercial–public", "public", "no data"]
    assert json.loads(zones.ratios[0]) == {"residential": 0.5, "commercial": 0.5}


def test_an_activitys_weight_comes_before_its_functions():
    ratios = category_ratios(POIS, weights={"retail": 3, "commercial": 100, "residential": 2})
    assert ratios.commercial["a"] == pytest.approx(3 / 5)
    with pytest.raises(UfzError, match=r"'shops'.*retail"):
        category_ratios(POIS, weights={"shops": 2})


def test_the_users_scheme_gives_the_functions():
    scheme = {"居住": FunctionSettings(), "科教": FunctionSettings(activities=("education",))}
    ratios = category_ratios(POIS, scheme)
    assert ratios.loc["b"].to_dict() == pytest.approx({"居住": 3 / 7, "科教": 4 / 7})


def predicted(*names):
    labels = pd.DataFrame({"parcel_id": list("abcd"), "label": names, "sample": None})
    folds = labels[["parcel_id"]].assign(split="spatial", fold=[0, 1, 1, 0])
    return ratio_predictions(category_ratios(POIS), PARCELS, labels, folds).table, labels


def test_it_is_scored_in_the_labels_own_classes():
    table, labels = predicted("居住", "public", "public", "居住")
    assert table.predicted.tolist() == ["居住", "public", "public", "public"]
    assert table.has_vector.tolist() == [True, True, True, False]
    cells = confusions({"ratio": table}, labels).set_index(["label", "predicted"]).parcels
    assert cells.unstack().to_numpy().tolist() == [[2, 0], [1, 1]]
    assert confusions({"ratio": table}, labels, covered_only=True).parcels.sum() == 3


def test_labels_that_name_no_function_are_not_guessed_at():
    with pytest.raises(NoData, match=r"\[functions\]"):
        predicted("R1", "R1", "C2", "C2")
