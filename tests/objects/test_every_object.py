"""Checks that run over every classifier object and every declared metric, so that a new one is caught too."""

import inspect
import re
from math import sqrt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import fourfold as ff
from fourfold.formulas.metric import catalogue

TRUTH, SCORE = ff.simulate(prevalence=0.3, separation=1.5, n=200, seed=3)
OTHER = np.roll(TRUTH, 20)
OBJECTS = {
    "Confusion": lambda y, s, **given: ff.Confusion(y, np.greater(s, 0.5), **given),
    "Scores": lambda y, s, **given: ff.Scores(y, s, **given),
    "Multiclass": lambda y, s, **given: ff.Multiclass(y, np.c_[1 - np.array(s), s], **given),
    "Multilabel": lambda y, s, **given: ff.Multilabel({"a": y, "b": y}, {"a": s, "b": s}, **given),
}
every_object = pytest.mark.parametrize("name", OBJECTS)
NEEDED = {"beta": 2, "threshold": 0.3, "k": 1, "fn": 5, "fp": 1}
OF_TABLES = catalogue("class", "table", "agreement", "two-raters")
OF_SCORES = catalogue("ranking", "scores")
OF_MANY = catalogue("many")


def needed(method):
    parameters = inspect.signature(method).parameters
    return {name: NEEDED[name] for name in NEEDED if name in parameters}


def ask(judged, metric, **options):
    like = next(kind for kind in (ff.Scores, ff.Confusion, type(judged)) if hasattr(kind, metric.name))
    method = getattr(judged, metric.name)
    return method(
        **needed(getattr(like, metric.name) if isinstance(judged, ff.Multilabel) else method), **options
    )


def every_estimate(judged):
    return [ask(judged, metric) for metric in OF_TABLES + OF_SCORES + OF_MANY if hasattr(judged, metric.name)]


def figures(judged):
    return [(each.value, each.low, each.high, each.n) for each in judged.summary().estimates]


def assert_same(one, other):
    assert np.array(figures(one)) == approx(np.array(figures(other)), nan_ok=True)


def requirement(metric):
    kind = next(kind for kind in (ff.Confusion, ff.Scores) if hasattr(kind, metric.name))
    inside = ", ".join(f"{name}={value}" for name, value in needed(getattr(kind, metric.name)).items())
    return f"{metric.name}({inside})>=0.01"


@pytest.mark.parametrize("metric", OF_TABLES + OF_SCORES, ids=str)
def test_a_documented_metric_works_wherever_the_manual_says(metric):
    scores, labels = (
        ff.Scores(TRUTH, SCORE),
        ff.Multilabel({"a": TRUTH, "b": OTHER}, {"a": SCORE, "b": SCORE}),
    )
    one, many = (scores, labels) if metric in OF_SCORES else (scores.at(0.3), labels.at(0.3))
    value = ask(one, metric).value
    assert ask(many, metric, label="a").value == approx(value)
    for average in ("macro", "micro", "weighted"):
        mean = ask(many, metric, average=average)
        assert mean.low <= mean.value <= mean.high
    for judged in (scores, labels):
        assert ff.require(judged, requirement(metric), threshold=0.3).checks[0].estimate.value == approx(
            value
        )
    options = needed(getattr(one, metric.name)) | ({} if metric in OF_SCORES else {"threshold": 0.3})
    difference = ff.compare(TRUTH, SCORE, SCORE**2, metric.name, **options)
    assert difference.first.value == approx(value) and difference.low <= difference.value <= difference.high


@pytest.mark.parametrize("metric", OF_TABLES + OF_SCORES, ids=str)
def test_a_requirement_is_judged_at_the_prevalence_or_refused(metric):
    """The reference is the same rows, weighted to that prevalence."""
    weighted = ff.Scores(TRUTH, SCORE, sample_weight=np.where(TRUTH, 0.02 / 0.3, 0.98 / 0.7))
    expected = ask(weighted if metric in OF_SCORES else weighted.at(0.3), metric).value
    try:
        gate = ff.require(ff.Scores(TRUTH, SCORE), requirement(metric), threshold=0.3, prevalence=0.02)
    except ff.InputError as error:
        assert "cannot be judged at another prevalence" in str(error) and not hasattr(
            ff.Confusion, metric.name
        )
    else:
        assert gate.checks[0].estimate.value == approx(expected)


def test_net_benefit_is_compared_at_one_threshold():
    scores = ff.Scores(TRUTH, SCORE)
    with pytest.raises(ff.InputError, match="different thresholds"):
        ff.compare(TRUTH, SCORE, SCORE**2, "net_benefit", threshold=[0.1, 0.3])
    with pytest.raises(ff.InputError, match="different thresholds"):
        ff.compare_independent(scores.net_benefit(0.1), scores.net_benefit(0.3))


def arithmetic(side, known):
    """The value of one side of an equation, or None if it is in words."""
    side = re.sub(r"(?<=\d),(?=\d{3})| positives| negatives|, (at score|weight|counted) .*", "", side)
    side = re.sub(r"\|(.*)\|", r"abs(\1)", side).replace("^", "**")
    side = re.sub(r"[A-Z]{2}", lambda symbol: known.get(symbol[0], "?"), side)
    is_sum = re.fullmatch(r"([-+*/(). 0-9]|sqrt|abs|(?<=\d)e(?=[-+]))+", side)
    return eval(side, {"sqrt": sqrt}) if is_sum and not re.search(r"\d +\d", side) else None


def equations(working):
    """The numeric sides of each chain of equals signs."""
    known = {}
    for chain in re.sub(r"\n +=", " =", "\n".join(working)).splitlines():
        if counts := re.findall(r"\b([TF][PN]) = ([0-9,.]*[0-9])", chain):
            known = {symbol: count.replace(",", "") for symbol, count in counts}
        else:
            sides = (arithmetic(side.rpartition(": ")[2], known) for side in chain.split(" = "))
            yield [side for side in sides if side is not None]


GRADES = ff.Confusion.from_counts([[20, 4, 2], [5, 25, 10], [1, 6, 28]], rows="truth", positive=2)
WORKED = {
    **{name: lambda make=make: make(TRUTH, SCORE) for name, make in OBJECTS.items()},
    "weighted": lambda: ff.Scores(TRUTH, SCORE, sample_weight=0.5 + SCORE),
    "weighted table": lambda: ff.Scores(TRUTH, SCORE, sample_weight=0.5 + SCORE).at(0.5),
    "moved": lambda: ff.Scores(TRUTH, SCORE).at(0.5).at_prevalence(0.1),
    "first is positive": lambda: ff.Confusion(TRUTH, SCORE > 0.5, positive=0),
    "three classes": lambda: GRADES,
    "calls": lambda: OBJECTS["Multilabel"](TRUTH, SCORE).at(0.5),
}


@pytest.mark.parametrize("name", WORKED)
def test_the_arithmetic_of_every_working_holds(name):
    judged = WORKED[name]()
    estimates = [*every_estimate(judged), *judged.summary().estimates]
    if name == "three classes":
        estimates += [judged.kappa("linear"), judged.gwet("quadratic"), judged.f1(average="micro")]
    for each in estimates:
        chains = list(equations(each.statistic.working()))
        for sides in chains:
            assert sides == approx(sides[:1] * len(sides), rel=1e-3, abs=5e-4), each.explain()
        assert any(approx(each.value, rel=1e-3, abs=1e-4) in sides for sides in chains), each.explain()


def test_the_working_of_mcc_has_the_terms_that_it_names():
    table = ff.Confusion.from_counts([[626, 74], [27, 273]], rows="truth")
    assert f"= {273 * 626 - 74 * 27:,}" in table.mcc().explain()


@pytest.mark.parametrize("name", OBJECTS)
def test_intervals_shrink_as_they_should_up_to_the_limit_of_rows(name):
    def estimates(count):
        judged = OBJECTS[name](TRUTH, SCORE, count=np.full(200, count))
        found = every_estimate(judged)
        if name == "Scores":
            found += judged.choose_threshold(recall=0.8).summary().estimates
            found += [ff.compare(TRUTH, SCORE, SCORE + OTHER, count=np.full(200, count))]
        return found

    for small, large in zip(estimates(4 * 10**5), estimates(4 * 10**13), strict=True):
        assert large.value == approx(small.value, rel=1e-2, abs=1e-4), large.name
        assert (large.high - large.low) * 1e4 == approx(small.high - small.low, rel=0.2), large.name
        resampled = [each.interval(method="bootstrap", resamples=200) for each in (small, large)]
        assert resampled[1].low == approx(resampled[0].low, rel=0.05, abs=1e-3), large.name


LONG = ["x" * 299 + letter for letter in "abc"]


@pytest.mark.filterwarnings("ignore:.*count as negative")
def test_names_that_differ_only_in_their_last_letter():
    rng = np.random.default_rng(0)
    truth, predicted, group = rng.integers(3, size=(3, 90))
    chances = rng.dirichlet([1, 1, 1], 90)

    def estimates(names):
        y, p, by = (np.array(names)[each].tolist() for each in (truth, predicted, group))
        columns, marks = (dict(zip(names, grid.T, strict=True)) for grid in (chances, np.eye(3)[truth]))
        for judged in (
            ff.Confusion(y, p, by=by),
            ff.Scores(y, chances[:, 1], positive=names[1], by=by),
            ff.Multiclass(y, columns, by=by),
            ff.Multilabel(marks, columns, by=by),
        ):
            yield [*judged.summary().estimates, *judged.groups.summary().estimates]
        yield ff.Confusion(y, p, cluster=by).summary().estimates
        yield ff.Confusion.from_counts(GRADES.to_numpy(), labels=names, rows="truth").summary().estimates
        yield ff.compare_models(truth == 1, columns).differences
        yield [each.estimate for each in ff.require(ff.Multiclass(y, columns, by=by), "auc>0.5").checks]

    for long, short in zip(estimates(LONG), estimates(["a", "b", "c"]), strict=True):
        assert [each.value for each in long] == approx([each.value for each in short], nan_ok=True)
        assert len({each.name for each in long}) == len(long)


def test_names_that_print_alike_are_never_merged():
    twins = {1: SCORE, "1": 1 - SCORE, 0: SCORE}
    for make in (
        lambda: ff.Multiclass(TRUTH, twins),
        lambda: ff.Multiclass(TRUTH, twins, labels=[0, 1]),
        lambda: ff.Multilabel({1: TRUTH, "1": OTHER}, {1: SCORE}),
        lambda: ff.Multilabel({1: TRUTH}, {1: SCORE}).at({1: 0.2, "1": 0.8}),
        lambda: ff.compare_models(TRUTH, twins),
        lambda: ff.Scores(TRUTH, SCORE, by={1: TRUTH, "1": OTHER}),
        lambda: ff.Scores(TRUTH, SCORE, by={"group_a": OTHER}) + ff.Scores(TRUTH, SCORE, by={"site": OTHER}),
    ):
        with pytest.raises(ff.InputError):
            make()


@every_object
@pytest.mark.filterwarnings("ignore:.*left out:fourfold.DataWarning")
@pytest.mark.parametrize("left_out", [-100, None])
def test_a_batch_with_no_usable_row_adds(name, left_out):
    def make(truth, score):
        return OBJECTS[name](truth, score, ignore=-100, by=np.arange(len(score)) % 2)

    empty, whole = make([left_out] * 2, [0.2, 0.7]), make(TRUTH, SCORE)
    assert empty.n == 0 and all(each.undefined for each in empty.summary().estimates) and repr(empty)
    for total in (empty + whole, whole + empty, sum([empty, empty, whole, empty])):
        assert_same(total, whole)
        assert_same(total.groups[1], whole.groups[1])
    assert (empty + whole).audit.rows_read == 202


def test_an_empty_batch_takes_the_classes_of_the_others():
    empty, words = (ff.Scores(truth, [0.2, 0.7], ignore="?") for truth in (["?", "?"], ["no", "yes"]))
    assert (empty + words).positive == (words + empty).positive == "yes"
    assert (empty.at(0.5) + words.at(0.5)).tp == (words.at(0.5) + empty.at(0.5)).tp == 1
    with pytest.raises(ff.InputError, match="no rows to judge"):
        ff.compare(["?", "?"], [0.2, 0.7], [0.1, 0.4], ignore="?")


@every_object
def test_an_ignored_value_that_is_nowhere_is_noted(name):
    def noted(judged):
        return [note for note in judged.summary().notes if "`ignore=` left no such row out" in note]

    lacking, having = (
        OBJECTS[name](np.append(TRUTH[1:], last)[::step], SCORE[::step], ignore=[7, 8])
        for last, step in ((0, 1), (7, -1))
    )
    assert "has 7, 8," in noted(lacking)[0] and "has 8," in noted(lacking + having)[0]


@every_object
@pytest.mark.filterwarnings("ignore:.*left out:fourfold.DataWarning")
@pytest.mark.parametrize("argument", ["count", "sample_weight"])
def test_a_row_with_no_truth_needs_no_weight(name, argument):
    weights = [*(1 + OTHER)]
    found = OBJECTS[name](
        [*TRUTH, None, 7], [*SCORE, 0.1, 0.1], ignore=7, **{argument: [*weights, None, None]}
    )
    assert_same(found, OBJECTS[name](TRUTH, SCORE, **{argument: weights}))
    assert (found.audit.missing_truth, found.audit.ignored) == (1, 1)


ORDERED = {
    "pandas": lambda values, order: pd.Series(pd.Categorical(values, order, ordered=True)),
    "polars": lambda values, order: pl.Series(values, dtype=pl.Enum(order)),
    "arrow": lambda values, order: pa.chunked_array([pa.array(pd.Categorical(values, order, ordered=True))]),
}


@every_object
@pytest.mark.parametrize("kind", ORDERED)
def test_groups_come_in_the_order_of_their_categories(name, kind):
    order = ["low", "mid", "high"]
    by = ORDERED[kind](["high", "low", "mid", "low"] * 50, order)
    judged = OBJECTS[name](TRUTH, SCORE, by=by)
    assert list(judged.groups) == list((judged + judged).groups) == list(judged.groups.map(id)) == order
    both = OBJECTS[name](TRUTH, SCORE, by={"site": ["b"] * 100 + ["a"] * 100, "risk": by})
    assert list(both.groups) == [(site, risk) for site in "ab" for risk in order]


def test_quantile_groups_rise():
    bands = pd.qcut(np.arange(200), 4)
    assert list(ff.Scores(TRUTH, SCORE, by=bands).at(0.5).groups) == list(bands.categories)


@pytest.mark.parametrize("kind", ORDERED)
@pytest.mark.parametrize("order", [["4", "3", "2", "1"], ["none", "low", "mid", "high"]])
def test_an_ordered_score_is_read_by_its_order(kind, order):
    truth, grades = [0, 0, 1, 1], ORDERED[kind](order, order)
    scores = ff.Scores(truth, grades)
    assert (scores.auc().value, str(scores.choose_threshold().threshold)) == (1, order[2])
    assert ff.compare(truth, grades, [4, 3, 2, 1]).value == 1
    assert ff.Multilabel({"a": truth}, {"a": grades}).auc().value == 1
    with pytest.raises(ff.InputError, match="different grades"):
        scores + ff.Scores(truth, ORDERED[kind](order, order[::-1]))


def test_rising_numbers_keep_their_values_as_scores():
    assert ff.Scores([0, 1], pd.Categorical([0.1, 0.9], ordered=True)).brier().value == approx(0.01)


@every_object
def test_a_pillow_mask(name):
    mask = (TRUTH * 255).astype(np.uint8).view(bool)
    assert_same(
        OBJECTS[name](mask, SCORE, by=mask, cluster=np.arange(200)),
        OBJECTS[name](TRUTH, SCORE, cluster=np.arange(200)),
    )
    assert ff.Scores(TRUTH, mask).brier().value == ff.Confusion(TRUTH, mask).fnr().value == 0


def test_lists_of_tensors(torch):
    truth, score = torch.tensor(TRUTH), torch.tensor(SCORE, requires_grad=True)
    chances, marks = torch.stack([1 - score, score], dim=1), torch.stack([1 - truth, truth], dim=1)
    for found in (
        ff.Scores(list(truth), list(score), by=list(truth), cluster=list(torch.arange(200))),
        ff.Scores(truth.split(1), iter(score)),
        ff.Multiclass(list(truth), list(chances)),
        ff.Multilabel(list(marks), list(chances)),
    ):
        assert found.auc().value == approx(ff.Scores(TRUTH, SCORE).auc().value)
    for make in (
        lambda: ff.Confusion(truth.split(50), truth.split(50)),
        lambda: ff.Confusion(np.split(TRUTH, 4), np.split(TRUTH, 4)),
        lambda: ff.Scores(list(truth.split(64)), list(score.split(64))),
        lambda: ff.Multiclass(truth, list(chances.split(50))),
        lambda: ff.Multiclass(truth, list(chances.split(64))),
    ):
        with pytest.raises(ff.InputError, match="join them"):
            make()


@every_object
@pytest.mark.filterwarnings("ignore:.*left out:fourfold.DataWarning")
@pytest.mark.parametrize("nulls", ["mask", "encode"])
def test_a_null_in_a_chunked_arrow_dictionary_is_missing(name, nulls):
    def chunked(values):
        return pa.chunked_array(
            [pa.array(part).dictionary_encode(nulls) for part in (values[:9], values[9:])]
        )

    truth, score = [None, *TRUTH[1:].tolist()], [*SCORE[:-1].tolist(), None]
    assert_same(OBJECTS[name](chunked(truth), SCORE), OBJECTS[name](truth, SCORE))
    assert_same(ff.Scores(chunked(truth), chunked(score)), ff.Scores(truth, score))
