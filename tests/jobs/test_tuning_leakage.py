"""Patients on whom a cut-off was chosen must not be among those on whom it is judged. Simulated images."""

import json
import shutil

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.files import load

rng = np.random.default_rng(0)
ILL = rng.integers(2, size=200).repeat(3)
ROWS = pl.DataFrame(
    {
        "image": [f"{at}.png" for at in range(600)],
        "patient": [f"secret{at // 3}" for at in range(600)],
        "ill": ILL,
        "new": rng.normal(2 * ILL),
        "old": rng.normal(ILL),
    }
)
ASKED = {"truth": "ill", "score": "new", "cluster": "patient"}
JOINED = {"truth_file": "truth.csv", "on": "image"}
# Row 300 is the first of a patient, so a split at 301 puts one patient on both sides.
APART, LEAKING = 300, 301


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")


def tune(at, rows=ROWS, out="cutoffs.json", **options):
    rows[:at].write_csv("tune.csv")
    rows[at:].write_csv("test.csv")
    ff.jobs.threshold("tune.csv", **{"truth": "ill", "score": "new"} | options, out=out)


def judged(**options):
    return ff.jobs.evaluate("test.csv", **ASKED | {"cutoffs": "cutoffs.json"} | options)


def is_unchecked(report):
    return any("--tuning-file" in note for note in report.to_dict()["notes"])


def test_one_shared_patient_stops_it_and_no_id_is_stored_or_shown(tmp_path):
    tune(APART)
    assert not is_unchecked(judged())
    tune(LEAKING, cluster="patient")
    with pytest.raises(ff.InputError, match=r"100 values of 'patient' here, tune\.csv has 1 too") as caught:
        judged()
    assert "secret" not in str(caught.value) + (tmp_path / "study/cutoffs.json").read_text()
    assert judged(new_cases=True).exit_code == 0


def test_patients_that_only_the_truth_file_names():
    ROWS.select("image", "patient", "ill").write_csv("truth.csv")
    tune(APART, ROWS.select("image", "new"), **JOINED)
    assert not is_unchecked(judged(**JOINED))
    tune(LEAKING, ROWS.select("image", "new"), **JOINED)
    with pytest.raises(ff.InputError, match="has 1 too"):
        judged(**JOINED)


def test_one_file_of_scores_with_a_truth_file_for_each_set():
    ROWS.drop("ill").write_csv("test.csv")
    ROWS[:APART].select("image", "ill").write_csv("first.csv")
    ff.jobs.threshold("test.csv", **ASKED, truth_file="first.csv", on="image", out="cutoffs.json")
    ROWS[APART:].select("image", "ill").write_csv("truth.csv")
    assert not is_unchecked(judged(**JOINED))
    ROWS[APART - 5 :].select("image", "ill").write_csv("truth.csv")
    with pytest.raises(ff.InputError, match=r"'image' here, test\.csv has 5 too"):
        judged(**JOINED, cluster=None)


def test_compare_checks_too():
    tune(LEAKING, score=["new", "old"])
    with pytest.raises(ff.InputError, match="has 1 too"):
        ff.jobs.compare("test.csv", **ASKED | {"score": ["new", "old"]}, cutoffs="cutoffs.json")


def test_ids_that_start_again_are_asked_about():
    tune(APART, ROWS.with_columns(patient=np.arange(600) % 300 + 1))
    with pytest.raises(ff.InputError, match="may only number each file's cases"):
        judged()
    assert judged(new_cases=True).exit_code == 0


def test_a_study_may_be_moved_and_run_from_elsewhere(tmp_path, monkeypatch):
    (tmp_path / "study/out").mkdir()
    tune(LEAKING, out="out/cutoffs.json")
    monkeypatch.chdir(tmp_path)
    shutil.move("study", "moved")
    with pytest.raises(ff.InputError, match="has 1 too"):
        ff.jobs.evaluate("moved/test.csv", **ASKED, cutoffs="moved/out/cutoffs.json")


def test_a_tuning_file_that_has_changed_is_not_trusted_and_can_be_named():
    tune(LEAKING)
    ROWS[LEAKING:].write_csv("tune.csv")
    assert is_unchecked(judged())
    for cut in ({}, {"cutoffs": None, "threshold": 1}):
        with pytest.raises(ff.InputError, match="has 1 too"):
            judged(tuning_file=ROWS[:LEAKING], **cut)
    with pytest.raises(ff.InputError, match="has no column 'patient'"):
        judged(tuning_file=ROWS.drop("patient"))


def test_an_upload_leads_to_no_file():
    tune(LEAKING)
    with open("cutoffs.json", "rb") as upload:
        assert is_unchecked(judged(cutoffs=load(upload)))


def test_the_tuning_rows_themselves_are_judged_with_a_warning():
    tune(APART)
    assert "optimistic" in ff.jobs.evaluate("tune.csv", **ASKED, cutoffs="cutoffs.json").to_dict()["notes"][0]


def test_no_requirement_is_judged_on_the_tuning_rows():
    tune(APART)
    asked = {"truth": "ill", "score": "new", "cutoffs": "cutoffs.json", "require": "recall>=0.5"}
    with pytest.raises(ff.InputError, match="too easily met"):
        ff.jobs.evaluate("tune.csv", **asked)
    alike = ff.jobs.evaluate("tune.csv", **asked, new_cases=True)
    assert alike.exit_code == 0 and "optimistic" not in str(alike)


@pytest.mark.parametrize("record", [{}, {"file": 1}, {"file": {"path": 3}}, {"sheet": [], "on": {}}])
def test_a_record_that_is_missing_or_edited_stops_nothing(record, tmp_path):
    tune(APART)
    path = tmp_path / "study/cutoffs.json"
    whole = json.loads(path.read_text())
    path.write_text(json.dumps(whole | {"tuned_on": record and whole["tuned_on"] | record}))
    assert is_unchecked(judged()) == ("sheet" not in record)
