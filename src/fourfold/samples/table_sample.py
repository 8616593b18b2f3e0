"""Labels against labels, counted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.combinations import Counts, count_combinations, merge
from fourfold.counting.encoding import Coded, encode, rows_among
from fourfold.counting.units import check_units, row_units, within_group
from fourfold.errors import InputError, warn
from fourfold.formulas.arrays import Array
from fourfold.inputs.audit import Audit, total_audit
from fourfold.inputs.classes import Stated, check_positives, negative_name
from fourfold.inputs.design import Design
from fourfold.inputs.labels import as_label
from fourfold.inputs.numbers import Weights, as_share
from fourfold.inputs.shapes import notes_on_cells
from fourfold.samples.base import BaseSample, joined_notes
from fourfold.samples.count_table import CountTable
from fourfold.samples.doubtful_labels import ignore_notes, label_warnings, refuse_doubtful_table
from fourfold.samples.findings import Finding
from fourfold.samples.folds import Folds
from fourfold.samples.gathering import gather_or_count
from fourfold.samples.grouping import Grouping, add_groupings, check_groupings
from fourfold.samples.repeats import RowPattern, row_pattern
from fourfold.samples.shared_rows import SharedRows
from fourfold.samples.tabulate import Negative, tabulate
from fourfold.wording import listing, quoted


class TableShare(NamedTuple):
    """One group's counts, and the rows of it that were left out before the counting."""

    counts: Counts
    left_out: Audit = Audit(0)

    @classmethod
    def added(cls, shares: Sequence["TableShare"]) -> "TableShare":
        return cls(merge([each.counts for each in shares]), total_audit(each.left_out for each in shares))


@dataclass(eq=False)
class TableSample(BaseSample):
    counts: Counts
    """Of the raw values. `table` has them in numbered classes."""
    stated: Stated
    oriented: bool = True
    """It is known which side is the truth."""
    threshold: Any = None
    """For a table of scores, where they were cut: a number or a grade."""
    left_out: Audit | None = None
    """Rows that were left out before the counting."""
    prevalence: float | None = None
    grouping: Grouping[TableShare] | None = None
    lower: bool = False
    """The scores at or below `threshold` were flagged."""
    unjudged: dict[Label, float] | None = None
    """The rows with no truth that `left_out` counts, by their prediction. None stands for any other."""
    notes: tuple[str, ...] = ()
    """What the reading called for."""
    folds: Folds[TableShare] | None = None
    row_pattern: RowPattern = None

    def __post_init__(self) -> None:
        self.table, audit = tabulate(self.counts, self.stated)
        self.audit: Audit = audit.joined(self.left_out) if self.left_out else audit
        self.table.prevalence, self.table.over = self.prevalence, self.stated.over

    @classmethod
    def read(
        cls, truth: Any, predicted: Any, stated: Stated, design: Design, split: str | None = None
    ) -> Self:
        notes = notes_on_cells(truth, design)
        columns, grouped, weights = gather_or_count(
            {"truth": truth, "predicted": predicted}, design, stated.ignore
        )
        if split is not None:
            finding = Finding.of(split, stated)
            (columns["truth"], notes), stated = finding.in_truth(columns["truth"]), finding.stated
            columns["predicted"] = finding.in_predictions(columns["predicted"])
        coded = [encode(columns["truth"], "truth"), encode(columns["predicted"], "predicted")]
        if cluster := row_units(columns):
            coded.append(cluster)
        counts, grouping = count_combinations([*coded, grouped.groups] if grouped else coded, weights), None
        if grouped:
            grouping = replace(grouped, groups=counts.columns.pop()).split(
                lambda cells: TableShare(counts.take(cells))
            )
            counts = count_combinations(*counts)
        sample = cls(counts, _each_class_apart(stated), grouping=grouping, notes=notes)
        sample.row_pattern = row_pattern(coded[0].codes, coded[1].codes, weights, cluster)

        def share_of(rows: Array) -> TableShare:
            return TableShare(
                count_combinations([each.take(rows) for each in coded], weights and weights.take(rows))
            )

        if "folds" in columns:
            sample.folds = columns["folds"].split(grouped, share_of)
        refuse_doubtful_table(sample.table, stated, sample.audit.rows_used)
        sample.audit.announce()
        for note in sample.warnings():
            warn(note)
        sample.check_groups()
        return sample.in_two_sides(stated) if stated.positives else sample

    @classmethod
    def of_grid(cls, grid: Array, names: tuple[Label, ...], stated: Stated, oriented: bool) -> Self:
        """From a square of counts, with the truth in rows."""
        if len(names) != len(grid):
            raise InputError(
                f"The table has {len(grid)} rows but {len(names)} class names: {listing(names)}. "
                "Give one for each."
            )
        if stated.labels is None:
            stated = stated._replace(labels=tuple(name for name in names if name not in stated.ignore))
        columns = [Coded(codes, names) for codes in grid.nonzero()]
        sample = cls(Counts(columns, Weights.of_rows(grid[grid > 0])), _each_class_apart(stated), oriented)
        sample.audit.announce()
        return sample.in_two_sides(stated) if stated.positives else sample

    def in_two_sides(self, stated: Stated) -> Self:
        """The positive classes as one, against all the others. A value off the scale stays wrong."""
        if self.labels:
            check_positives(stated.positives, self.labels)
        negative = negative_name(stated.positives)
        sides = dict.fromkeys(self.labels, negative) | dict.fromkeys(stated.positives, stated.positive)

        def merged(counts: Counts) -> Counts:
            def side(column: Coded, kept: frozenset[Label]) -> Coded:
                labels = map(as_label, column.values)
                return Coded(
                    column.codes, [each if each in kept else sides.get(each, each) for each in labels]
                )

            truth, predicted, *units = counts.columns
            columns = [side(truth, stated.ignore), side(predicted, frozenset()), *units]
            return counts._replace(columns=columns)

        note = (
            f"The classes {listing(stated.positives)} count as one positive class, in the truth and in the "
            "predictions, and all others as one negative class."
        )
        return replace(
            self,
            counts=merged(self.counts),
            stated=Stated((negative, stated.positive), False, stated.positive, stated.ignore),
            grouping=self.grouping
            and self.grouping.map(lambda share: share._replace(counts=merged(share.counts))),
            folds=self.folds and self.folds.map(lambda share: share._replace(counts=merged(share.counts))),
            notes=(*self.notes, note),
        )

    def rows_without_truth(self) -> Counter[Label]:
        """By their prediction."""
        found: Counter[Any] = Counter(self.unjudged or {})
        truth, predicted = self.counts.columns[:2]
        index = np.flatnonzero(rows_among(truth, {None}))
        for code, rows in enumerate(np.bincount(predicted.codes[index], self.counts.weights.rows[index])):
            if rows and (label := as_label(predicted.values[code])) is not None:
                found[label] += rows
        return found

    def warnings(self) -> list[str]:
        """What is so likely a mistake that it is said even if no summary is read."""
        notes, ignore = label_warnings(self.table), self.stated.ignore
        if len(ignore) > 1 or (ignore and not self.audit.ignored):
            notes += ignore_notes(self.counts, self.stated)[0]
        return notes

    @property
    def labels(self) -> list[Label]:
        return list(self.table.classes.labels)

    @property
    def positive(self) -> Label:
        return self.table.classes.positive

    def oriented_table(self, need: str) -> CountTable:
        if not self.oriented:
            raise InputError(
                f"{need} depends on which side of the table is the truth. "
                "Set `rows=` to 'truth' or 'predicted'."
            )
        return self.table

    def positive_number(self, need: str, other_ways: str = "") -> int:
        if self.positive is None:
            example = f", like {quoted(self.labels[-1])}" if self.labels else ""
            raise InputError(
                f"{need} needs a positive class, and nothing says which of {listing(self.labels)} it is. "
                f"Name it with `positive=`{example}.{other_ways}"
            )
        return self.table.positive

    def cell(self, name: str) -> float:
        """The positive class's "tp", "fp", "fn" or "tn"."""
        table = self.oriented_table(name)
        count = float(getattr(table.shown.tally, name)[self.positive_number(name)])
        return count if table.weights.sampled or table.prevalence else int(count)

    def at_prevalence(self, prevalence: float) -> Self:
        table = self.oriented_table("at_prevalence")
        self.positive_number("at_prevalence")
        if len(self.labels) != 2:
            raise InputError(
                f"`prevalence=` needs two classes, and there are {listing(self.labels)}. "
                "State the two in `labels=`."
            )
        if not table.cells.tally.actual.all():
            raise InputError("`prevalence=` needs both classes in the truth, to know the rates of each.")
        moved = replace(self, prevalence=as_share(prevalence, "prevalence"))
        moved.table = table.at_prevalence(moved.prevalence)
        return moved

    def member(self, share: TableShare) -> Self:
        classes, columns = self.table.classes, share.counts.columns

        def named(column: Coded) -> Coded:
            if isinstance(column.values, range) or not any(isinstance(v, Negative) for v in column.values):
                return column
            negative = classes.labels[1 - self.table.positive]
            return column._replace(values=[negative if isinstance(v, Negative) else v for v in column.values])

        counts = share.counts._replace(columns=[*map(named, columns[:2]), *map(within_group, columns[2:])])
        stated = Stated(
            classes.labels, classes.ordered, classes.positive, self.stated.ignore, over=self.stated.over
        )
        return replace(
            self,
            counts=counts,
            stated=stated,
            left_out=share.left_out,
            row_pattern=None,
            grouping=None,
            unjudged=None,
            folds=None,
        )

    def in_the_truth(self) -> frozenset[Label]:
        return frozenset(self.table.classes.labels[number] for number in np.unique(self.table.cells.truth))

    def labels_to_judge(self) -> list[Label]:
        if self.stated.over is not None:
            return list(self.stated.over)
        if self.positive is not None:
            return []
        sizes = zip(self.labels, self.table.row_tally.actual, strict=False)
        return [label for label, rows in sizes if rows or self.table.classes.stated]

    def scarcest(self, label: Label) -> float:
        classes = self.table.classes
        if label is None and len(classes.labels) > 2:
            return self.n
        rows = float(self.table.row_tally.actual[0 if label is None else classes.numbers[label]])
        return min(rows, self.n - rows)

    def independent_class_rows(self) -> tuple[float, ...]:
        return () if self.table.cluster else tuple(sorted(filter(None, self.table.row_tally.actual)))

    def may_wait_for(self, other: Self) -> bool:
        refuse_moved_batches(self.prevalence, other.prevalence)
        check_units(self.table.cluster, other.table.cluster)
        check_groupings(self.grouping, other.grouping)
        return self.stated.joined(other.stated) == self.stated and self.stated.labels == other.stated.labels

    @classmethod
    def sum_of(cls, batches: Sequence[Self]) -> Self:
        thresholds = {(each.threshold, each.lower) for each in batches}
        total = cls(
            merge([each.counts for each in batches]),
            reduce(Stated.joined, (each.stated for each in batches)),
            all(each.oriented for each in batches),
            batches[0].threshold if len(thresholds) == 1 else None,
            total_audit(each.left_out for each in batches if each.left_out),
            grouping=add_groupings([each.grouping for each in batches], TableShare.added),
            lower=all(each.lower for each in batches),
            unjudged=added_rows(each.unjudged for each in batches),
            notes=joined_notes(batches),
            row_pattern=batches[0].row_pattern,
        )
        # The tables of scores had their labels settled, and have a name of their own for the negatives.
        if thresholds == {(None, False)}:
            refuse_doubtful_table(total.table, total.stated, total.n)
        return total

    @property
    def cells_held(self) -> int:
        return len(self.counts.weights.rows)


def _each_class_apart(stated: Stated) -> Stated:
    return stated._replace(positive=None, positives=()) if stated.positives else stated


def unjudged_calls(positive: Label, flagged: Array, weights: Weights | None) -> dict[Label, float]:
    """For `TableSample.unjudged`."""
    passed, called = np.bincount(flagged, None if weights is None else weights.rows, 2).tolist()
    return {positive: called, None: passed}


def added_rows(parts: Iterable[dict[Label, float] | None]) -> dict[Label, float] | None:
    total: Counter[Any] = Counter()
    for part in parts:
        total.update(part or {})
    return dict(total) or None


def refuse_moved_batches(*prevalences: float | None) -> None:
    if any(each is not None for each in prevalences):
        raise InputError("Add the batches first, then call at_prevalence on the sum.")


def counted_rows(columns: list[Coded], weights: Weights | None, cluster: Coded | None) -> Counts:
    """The counts of a truth and a prediction, kept apart by cluster if there are any."""
    return count_combinations([*columns, cluster] if cluster else columns, weights)


def hits_table(hits: Array, rows: SharedRows) -> TableSample:
    """Every row is a positive, and a hit is one that was found."""
    columns = [Coded(np.ones(len(hits), np.uint8), (0, 1)), Coded(hits.view(np.uint8), (0, 1))]
    return TableSample(counted_rows(columns, rows.weights, rows.cluster), Stated((0, 1), False, 1))
