"""Any metric as a scorer for scikit-learn's model selection. Nothing here imports scikit-learn."""

from dataclasses import dataclass
from typing import Any

from fourfold.errors import InputError, listing, warn
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.scores import Scores
from fourfold.evaluation.scoring.questions import Question, metric_name
from fourfold.evaluation.study.multiclass import Multiclass
from fourfold.formulas.metric import find_metric
from fourfold.inputs.classes import Stated, settle_classes
from fourfold.inputs.labels import as_label

_OF_THE_CLASSES = ("labels", "order", "positive", "ignore")
_FROM_ORDER_ALONE = ("auc", "partial_auc", "average_precision", "ks", "top_k_accuracy")


@dataclass(frozen=True, repr=False)
class Scorer:
    question: Question
    classes: dict[str, Any]
    threshold: float | None

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        estimate = self.question.put_to(self._judged(estimator, X, y, sample_weight), self.threshold).estimate
        if estimate.undefined:
            warn(f"{estimate.name} is undefined on this fold, so its score is NaN: {estimate.undefined}.")
        return -estimate.value if estimate.evidence.metric.better == "lower" else estimate.value

    @property
    def kind(self) -> type:
        """What the metric and its options call for; a model of many classes may still need Multiclass."""
        metric, options, _ = self.question
        if hasattr(Confusion, metric):
            return Confusion
        of_classes = hasattr(Multiclass, metric) and ("average" in options or "label" in options)
        return Multiclass if of_classes or not hasattr(Scores, metric) else Scores

    def _judged(self, estimator: Any, X: Any, y: Any, weights: Any) -> Confusion | Scores | Multiclass:
        if self.kind is Confusion and self.threshold is None:
            return Confusion(y, estimator.predict(X), sample_weight=weights, **self.classes)
        known, stated = tuple(map(as_label, estimator.classes_)), Stated.of(**self.classes)
        rows: dict[str, Any] = {"labels": known, "ignore": stated.ignore or None, "sample_weight": weights}
        whole = len(known) > 2 and stated.positive is None and hasattr(Multiclass, self.question.metric)
        if whole or self.kind is Multiclass:
            return Multiclass(y, self._output(estimator, X, one_score=False), **rows)
        positive = settle_classes(stated, known).positive
        if positive not in known:
            raise InputError(f"Name the positive class with `positive=`. The model has {listing(known)}.")
        output, place = self._output(estimator, X, one_score=len(known) == 2), known.index(positive)
        # A two-class decision function speaks for the second class.
        score = output[:, place] if output.ndim == 2 else output if place else -output
        return Scores(y, score, positive=positive, **rows)

    def _output(self, estimator: Any, X: Any, one_score: bool) -> Any:
        metric, ways = self.question.metric, ["predict_proba", "decision_function"]
        if metric not in _FROM_ORDER_ALONE:
            ways = ways[:1]
        elif one_score:
            # A decision function keeps apart what probabilities round together.
            ways.reverse()
        for way in ways:
            if hasattr(estimator, way):
                return getattr(estimator, way)(X)
        raise InputError(f"{metric} needs {' or '.join(ways)}, which {type(estimator).__name__} lacks.")

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches ask this before they pass on the weights given to fit."""
        return True

    def __repr__(self) -> str:
        metric, options, prevalence = self.question
        given = {**self.classes, "threshold": self.threshold, "prevalence": prevalence, **options}
        details = "".join(f", {name}={value!r}" for name, value in given.items() if value is not None)
        return f"scorer({metric!r}{details})"


def scorer(
    metric: str, *, threshold: float | None = None, prevalence: float | None = None, **options: Any
) -> Scorer:
    """For `scoring=` in GridSearchCV, cross_validate and their kin. Losses are negated, as they expect.

    `options` are `labels`, `order`, `positive` and `ignore`, and the metric's own. With a `threshold`, a
    metric of a table is read from the model's probabilities instead of its predictions.
    """
    metric = metric_name(metric)
    if find_metric(metric).better is None:
        raise InputError(f"Neither a higher nor a lower {metric} is better, so it cannot rank models.")
    classes = {name: options.pop(name) for name in _OF_THE_CLASSES if name in options}
    made = Scorer(Question(metric, options, prevalence), classes, threshold)
    made.question.check(made.kind, threshold)
    return made
