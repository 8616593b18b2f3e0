"""fourfold readers, on simulated readings as people save them."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import fourfold as ff
from coverage_study.studies import readings

rng = np.random.default_rng(1)
TRUTH, SCORES, _ = readings(rng, 5, 30, 50, [2.0, 1.2])
SCORES = (SCORES + 2).round().clip(1, 5).astype(int)
RISK = (1 / (1 + np.exp(-rng.normal(size=len(TRUTH)) - 2 * TRUTH + 1))).round(3)
MODALITY, READER, CASE = np.indices(SCORES.shape).reshape(3, -1)
LONG = pd.DataFrame(
    {
        "arm": np.array(["aided", "unaided"])[MODALITY],
        "who": [f"r{each}" for each in READER],
        "id": CASE + 1,
        "ill": TRUTH[CASE] * 1,
        "rating": SCORES.ravel(),
        "ai": RISK[CASE],
        "site": CASE % 2,
    }
)
WIDE = pd.DataFrame(
    {"id": np.arange(len(TRUTH)) + 1, "ill": TRUTH * 1, "ai": RISK}
    | {f"{arm}_r{r}": SCORES[m, r] for m, arm in enumerate(["aided", "unaided"]) for r in range(5)}
)
ROLES = ["--truth", "ill", "--score", "rating", "--reader", "who", "--case", "id", "--modality", "arm"]
AUCS = [np.mean([roc_auc_score(TRUTH, own) for own in modality]) for modality in SCORES]


@pytest.fixture
def run(cli, write):
    return lambda rows, *options: cli("readers", write(rows.to_csv(index=False)), *options)


def test_every_layout_gives_the_same(run, write):
    expected = run(LONG, *ROLES, "--threshold", 3, "--format", "json").json["comparisons"]
    assert (expected[0]["first_value"], expected[0]["second_value"]) == approx(AUCS)
    sessions = LONG.pivot(index=["who", "id", "ill"], columns="arm", values="rating").reset_index()
    grid = LONG.pivot(index=["arm", "id", "ill"], columns="who", values="rating").reset_index()
    truth_rows = WIDE.assign(who="truth", arm="truth", rating=WIDE.ill)[["arm", "who", "id", "rating"]]
    truth_file = write(WIDE[["id", "ill"]].to_csv(index=False), "truth.csv")
    layouts = [
        (WIDE, "--truth", "ill", "--score", "aided_*", "--score", "unaided_*"),
        (sessions, "--truth", "ill", "--score", "aided,unaided", "--reader", "who", "--case", "id"),
        (grid, "--truth", "ill", "--score", "*", "--modality", "arm", "--case", "id"),
        (LONG.drop(columns="ill"), *ROLES, "--truth-file", truth_file),
        (pd.concat([truth_rows, LONG[truth_rows.columns]]), "--truth", "truth", *ROLES[2:]),
        (
            LONG.assign(ill=np.where(LONG.ill, np.where(LONG.site, "b", "c"), "a")),
            *ROLES,
            "--positive=b",
            "--positive=c",
        ),
    ]
    for layout in layouts:
        assert run(*layout, "--threshold", 3, "--format", "json").json["comparisons"] == expected
    words = LONG.assign(rating=np.array(list("vwxyz"))[5 - LONG.rating])
    graded = run(
        words,
        *ROLES,
        "--score-order",
        "v,w,x,y,z",
        "--lower",
        "rating",
        "--threshold",
        "x",
        "--format",
        "json",
    )
    assert graded.json["comparisons"] == expected


@pytest.mark.parametrize(("baseline", "code"), [("unaided", 0), ("aided", 1)])
def test_non_inferiority(run, baseline, code):
    assert run(LONG, *ROLES, "--baseline", baseline, "--require", "auc>=-0.01").code == code


def test_an_algorithm_beside_two_modalities(run):
    options = "--standalone", "ai", "--threshold", 3, "--standalone-threshold", 0.5, "--baseline", "unaided"
    found = run(LONG, *ROLES, *options, "--require", "sensitivity>=-0.9", "--format", "json").json
    assert [check["model"] for check in found["gate"]["checks"]] == ["aided - unaided", "ai - unaided"]
    assert found["gate"]["checks"][1]["value"] == approx(
        (RISK[TRUTH] >= 0.5).mean() - (SCORES[1][:, TRUTH] >= 3).mean()
    )
    wide = run(
        WIDE.rename(columns={"ai": "AI"}),
        "--truth",
        "ill",
        "--score",
        "aided_*",
        "--score",
        "unaided_*",
        *options,
        "--format",
        "json",
    )
    assert wide.json["comparisons"] == found["comparisons"]


def test_python_gives_the_commands_numbers(run):
    roles = {"reader": "who", "case": "id", "modality": "arm", "by": "site"}
    expected = run(LONG, *ROLES, "--by", "site", "--threshold", 3, "--format", "json").json["estimates"]
    assert (
        ff.jobs.readers(LONG, truth="ill", score="rating", threshold=3, **roles).to_dict()["estimates"]
        == expected
    )
    study = ff.ReaderStudy("ill", "rating", data=LONG, **roles)
    assert ff.report(study.summary(threshold=3)).to_dict()["estimates"] == expected
    alone = ff.report(study.compare("aided", "unaided"), study.auc(modality="aided"), study.test())
    assert alone.to_dict()["estimates"][0] == expected[0]
    assert "5 readers" in repr(study) and "aided - unaided" in repr(study.summary())
    assert json.dumps(study.plot(metric="sensitivity", threshold=3).to_dict())


@pytest.mark.parametrize("ending", ["html", "docx", "md", "tex", "csv"])
def test_every_format(run, tmp_path, ending):
    out = tmp_path / f"report.{ending}"
    assert run(LONG, *ROLES, "--standalone", "ai", "--explain", "--out", out).code == 0
    assert ending == "docx" or f"{AUCS[0]:.4f}"[:5] in out.read_text()
    assert ending in ("docx", "csv") or "Hillis (2007)" in out.read_text()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (LONG, ["--require", "auc>=-0.05"], "--baseline"),
        (LONG, ["--count", "site"], "takes no --count"),
        (LONG, ["--standalone", "ai", "--threshold", 3], "--standalone-threshold"),
        (LONG, ["--baseline", "solo"], "The modalities are 'aided', 'unaided'"),
        (
            pd.concat([LONG, LONG.tail(1)]),
            [],
            "Reader 'r4' read case 80 more than once in modality 'unaided'",
        ),
        (LONG.assign(ill=LONG.ill.where(LONG.index != 90, 0)), [], "two truths for case 11"),
        (
            LONG.assign(ill=np.where(LONG.ill, "yes", np.where(LONG.site, "No", "no"))),
            [],
            "--letter-case merge",
        ),
        (LONG.assign(who=LONG.who + LONG.arm), [], "No reader read in each"),
    ],
    ids=range(8),
)
def test_refusals(run, rows, options, message):
    done = run(rows, *ROLES, *options)
    assert done.code == 2 and message in done.words


NAMED = LONG.assign(id="c" + LONG.id.astype(str))


@pytest.mark.parametrize("column", ["who", "arm", "id"])
def test_names_in_two_letter_cases_are_asked_about_and_can_be_merged(run, column):
    typed = NAMED.assign(**{column: NAMED[column].where(NAMED.index % 7 > 0, NAMED[column].str.upper())})
    assert "give --letter-case merge" in run(typed, *ROLES).words
    merged = run(typed, *ROLES, "--letter-case", "merge", "--format", "json").json["comparisons"]
    assert merged == run(NAMED, *ROLES, "--format", "json").json["comparisons"]


def test_readers_in_two_letter_cases_can_be_kept_apart(run):
    kept = run(LONG.assign(who=LONG.who.replace("r1", "R0")), *ROLES, "--letter-case", "keep")
    assert "5 readers" in kept.words and kept.code == 0


def test_the_truths_file_may_have_its_ids_in_another_letter_case(run, write):
    truths = WIDE.assign(id=np.where(WIDE.id % 3, "c", "C") + WIDE.id.astype(str))[["id", "ill"]]
    asked = NAMED.drop(columns="ill"), *ROLES, "--truth-file", write(truths.to_csv(index=False), "truth.csv")
    assert "give --letter-case merge" in run(*asked).words
    (merged,) = run(*asked, "--letter-case", "merge", "--format", "json").json["comparisons"]
    assert (merged["first_value"], merged["second_value"]) == approx(AUCS)
