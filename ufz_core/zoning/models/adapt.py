"""Adapting to a city's labels, with each label predicted by a model that never saw it.

Two learners correct what was known before: a network on plots, and kernel ridge regression on
sites. How far to believe them is fitted on labels that a second fit does not see.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame, Index, Series
from scipy import optimize
from scipy.special import log_softmax, softmax

from ufz_core.features.survey import tally
from ufz_core.function_names import respelled
from ufz_core.threads import on_all_cores, one_thread
from ufz_core.zoning.models.classify import MayTrain
from ufz_core.zoning.models.kernel import KernelRidge
from ufz_core.zoning.models.lesson import Lesson, network_inputs
from ufz_core.zoning.models.network import Examples, Network, Training, selection_bias

NO_FOLD = -2
_HIDDEN = 64
_ANCHORS = 5_000  # the kernel model is cubic in its sites
_BALANCE = 0.3  # how far rare classes are weighted up
_REPRESENTATIVE = 0.6  # labels on this share of the sites show how common each class is
_MOST_HELD = 60
# With few labelled sites and with many: the weights of what was known, the network, the kernel
# model's correction and its own shares, and a tilt towards rare classes, which a map is read for.
_FEW, _MANY = np.array([1.0, 0.7, 2.0, 0.0, 0.0]), np.array([0.35, 0.4, 1.0, 4.0, 0.3])
_MANY_SITES = 600
_STEADINESS = 20  # how firmly calibration holds to leaving scores as they are
_TYPE_WEIGHT, _LEAST_SPREAD = 20, 0.2


class Fit(NamedTuple):
    translation: ndarray
    network: Network
    duals: ndarray
    rarity: ndarray  # the negative log of each class's share of the labels
    beliefs: ndarray


@dataclass
class Adaptation:
    """`plots` has `site_id`, `parcel_id`, `area_m2`, and the `label` and `sample` where given.

    `inputs` are their standardised features, `prior` their default functions' probabilities, and
    `known` those after any lessons of other cities. `types` has a row for each parcel.
    """

    plots: DataFrame
    inputs: DataFrame
    prior: DataFrame
    known: DataFrame
    types: DataFrame
    seed: int = 0

    @one_thread
    def __post_init__(self) -> None:
        labels = self.plots.label
        given = sorted(labels.dropna().unique())
        inherited = respelled(self.known, given)
        self.classes = Index([*inherited, *(label for label in given if label not in inherited)])
        self.codes = self.classes.get_indexer(labels)
        self.site = pd.factorize(self._units())[0]
        self.area = self.plots.area_m2.to_numpy()
        # A large site counts for more than a small one, but is still one observation.
        self.weights = self.area / np.bincount(self.site, self.area)[self.site] ** 0.7
        self.vectors = network_inputs(self.inputs, self.prior)

        random, is_labelled = np.random.default_rng(self.seed), self.codes >= 0
        labelled = np.unique(self.site[is_labelled])
        others = random.permutation(np.setdiff1d(self.site, labelled))
        # Labels that somebody chose to give may leave out whole kinds of place, so as many
        # unlabelled sites are held to what was known.
        self.chosen = is_labelled & self.plots["sample"].isna().to_numpy()
        self.doubt = max(1 - len(labelled) / (self.site.max() + 1) / _REPRESENTATIVE, 0)
        held = others[: min(len(np.unique(self.site[self.chosen])), _MOST_HELD)]
        self.held = np.flatnonzero(np.isin(self.site, held))
        anchors = random.permutation(np.r_[labelled, held])[:_ANCHORS]
        self.ridge = KernelRidge(self._site_vectors(), anchors)
        self.anchor = Index(anchors).get_indexer(self.site)

    @one_thread
    def cross_predict(self, fold: ndarray, may_train: MayTrain) -> DataFrame:
        """A plot with a fold is predicted by that fold's model, and any other by their mean."""
        folds = np.unique(fold[fold >= 0])
        trains = [(self.codes >= 0) & may_train(fold == held) for held in folds]
        if len(folds) == 1 and not trains[0].any():  # one labelled site teaches all the others
            trains.append(self.codes >= 0)
        fits = self._calibrated_fits(trains, fold)
        by_sites = np.hsplit(self.ridge.predict(np.hstack([fit.duals for fit in fits])), len(fits))

        chances = np.zeros((len(fold), len(self.classes)), "f4")
        for number, (fit, by_site) in enumerate(zip(fits, by_sites, strict=True)):
            held = fold == folds[number] if number < len(folds) else np.zeros(len(fold), bool)
            rows = np.flatnonzero(held | (fold < 0))
            scores = self._opinions(fit, rows, by_site[self.site[rows]]) @ fit.beliefs
            chances[rows] += softmax(scores, axis=1) / np.where(held[rows], 1, len(fits))[:, None]
        return DataFrame(chances, self.prior.index, self.classes)

    @one_thread
    def lesson(self) -> Lesson:
        """The network alone, since the kernel model needs this city's sites."""
        fit = self._fit(self.codes >= 0)
        return Lesson(self.classes.tolist(), list(self.inputs), fit.translation, fit.network)

    def _calibrated_fits(self, trains: list[ndarray], fold: ndarray) -> list[Fit]:
        """Each fit is calibrated by a second one, which has not seen its last fold either."""
        lot = np.random.default_rng(self.seed).random(self.site.max() + 1)[self.site]
        seconds = []
        for train in trains:
            folds = np.unique(fold[train])
            unseen = fold == folds[-1] if len(folds) > 2 else lot < 0.25
            seconds.append(train & ~unseen)
        masks = {mask.tobytes(): mask for mask in [*trains, *seconds]}  # two are the same
        fits = dict(zip(masks, on_all_cores(one_thread(self._fit), masks.values()), strict=True))
        return [
            self._calibrated(fits[train.tobytes()], fits[seen.tobytes()], train & ~seen)
            if seen.any()
            else fits[train.tobytes()]
            for train, seen in zip(trains, seconds, strict=True)
        ]

    def _calibrated(self, fit: Fit, second: Fit, unseen: ndarray) -> Fit:
        if not len(rows := np.flatnonzero(unseen & (self.anchor >= 0))):
            return fit
        opinions = self._opinions(second, rows, (self.ridge.gram @ second.duals)[self.anchor[rows]])
        examples = self._examples(rows, second.translation)
        offsets = examples.offsets - opinions[..., 0]
        weights = examples.weights * len(np.unique(self.site[rows])) / examples.weights.sum()

        def loss(factors: ndarray) -> float:
            logs = log_softmax(opinions @ _scaled(second.beliefs, factors) + offsets, axis=1)
            return _STEADINESS * ((factors - 1) ** 2).sum() / 2 - weights @ logs[examples.allowed]

        best = optimize.minimize(loss, np.ones(2), bounds=[(0, 3)] * 2)
        return fit._replace(beliefs=_scaled(fit.beliefs, best.x))

    def _fit(self, train: ndarray) -> Fit:
        random, rows = np.random.default_rng(self.seed), np.flatnonzero(train)
        translation = self._translation(rows)
        network = Network.untrained([self.vectors.shape[1], _HIDDEN, len(self.classes)], random)
        sites = len(np.unique(self.site[rows]))
        beliefs = _MANY + (_FEW - _MANY) / (1 + (sites / _MANY_SITES) ** 3)
        share = np.bincount(self.codes[rows], self.weights[rows], len(self.classes)) + 1e-9
        rarity = np.where(share > 1e-6, -np.log(share / share.sum()), 0)
        if not sites:
            return Fit(
                translation,
                network,
                np.zeros((len(self.ridge.anchors), 2 * len(self.classes))),
                rarity,
                beliefs,
            )
        given = self._examples(rows, translation)
        expected = self.known.to_numpy()[self.held] @ translation
        drawn = np.eye(len(self.classes), dtype=bool)[
            (np.log(expected) + random.gumbel(size=expected.shape)).argmax(axis=1)
        ]
        weights = self.weights[self.held] * given.weights.sum() / self.weights[rows].sum()
        rows = np.r_[rows, self.held]
        examples = Examples(
            self.vectors,
            np.r_[given.allowed, drawn],
            np.r_[given.weights, weights],
            np.r_[given.offsets, np.log(expected)],
            rows,
        )
        network.fit(examples, Training(steps=min(20 + sites // 2, 800)), random)

        errors = np.r_[given.allowed - softmax(given.offsets, axis=1), np.zeros_like(expected)]
        by_anchor = tally(
            self.anchor[rows],
            np.arange(len(rows)),
            (len(self.ridge.anchors), len(rows)),
            self.area[rows],
        )
        land = by_anchor.sum(axis=1)
        targets = (
            by_anchor @ np.c_[errors, np.r_[given.allowed, expected]] / land.clip(1e-9)[:, None]
        )
        return Fit(translation, network, self.ridge.duals(land > 0, targets), rarity, beliefs)

    def _examples(self, rows: ndarray, translation: ndarray) -> Examples:
        """Chosen labels need not show how common each class is."""
        codes, weights = self.codes[rows], self.weights[rows]
        allowed = np.eye(len(self.classes), dtype=bool)[codes]
        offsets = np.log(self.known.to_numpy()[rows] @ translation).astype("f4")
        if self.doubt and (chosen := self.chosen[rows]).any():
            offsets[chosen] += self.doubt * selection_bias(
                offsets[chosen], allowed[chosen], weights[chosen]
            )
        balanced = weights / np.bincount(codes, weights)[codes] ** _BALANCE
        return Examples(self.vectors, allowed, balanced, offsets, rows)

    def _opinions(self, fit: Fit, rows: ndarray, by_site: ndarray) -> ndarray:
        known = np.log(self.known.to_numpy()[rows] @ fit.translation)
        learnt = [fit.network.scores(self.vectors[rows]), *np.hsplit(by_site, 2)]
        return np.stack([known, *learnt, np.broadcast_to(fit.rarity, known.shape)], axis=2)

    def _translation(self, rows: ndarray) -> ndarray:
        """How each class that was known divides among today's. It keeps its own place, but for the
        land that labels of a new name have claimed."""
        known, own = self.known.shape[1], np.eye(len(self.classes))[self.codes[rows]]
        chances = self.known.to_numpy()[rows] ** 3
        counts = (chances / chances.sum(axis=1, keepdims=True)).T @ (own * self.weights[rows, None])
        counts /= np.bincount(self.site, self.weights).mean()
        table = np.c_[np.diag(counts[:, :known].sum(axis=1) + 0.3), counts[:, known:]] + 1e-4
        return (table / table.sum(axis=1, keepdims=True)).astype("f4")

    def _units(self) -> Series:
        """Sites, unless the labels are of whole parcels: then those are what is to be learnt."""
        plots, given = self.plots, self.plots.label.notna()
        large = plots[
            (plots.site_id != plots.parcel_id) & given.groupby(plots.parcel_id).transform("any")
        ]
        is_uniform = large.groupby("parcel_id").label.nunique(dropna=False) == 1
        return (
            plots.parcel_id if is_uniform.sum() > max(0.9 * len(is_uniform), 20) else plots.site_id
        )

    def _site_vectors(self) -> ndarray:
        share = self.area / np.bincount(self.site, self.area)[self.site]
        pool = tally(
            self.site, np.arange(len(share)), (self.site.max() + 1, len(share)), share
        ).astype("f4")
        means = pool @ self.inputs.to_numpy()
        centre, spread = means.mean(axis=0), means.std(axis=0).clip(_LEAST_SPREAD)
        means -= centre  # in place, since a city may have a site for every lot
        means /= spread
        means = means.clip(-4, 4, means).compress(means.any(axis=0), axis=1)
        parcel = self.plots.parcel_id.iloc[np.unique(self.site, return_index=True)[1]]
        types = _TYPE_WEIGHT * self.types.reindex(parcel, fill_value=0).to_numpy("f4")
        types[parcel.duplicated(keep=False)] = 0  # they describe whole parcels
        return np.hstack([means, 10 * pool @ self.prior.to_numpy(), types], dtype="f4")


def _scaled(beliefs: ndarray, factors: ndarray) -> ndarray:
    """One factor for what was known, and one for all that the labels taught."""
    return np.r_[beliefs[0] * factors[0], beliefs[1:] * factors[1]]
