"""How rows are sampled from a population: one by one, in clusters, or with sampling weights."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from coverage_study.settings import Setting

# The correlation, on a latent normal scale, of the classes and of the luck within a cluster.
_ALIKE = 0.4
# A case-control sample holds the rarest class at this many times its odds in the population.
_ENRICHED = 10
# A weighted sample takes this share of its rows from the unlucky half of the population.
_UNLUCKY = 0.35


class Rows(NamedTuple):
    truth: np.ndarray
    luck: np.ndarray
    """Standard normal in the population. The lower it is, the worse the row is judged."""
    columns: dict


def population_shares(setting: Setting) -> np.ndarray:
    shares = setting.shares
    if setting.design == "case-control":
        shares[-1] /= _ENRICHED
    return shares / shares.sum()


def _classes(shares: np.ndarray, latent: np.ndarray) -> np.ndarray:
    return ndtri(shares.cumsum()[:-1]).searchsorted(latent)


def population(setting: Setting) -> Rows:
    """So many rows that a metric's value on them is as good as true."""
    size = 1_000_000 if setting.design == "case-control" else max(200 * setting.n, 200_000)
    grid = ndtri((np.arange(size) + 0.5) / size)
    truth, luck = _classes(population_shares(setting), grid), np.empty(size)
    for number, rows in enumerate(np.bincount(truth)):
        luck[truth == number] = ndtri((np.arange(rows) + 0.5) / rows)
    return Rows(truth, luck, {})


def sample(setting: Setting, rng: np.random.Generator) -> Rows:
    n, columns = setting.n, {}
    latent, luck = rng.standard_normal((2, n))
    if setting.design == "clustered":
        clusters = max(10, round(n / (3 + 17 * setting.tilt**2)))
        # From small clusters of very unequal size to large ones that are more alike.
        sizes = rng.lognormal(sigma=1.5 - setting.tilt, size=clusters)
        columns["cluster"] = rng.choice(clusters, n, p=sizes / sizes.sum())
        shared = rng.standard_normal((2, clusters))[:, columns["cluster"]]
        latent, luck = np.sqrt(_ALIKE) * shared + np.sqrt(1 - _ALIKE) * np.array([latent, luck])
    truth = _classes(setting.shares, latent)
    if setting.design == "weighted":
        unlucky = rng.random(n) < _UNLUCKY
        luck = np.where(unlucky, -abs(luck), abs(luck))
        columns["sample_weight"] = rng.lognormal(sigma=0.5, size=n) / np.where(
            unlucky, _UNLUCKY, 1 - _UNLUCKY
        )
    if setting.design == "case-control":
        columns["sample_weight"] = (population_shares(setting) / setting.shares)[truth]
    return Rows(truth, luck, columns)
