"""A hospital that was typed in two letter cases."""

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.files import pieces

JOBS = {
    "evaluate": {"truth": "y", "score": "p"},
    "threshold": {"truth": "y", "score": "p"},
    "compare": {"truth": "y", "score": ["p", "q"]},
    "agree": {"raters": "y,z"},
    "prevalence": {"truth": "y"},
}


@pytest.fixture
def files(tmp_path):
    rng = np.random.default_rng(0)
    y, site = rng.integers(2, size=300), rng.choice(["North", "South"], 300)
    rows = pl.DataFrame({"y": y, "z": y ^ (rng.random(300) < 0.2), "p": rng.normal(y), "q": rng.normal(y)})
    rows.with_columns(site=site).write_csv(tmp_path / "clean.csv")
    rows.with_columns(site=np.where(np.arange(300) % 4, site, np.char.lower(site))).write_csv(
        tmp_path / "typed.csv"
    )
    return tmp_path / "clean.csv", tmp_path / "typed.csv"


@pytest.mark.parametrize("name", JOBS)
def test_a_command_asks_and_each_remedy_works(files, name):
    def run(file, **options):
        return getattr(ff.jobs, name)(file, by="site", **JOBS[name], **options).to_dict()["estimates"]

    clean, typed = files
    with pytest.raises(ff.InputError, match="one and the same"):
        run(typed)
    assert run(typed, case="merge") == run(clean)
    assert {each["group"] for each in run(typed, case="keep")} >= {"North", "north"}


def test_a_streamed_file_asks_too(files, monkeypatch):
    monkeypatch.setattr(pieces, "is_long", lambda source: True)
    with pytest.raises(ff.InputError, match="one and the same"):
        ff.jobs.evaluate(files[1], truth="y", predicted="z", by="site")
    merged = ff.jobs.evaluate(files[1], truth="y", predicted="z", by="site", case="merge")
    assert len(merged.to_dict()["groups"]) == 2


def test_an_object_warns():
    with pytest.warns(ff.DataWarning, match="'US', 'us' differ only"):
        ff.Confusion([0, 1, 0, 1], [0, 1, 1, 1], by=["US", "US", "us", "us"])


def test_an_order_in_another_letter_case_is_not_sent_to_ignore():
    rows = {"a": ["Mild", "Severe", "Mild"], "b": ["Mild", "Severe", "Severe"]}
    with pytest.raises(ff.InputError, match="differ only in letter case"):
        ff.jobs.agree(rows, raters="a,b", order="mild,severe")
