"""Write the demo's data: held-out predictions of two models on the Wisconsin breast cancer data.

The data is by Wolberg, Mangasarian, Street and Street (UCI Machine Learning Repository, CC BY 4.0),
as scikit-learn ships it. Each biopsy is predicted by models fitted on the other nine tenths. The models
see only the ten mean features, which leaves enough mistakes to learn from.
"""

import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fourfold.examples import BREAST_CANCER_FILE

data = load_breast_cancer()
diagnosis = data.target_names[data.target]
folds = StratifiedKFold(10, shuffle=True, random_state=0)
models = {"logistic": make_pipeline(StandardScaler(), LogisticRegression()), "naive_bayes": GaussianNB()}
predictions = {
    name: cross_val_predict(
        model, data.data[:, :10], diagnosis == "malignant", cv=folds, method="predict_proba"
    )[:, 1]
    for name, model in models.items()
}
biopsies = {"biopsy": range(1, len(diagnosis) + 1), "diagnosis": diagnosis}
pl.DataFrame(biopsies | predictions).write_csv(BREAST_CANCER_FILE)
