"""The default limits of every metric under each design, pinned so that no constant changes unnoticed.

They are fourfold's own output: test_formulas.py checks the methods. After a deliberate change, or to add a
metric, rewrite them with `PYTHONPATH=tests python tests/intervals/test_default_limits.py`.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from every_metric import CALLS, CLUSTER, ROWS, SCORE, SITE, TRUTH, WEIGHT
from pytest import approx

import fourfold as ff

FILE = Path(__file__).parent.parent / "data" / "default_limits.json"
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": WEIGHT},
    "weights by class": {"sample_weight": np.where(TRUTH == 1, 1.0, 8.0) * (1 + WEIGHT / 2)},
    "clusters": {"cluster": CLUSTER},
    "few clusters": {"cluster": np.where(CLUSTER < 18, 0, CLUSTER // 3)},
    "strata": {"strata": SCORE > 0.6, "sample_weight": np.where(SCORE > 0.6, 1.0, 5.0)},
    "strata and clusters": {"strata": CLUSTER % 2, "cluster": CLUSTER},
}
rng = np.random.default_rng(1)
POSITIVE, NOISE = TRUTH == 1, rng.normal(size=(ROWS, 4))
SIMILAR = (SCORE + 0.03 * NOISE[:, 0]).clip(0.01, 0.99)
MEASURED = 3 * NOISE[:, :1] + NOISE[:, 1:] + [0, 0.3, 0.5]
GRADES = np.digitize(MEASURED, [-3, -2, -1, 0, 1, 2, 3])


def compared(metric, **options):
    return lambda **design: ff.compare(POSITIVE, SCORE, SIMILAR, metric, **options, **design)


def independent(metric, lead=0):
    def difference(**design):
        first = ff.Scores(POSITIVE, SCORE + lead * POSITIVE, **design)
        second = ff.Scores(POSITIVE[:60], (SIMILAR + lead * POSITIVE)[:60])
        return ff.compare_independent(getattr(first, metric)(), getattr(second, metric)())

    return difference


def flawless(metric):
    return lambda **design: getattr(ff.Confusion(POSITIVE, POSITIVE, **design), metric)()


def moved(**design):
    return ff.Scores(POSITIVE, SCORE, **design).at_prevalence(0.05)


def of_call(call, **design):
    return call.estimate(call.build(**design))


ESTIMATES = {repr(call): partial(of_call, call) for call in CALLS} | {
    **{f"difference in {name}": compared(name) for name in ("auc", "average_precision", "brier")},
    "difference in partial_auc": compared("partial_auc", specificity=(0.8, 1)),
    **{f"difference in {name}": compared(name, threshold=0.5) for name in ("f1", "accuracy")},
    **{f"flawless {name}": flawless(name) for name in ("recall", "kappa", "lr_positive", "odds_ratio")},
    "one miss": lambda **design: ff.Confusion(POSITIVE, POSITIVE ^ (SCORE[1] == SCORE), **design).accuracy(),
    "auc near 1": lambda **design: ff.Scores(POSITIVE, SCORE + 0.55 * POSITIVE, **design).auc(),
    **{f"independent {name}": independent(name) for name in ("auc", "average_precision", "brier")},
    "independent auc near 1": independent("auc", lead=0.35),
    "gap": lambda **design: ff.Scores(POSITIVE, SCORE, by=SITE, **design).groups.brier().gap,
    "moved average precision": lambda **design: moved(**design).average_precision(),
    "moved precision": lambda **design: moved(**design).at(0.5).precision(),
    "moved f1": lambda **design: moved(**design).at(0.5).f1(),
    "alpha of measurements": lambda **design: ff.Ratings(MEASURED, **design).alpha("interval"),
    "icc of eight grades": lambda **design: ff.Ratings(GRADES, **design).icc("1,1"),
    "icc of measurements": lambda **design: ff.Ratings(MEASURED, **design).icc("2,1"),
    "icc of their mean": lambda **design: ff.Ratings(MEASURED, **design).icc("3,k"),
}
MANY = np.arange(ROWS) % 7
GAPPED = np.where(NOISE[:, :3] > 0.6, np.nan, MANY[:, None])
# Each lies close to a point where a rule changes.
EDGES = {
    "three clusters": lambda: ff.Scores(POSITIVE, SCORE, cluster=np.arange(ROWS) % 3).brier(),
    "four clusters": lambda: ff.Scores(POSITIVE, SCORE, cluster=np.arange(ROWS) % 4).brier(),
    "classes barely sampled apart": lambda: ff.Confusion(
        POSITIVE, SCORE > 0.5, sample_weight=WEIGHT + 0.7 * ~POSITIVE
    ).recall(),
    "a range of a row and a half": lambda: ff.Scores(POSITIVE, SCORE).partial_auc(specificity=(0.983, 1)),
    "classes of three rows": lambda: ff.Confusion(np.arange(60) // 3, np.arange(1, 61) // 3).f1(
        average="macro"
    ),
    "a weighted slope": lambda: ff.Scores(
        POSITIVE, SCORE, sample_weight=WEIGHT, count=np.full(ROWS, 7)
    ).calibration_slope(),
    "seven classes": lambda: ff.Ratings(np.column_stack([MANY, MANY % 6])[:30]).alpha("ordinal"),
    "raters with gaps": lambda: ff.Ratings(np.sign(GAPPED[:40])).light(),
}


def found(name):
    """By design: the limits, the method, and whether it is approximate."""
    if name in EDGES:
        intervals = {"own": EDGES[name]().interval()}
    else:
        intervals = {kind: ESTIMATES[name](**design).interval() for kind, design in DESIGNS.items()}
    return {
        kind: [*(float(f"{limit:.7g}") for limit in each), str(each.method), each.approximate]
        for kind, each in intervals.items()
    }


@pytest.fixture(scope="module")
def pinned():
    return json.loads(FILE.read_text())


@pytest.mark.parametrize("name", ESTIMATES | EDGES)
def test_the_default_limits_have_not_moved(name, pinned):
    for kind, each in found(name).items():
        assert each[:2] == approx(pinned[name][kind][:2], rel=1e-5, abs=1e-9, nan_ok=True), kind
        assert each[2:] == pinned[name][kind][2:], kind


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}: {json.dumps(found(name))}" for name in ESTIMATES | EDGES)
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
