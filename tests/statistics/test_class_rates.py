"""The rates of many classes, worked out together."""

import json
import pickle

import numpy as np
import pytest
from scipy.stats import chi2
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff

RATES = ["precision", "recall", "specificity", "npv", "fpr", "fnr", "f1", "jaccard"]


def labelled(seed, classes=40, rows=1500):
    """Classes from a few rows to hundreds, some of them never predicted."""
    rng = np.random.default_rng(seed)
    truth = np.append(np.arange(classes), rng.geometric(0.15, rows).clip(max=classes) - 1)
    return truth, np.where(rng.random(len(truth)) < 0.7, truth, rng.integers(classes // 2, size=len(truth)))


@pytest.mark.parametrize("seed", range(3))
def test_recalls_have_the_limits_of_statsmodels_and_of_brown_cai_and_dasgupta(seed):
    truth, predicted = labelled(seed)
    recalls = ff.Confusion(truth, predicted).recall(average=None)
    np.testing.assert_allclose(recalls.value, metrics.recall_score(truth, predicted, average=None))
    for label, found in recalls.items():
        size, hits = (truth == label).sum(), ((truth == label) & (predicted == label)).sum()
        low, high = proportion_confint(hits, size, method="wilson")
        # Brown, Cai and DasGupta (2001), section 4.1.1.
        few = range(1, 3 if size <= 50 else 4)
        if hits in few:
            low = min(low, chi2.ppf(0.05, 2 * hits) / 2 / size)
        if size - hits in few:
            high = max(high, 1 - chi2.ppf(0.05, 2 * (size - hits)) / 2 / size)
        assert (found.low, found.high) == pytest.approx((low, high), abs=1e-12)


@pytest.mark.filterwarnings("ignore:Outside the stated classes")
@pytest.mark.parametrize("metric", RATES)
@pytest.mark.parametrize("labels", [None, range(30)], ids=["all classes", "predictions off the scale"])
def test_each_class_is_as_when_asked_for_alone(metric, labels):
    truth, predicted = labelled(5)
    if labels:
        truth, predicted = truth.clip(max=29), np.where(np.arange(len(truth)) % 97, predicted, 35)
    ask = getattr(ff.Confusion(truth, predicted, labels=labels and list(labels)), metric)
    for label, found in ask(average=None).items():
        alone = ask(label=label)
        assert found.record() == pytest.approx(alone.record(), nan_ok=True, abs=1e-12)
        assert found.explain() == alone.explain()
        for method in "classical", "bootstrap":
            both = [list(each.interval(0.9, method, resamples=50)) for each in (found, alone)]
            assert both[0] == pytest.approx(both[1], nan_ok=True, abs=1e-12)


def test_a_class_rate_can_be_stored():
    found = ff.Confusion(*labelled(0)).f1(average=None)[3]
    assert pickle.loads(pickle.dumps(found)).record() == found.record()


def test_json_by_group_has_every_class_and_its_note(tmp_path):
    truth, predicted = (np.tile(column, 2) for column in labelled(1, classes=25))
    confusion = ff.Confusion(truth, predicted, by=np.arange(len(truth)) * 2 // len(truth))
    ff.report(confusion).save(path := tmp_path / "report.json")
    saved = json.loads(path.read_text())
    recalls = [
        each["value"]
        for each in saved["estimates"]
        if (each["metric"], each["group"]) == ("recall", 1) and each["label"] is not None
    ]
    assert recalls == pytest.approx(metrics.recall_score(truth, predicted, average=None))
    assert sum("too rare in some groups" in note for note in saved["notes"]) == 1
