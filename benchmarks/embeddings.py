"""The label-free embedding under the protocols of CityRep (Liu et al. 2026) and RegionDCL (Li et
al. 2023). The inputs are not the papers' own, and the splits were rebuilt from their code."""

import geopandas as gpd
import numpy as np
import torch
from numpy import ndarray
from sklearn.decomposition import PCA
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize
from torch import nn

from benchmarks.cities import ALL, described, folder_of
from benchmarks.timing import run_parts
from ufz_core.features.describe import describe, standardised
from ufz_core.zoning.predictions import over_regions


def probe(
    model: nn.Module,
    loss: nn.Module,
    data: list[tuple[ndarray, ndarray]],
    *,
    rate: float,
    patience: int,
    decay: float,
) -> ndarray:
    """The outputs for the test part, from the epoch of least validation loss in at most 100."""
    (inputs, answers), validation, (unseen, _) = ([torch.tensor(a) for a in part] for part in data)
    optimiser = torch.optim.Adam(model.parameters(), rate)
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, 10, decay)
    losses: list[float] = []
    while len(losses) < 100 and len(losses) - np.argmin([*losses, np.inf]) <= patience:
        for rows in torch.randperm(len(inputs)).split(512):
            optimiser.zero_grad()
            loss(model(inputs[rows]), answers[rows]).backward()
            optimiser.step()
        schedule.step()
        with torch.no_grad():
            losses.append(loss(model(validation[0]), validation[1]).item())
            if losses[-1] == min(losses):
                best = model(unseen).numpy()
    return best


def cityrep() -> None:
    cities = {}
    for name in ("singapore", "nairobi", "new_york"):
        city, points = (
            described(name, ALL),
            gpd.read_parquet(folder_of(name) / "official_points.parquet"),
        )
        features = describe(city.parcels, city.plots, city.layers, points).dropna(axis=1, how="all")
        cities[name] = points, normalize(standardised(features, like=city.features).to_numpy()), []
    for split in points.filter(like="seed_"):
        for name, (points, vectors, scores) in cities.items():
            torch.manual_seed(0)
            answers = points.label_id.to_numpy("int64")
            data = [
                (vectors[rows], answers[rows])
                for rows in (points[split] == p for p in ("train", "val", "test"))
            ]
            model = nn.Sequential(nn.Linear(vectors.shape[1], 1024), nn.ReLU(), nn.Linear(1024, 12))
            found = probe(model, nn.CrossEntropyLoss(), data, rate=1e-3, patience=10, decay=1)
            scores.append(f1_score(data[2][1], found.argmax(axis=1), average="macro"))
            print(f"{name}: macro-F1 {np.mean(scores):.3f} over {len(scores)} splits", flush=True)


def regiondcl() -> None:
    city = described("singapore", ALL)
    regions = gpd.read_parquet(folder_of("singapore") / "regiondcl.parquet").dropna(subset="order")
    means = over_regions(standardised(city.features.dropna(axis=1, how="all")), city.plots, regions)
    vectors = PCA(64, random_state=0).fit_transform(means).astype("f4")
    shares = regions[["residential", "commercial", "industrial", "public", "open"]].to_numpy("f4")
    figures = []
    for seed, split in enumerate(regions.filter(like="test_")):
        torch.manual_seed(seed)
        test = regions[split].to_numpy(bool)
        rest = np.random.default_rng(seed).permutation(np.flatnonzero(~test))
        validation, train = np.split(rest, [len(rest) // 5])
        model = nn.Sequential(nn.Linear(64, 512), nn.Sigmoid(), nn.Linear(512, 5), nn.LogSoftmax(1))
        data = [(vectors[rows], shares[rows]) for rows in (train, validation, test)]
        loss = nn.KLDivLoss(reduction="batchmean")
        logs = probe(model, loss, data, rate=0.01, patience=100, decay=0.8)
        found, truth = np.exp(logs), shares[test]
        cosine = (normalize(found) * normalize(truth)).sum(axis=1).mean()
        figures.append(
            [
                abs(found - truth).sum(axis=1).mean(),
                loss(torch.tensor(logs), torch.tensor(truth)),
                cosine,
            ]
        )
    print("L1 {:.3f}  KL {:.3f}  cosine {:.3f}".format(*np.mean(figures, axis=0)))


if __name__ == "__main__":
    run_parts(regiondcl, cityrep)
