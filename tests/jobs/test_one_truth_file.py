"""One truth file for the validation set and the test set, each with a file of predictions. Simulated."""

import numpy as np
import polars as pl
import pytest

rng = np.random.default_rng(0)
ILL = rng.integers(2, size=600)
TRUTH = pl.DataFrame({"image": [f"{at}.png" for at in range(600)], "ill": ILL})
SCORES = TRUTH.select("image", new=rng.normal(2 * ILL), old=rng.normal(ILL))
MODELS = {
    "evaluate": ("--score", "new", "--require", "auc>=0.7"),
    "threshold": ("--score", "new", "--score", "old", "--require", "auc>=0.55"),
    "compare": ("--score", "new", "--score", "old", "--require", "auc>=0"),
}


@pytest.mark.parametrize("command", MODELS)
def test_the_remedy_lets_a_gate_pass_and_a_lost_prediction_still_holds_it(command, cli, write):
    def run(scores, *options):
        truth = "--truth-file", write(TRUTH.write_csv(), "truth.csv"), "--on", "image", "--truth", "ill"
        return cli(command, write(scores.write_csv()), *truth, *MODELS[command], *options)

    held = run(SCORES[200:])
    assert held.code == 3 and "give --unused-truth 200," in held.words
    assert run(SCORES[200:], "--unused-truth", 200).code == 0
    lost = run(SCORES[201:], "--unused-truth", 200)
    assert lost.code == 3 and "201 rows with no prediction, and --unused-truth allows 200" in lost.words


def test_models_in_their_own_files(cli, write):
    def run(old):
        files = write(SCORES[200:].write_csv(), "a.csv"), write(old.write_csv(), "b.csv")
        truth = "--truth-file", write(TRUTH.write_csv(), "truth.csv"), "--on", "image", "--truth", "ill"
        return cli("compare", *files, *truth, *MODELS["compare"], "--unused-truth", 200)

    assert [run(SCORES[200:]).code, run(SCORES[201:]).code] == [0, 3]


def test_it_is_refused_where_it_has_no_effect(cli, write):
    rows = write(TRUTH.join(SCORES, on="image").write_csv())
    assert (
        "Give both" in cli("evaluate", rows, "--truth", "ill", *MODELS["evaluate"], "--unused-truth", 1).words
    )
