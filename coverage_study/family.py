"""A family of metrics, and the measuring of its coverage in one setting."""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import asdict

import numpy as np

import fourfold as ff
from coverage_study import designs
from coverage_study.settings import Setting

METHODS = {"default": None, "classical": "classical", "bootstrap": "bootstrap"}
# The bootstrap is only there for comparison, and costs more than all the rest.
BOOTSTRAP_EVERY = 5
BOOTSTRAP_RESAMPLES = 199


class Family:
    name: str

    def settings(self, draw: int) -> Iterable[Setting]:
        raise NotImplementedError

    def judge(self, setting: Setting, rows: designs.Rows, rng: np.random.Generator):
        """The fourfold object for these rows."""
        raise NotImplementedError

    def estimates(self, setting: Setting, judged) -> dict[str, ff.Estimate]:
        raise NotImplementedError

    def truths(self, setting: Setting) -> dict[str, float]:
        judged = self.judge(setting, designs.population(setting), setting.generator("population"))
        return {name: estimate.value for name, estimate in self.estimates(setting, judged).items()}

    def sample(self, setting: Setting, rng: np.random.Generator) -> tuple[Hashable, object]:
        """A judged sample, and a key if the same one may well come up again."""
        return None, self.judge(setting, designs.sample(setting, rng), rng)

    def measure(self, setting: Setting, samples: int, methods: Iterable[str] = METHODS) -> list[dict]:
        """One record a metric. A sample on which it is undefined has no interval, and is not counted."""
        rng, known, found = setting.generator("samples"), {}, defaultdict(lambda: defaultdict(list))
        with warnings.catch_warnings(action="ignore", category=ff.DataWarning):
            truths = self.truths(setting)
            for number in range(samples):
                key, judged = self.sample(setting, rng)
                estimates = None
                for method in methods:
                    if method == "bootstrap" and number % BOOTSTRAP_EVERY:
                        continue
                    if key is None or (key, method) not in known:
                        estimates = estimates or self.estimates(setting, judged)
                        known[key, method] = _intervals(estimates, method)
                    for metric, interval in known[key, method].items():
                        found[metric][method].append(interval)
        return [
            asdict(setting) | _record(metric, truths[metric], intervals)
            for metric, intervals in found.items()
        ]


def _intervals(estimates: dict[str, ff.Estimate], method: str) -> dict:
    options = {"resamples": BOOTSTRAP_RESAMPLES} if method == "bootstrap" else {}
    return {
        metric: estimate.interval(method=METHODS[method], **options)
        for metric, estimate in estimates.items()
        if not estimate.undefined
    }


@np.errstate(invalid="ignore", divide="ignore")
def _record(metric: str, truth: float, intervals: dict[str, list]) -> dict:
    defaults = intervals["default"]
    record = {"metric": metric, "truth": float(f"{truth:.4g}"), "samples": len(defaults)}
    limits = {method: np.array([tuple(each) for each in found]).T for method, found in intervals.items()}
    for method, (low, high) in limits.items():
        record[method] = _percent((low <= truth) & (truth <= high))
    record["too_high"] = _percent(limits["default"][0] > truth)
    if "classical" in limits:
        ratios = np.subtract(*limits["default"]) / np.subtract(*limits["classical"])
        record["width"] = round(float(np.median(np.nan_to_num(abs(ratios), nan=1.0, posinf=1e9))), 3)
    record["approximate"] = _percent([each.approximate for each in defaults])
    if truth == 0 and defaults[0].p_value is not None:
        record["rejects"] = _percent([each.p_value < 0.05 for each in defaults])
        if "classical" in intervals:
            record["classical_rejects"] = _percent([each.p_value < 0.05 for each in intervals["classical"]])
    return record


def _percent(events) -> float:
    return round(100 * float(np.mean(events)), 2)
