"""Many batches must add up to the object of all their rows, without a pass over the sum at each step."""

import pickle
from copy import copy
from functools import partial

import numpy as np
import pytest

import fourfold as ff
from fourfold.samples import adding

ROWS, SIZE = 1500, 5
RNG = np.random.default_rng(5)
TRUTH = np.sort(RNG.integers(2, size=ROWS))  # Nearly every batch holds one class.
SCORE = RNG.normal(TRUTH)
CALL, GROUP, WEIGHT = (SCORE > 0.5) * 1, RNG.integers(3, size=ROWS), RNG.random(ROWS)
GRID = RNG.dirichlet([1, 1, 1], ROWS)
RATED = np.where(RNG.random((ROWS, 3)) < 0.7, GROUP[:, None], 0)
WORDS, IDS = np.array(["well", "ill"])[TRUTH], np.arange(ROWS)

# Each is how to build the object of some rows, and what to ask it.
KINDS = {
    "confusion": (lambda at: ff.Confusion(TRUTH[at], CALL[at]), lambda c: c.kappa()),
    "clusters": (lambda at: ff.Confusion(TRUTH[at], CALL[at], cluster=IDS[at] % 97), lambda c: c.kappa()),
    "confusion by": (lambda at: ff.Confusion(TRUTH[at], CALL[at], by=GROUP[at]), lambda c: c.groups[2].mcc()),
    "scores": (lambda at: ff.Scores(WORDS[at], SCORE[at], positive="ill"), lambda s: s.auc()),
    "tied": (lambda at: ff.Scores(TRUTH[at], SCORE[at].round(1)), lambda s: s.average_precision()),
    "weights": (lambda at: ff.Scores(TRUTH[at], SCORE[at], sample_weight=WEIGHT[at]), lambda s: s.auc()),
    "scores by": (lambda at: ff.Scores(TRUTH[at], SCORE[at], by=GROUP[at]), lambda s: s.groups[1].auc()),
    "multiclass": (lambda at: ff.Multiclass(GROUP[at], GRID[at], by=TRUTH[at]), lambda m: m.groups[1].auc()),
    "multilabel": (lambda at: ff.Multilabel(RATED[at] > 0, GRID[at]), lambda m: m.auc()),
    "ratings": (lambda at: ff.Ratings(RATED[at]), lambda r: r.fleiss()),
    "items": (lambda at: ff.Ratings(RATED[at], item=IDS[at]), lambda r: r.conger()),
}


def batches_of(kind):
    return [KINDS[kind][0](slice(start, start + SIZE)) for start in range(0, ROWS, SIZE)]


def figures(kind, judged):
    estimate = KINDS[kind][1](judged)
    return estimate.value, estimate.se, judged.n


@pytest.mark.parametrize("kind", KINDS)
def test_a_sum_is_the_whole(kind):
    batches, expected = batches_of(kind), pytest.approx(figures(kind, KINDS[kind][0](slice(None))))
    half = sum(batches[:170])
    total = sum(batches[170:], half)
    assert figures(kind, pickle.loads(pickle.dumps(total))) == expected
    assert figures(kind, copy(total)) == expected
    assert figures(kind, half + sum(batches[170:])) == expected
    assert (half.n, batches[0].n) == (170 * SIZE, SIZE)
    assert figures(kind, sum(batches[170:], half)) == expected


@pytest.mark.parametrize(
    ("kind", "side"),
    [("scores", "left"), *((kind, "right") for kind in ("scores", "clusters", "multilabel", "ratings"))],
)
def test_rows_are_merged_only_a_few_times(kind, side, monkeypatch):
    total, *batches = batches_of(kind)
    merged, sum_of, each = [], type(total.sample).sum_of, total.sample.cells_held
    monkeypatch.setattr(adding, "_TIER", 8)
    monkeypatch.setattr(
        type(total.sample),
        "sum_of",
        staticmethod(lambda parts: merged.append(sum(p.cells_held for p in parts)) or sum_of(parts)),
    )
    for batch in batches:
        total = total + batch if side == "right" else batch + total
        assert len(total._held.waiting) < 8 * 4
    assert total.n == ROWS
    # Merging at every step would pass over each row 150 times.
    assert sum(merged) < 6 * each * ROWS / SIZE


@pytest.mark.filterwarnings("ignore:Every batch has the same")
def test_tied_and_binned_scores_stay_small():
    for score, options in ((SCORE.round(1), {}), (np.exp(SCORE / 100) / 3, {"resolution": 0.01})):
        batch = ff.Scores(TRUTH, score, **options)
        total = sum([batch] * 2000)
        assert total.auc().value == pytest.approx(batch.auc().value)
        assert len(pickle.dumps(total)) < 20_000


def test_a_batch_that_does_not_fit_is_refused_by_the_plus():
    total = sum(batches_of("scores")[:10])
    with pytest.raises(ff.InputError, match="different positive"):
        total + ff.Scores(WORDS, SCORE, positive="well")
    with pytest.raises(ff.InputError, match="`by=`"):
        total + ff.Scores(WORDS, SCORE, positive="ill", by=GROUP)
    with pytest.raises(ff.InputError, match="outside the stated classes"):
        sum(batches_of("confusion")[:10]) + ff.Confusion([2], [2], labels=[2, 3])
    with pytest.raises(TypeError):
        total + ff.Confusion(TRUTH, CALL)


def seeded(kind, truth, score, seed, **design):
    """One test set, judged by a model that was trained again."""
    noisy = (score + np.random.default_rng(seed).normal(scale=0.01, size=len(score))).clip(0, 1)
    return {
        "scores": lambda: ff.Scores(truth, noisy, **design),
        "calls": lambda: ff.Confusion(truth, noisy > 0.5, **design),
        "cut scores": lambda: ff.Scores(truth, noisy, **design).at(0.5),
        "labels": lambda: ff.Multilabel({"a": truth, "b": 1 - truth}, {"a": noisy, "b": -noisy}, **design),
        "classes": lambda: ff.Multiclass(truth, np.c_[1 - noisy, noisy], labels=[0, 1], **design),
    }[kind]()


@pytest.mark.parametrize("kind", ["scores", "calls", "cut scores", "labels", "classes"])
@pytest.mark.parametrize("order", [np.arange(300), RNG.permutation(300)], ids=["sorted", "mixed"])
def test_one_test_set_under_several_seeds_is_refused_and_its_ids_keep_the_interval_wide(kind, order):
    truth, score = ff.simulate(prevalence=0.3, separation=1.5, n=300)
    run = partial(seeded, kind, truth[order], score[order])

    def width(judged):
        options = {"average": "macro"} if kind in ("labels", "classes") else {}
        estimate = judged.accuracy() if isinstance(judged, ff.Confusion) else judged.auc(**options)
        return estimate.high - estimate.low

    for design in ({}, {"sample_weight": 1 + np.arange(300) % 3}, {"strata": np.arange(300) % 2}):
        with pytest.raises(ff.InputError, match=r"several seeds.*`cluster=`"):
            run(0, **design) + pickle.loads(pickle.dumps(run(1, **design)))
    with_ids = sum(run(seed, cluster=range(300)) for seed in range(5))
    assert width(with_ids) == pytest.approx(width(run(0)), rel=0.1)


@pytest.mark.parametrize("kind", ["scores", "calls"])
def test_a_second_pass_over_the_same_batches_is_refused(kind):
    truth, score = np.random.default_rng(0).random((2, 6400)) < 0.4
    batches = [seeded(kind, truth[at : at + 64], score[at : at + 64], 0) for at in range(0, 6400, 64)]
    total = sum(batches)
    assert total.n == 6400
    with pytest.raises(ff.InputError, match="several seeds"):
        total + seeded(kind, truth[:64], score[:64], 1)


@pytest.mark.parametrize("kind", ["scores", "calls", "labels"])
def test_new_cases_with_the_same_sorted_truth_add_with_a_warning(kind):
    truth, noises = np.arange(300) < 90, np.random.default_rng(0).random((40, 300))
    with pytest.warns(ff.DataWarning, match="several seeds"):
        assert sum(seeded(kind, truth, 0.3 * truth + 0.6 * noise, 0) for noise in noises).n == 12_000


@pytest.mark.parametrize("kind", ["scores", "calls"])
def test_groups_and_small_batches_are_not_taken_for_repeats(kind):
    truth, score = ff.simulate(prevalence=0.5, n=300)
    groups = seeded(kind, truth, score, 0, by=np.arange(300) % 2).groups
    assert (groups[0] + groups[1]).n == 300
    assert sum(seeded(kind, truth[:30], score[:30], seed) for seed in range(2)).n == 60


def test_images_with_an_empty_mask_are_not_taken_for_repeats():
    shading = np.sin(np.arange(900)) / 10 + 0.2
    first, second = (ff.Scores(np.zeros(900, int), shading * each) for each in (1, 0.9))
    assert (first + second).n == 1800
