"""The six intraclass correlations of Shrout and Fleiss, and the standard error of measurement."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.crossed_variances import CrossedModel
from fourfold.formulas.metric import declare
from fourfold.formulas.rated_items import Coefficient, Items, slopes_at

FORMS = {
    "1,1": "one-way, a single rating",
    "2,1": "two-way, absolute agreement, a single rating",
    "3,1": "two-way, consistency, a single rating",
    "1,k": "one-way, the mean of the ratings",
    "2,k": "two-way, absolute agreement, the mean of the ratings",
    "3,k": "two-way, consistency, the mean of the ratings",
}


class Freedom(NamedTuple):
    """The degrees of freedom of the mean squares."""

    items: Any
    raters: Any
    noise: Any


class MeanSquares(NamedTuple):
    items: Any
    raters: Any
    error: Any
    within: Any
    n: float
    """The ratings of a rater. With gaps, the multiple of the raters' variance in their mean square."""
    k: Any
    """The ratings of an item. With gaps, the multiple of the items' variance in their mean square."""
    averaged: Any
    """The ratings behind an item's mean."""
    freedom: Freedom

    def noise(self, form: str) -> tuple[Any, float]:
        """The mean square that the items' is tested against, and its degrees of freedom."""
        return self.within if form[0] == "1" else self.error, self.freedom.noise


def stepped_up(single: Any, k: Any) -> Any:
    """Spearman and Brown's reliability of the mean of k ratings. It falls to minus infinity."""
    divisor = 1 + (k - 1) * single
    return np.where(np.real(divisor) <= 1e-14, -np.inf, np.divide(k * single, divisor))


@declare(
    "ratings",
    "ICC",
    "variance between items / (that + variance of the noise)",
    bounds=(-np.inf, 1),
    undefined="it needs two or more items, rated by the same raters, whose ratings differ",
    citation=(
        "Shrout and Fleiss (1979), Intraclass correlations: uses in assessing rater reliability, "
        "Psychological Bulletin 86:420"
    ),
)
def icc(squares: MeanSquares, form: str) -> Any:
    noise, k = squares.noise(form)[0], squares.k
    bias = k * (squares.raters - noise) / squares.n if form[0] == "2" else 0
    total = squares.items + (k - 1) * noise + bias
    single = np.where(np.real(total) > 1e-14, (squares.items - noise) / total, np.nan)
    return single if form[-1] == "1" else stepped_up(single, squares.averaged)


@declare(
    "ratings",
    "standard error of measurement",
    "square root of the variance of the noise",
    short_title="SEM",
    bounds=(0, np.inf),
    better="lower",
    undefined="it needs items that were rated more than once",
    citation=(
        "de Vet, Terwee, Knol and Bouter (2006), When to use agreement versus reliability measures, "
        "Journal of Clinical Epidemiology 59:1033"
    ),
)
def sem(squares: MeanSquares, form: str) -> Any:
    noise = squares.noise(form)[0]
    variance = noise + (squares.raters - noise) / squares.n if form[0] == "2" else noise
    return np.sqrt(variance if form[-1] == "1" else variance / squares.averaged)


def in_range_units(values: Array) -> tuple[Array, float]:
    """About their mean, with the range as the unit."""
    unit = float(np.ptp(values)) or 1.0 if len(values) else 1.0
    return (values - values.sum() / max(values.size, 1)) / unit, unit


class Intraclass(Coefficient):
    """The mean squares follow from the means of a few features of the `n` items that are used."""

    def __init__(self, items: Items, positions: Array, form: str, n: float) -> None:
        self.form, self.n = form, np.float64(n)
        # The forms of one model have the same features.
        if (key := (type(self), positions.tobytes())) not in items.kept:
            chosen = self.choose(items)
            values, unit = in_range_units(positions[items.category[chosen[items.item]]])
            items.kept[key] = chosen, chosen.astype(float), unit, self._features(items, values)
        kept: tuple[Array, Array, float, Array] = items.kept[key]
        self.chosen, self.used, self.unit, self.features = kept

    @staticmethod
    @abstractmethod
    def choose(items: Items) -> Array:
        """Marks the items that are used."""

    @abstractmethod
    def _features(self, items: Items, values: Array) -> Array: ...

    @abstractmethod
    def _squares(self, means: Array) -> MeanSquares: ...

    def _means(self, counts: Array) -> Array:
        counts = counts[..., self.chosen]
        return np.asarray(counts @ self.features / counts.sum(axis=-1, keepdims=True))

    def mean_squares(self, counts: Array) -> MeanSquares:
        """In squared `unit`s."""
        return self._squares(self._means(counts))

    def value(self, counts: Array) -> Any:
        return icc(self.mean_squares(counts), self.form)

    def gradient(self, counts: Array) -> Array:
        return self.gradient_of(icc, counts)

    def _influence(self, counts: Array, slopes: Array) -> Array:
        """How one more of each item moves the sum of `slopes` times the means, times the number of items."""
        return np.asarray(self.features @ slopes - self._means(counts) @ slopes)

    def gradient_of(self, formula: Callable[[MeanSquares, str], Any], counts: Array) -> Array:
        slopes = slopes_at(lambda means: formula(self._squares(means), self.form), self._means(counts))
        gradient = np.zeros(len(counts))
        gradient[self.chosen] = self._influence(counts, slopes) / dot(counts, self.used)
        return gradient


class TwoWay(Intraclass):
    @staticmethod
    def choose(items: Items) -> Array:
        return np.asarray(items.ratings == max(items.raters, 2))

    def _features(self, items: Items, values: Array) -> Array:
        values = values.reshape(-1, max(items.raters, 2))
        means = values.mean(axis=1, keepdims=True)
        deviations = values - means
        return np.hstack([means, means**2, dot(deviations, deviations)[:, None], deviations])

    def _squares(self, means: Array) -> MeanSquares:
        n, k, within, bias = self.n, means.shape[-1] - 3, means[..., 2], (means[..., 3:] ** 2).sum(axis=-1)
        between, error = means[..., 1] - means[..., 0] ** 2, within - bias
        error = np.where(error.real > 1e-15, error, 0)
        spare = n / (n - 1)
        squares = k * spare * between, n * bias / (k - 1), spare * error / (k - 1), within / (k - 1)
        return MeanSquares(*squares, n, k, k, Freedom(n - 1, k - 1, (n - 1) * (k - 1)))


class OneWay(Intraclass):
    """Each item may have its own raters, and any number of them: the unbalanced one-way ANOVA."""

    @staticmethod
    def choose(items: Items) -> Array:
        return np.ones(items.size, bool)

    def _features(self, items: Items, values: Array) -> Array:
        sizes, sums = items.ratings, items.sums(items.times * values)
        within = items.sums(items.times * (values - (sums / sizes)[items.item]) ** 2)
        return np.column_stack([sizes, sizes**2, sums, sums**2 / sizes, within])

    def _squares(self, means: Array) -> MeanSquares:
        n, (size, size_squared, sums, sums_squared, within) = self.n, np.moveaxis(means, -1, 0)
        between = n / (n - 1) * (sums_squared - sums**2 / size)
        k0 = (n * size - size_squared / size) / (n - 1)
        freedom = Freedom(n - 1, np.nan, n * (size - 1))
        return MeanSquares(between, np.nan, np.nan, within / (size - 1), n, k0, k0, freedom)


class TwoWayWithGaps(Intraclass):
    """Every rating, by REML. Its mean squares are those that the three variances imply for this design.

    With k and n as in Henderson's (1953) third method, the items' is error + k * their variance, and the
    raters' is error + n * theirs. A mean of ratings is of their harmonic mean number.
    """

    def __init__(self, items: Items, positions: Array, form: str, design: "GappedDesign") -> None:
        super().__init__(items, positions, form, design.items)
        self.design = design
        self.model = design.model if items is design.model.items else crossed_model(items, positions)

    @staticmethod
    def choose(items: Items) -> Array:
        return np.ones(items.size, bool)

    def _features(self, items: Items, values: Array) -> Array:
        return np.asarray(1 / items.ratings[:, None])

    def _as_items(self, counts: Array) -> Array:
        """Sampling weights add no items."""
        return np.asarray(counts * (self.n / counts.sum()))

    def variances(self, counts: Array) -> Array:
        """Of items, raters and error, in squared `unit`s."""
        if not self.design.freedom.noise >= 1 or not self.design.freedom.items >= 1:
            return np.full(3, np.nan)
        return self.model.variances(self._as_items(counts))

    def _means(self, counts: Array) -> Array:
        variances = np.apply_along_axis(self.variances, -1, counts)
        return np.concatenate([super()._means(counts), variances], axis=-1)

    def _influence(self, counts: Array, slopes: Array) -> Array:
        moved = self.n * self.model.influence(self._as_items(counts)) @ slopes[1:]
        moved += self.features[:, 0] * slopes[0]
        return np.asarray(moved - dot(counts, moved) / counts.sum())

    def _squares(self, means: Array) -> MeanSquares:
        (inverse_size, items, raters, error), design = np.moveaxis(means, -1, 0), self.design
        k = (design.ratings - self.model.raters) / (design.items - 1)
        n = (design.ratings - design.items) / (self.model.raters - 1)
        squares = error + k * items, error + n * raters, error, error + raters
        return MeanSquares(*squares, n, k, 1 / inverse_size, design.freedom)


def crossed_model(items: Items, positions: Array) -> CrossedModel:
    return CrossedModel(items, in_range_units(positions[items.category])[0])


class GappedDesign:
    """Who rated what, which every form and every resample shares."""

    @np.errstate(all="ignore")
    def __init__(self, items: Items, positions: Array, rows: Array) -> None:
        self.model = crossed_model(items, positions)
        self.items, self.ratings = rows.sum(), dot(rows, items.ratings)
        sums, (of_items, of_error) = self.model.fixed_effects(rows)
        self.freedom = Freedom(of_items, items.raters - 1, of_error)
        self.f_ratio = (sums[0] / of_items) / (sums[1] / of_error)


class MeasurementError(Coefficient):
    """The standard error of measurement that goes with an ICC, in the ratings' own unit."""

    def __init__(self, items: Items, make: Callable[[Items], Intraclass]) -> None:
        self.icc = make(items)
        self.used = self.icc.used

    def value(self, counts: Array) -> Any:
        return self.icc.unit * sem(self.icc.mean_squares(counts), self.icc.form)

    def gradient(self, counts: Array) -> Array:
        if not self.value(counts) > 0:
            return np.zeros(len(counts))
        return self.icc.unit * self.icc.gradient_of(sem, counts)


@np.errstate(all="ignore")
def f_limits(squares: MeanSquares, form: str, tail: float) -> tuple[float, float]:
    """The F interval. Absolute agreement takes Satterthwaite's degrees of freedom."""
    from scipy.special import fdtri

    (noise, freedom), n, k = squares.noise(form), squares.n, squares.k
    of_items, of_raters, _ = squares.freedom
    if form[0] == "2":
        single = icc(squares, "2,1")
        raters, error = k * single * squares.raters, (n * (1 + (k - 1) * single) - k * single) * noise
        if raters or error:
            freedom = (raters + error) ** 2 / (raters**2 / of_raters + error**2 / freedom)
    low, high = (
        float(icc(squares._replace(items=squares.items / fdtri(of_items, freedom, share)), form))
        for share in (1 - tail, tail)
    )
    return low, high
