"""Each row's sampling unit: its cluster, its stratum, or both. The one column follows the rows everywhere."""

from typing import Any, NamedTuple, TypeVar

import numpy as np

from fourfold.counting.encoding import Coded, distinct_and_places
from fourfold.counting.ids import encode_ids
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.columns import Column
from fourfold.inputs.numbers import Weights
from fourfold.intervals.sample import Clusters, Sample, Strata

Units = TypeVar("Units", Coded, Coded | None)


class Unit(NamedTuple):
    """Where there are no strata, a unit is just its cluster's id."""

    stratum: str
    cluster: str | None = None


class UnitOfGroup(Unit):
    """A group gets a random share of each stratum, so there the strata's sizes are not fixed."""


def row_units(columns: dict[str, Column]) -> Coded | None:
    """From the columns `cluster` and `strata`, or None if there is neither."""
    cluster = encode_ids(columns["cluster"], "`cluster=`") if "cluster" in columns else None
    if "strata" not in columns:
        return cluster
    strata = encode_ids(columns["strata"], "`strata=`")
    if cluster is None:
        return Coded(strata.codes, [Unit(stratum) for stratum in strata.values])
    width = len(cluster.values)
    pairs, codes = distinct_and_places(strata.codes.astype(np.intp) * width + cluster.codes)
    return Coded(
        codes, [Unit(strata.values[pair // width], cluster.values[pair % width]) for pair in pairs.tolist()]
    )


def has_strata(units: Coded | None) -> bool:
    return units is not None and len(units.values) > 0 and isinstance(units.values[0], Unit)


def has_clusters(units: Coded | None) -> bool:
    return units is not None and (not has_strata(units) or units.values[0].cluster is not None)


def check_units(mine: Coded | None, theirs: Coded | None) -> None:
    """Two batches must have been sampled in the same way."""
    for argument, has in (("cluster", has_clusters), ("strata", has_strata)):
        if has(mine) != has(theirs):
            raise InputError(f"Only one of the batches has `{argument}=`. Give it for both or for neither.")


def within_group(units: Units) -> Units:
    """The units of one group of `by=`."""
    if units is None or not has_strata(units):
        return units
    return units._replace(values=[UnitOfGroup(*unit) for unit in units.values])


def cluster_codes(units: Coded | None) -> Array | None:
    if units is None or not has_clusters(units):
        return None
    if not has_strata(units):
        return units.codes
    return np.asarray(_numbered([unit.cluster for unit in units.values])[units.codes])


def sample_of(cells: Weights, units: Coded | None, cell: Array, weights: Weights) -> Sample:
    """`units`, `cell` and `weights` have one entry for each row, or for each unit's rows in one cell."""
    codes, strata = cluster_codes(units), None
    if units is not None and has_strata(units):
        stratum = _numbered([unit.stratum for unit in units.values])[units.codes]
        fixed = not isinstance(units.values[0], UnitOfGroup)
        strata = Strata(stratum, cell, weights.totals, weights.squares, weights.rows, fixed)
    clusters = None if codes is None else Clusters(codes, cell, weights.totals)
    return Sample(cells.totals, cells.squares, clusters=clusters, design_strata=strata)


def _numbered(ids: list[Any]) -> Array:
    numbers = {name: number for number, name in enumerate(sorted(set(ids)))}
    return np.array([numbers[name] for name in ids])
