"""How the positives fall into clusters. The expected counts are those that the rows are built with."""

import numpy as np
import pytest

import fourfold as ff

# Of 37 positives, 26 are of one patient, and the other 11 of 8 more.
PATIENT = np.array([0] * 26 + [1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8] + list(range(9, 172)))
TRUTH = np.arange(200) < 37
SCORE = np.random.default_rng(0).random(200) / 2 + 0.3 * TRUTH
SPREAD = np.arange(200) >= 150


@pytest.mark.parametrize("design", [{}, {"sample_weight": 1 + np.arange(200) % 3}, {"strata": PATIENT % 2}])
@pytest.mark.parametrize(
    "build",
    [
        lambda **design: ff.Scores(TRUTH, SCORE, **design),
        lambda **design: ff.Confusion(TRUTH, SCORE > 0.4, **design),
        lambda **design: ff.Multilabel({"a": TRUTH, "b": SPREAD}, {"a": SCORE, "b": SCORE}, **design),
    ],
)
def test_one_note_counts_the_clusters_of_concentrated_positives(build, design):
    (note,) = [each for each in build(cluster=PATIENT, **design).summary().notes if "few clusters" in each]
    assert "37 in 9 clusters (26 in one)" in note
    assert "'b'" not in note
    assert not any("few clusters" in each for each in build(**design).summary().notes)


def test_a_paper_has_them_in_its_table():
    model = ff.Multilabel({"a": TRUTH, "b": SPREAD}, {"a": SCORE, "b": SCORE}, cluster=PATIENT)
    (table,) = ff.report(model, paper=True).to_dict()["paper"]["tables"]
    assert [row[table["header"].index("Clusters")] for row in table["rows"]] == ["9", "50"]
    assert "a, 37 in 9 clusters (26 in one)" in table["footnote"]


@pytest.mark.parametrize("apart", [1, 500])
def test_one_class_of_many_counts_only_its_own_true_rows(apart):
    patient = np.concatenate([PATIENT * apart, np.arange(200 * apart)])
    truth = np.concatenate([np.where(TRUTH, 0, 1), 1 + np.arange(200 * apart) % 2])
    summary = ff.Confusion(truth, np.roll(truth, 10), cluster=patient).summary()
    (note,) = [each for each in summary.notes if "few clusters" in each]
    assert "0, 37 in 9 clusters (26 in one)." in note
