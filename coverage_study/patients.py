"""Coverage in real clusters, by resampling the patients of the NIH chest X-ray files.

python -m coverage_study.patients FOLDER, where it has nih_preds_subset.csv and nih_truth_subset.csv.gz.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import fourfold as ff

_METRICS = "auc", "recall", "specificity", "precision", "npv", "f1", "accuracy", "kappa"
_PATIENTS = 200


def joined(predictions: Path, truths: Path) -> pl.DataFrame:
    return pl.read_csv(predictions).join(pl.read_csv(truths), on="Image Index").sort("Image Index")


def coverage(images: pl.DataFrame, finding: str, metrics, samples: int) -> np.ndarray:
    """For each metric: the share that hold the value of all the images or are marked, and the width."""
    truth, score = (
        images["Finding Labels"].str.contains(finding).to_numpy(),
        images[f"prob_{finding}"].to_numpy(),
    )
    patient, cut = images["Patient ID"].to_numpy(), np.quantile(score, 0.75)
    own = [np.flatnonzero(patient == each) for each in np.unique(patient)]

    def estimates(patients):
        rows, cluster = np.concatenate(patients), np.arange(len(patients)).repeat(list(map(len, patients)))
        scores = ff.Scores(truth[rows], score[rows], cluster=cluster, labels=[False, True])
        table = scores.at(cut)
        found = (getattr(scores if name == "auc" else table, name)() for name in metrics)
        return [(each.value, each.low, each.high, each.interval().approximate) for each in found]

    rng, whole = np.random.default_rng(0), np.array(estimates(own))[:, 0]
    drawn = [
        estimates([own[at] for at in each]) for each in rng.integers(len(own), size=(samples, _PATIENTS))
    ]
    value, low, high, marked = np.transpose(drawn, (2, 0, 1))
    held = (((low <= whole) & (whole <= high)) | (marked > 0)).sum(axis=0) / np.isfinite(value).sum(axis=0)
    with np.errstate(divide="ignore"):
        return np.array([held, np.nanmedian(high - low, axis=0) / 3.92 / np.nanstd(value, axis=0)])


def main(folder: Path) -> None:
    images = joined(folder / "nih_preds_subset.csv", folder / "nih_truth_subset.csv.gz")
    findings = [name.removeprefix("prob_") for name in images.columns if name.startswith("prob_")]
    found = np.array([coverage(images, finding, _METRICS, 2000) for finding in findings])
    print("| Metric | Lowest | Median | Width |\n|---|---|---|---|")
    for name, (held, width) in zip(_METRICS, found.T, strict=True):
        print(f"| `{name}` | {100 * held.min():.1f} | {100 * np.median(held):.1f} | {np.median(width):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
