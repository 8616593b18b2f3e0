"""What a requirement like "recall>=0.8" says."""

import operator
import re
from dataclasses import dataclass
from typing import Any, get_args

from fourfold.analyses.questions import Question, every_option, takes
from fourfold.arguments import choices_of
from fourfold.errors import InputError
from fourfold.formulas import per_class, probabilities
from fourfold.formulas.metric import Metric, metrics_by_name
from fourfold.formulas.metric_names import metric_of_name, named_metric
from fourfold.wording import exact, listing, number_in, quoted

_FORM = re.compile(r"(\w+)\s*(?:\((.*)\))?\s*([<>]=?)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\s*%?)", re.I)
_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True, eq=False)
class Requirement:
    text: str
    question: Question
    sign: str
    bound: float

    @classmethod
    def of(cls, text: str, of_difference: bool = False) -> "Requirement":
        plain = (
            text.strip().replace("\u2265", ">=").replace("\u2264", "<=").replace("\u2212", "-")
            if isinstance(text, str)
            else ""
        )
        if not (found := _FORM.fullmatch(plain)):
            raise InputError(
                f"The requirement {quoted(text)} is not a metric, a sign and a number. Write it like "
                "'recall>=0.8', 'f1(macro)>0.7' or 'brier<=0.1', in quotes."
            )
        if (named := metric_of_name(found[1])) is None:
            raise InputError(
                f"The requirement {quoted(text)} names no metric. Use one of "
                f"{listing(sorted(metrics_by_name()), 80)}; "
                "an average or a class goes in brackets, like 'f1(macro)>=0.8'."
            )
        metric, bound = named.metric, number_in(found[4])
        # Summed over many classes, the Brier score runs up to 2.
        most = 2 if (metric.negates or metric) is probabilities.brier else 1
        low, high = (most * end for end in metric.bounds)
        low, high = (low - high, high - low) if of_difference else (low, high)
        if not low <= bound <= high:
            raise InputError(
                f"The requirement {quoted(text)} is outside the range of {metric.name}, {exact(low)} to "
                f"{exact(high)}. Write 80% as 0.8."
            )
        return cls(text.strip(), _question(found[1], found[2] or "", text), found[3], bound)

    def met_by(self, value: float) -> bool:
        return bool(_COMPARISONS[self.sign](value, self.bound))

    def asked_at(self, prevalence: float | None) -> Question:
        """A metric that is the same at every prevalence is judged on the sample as it is."""
        if prevalence is None or (
            self.question.metric.free_of_prevalence and "average" not in self.question.options
        ):
            return self.question
        return self.question._replace(prevalence=prevalence)


def question_in(text: str) -> Question:
    """A metric as a requirement names it, like "f1(macro)"."""
    name, _, inside = text.strip().removesuffix(")").partition("(")
    return _question(name.strip(), inside, text)


def _question(name: str, inside: str, text: str) -> Question:
    metric, own = named_metric(name)
    options = _options(metric, inside, text)
    if own and {"label", "average"} & options.keys():
        raise InputError(f"In {quoted(text)}, {name} names its average already. Empty the brackets.")
    return Question(metric, {**options, **own})


def _options(metric: Metric, inside: str, text: str) -> dict[str, Any]:
    """What is in the brackets: an average, weights, a number or a class, each with or without its name."""
    known, options = every_option(metric), dict[str, Any]()
    choices = {choice: each.name for each in known for choice in choices_of(each.annotation)}
    numbers = {each.name for each in known if {each.annotation, *get_args(each.annotation)} & {int, float}}
    required = [each.name for each in known if each.default is each.empty]
    if (whole := inside.replace(" ", "")) in choices:
        return {choices[whole]: whole}
    for part in filter(None, map(str.strip, re.findall(r"""(?:"[^"]*"|[^,"])+""", inside))):
        name, _, value = (piece.strip() for piece in part.partition("="))
        if not (value and (takes(metric, name) or name in ("label", "average"))):
            unnamed = next((each for each in required if each not in options), "label")
            name, value = choices.get(part, "average" if part in per_class.AVERAGES else unnamed), part
        if name in options:
            raise InputError(
                f"The requirement {quoted(text)} gives its {name} twice. Make it two requirements."
            )
        options[name] = value.strip("\"'")
        if name in numbers:
            if not re.fullmatch(r"\d+\.?\d*|\.\d+", value):
                raise InputError(f"In {quoted(text)}, {name} is {quoted(value)}; give a number.")
            options[name] = int(value) if value.isdigit() else float(value)
    if lacking := [name for name in required if name not in options]:
        raise InputError(f"The requirement {quoted(text)} needs its {lacking[0]} in brackets.")
    if unknown := [name for name in options if not takes(metric, name)]:
        raise InputError(f"In {quoted(text)}, {metric.name} takes no {unknown[0]} here. Take it out.")
    return options
