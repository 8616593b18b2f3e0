"""How the positives fall into clusters. That, and not their number, sets the width of an interval."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.encoding import distinct_and_places
from fourfold.counting.units import cluster_codes, has_clusters
from fourfold.errors import Note
from fourfold.formulas.arrays import Array
from fourfold.samples.base import BaseSample
from fourfold.samples.by_label import ByLabel
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.table_sample import TableSample
from fourfold.wording import counted, quoted

_FEW_CLUSTERS = 30
_DOMINANT_SHARE = 0.25
_MOST_NAMED = 15


class ClusteredPositives(NamedTuple):
    rows: int
    clusters: int
    largest: int
    """The most in one cluster."""

    @property
    def is_dominated(self) -> bool:
        return self.largest > 1 and self.largest >= _DOMINANT_SHARE * self.rows

    @property
    def is_concentrated(self) -> bool:
        return self.is_dominated or self.clusters < min(self.rows, _FEW_CLUSTERS)

    def __str__(self) -> str:
        most = f" ({self.largest:,} in one)" if self.is_dominated and self.clusters > 1 else ""
        return f"{self.rows:,} in {counted(self.clusters, 'cluster')}{most}"


def clustered_positives(sample: BaseSample, label: Label = None) -> ClusteredPositives | None:
    """Of one label or class, or else of the positive class. None without clusters or positives."""
    if isinstance(sample, ByLabel) and label is not None:
        used, is_positive = sample.rows.used, sample.known_positives(sample.number_of(label))
        rows = used.weights.rows if used.weights else None
        return _counted(cluster_codes(used.cluster), is_positive.nonzero()[0], rows)
    if isinstance(sample, ScoreSample) and has_clusters(sample.units):
        counts = sample.ranking.counts
        assert counts.membership is not None
        cell, cluster, weights = counts.membership
        return _counted(cluster_codes(cluster), (cell < len(counts.scores)).nonzero()[0], weights.rows)
    if isinstance(sample, TableSample):
        table = sample.table
        number = table.classes.numbers.get(sample.positive if label is None else label)
        if has_clusters(table.cluster) and number is not None and (clusters := table.layout.sample.clusters):
            return _counted(clusters.codes, table.entries_of_truth(number), table.weights.rows)
    return None


def _counted(clusters: Array | None, at: Array, rows: Array | None) -> ClusteredPositives | None:
    """`at` has the entries of the positives."""
    if clusters is None or not len(at):
        return None
    own = clusters.take(at)
    if own.max() > 32 * len(own):
        # One class of many must not cost a pass over every cluster.
        own = distinct_and_places(own)[1]
    sizes = np.bincount(own, None if rows is None else rows[at])
    return ClusteredPositives(int(sizes.sum()), int(np.count_nonzero(sizes)), int(sizes.max()))


def listed_positives(found: Mapping[str, ClusteredPositives]) -> str:
    """By name, which may be empty."""
    said = [f"{name}, {each}" if name else str(each) for name, each in found.items()]
    more = f"; and {len(said) - _MOST_NAMED:,} more" if len(said) > _MOST_NAMED else ""
    return "; ".join(said[:_MOST_NAMED]) + more


def cluster_notes(sample: BaseSample) -> Iterator[str]:
    found = {
        "" if label is None else quoted(label, len(str(label))): each
        for label in sample.labels_to_judge() or [None]
        if (each := clustered_positives(sample, label)) and each.is_concentrated
    }
    if found:
        yield Note(
            f"The positives lie in few clusters, or many in one: {listed_positives(found)}. They say less "
            "than their number suggests, so the intervals are wide.",
            "clustered-positives",
        )
