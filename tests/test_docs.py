"""Every example in the README and the manual runs, and prints what the page shows.

A `pycon` block is a doctest and a `python` block is run; a page's blocks share their names. In a `console`
block, each `$ fourfold` command is run and the lines under it must be in its output. A block opened
with ```csv name.csv is written to that file first. The demo's data is there as breast_cancer.csv.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from fourfold.examples import BREAST_CANCER_FILE

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_console(block, cli):
    for command, shown in re.findall(
        r"^\$ fourfold (.*)\n((?:(?!\$ ).*\n)*)", block.replace("\\\n", ""), re.M
    ):
        done = cli(*shlex.split(command))
        assert done.code != 2 or "Error" in shown, done.err
        for line in shown.splitlines():
            assert line.strip() == "..." or " ".join(line.split()) in done.words, command


def test_examples(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(BREAST_CANCER_FILE, tmp_path)
    names = {}
    for language, file, block in re.findall(r"^```(\w+) ?(.*)\n((?:.*\n)*?)```", page.read_text(), re.M):
        if file:
            Path(file).write_text(block)
        elif language == "python":
            exec(block, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            runner, report = (
                doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE),
                [],
            )
            assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
            names = test.globs
        elif language == "console":
            run_console(block, cli)


def test_links(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
