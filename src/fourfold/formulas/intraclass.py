"""The six intraclass correlations of Shrout and Fleiss, from the mean squares of complete items."""

from typing import Any, NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.metric import declare
from fourfold.formulas.rated_items import Coefficient, Items

FORMS = {
    "1,1": "one-way, a single rating",
    "2,1": "two-way, absolute agreement, a single rating",
    "3,1": "two-way, consistency, a single rating",
    "1,k": "one-way, the mean of the ratings",
    "2,k": "two-way, absolute agreement, the mean of the ratings",
    "3,k": "two-way, consistency, the mean of the ratings",
}


class MeanSquares(NamedTuple):
    items: Any
    raters: Any
    error: Any
    within: Any
    n: float
    k: int

    def noise(self, form: str) -> tuple[Any, float]:
        """The mean square that the items' is tested against, and its degrees of freedom."""
        if form[0] == "1":
            return self.within, self.n * (self.k - 1)
        return self.error, (self.n - 1) * (self.k - 1)


def stepped_up(single: Any, k: int) -> Any:
    """Spearman and Brown's reliability of the mean of k ratings. It falls to minus infinity."""
    divisor = 1 + (k - 1) * single
    return np.where(np.real(divisor) <= 1e-14, -np.inf, np.divide(k * single, divisor))


@declare(
    "ratings",
    "ICC",
    "variance between items / (that + variance of the noise)",
    bounds=(-np.inf, 1),
    undefined="it needs two or more complete items whose ratings differ",
    citation="Shrout and Fleiss (1979), Psychological Bulletin 86:420",
)
def icc(squares: MeanSquares, form: str) -> Any:
    noise, k = squares.noise(form)[0], squares.k
    bias = k * (squares.raters - noise) / squares.n if form[0] == "2" else 0
    total = squares.items + (k - 1) * noise + bias
    single = np.where(np.real(total) > 1e-14, (squares.items - noise) / total, np.nan)
    return single if form[-1] == "1" else stepped_up(single, k)


class Intraclass(Coefficient):
    def __init__(self, items: Items, positions: Array, form: str, k: int, n: float) -> None:
        """The `n` items with `k` ratings are used."""
        self.form, self.k, self.n = form, k, np.float64(n)
        self.complete = items.ratings == k
        self.used = self.complete.astype(float)
        values = positions[items.category[self.complete[items.item]]].reshape(-1, k)
        self.unit = float(np.ptp(values)) or 1.0 if len(values) else 1.0
        values = (values - values.sum() / max(values.size, 1)) / self.unit
        means = values.mean(axis=1, keepdims=True)
        deviations = values - means
        self.features = np.hstack([means, means**2, dot(deviations, deviations)[:, None], deviations])

    def _means(self, counts: Array) -> Array:
        counts = counts[..., self.complete]
        return np.asarray(counts @ self.features / counts.sum(axis=-1, keepdims=True))

    def _squares(self, means: Array) -> MeanSquares:
        n, k, within, bias = self.n, self.k, means[..., 2], (means[..., 3:] ** 2).sum(axis=-1)
        between, error = means[..., 1] - means[..., 0] ** 2, within - bias
        error = np.where(error.real > 1e-15, error, 0)
        spare = n / (n - 1)
        return MeanSquares(
            k * spare * between, n * bias / (k - 1), spare * error / (k - 1), within / (k - 1), n, k
        )

    def mean_squares(self, counts: Array) -> MeanSquares:
        """In squared `unit`s."""
        return self._squares(self._means(counts))

    def value(self, counts: Array) -> Any:
        return icc(self.mean_squares(counts), self.form)

    def gradient(self, counts: Array) -> Array:
        means, step = self._means(counts), 1e-30
        slopes = icc(self._squares(means + 1j * step * np.eye(len(means))), self.form).imag / step
        gradient = np.zeros(len(counts))
        gradient[self.complete] = (self.features @ slopes - means @ slopes) / dot(counts, self.used)
        return gradient


@np.errstate(all="ignore")
def f_limits(squares: MeanSquares, form: str, tail: float) -> tuple[float, float]:
    """The F interval. Absolute agreement takes Satterthwaite's degrees of freedom."""
    from scipy.special import fdtri

    (noise, freedom), n, k = squares.noise(form), squares.n, squares.k
    if form[0] == "2":
        single = icc(squares, "2,1")
        raters, error = k * single * squares.raters, (n * (1 + (k - 1) * single) - k * single) * noise
        if raters or error:
            freedom = (raters + error) ** 2 / (raters**2 / (k - 1) + error**2 / freedom)
    low, high = (
        float(icc(squares._replace(items=squares.items / fdtri(n - 1, freedom, share)), form))
        for share in (1 - tail, tail)
    )
    return low, high
