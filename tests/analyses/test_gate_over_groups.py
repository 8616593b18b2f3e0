"""A gate over many groups, and the ranking that leads a comparison of many models."""

import numpy as np
import polars as pl
import pytest

import fourfold as ff


def sites(**found_and_missed):
    """Each site has these positives, and 500 negatives that are all called right."""
    cells = [
        (site, *cell)
        for site, (found, missed) in found_and_missed.items()
        for cell in [(1, 1, found), (1, 0, missed), (0, 0, 500)]
    ]
    return pl.DataFrame(cells, ["site", "y", "call", "n"], orient="row")


def gate(rows, *requirements, **options):
    return ff.require(ff.Confusion("y", "call", count="n", by="site", data=rows), *requirements, **options)


def test_failures_are_printed_first():
    found = gate(sites(a=(990, 10), b=(4, 1), c=(10, 90)), "recall>=0.8")
    verdicts = [line.split()[-1] for line in repr(found).splitlines() if line.startswith("recall")]
    assert verdicts == ["FAIL", "undecided", "pass", "pass"]
    assert [check.estimate.group for check in found.failures] == ["c"]


def test_small_groups_are_passed_over_and_named():
    rows = sites(a=(990, 10), b=(4, 1), c=(0, 0))
    assert gate(rows, "recall>=0.8").verdict == "undecided"
    found = gate(rows, "recall>=0.8", "mcc>=0.8", min_rows=30)
    assert found.verdict == "pass"
    assert {check.estimate.group for check in found.passed_over} == {"b", "c"}
    assert "'b', 'c'" in " ".join(repr(found).split())
    assert gate(rows, "recall>=0.8", min_rows=5).verdict == "undecided"


def test_a_small_group_that_fails_still_fails_and_the_whole_is_never_passed_over():
    assert gate(sites(a=(990, 10), b=(0, 8)), "recall>=0.8", min_rows=30).verdict == "fail"
    assert gate(sites(a=(4, 1), b=(4, 1)), "recall>=0.8", min_rows=30).verdict == "undecided"


def test_min_rows_needs_groups_and_a_whole_number():
    with pytest.raises(ff.InputError, match="there are none"):
        ff.require(ff.Confusion([0, 1], [0, 1]), "recall>=0.8", min_rows=30)
    with pytest.raises(ff.InputError, match="whole number"):
        gate(sites(a=(9, 1)), "recall>=0.8", min_rows=0.5)
    with pytest.raises(ff.InputError, match="Give both"):
        ff.jobs.evaluate(sites(a=(9, 1)), truth="y", predicted="call", by="site", min_rows=30)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    rng = np.random.default_rng(0)
    y = np.arange(4000) % 2
    gaps = {"weak": 1, "best": 2.5, "good": 2.47}
    models = {name: 1 / (1 + np.exp(-rng.normal(gap * (y - 0.5)))) for name, gap in gaps.items()}
    groups = {name: rng.integers(0, 5, 4000) for name in "abc"} | {"site": ["tiny"] * 4 + ["large"] * 3996}
    path = tmp_path_factory.mktemp("gate") / "rows.csv"
    pl.DataFrame({"y": y, "call": (models["best"] > 0.5) * 1} | models | groups).write_csv(path)
    return path


@pytest.mark.parametrize(
    ("command", "requirement"),
    [
        ("evaluate --truth y --score best", "auc>=0.9"),
        ("threshold --truth y --score best --youden", "auc>=0.9"),
        ("compare --truth y --score best --score weak", "auc>=0.1"),
        ("agree --raters y,call", "kappa>=0.7"),
        ("prevalence --truth y", "prevalence>0.4"),
    ],
)
def test_every_command_passes_over_small_groups(cli, file, command, requirement):
    name, *options = command.split()
    asked = [name, file, *options, "--by", "site", "--require", requirement, "--format", "json"]
    assert cli(*asked).code == 3
    done = cli(*asked, "--min-rows", "30")
    assert (done.code, [each["group"] for each in done.json["gate"]["passed_over"]]) == (0, ["tiny"])


def test_a_gate_over_many_groups_stays_short_on_screen_and_whole_in_a_file(cli, file):
    asked = ["evaluate", file, "--truth", "y", "--predicted", "call"]
    plain, gated = cli(*asked), [*asked, "--by", "a,b,c", "--require", "recall>=0.7"]
    assert len(cli(*gated).out.splitlines()) < len(plain.out.splitlines()) + 60
    assert cli(*gated, "--format", "markdown").out.count("| recall") == 1 + 5**3


@pytest.mark.parametrize("metric", ["auc", "brier"])
def test_many_models_begin_with_their_ranking(cli, file, metric):
    asked = ["compare", file, "--truth", "y", "--score", "weak", "--score", "best", "--score", "good"]
    ranking = cli(*asked, "--metric", metric, "--format", "json").json["ranking"]
    assert [(each["rank"], each["ahead_of"]) for each in ranking] == [(1, ["weak"]), (2, ["weak"]), (3, [])]
    assert ranking[-1]["model"] == "weak"
    text = cli(*asked, "--metric", metric).out
    assert text.index("Ranking by") < text.index("weak - best")


def test_many_classes_are_ranked_by_their_average():
    truth = np.arange(300) % 3
    models = {
        name: np.where(np.arange(300) < right, truth, 0)
        for name, right in {"a": 100, "b": 280, "c": 200}.items()
    }
    ranking = ff.report(ff.compare_models(truth, models, "f1")).to_dict()["ranking"]
    assert [(each["model"], each["variant"]) for each in ranking] == [(name, "macro") for name in "bca"]


def test_a_comparison_names_the_positive_class(cli, file):
    assert (
        "The positive class is 1."
        in cli("compare", file, "--truth", "y", "--score", "best", "--score", "weak").out
    )
    gap = ff.compare(["ill", "well"] * 4, [2, 1] * 4, range(8), positive="ill")
    assert "The positive class is 'ill'." in str(ff.report(gap))


@pytest.fixture(scope="module")
def with_blanks():
    """The last 40 rows have no site."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=640)
    scores = {name: 1 / (1 + np.exp(-rng.normal(4 * y - 2))) for name in "pqr"}
    call = np.where(scores["p"] > 0.5, "1", "0")
    rows = pl.DataFrame({"y": y, "call": call, **scores, "site": ["a", "b"] * 300 + [None] * 40})
    return rows.with_columns(result=pl.Series(call).scatter(range(8), "failed"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("evaluate", {"truth": "y", "score": "p", "require": "auc>=0.6"}),
        ("evaluate", {"truth": "y", "predicted": "call", "require": "recall>=0.5"}),
        ("evaluate", {"truth": "y", "score": "p", "zones": "0.4,0.6", "require": "indeterminate_rate<0.5"}),
        (
            "evaluate",
            {"truth": "y", "predicted": "result", "indeterminate": "failed", "require": "recall>0.5"},
        ),
        ("threshold", {"truth": "y", "score": "p", "require": "auc>=0.6"}),
        ("compare", {"truth": "y", "score": ["p", "q"], "require": "auc>=-0.5"}),
        ("agree", {"raters": "y,call", "require": "kappa>=0.2"}),
        ("readers", {"truth": "y", "score": "p,q,r", "require": "auc>=0.6"}),
        ("prevalence", {"truth": "y", "require": "prevalence>=0.1"}),
    ],
)
def test_rows_with_no_group_keep_a_gate_from_passing_and_each_remedy_works(with_blanks, name, options):
    def run(rows, **more):
        return getattr(ff.jobs, name)(rows, by="site", **options, **more)

    held, rows = run(with_blanks), 120 if name == "readers" else 40  # Each reading is a row.
    assert held.exit_code == 3 and f"is empty in {rows} judged rows" in " ".join(str(held).split())
    assert run(with_blanks.fill_null("unknown")).exit_code == 0
    assert [run(with_blanks, min_rows=least).exit_code for least in (rows, rows + 1)] == [3, 0]


def test_rows_with_no_group_count_in_each_unpaired_sample(with_blanks):
    asked = {"truth": "y", "score": "p", "by": "site", "unpaired": True, "require": "auc>=-0.5"}
    assert ff.jobs.compare(with_blanks.drop_nulls(), with_blanks, **asked).exit_code == 3


def test_a_row_that_is_not_judged_needs_no_group():
    rows = pl.concat([sites(a=(990, 10)), pl.DataFrame({"site": None, "y": None, "call": 1, "n": 1})])
    with pytest.warns(ff.DataWarning):
        assert gate(rows, "recall>=0.8").verdict == "pass"
