"""Results with fixed columns: curves and summaries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric_names import named_metric
from fourfold.inputs.audit import Audit
from fourfold.intervals.interval import DEFAULT_SPEC, IntervalSpec
from fourfold.results.display import Displayed
from fourfold.results.estimate import Estimate
from fourfold.results.flat_keys import flat_figures
from fourfold.samples.base import BaseSample
from fourfold.samples.panel import RatingsAudit
from fourfold.samples.score_sample import ScoreSample
from fourfold.statistics.shared_resamples import resample_together
from fourfold.wording import listing

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Table(Displayed):
    """Named columns of one length. `table["fpr"]` and `table.fpr` are read-only NumPy arrays.

    Iterating gives the rows, as dictionaries.

    Examples
    --------
    >>> import fourfold as ff
    >>> s = ff.Scores([0, 0, 0, 1, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9])
    >>> roc = s.roc()
    >>> roc.columns, len(roc)
    (['threshold', 'fpr', 'tpr'], 9)
    """

    def __init__(self, kind: str, columns: Mapping[str, Any], source: ScoreSample | None = None) -> None:
        """`source` is what the table was read from, for a chart that needs more than the columns."""
        self._kind, self.source = kind, source
        self._columns = {name: read_only(values) for name, values in columns.items()}

    @property
    def kind(self) -> str:
        """What the table holds, such as "roc"."""
        return self._kind

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self._columns)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __getitem__(self, column: str) -> Array:
        if column not in self._columns:
            raise KeyError(f"There is no column {column!r}. The columns are {listing(self.columns, 40)}.")
        return self._columns[column]

    def __getattr__(self, column: str) -> Array:
        if column.startswith("_"):
            raise AttributeError(column)
        try:
            return self[column]
        except KeyError:
            raise AttributeError(column) from None

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The rows, as dictionaries of plain values."""
        values = zip(*(column.tolist() for column in self._columns.values()), strict=True)
        return (dict(zip(self._columns, row, strict=True)) for row in values)

    def to_polars(self) -> "pl.DataFrame":
        """Convert it for Polars.

        Returns
        -------
        pl.DataFrame
            A frame with the same columns.

        Examples
        --------
        >>> import fourfold as ff
        >>> s = ff.Scores([0, 0, 0, 1, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9])
        >>> s.roc().to_polars().shape
        (9, 3)
        """
        import polars as pl

        # A column of labels may mix numbers and words, which Polars then holds as text.
        columns = {
            name: values.tolist() if values.dtype == object else values
            for name, values in self._columns.items()
        }
        return pl.DataFrame(columns, strict=False)

    def to_pandas(self) -> "pd.DataFrame":
        """Convert it for pandas, which must be installed.

        Returns
        -------
        pd.DataFrame
            A frame with the same columns.

        Examples
        --------
        >>> import fourfold as ff
        >>> s = ff.Scores([0, 0, 0, 1, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9])
        >>> s.roc().to_pandas().shape
        (9, 3)
        """
        import pandas as pd

        return pd.DataFrame(self._columns)


def read_only(values: Any) -> Array:
    if isinstance(values, np.ndarray):
        array = values.view()
    elif all(isinstance(value, int | float) for value in values):
        array = np.array(values)
    else:
        array = np.fromiter(values, object, len(values))
    array.flags.writeable = False
    return array


class Summary(Table):
    """Many estimates with their intervals, what was left out, and the notes that this data calls for.

    Examples
    --------
    >>> import fourfold as ff
    >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
    >>> summary = c.summary()
    >>> summary.metric[:2].tolist(), summary.find("recall").value
    (['accuracy', 'balanced_accuracy'], 0.9)
    """

    classifier: BaseSample | None = None

    def __init__(
        self,
        estimates: Iterable[Estimate],
        audit: Audit | RatingsAudit,
        notes: Sequence[str] = (),
        spec: IntervalSpec = DEFAULT_SPEC,
        classifier: BaseSample | None = None,
    ) -> None:
        """`classifier` is the sample of one, for a table or a figure that needs more than the estimates."""
        self.estimates, self.audit, self.notes = tuple(estimates), audit, tuple(notes)
        self._kind, self.source, self.spec, self.classifier = "summary", None, spec, classifier
        resample_together((estimate.statistic for estimate in self.estimates), spec)
        # Intervals wait until they are read, but a method that does not suit is refused now.
        if spec.method is not None:
            for each in {type(each.statistic): each for each in self.estimates if isfinite(each)}.values():
                each.record(spec)

    def _records(self) -> list[dict[str, Any]]:
        return [estimate.record(self.spec) for estimate in self.estimates]

    @cached_property
    def _columns(self) -> dict[str, Array]:  # type: ignore[override]
        records = self._records()
        return {key: read_only([record[key] for record in records]) for key in records[0]}

    def __len__(self) -> int:
        return len(self.estimates)

    def __getitem__(self, column: str) -> Array:
        if column in ("value", "n"):
            return read_only([getattr(each, column) for each in self.estimates])
        return super().__getitem__(column)

    def find(self, metric: str, **keys: Any) -> Estimate:
        """The one estimate of a metric with these keys.

        Parameters
        ----------
        metric : str
            Its name.
        **keys
            Such as `label`, `variant` and `group`. The first two are None unless given.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.summary().find("recall").value, 3)
        0.9
        """
        known, options = named_metric(metric)
        name = known.name
        wanted = {"metric": name, "variant": options.get("average"), "label": None, **keys}
        found = [e for e in self.estimates if all(getattr(e, key) == value for key, value in wanted.items())]
        if len(found) != 1:
            names = [estimate.name for estimate in self.estimates if estimate.metric == name]
            raise InputError(
                f"{len(found)} estimates match {wanted}. The summary has {listing(names) or 'none of it'}."
            )
        return found[0]

    def to_dict(self) -> dict[str, float]:
        """Plain floats under flat keys, for a logger.

        Returns
        -------
        dict[str, float]
            Keys like "accuracy", "f1_macro" and "recall/cat", each also with "_low" and "_high" for the
            ends of its interval. A group's name comes last, as a class's does. What is undefined is NaN.

        Examples
        --------
        >>> import fourfold as ff
        >>> logged = ff.Confusion(["cat", "cat", "dog"], ["cat", "dog", "dog"]).summary().to_dict()
        >>> list(logged)[:3], logged["recall/cat"]
        (['accuracy', 'accuracy_low', 'accuracy_high'], 0.5)
        """
        return flat_figures(self)
