"""One set of bootstrap resamples for all the statistics of a ranking. Each would draw the same ones."""

from collections.abc import Iterable
from functools import partial
from math import isfinite

import numpy as np

from fourfold.blocks import in_parallel, while_making_next
from fourfold.formulas.arrays import Array
from fourfold.intervals.interval import IntervalSpec
from fourfold.intervals.resampling import bootstrap_draws
from fourfold.intervals.sample import Sample
from fourfold.intervals.statistic import Statistic
from fourfold.statistics.ranking_statistics import RankingStatistic


def resample_together(statistics: Iterable[Statistic], spec: IntervalSpec) -> None:
    if spec.method != "bootstrap":
        return
    by_sample: dict[Sample, list[RankingStatistic]] = {}
    for each in dict.fromkeys(statistics):
        if isinstance(each, RankingStatistic) and each.draws_its_sample and isfinite(each.value):
            by_sample.setdefault(each.sample, []).append(each)
    for sample, members in by_sample.items():
        batches = while_making_next(partial(_at, members), bootstrap_draws(sample, spec))
        for each, values in zip(members, zip(*batches, strict=True), strict=True):
            each.resampled[spec] = np.concatenate(values)


def _at(statistics: list[RankingStatistic], draws: Array) -> list[Array]:
    return in_parallel(lambda each: each.at(draws), statistics, least=2)
