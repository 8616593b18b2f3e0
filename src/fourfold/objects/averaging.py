"""`average=None`, which gives a metric for each class where leaving it out gives one estimate."""

from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

from fourfold.arguments import DEFAULT
from fourfold.estimation.of_tables import each_label
from fourfold.formulas.metric import Metric
from fourfold.results.each_class import EachClass
from fourfold.results.estimate import Estimate

Options = ParamSpec("Options")


class _Method(Protocol[Options]):
    @overload
    def __call__(self, *arguments: Any, average: None, **options: Any) -> EachClass: ...
    @overload
    def __call__(self, *arguments: Options.args, **options: Options.kwargs) -> Estimate: ...


def takes_average(method: Callable[Concatenate[Any, Options], Estimate]) -> _Method[Options]:
    """Tells type checkers what `average=None` gives. The method stays as it is."""
    return cast(_Method[Options], method)


def one_or_each(
    estimate: Callable[..., Estimate],
    sample: Any,
    metric: Metric,
    options: dict[str, Any],
    together: Callable[..., list[Estimate]] | None = None,
) -> Estimate:
    """`estimate` takes an `average` of None for one that was left out. `together` takes many labels."""
    average = options.get("average", DEFAULT)
    if average is None and options.get("label") is None:
        each = together or partial(each_label, estimate)
        return cast(Estimate, EachClass(each(sample, metric, sample.labels, **options), sample.audit))
    if average is DEFAULT:
        options.pop("average", None)
    return estimate(sample, metric, **options)
