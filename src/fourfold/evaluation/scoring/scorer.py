"""Any metric as a scorer for scikit-learn's model selection. Nothing here imports scikit-learn."""

from dataclasses import dataclass
from typing import Any

from fourfold.errors import InputError, listing, warn
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.scores import Scores
from fourfold.evaluation.scoring.by_name import check_metric, check_movable, check_options
from fourfold.evaluation.scoring.contenders import Question
from fourfold.evaluation.study.multiclass import Multiclass
from fourfold.formulas.metric import find_metric
from fourfold.inputs.classes import Stated, settle_classes
from fourfold.inputs.labels import as_label

_OF_THE_CLASSES = ("labels", "order", "positive", "ignore")
_FROM_ORDER_ALONE = ("auc", "partial_auc", "average_precision", "ks")


@dataclass(frozen=True, repr=False)
class Scorer:
    metric: str
    classes: dict[str, Any]
    options: dict[str, Any]
    threshold: float | None
    prevalence: float | None
    many: bool
    """The metric or its options exist only for one score a class."""

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        judged = self._judged(estimator, X, y, sample_weight)
        estimate = Question(self.metric, self.options, self.prevalence).put_to(judged, None)
        if estimate.undefined:
            warn(f"{estimate.name} is undefined on this fold, so its score is NaN: {estimate.undefined}.")
        return -estimate.value if find_metric(self.metric).better == "lower" else estimate.value

    def _judged(self, estimator: Any, X: Any, y: Any, weights: Any) -> Any:
        if hasattr(Confusion, self.metric) and self.threshold is None:
            return Confusion(y, estimator.predict(X), sample_weight=weights, **self.classes)
        known = tuple(map(as_label, estimator.classes_))
        output = self._output(estimator, X)
        stated = Stated.of(**self.classes)
        whole = len(known) > 2 and stated.positive is None and self.prevalence is None
        if hasattr(Multiclass, self.metric) and (whole or self.many):
            return Multiclass(y, output, labels=known, ignore=stated.ignore, sample_weight=weights)
        positive = settle_classes(stated, known).positive
        if positive not in known:
            raise InputError(f"Name the positive class with `positive=`. The model has {listing(known)}.")
        # A two-class decision function speaks for the second class.
        place = known.index(positive)
        score = output[:, place] if output.ndim == 2 else output if place else -output
        scores = Scores(
            y, score, positive=positive, labels=known, ignore=stated.ignore, sample_weight=weights
        )
        return scores if self.threshold is None else scores.at(self.threshold)

    def _output(self, estimator: Any, X: Any) -> Any:
        """A decision function keeps apart what probabilities round together, so a ranking prefers it."""
        ways = ["predict_proba", "decision_function"]
        if self.metric in _FROM_ORDER_ALONE and len(estimator.classes_) == 2 and not self.many:
            ways.reverse()
        elif hasattr(Scores, self.metric) and self.metric not in _FROM_ORDER_ALONE:
            ways.pop()
        for way in ways:
            if hasattr(estimator, way):
                return getattr(estimator, way)(X)
        raise InputError(f"{self.metric} needs {' or '.join(ways)}, which {type(estimator).__name__} lacks.")

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches ask this before they pass on the weights given to fit."""
        return True

    def __repr__(self) -> str:
        given = {**self.classes, "threshold": self.threshold, "prevalence": self.prevalence, **self.options}
        details = "".join(f", {name}={value!r}" for name, value in given.items() if value is not None)
        return f"scorer({self.metric!r}{details})"


def scorer(
    metric: str, *, threshold: float | None = None, prevalence: float | None = None, **options: Any
) -> Scorer:
    """For `scoring=` in GridSearchCV, cross_validate and their kin. Losses are negated, as they expect.

    `options` are `labels`, `order`, `positive` and `ignore`, and the metric's own. With a `threshold`, a
    metric of a table is read from the model's probabilities instead of its predictions.
    """
    check_metric(metric, Scores, Confusion, Multiclass)
    if find_metric(metric).better is None:
        raise InputError(f"Neither a higher nor a lower {metric} is better, so it cannot rank models.")
    classes = {name: options.pop(name) for name in _OF_THE_CLASSES if name in options}
    many = False
    if hasattr(Confusion, metric):
        check_options(Confusion, metric, options)
    else:
        if threshold is not None:
            options["threshold"], threshold = threshold, None
        many = not hasattr(Scores, metric) or (hasattr(Multiclass, metric) and ("average" in options or "label" in options))
        check_options(Multiclass if many else Scores, metric, options)
        if prevalence is not None:
            check_movable(metric)
    return Scorer(metric, classes, options, threshold, prevalence, many)
