"""Labels against labels."""

from typing import Any, Literal, Self

from fourfold.arguments import (
    AgreementWeighting,
    Column,
    Columns,
    Data,
    IntervalMethod,
    KappaScale,
    Label,
    Labels,
)
from fourfold.errors import InputError, check_choice
from fourfold.estimation.of_tables import table_estimate, table_estimates_by_class
from fourfold.estimation.table_summary import table_estimates, table_notes
from fourfold.estimation.two_rater_tests import bowker_test, kappa_test, mcnemar_test, stuart_maxwell_test
from fourfold.formulas import chance_corrected, overall, two_raters
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric
from fourfold.inputs.classes import Stated
from fourfold.inputs.design import Design
from fourfold.intervals.interval import IntervalSpec
from fourfold.objects.averaging import one_or_each
from fourfold.objects.class_metrics import ClassMetrics
from fourfold.objects.subject import Subject
from fourfold.results.estimate import Estimate
from fourfold.results.hypothesis_test import HypothesisTest
from fourfold.results.tables import Summary
from fourfold.samples.table_sample import TableSample

_MAX_DENSE_CLASSES = 20_000


class Confusion(ClassMetrics, Subject[TableSample]):
    """A confusion matrix of any number of classes, and every metric of it.

    Parameters
    ----------
    truth : Column
        The true class of each row, or of each cell of an array of any shape.
    predicted : Column
        The predicted class of each row.
    labels : Labels, optional
        The classes. By default, those in the data.
    order : Labels, optional
        The classes of an ordered scale, lowest first.
    positive : Label or Labels, optional
        The positive class, or several that count as one. It may be left out for true/false, 1/0, 1/-1,
        yes/no and positive/negative.
    split : str, optional
        The text between two labels in a cell, like "|". A row is then positive if it lists `positive`.
    over : Labels, optional
        The classes that averages run over. Every row is still counted.
    ignore : Label or Labels, optional
        Values of the truth whose rows are left out.
    count : Column, optional
        How many identical rows each row stands for.
    sample_weight : Column, optional
        Sampling weights.
    cluster : Column, optional
        Rows with the same id, such as one patient's, are not independent. For arrays of several axes, this
        and the other columns of the design may have one value for each image or sequence.
    strata : Column, optional
        The strata within which the rows were drawn, such as bands of the score or sites.
    by : Columns, optional
        One column or several, whose values form the `groups`.
    folds : Columns, optional
        The fold in which each row was held out, after any columns of repeats or seeds. Each metric is then
        the mean over the folds.
    data : Data, optional
        The frame that holds the columns that are given by name.

    Examples
    --------
    >>> import fourfold as ff
    >>> c = ff.Confusion(["cat", "cat", "dog", "dog"], ["cat", "dog", "dog", "dog"])
    >>> c.accuracy().value, c.recall(label="cat").value
    (0.75, 0.5)
    """

    def __init__(
        self,
        truth: Column,
        predicted: Column,
        *,
        labels: Labels | None = None,
        order: Labels | None = None,
        positive: Label | Labels = None,
        split: str | None = None,
        over: Labels | None = None,
        ignore: Label | Labels = None,
        count: Column | None = None,
        sample_weight: Column | None = None,
        cluster: Column | None = None,
        strata: Column | None = None,
        by: Columns | None = None,
        folds: Columns | None = None,
        data: Data | None = None,
    ) -> None:
        design = Design(count, sample_weight, cluster, strata, by, data, folds)
        self._held = TableSample.read(
            truth, predicted, Stated.of(labels, order, positive, ignore, over), design, split
        )

    @classmethod
    def from_counts(
        cls,
        counts: Columns,
        *,
        labels: Labels | None = None,
        order: Labels | None = None,
        rows: Literal["truth", "predicted"] | None = None,
        positive: Label | Labels = None,
        ignore: Label | Labels = None,
    ) -> Self:
        """Build it from a square table of counts.

        Parameters
        ----------
        counts : Columns
            Rows of numbers, a frame, or a text like "20 5; 3 72".
        labels : Labels, optional
            The classes. By default, those in the data.
        order : Labels, optional
            The classes of an ordered scale, lowest first.
        rows : {"truth", "predicted"}, optional
            What the rows of the table are. Without it only the symmetric metrics work.
        positive : Label or Labels, optional
            The positive class, or several that count as one. It may be left out for true/false, 1/0, 1/-1,
            yes/no and positive/negative.
        ignore : Label or Labels, optional
            Values of the truth whose rows are left out.

        Returns
        -------
        Confusion
            The table, with the truth in rows.

        Examples
        --------
        >>> import fourfold as ff
        >>> round(ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth").recall().value, 3)
        0.9
        """
        from fourfold.files.count_tables import as_count_grid

        check_choice("rows", rows, ("truth", "predicted", None))
        stated, listed = (
            Stated.of(labels, order, positive, ignore),
            Stated.of(labels).labels or Stated.of(order=order).labels,
        )
        grid = as_count_grid(counts, len(listed) if listed else None)
        names = grid.names or listed or tuple(range(len(grid.counts)))
        return cls.of(
            TableSample.of_grid(
                grid.counts.T if rows == "predicted" else grid.counts, names, stated, rows is not None
            )
        )

    @property
    def positive(self) -> Label:
        """The positive class, or None."""
        return self.sample.positive

    @property
    def tp(self) -> float:
        """The positives that were called positive."""
        return self.sample.cell("tp")

    @property
    def fp(self) -> float:
        """The negatives that were called positive."""
        return self.sample.cell("fp")

    @property
    def fn(self) -> float:
        """The positives that were called negative."""
        return self.sample.cell("fn")

    @property
    def tn(self) -> float:
        """The negatives that were called negative."""
        return self.sample.cell("tn")

    def to_numpy(self) -> Array:
        """The matrix of counts.

        Returns
        -------
        Array
            The truth is in rows. Predictions outside stated classes add one last column.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> c.to_numpy().tolist()
        [[8, 2], [1, 9]]
        """
        if len(self.sample.table.classes.labels) > _MAX_DENSE_CLASSES:
            raise InputError(
                f"A full matrix is limited to {_MAX_DENSE_CLASSES:,} classes. The metrics do not need it."
            )
        return self.sample.table.to_numpy()

    def at_prevalence(self, prevalence: float) -> Self:
        """The same sensitivity and specificity where positives have another share.

        Parameters
        ----------
        prevalence : float
            The share of positives, between 0 and 1.

        Returns
        -------
        Confusion
            The moved table. Its intervals keep the real numbers of positives and negatives.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.at_prevalence(0.01).precision().value, 3)
        0.043
        """
        return self.of(self.sample.at_prevalence(prevalence))

    def summary(self, confidence: float = 0.95, method: IntervalMethod | None = None) -> Summary:
        """The usual metrics with intervals, what was left out, and notes on this data.

        Parameters
        ----------
        confidence : float, default 0.95
            The level of the intervals.
        method : {"wilson", "exact", "classical", "bootstrap"}, optional
            Another interval method than the default.

        Returns
        -------
        Summary
            One estimate a row, with its interval, and the notes.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.summary().find("accuracy").value, 3)
        0.85
        """
        spec = IntervalSpec(confidence, method)
        return Summary(self.estimates(), self.audit, table_notes(self.sample, confidence), spec, self.sample)

    def estimates(self) -> list[Estimate]:
        """The estimates of `summary`, with no interval worked out yet.

        Returns
        -------
        list[Estimate]
            In the order of the summary.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> c.estimates()[0].metric
        'accuracy'
        """
        return list(table_estimates(self.sample))

    def accuracy(self) -> Estimate:
        """The share of rows that are right.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.accuracy().value, 3)
        0.85
        """
        return self._estimate(overall.accuracy)

    def balanced_accuracy(self) -> Estimate:
        """The mean recall of the classes in the truth.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.balanced_accuracy().value, 3)
        0.85
        """
        return self._estimate(overall.balanced_accuracy)

    def mcc(self) -> Estimate:
        """The Matthews correlation between truth and prediction.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.mcc().value, 3)
        0.704
        """
        return self._estimate(overall.mcc)

    def kappa(
        self, weights: AgreementWeighting | None = None, *, scale: KappaScale = "landis-koch"
    ) -> Estimate:
        """Cohen's kappa: agreement beyond that of two raters who keep their own shares of the classes.

        Parameters
        ----------
        weights : {"linear", "quadratic", "unweighted"} or matrix, optional
            Partial credit for near misses. A matrix has the first rater (the truth) in rows, and holds
            agreement weights (1 on the diagonal) or penalties (0 on it).
        scale : {"landis-koch", "fleiss", "altman"}, default "landis-koch"
            The scale on which the value is put into words.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.kappa().value, 3)
        0.7
        """
        return self._estimate(chance_corrected.kappa, weights=weights, scale=scale)

    def scott(
        self, weights: AgreementWeighting | None = None, *, scale: KappaScale = "landis-koch"
    ) -> Estimate:
        """Scott's pi: kappa with the two raters' shares pooled.

        Parameters
        ----------
        weights : {"linear", "quadratic", "unweighted"} or matrix, optional
            Partial credit for near misses. A matrix has the first rater (the truth) in rows, and holds
            agreement weights (1 on the diagonal) or penalties (0 on it).
        scale : {"landis-koch", "fleiss", "altman"}, default "landis-koch"
            The scale on which the value is put into words.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.scott().value, 3)
        0.699
        """
        return self._estimate(chance_corrected.scott, weights=weights, scale=scale)

    def gwet(
        self, weights: AgreementWeighting | None = None, *, scale: KappaScale = "landis-koch"
    ) -> Estimate:
        """Gwet's AC1, or AC2 with weights. It depends on the number of classes, so state them all.

        Parameters
        ----------
        weights : {"linear", "quadratic", "unweighted"} or matrix, optional
            Partial credit for near misses. A matrix has the first rater (the truth) in rows, and holds
            agreement weights (1 on the diagonal) or penalties (0 on it).
        scale : {"landis-koch", "fleiss", "altman"}, default "landis-koch"
            The scale on which the value is put into words.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.gwet().value, 3)
        0.701
        """
        return self._estimate(chance_corrected.gwet, weights=weights, scale=scale)

    def brennan_prediger(
        self, weights: AgreementWeighting | None = None, *, scale: KappaScale = "landis-koch"
    ) -> Estimate:
        """Agreement beyond that of raters who pick every class equally often.

        Parameters
        ----------
        weights : {"linear", "quadratic", "unweighted"} or matrix, optional
            Partial credit for near misses. A matrix has the first rater (the truth) in rows, and holds
            agreement weights (1 on the diagonal) or penalties (0 on it).
        scale : {"landis-koch", "fleiss", "altman"}, default "landis-koch"
            The scale on which the value is put into words.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.brennan_prediger().value, 3)
        0.7
        """
        return self._estimate(chance_corrected.brennan_prediger, weights=weights, scale=scale)

    def positive_agreement(self, label: Label = None) -> Estimate:
        """When one rater says positive, how often the other does too.

        Parameters
        ----------
        label : Label, optional
            The class that counts as positive, if not the table's own.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.positive_agreement().value, 3)
        0.857
        """
        return self._estimate(two_raters.positive_agreement, label=label)

    def negative_agreement(self, label: Label = None) -> Estimate:
        """When one rater says negative, how often the other does too.

        Parameters
        ----------
        label : Label, optional
            The class that counts as positive, if not the table's own.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.negative_agreement().value, 3)
        0.842
        """
        return self._estimate(two_raters.negative_agreement, label=label)

    def prevalence_index(self, label: Label = None) -> Estimate:
        """The share of agreed positives minus that of agreed negatives. Far from 0, it lowers kappa.

        Parameters
        ----------
        label : Label, optional
            The class that counts as positive, if not the table's own.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.prevalence_index().value, 3)
        0.05
        """
        return self._estimate(two_raters.prevalence_index, label=label)

    def bias_index(self, label: Label = None) -> Estimate:
        """The first rater's share of positives minus the second's. The first is the truth's side.

        Parameters
        ----------
        label : Label, optional
            The class that counts as positive, if not the table's own.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.bias_index().value, 3)
        -0.05
        """
        return self._estimate(two_raters.bias_index, label=label)

    def max_kappa(self) -> Estimate:
        """The largest unweighted kappa that the two raters' shares of the classes allow.

        Returns
        -------
        Estimate
            The value, with its interval and working.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.max_kappa().value, 3)
        0.9
        """
        return self._estimate(two_raters.max_kappa)

    def kappa_test(self, weights: AgreementWeighting | None = None) -> HypothesisTest:
        """The z test that kappa is 0. Its standard error is not one to build an interval on.

        Parameters
        ----------
        weights : {"linear", "quadratic", "unweighted"} or matrix, optional
            Partial credit for near misses. A matrix has the first rater (the truth) in rows, and holds
            agreement weights (1 on the diagonal) or penalties (0 on it).

        Returns
        -------
        HypothesisTest
            The statistic and its p-value.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.kappa_test().p_value, 3)
        0.002
        """
        return kappa_test(self.sample.table, weights)

    def mcnemar(self, method: Literal["exact", "chi-square", "corrected"] = "exact") -> HypothesisTest:
        """Does one rater grade higher? It counts the items on which each rater is the higher.

        Parameters
        ----------
        method : {"exact", "chi-square", "corrected"}, default "exact"
            The exact binomial test, or chi-square without or with the continuity correction.

        Returns
        -------
        HypothesisTest
            The statistic and its p-value.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.mcnemar().p_value, 3)
        1.0
        """
        return mcnemar_test(self.sample.table, method)

    def stuart_maxwell(self) -> HypothesisTest:
        """Do the raters use each class equally often?

        Returns
        -------
        HypothesisTest
            The statistic and its p-value.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.stuart_maxwell().p_value, 3)
        0.564
        """
        return stuart_maxwell_test(self.sample.table)

    def bowker(self) -> HypothesisTest:
        """Is each kind of disagreement as common as its mirror image?

        Returns
        -------
        HypothesisTest
            The statistic and its p-value.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.bowker().p_value, 3)
        0.564
        """
        return bowker_test(self.sample.table)

    def _estimate(self, metric: Metric, **options: Any) -> Estimate:
        return one_or_each(table_estimate, self.sample, metric, options, table_estimates_by_class)
