"""The page and the command line read a per cent alike."""

import pytest

import fourfold as ff
from fourfold.workbench.commands import command_of
from fourfold.workbench.settings import Settings
from fourfold.workbench.uploads import Files

ROWS = b"y,p,q\n0,0.1,0.2\n0,0.6,0.3\n1,0.4,0.7\n1,0.9,0.8\n"
ASKED = "--truth", "y", "--score", "p"


def job_of_the_page(**fields):
    files = Files(None)
    sent = {"holds": "cutoffs", "file": files.add("rows.csv", ROWS), "truth": "y", "score": "p"}
    return command_of(Settings(sent | fields), files).job()


@pytest.mark.parametrize(
    ("name", "typed", "share"), [("alerts", "12.5%", 0.125), ("recall", "100%", 1), ("recall", "0.7%", 0.007)]
)
def test_a_per_cent_is_its_share(name, typed, share, cli, write):
    assert getattr(job_of_the_page(**{name: typed.replace(".", ",")}), name) == share
    asked = "threshold", write(ROWS), *ASKED, f"--{name}"
    assert cli(*asked, typed).out == cli(*asked, share).out != ""


@pytest.mark.parametrize(("name", "typed"), [("alerts", "100%"), ("alerts", "200 %"), ("min_rows", "500%")])
def test_a_per_cent_never_becomes_a_count(name, typed, cli, write):
    with pytest.raises(ff.InputError, match=f"`{name}=` is '.*%'"):
        job_of_the_page(**{name: typed})
    assert cli("threshold", write(ROWS), *ASKED, f"--{name.replace('_', '-')}", typed).code == 2


def test_a_decimal_comma_is_not_a_cut_off_for_each_model(cli, write):
    asked = "compare", write(ROWS), *ASKED, "--score", "q", "--threshold"
    assert "decimal point" in cli(*asked, "0,5").words
    assert cli(*asked, "0,0.5").code == 0
