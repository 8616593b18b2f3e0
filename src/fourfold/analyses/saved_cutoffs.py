"""Cut-offs that were chosen on one sample and saved, to be judged on another."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

from fourfold.arguments import Label
from fourfold.errors import InputError
from fourfold.inputs.labels import as_label, as_labels, conventional_pair
from fourfold.inputs.numbers import as_number
from fourfold.objects.cutoff import Cutoff
from fourfold.objects.multilabel import Multilabel
from fourfold.objects.scores import Scores
from fourfold.objects.stages import Stages
from fourfold.objects.zones import Zones
from fourfold.results.groups import Groups
from fourfold.samples.base import GroupSamples
from fourfold.samples.group_thresholds import GroupThresholds
from fourfold.samples.grouping import group_name
from fourfold.samples.label_sample import LabelSample
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.stage_sample import StageSample
from fourfold.wording import figure, listing, quoted

if TYPE_CHECKING:
    from fourfold.files.sources import Source

KEY, VERSION = "saved_cutoffs", 1
TUNED_ON = "tuned_on"
_INFINITE = {"Infinity": inf, "-Infinity": -inf}
# Per cents and logits pass these ends. A marker that lay within [0, 1] by chance hardly does.
_NEAR_PROBABILITIES = (-1, 10)


class Saved(NamedTuple):
    """One cut-off, as the manual describes it. A field that is added needs a default."""

    score: str | None
    label: Label
    group: Label
    by: list[str]
    positive: Label
    lower: bool
    grades: list[Label] | None
    range: list[Any]
    threshold: Any
    aim: str
    positives: int
    negatives: int
    zones: list[Any] | None = None
    """The cut-offs that rule out and rule in, in place of a `threshold`."""

    @classmethod
    def of(cls, cutoff: Cutoff, score: str | None, by: Sequence[str]) -> "Saved":
        sample = cutoff.sample
        return cls(
            score,
            cutoff.label,
            group_name(cutoff.group),
            [] if cutoff.group is None else list(by),
            sample.positive,
            cutoff.lower,
            list(sample.scale.grades) if sample.scale.grades else None,
            list(sample.scale.ends(sample.score_range)),
            cutoff.threshold,
            cutoff.aim,
            *sample.ranking.class_rows,
        )

    @classmethod
    def of_zones(
        cls, zones: Zones, label: Label, group: Label, score: str | None, by: Sequence[str]
    ) -> "Saved":
        assert zones.cutoffs and zones.aim
        saved = cls.of(replace(zones.cutoffs[0], label=label, group=group), score, by)
        return saved._replace(threshold=None, aim=zones.aim, zones=[zones.rule_out, zones.rule_in])

    @property
    def cuts(self) -> list[Any]:
        return self.zones or [self.threshold]

    def record(self) -> dict[str, Any]:
        return {"version": VERSION, **self._asdict()}

    def was_chosen_on(self, sample: ScoreSample) -> bool:
        ends = list(sample.scale.ends(sample.score_range))
        return (self.positives, self.negatives) == sample.ranking.class_rows and self.range == ends


@dataclass(frozen=True, eq=False, repr=False)
class SavedCutoffs:
    """The cut-offs in a file that `fourfold threshold` wrote. `read_cutoffs` gives them.

    Examples
    --------
    >>> import fourfold as ff
    >>> ff.report(ff.Scores([0, 0, 1, 1], [1, 2, 3, 4]).choose_threshold()).save("cutoffs.json")
    >>> ff.read_cutoffs("cutoffs.json")
    <cut-offs in cutoffs.json: 1>
    """

    place: str
    """The file's name."""
    cutoffs: tuple[Saved, ...]
    tuned_on: Mapping[str, Any] = field(default_factory=dict)
    """Where the rows are on which they were chosen, if a command chose them."""

    @property
    def scores(self) -> list[str | None]:
        """The score columns that they were chosen for."""
        return list(dict.fromkeys(each.score for each in self.cutoffs))

    def of_score(self, score: str) -> "SavedCutoffs":
        """Those of one model, where the file has several.

        Parameters
        ----------
        score : str
            Its column, as `threshold` was given it.

        Returns
        -------
        SavedCutoffs
            With that model's alone.

        Examples
        --------
        >>> import fourfold as ff
        >>> rows = {"ill": [0, 0, 1, 1], "new": [1, 2, 3, 4], "old": [10, 30, 20, 40]}
        >>> _ = ff.jobs.threshold(rows, truth="ill", score=["new", "old"], out="cutoffs.json")
        >>> ff.read_cutoffs("cutoffs.json").of_score("old").scores
        ['old']
        """
        if score not in self.scores:
            raise InputError(
                f"{self.place} has no cut-off for the score {quoted(score)}, only for "
                f"{listing([each or 'a score with no name' for each in self.scores])}. Choose one for it "
                "with `fourfold threshold`."
            )
        return replace(self, cutoffs=tuple(each for each in self.cutoffs if each.score == score))

    def apply(self, scores: Scores | Multilabel | Stages) -> Any:
        """Cut other scores at these cut-offs, if they have the same labels, direction and scale.

        Parameters
        ----------
        scores : Scores, Multilabel or Stages
            Those of the new sample.

        Returns
        -------
        Confusion, LabelCalls or Zones
            As from `at` or `zones`. Where each group has its own, `Groups` of those. Zones of several labels
            come in a dictionary.

        Examples
        --------
        >>> import fourfold as ff
        >>> ff.report(ff.Scores([0, 0, 1, 1], [1, 2, 3, 4]).choose_threshold()).save("cutoffs.json")
        >>> ff.read_cutoffs("cutoffs.json").apply(ff.Scores([0, 1, 1], [2, 2.5, 5])).recall().value
        0.5
        """
        if not isinstance(scores, Scores | Multilabel | Stages):
            raise InputError(
                f"Cut-offs cut a Scores, Multilabel or Stages, and this is a {type(scores).__name__}."
            )
        found = fitted(self, scores.sample)
        if not found.has_zones:
            threshold = found.threshold
            return (scores.groups if isinstance(threshold, GroupThresholds) else scores).at(threshold)
        parts, zones = found.zones_of(scores), dict[Label, Any]()
        for label in dict.fromkeys(label for label, _ in parts):
            own = {
                group: each for (name, group), each in parts.items() if name == label and group is not None
            }
            zones[label] = Groups(scores.sample.groups, own) if found.is_by_group else parts[label, None]
        return zones.get(None, zones)

    def __repr__(self) -> str:
        return f"<cut-offs in {self.place}: {len(self.cutoffs):,}>"


def read_cutoffs(file: "str | os.PathLike[str] | Source") -> SavedCutoffs:
    """Read the cut-offs that `fourfold threshold --out cutoffs.json`, or a cut-off's report, saved.

    Parameters
    ----------
    file : str or path
        The JSON file.

    Returns
    -------
    SavedCutoffs
        Its `apply` cuts another sample's scores.

    Examples
    --------
    >>> import fourfold as ff
    >>> rows = {"ill": [0, 0, 1, 1], "risk": [0.1, 0.6, 0.4, 0.9]}
    >>> _ = ff.jobs.threshold(rows, truth="ill", score="risk", recall=1, out="cutoffs.json")
    >>> ff.read_cutoffs("cutoffs.json").cutoffs[0].threshold
    0.4
    """
    from fourfold.files import load

    source = load(file)
    place = source.first.place
    try:
        whole = json.loads(source.first.view()[:])
        records, tuned_on = whole[KEY] if not source.others else [], dict(whole.get(TUNED_ON, {}))
        is_later = any(record["version"] > VERSION for record in records)
        cutoffs = () if is_later else tuple(map(_as_saved, records))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        is_later, cutoffs = False, ()
    if is_later:
        raise InputError(f"{place} was written by a later release of fourfold. Upgrade to open it.")
    if not cutoffs:
        raise InputError(
            f"{place} is no whole file of cut-offs. Write one with `fourfold threshold` and "
            "`out='cutoffs.json'`."
        )
    return SavedCutoffs(place, cutoffs, tuned_on)


def _as_saved(record: dict[str, Any]) -> Saved:
    """Keys that a later release added are passed over."""
    saved = Saved(**{name: value for name, value in record.items() if name in Saved._fields})
    if not (
        isinstance(saved.lower, bool) and isinstance(saved.aim, str) and isinstance(saved.score, str | None)
    ):
        raise TypeError

    def score(value: Any) -> Any:
        if value in _INFINITE:
            return _INFINITE[value]
        return as_label(value) if saved.grades else as_number(value, "threshold")

    lowest, highest = map(score, saved.range)
    if saved.zones is None:
        saved = saved._replace(threshold=score(saved.threshold))
    else:
        rule_out, rule_in = map(score, saved.zones)
        saved = saved._replace(zones=[rule_out, rule_in])
    return saved._replace(
        label=as_label(saved.label),
        group=as_label(saved.group),
        positive=as_label(saved.positive),
        by=list(saved.by),
        grades=saved.grades and list(as_labels(saved.grades)),
        range=[lowest, highest],
        positives=int(saved.positives),
        negatives=int(saved.negatives),
    )


class Fitted(NamedTuple):
    """The saved cut-offs that one sample takes."""

    place: str
    used: dict[tuple[Label, Label], Saved]
    """By the sample's own label and group. Each is None where there is only the whole."""
    unused_by: list[str]
    """The columns of groups whose cut-offs were saved, and which the sample is not grouped by."""
    is_same_sample: bool

    @property
    def has_zones(self) -> bool:
        return any(saved.zones for saved in self.used.values())

    @property
    def is_by_group(self) -> bool:
        return any(group is not None for _, group in self.used)

    def zones_of(self, subject: Any, prevalence: float | None = None) -> dict[tuple[Label, Label], Zones]:
        """By label and group. Groups with no zones of their own take those of the whole."""
        parts = {}
        for label in dict.fromkeys(label for label, _ in self.used):
            scores = subject if label is None else subject.scores(label)
            scores = scores if prevalence is None else scores.at_prevalence(prevalence)
            for group, member in {None: scores, **(scores.groups if scores.sample.grouping else {})}.items():
                cuts = self.used.get((label, group), self.used[label, None]).cuts
                parts[label, group] = member.zones(cuts[0], cuts[-1])
        return parts

    @property
    def threshold(self) -> Any:
        """As `at` takes it. Of zones, the cut-off that rules in."""
        found: dict[Label, dict[Label, Any]] = {}
        for (label, group), saved in self.used.items():
            found.setdefault(group, {})[label] = saved.cuts[-1]
        cuts = {group: each.get(None, each) for group, each in found.items()}
        whole = cuts.pop(None)
        return GroupThresholds(whole, cuts) if cuts else whole


def fitted(
    saved: SavedCutoffs,
    sample: ScoreSample | LabelSample,
    some_labels: bool = False,
    groups: GroupSamples[Any] | None = None,
) -> Fitted:
    """`some_labels` says that the caller picked among the labels, so that the file may have more.

    `groups` is for paired models, whose samples do not hold their own.
    """
    place, groups = saved.place, sample.groups if sample.grouping else groups
    if len(saved.scores) > 1:
        raise InputError(f"{place} has cut-offs for {listing(saved.scores)}. Pick one with `of_score`.")
    known = {(each.label, each.group): each for each in saved.cutoffs}
    if len(known) < len(saved.cutoffs):
        raise InputError(f"{place} has two cut-offs for one score. Save each choice in a file of its own.")
    labels = _matching_labels(saved, sample, some_labels)
    by = next((each.by for each in saved.cutoffs if each.group is not None), None)
    # The report of a lone group's cut-off does not know its column.
    members = list(groups.members) if groups and by in ([], list(groups.by)) else []
    used = {}
    for label, name in labels.items():
        for group in (None, *members):
            key = name, as_label(group_name(group))
            if key not in known:
                raise _lacking_group(place, *key)
            used[label, group] = known[key]
        _check_scale(place, used[label, None], sample)
    first = sample if isinstance(sample, ScoreSample) else sample.one(sample.number_of(next(iter(labels))))
    is_same = next(iter(used.values())).was_chosen_on(first)
    return Fitted(place, used, [] if members else by or [], is_same)


def _lacking_group(place: str, label: Label, group: Label) -> InputError:
    which = "" if label is None else f" of {quoted(label)}"
    if group is None:
        return InputError(f"{place} has cut-offs{which} for groups, and none for the whole. Save that too.")
    return InputError(
        f"{place} has a cut-off{which} for each group, but none for {quoted(group)}. To judge every group at "
        "one cut-off, choose it without `by=`."
    )


def _matching_labels(
    saved: SavedCutoffs, sample: ScoreSample | LabelSample, some_labels: bool
) -> dict[Label, Label]:
    """From each of the sample's labels to the file's."""
    labels = list(dict.fromkeys(each.label for each in saved.cutoffs))
    own = [sample.positive] if isinstance(sample, ScoreSample) else sample.labels
    if labels == [None]:
        positive = saved.cutoffs[0].positive
        if len(own) > 1:
            raise InputError(
                f"{saved.place} has the cut-off of one score, and here are the labels {listing(own)}. "
                "Choose a cut-off for each of them with `fourfold threshold`."
            )
        if own[0] != positive and not (_means_yes(own[0]) and _means_yes(positive)):
            raise InputError(
                f"{saved.place} was chosen with {quoted(positive)} as the positive class, and here that is "
                f"{quoted(own[0])}. Name the same class in `positive=`, or choose the cut-off again."
            )
        return {None if isinstance(sample, ScoreSample) else own[0]: None}
    if isinstance(sample, StageSample):
        # A dichotomy that had no rows on one side then has no cut-off.
        if spare := [label for label in labels if label not in own]:
            raise InputError(
                f"{saved.place} has cut-offs for {listing(spare)}, and the dichotomies here are "
                f"{listing(own, 30)}. Give the same `order=` as then."
            )
        return {label: label for label in labels}
    if lacking := [label for label in own if label not in labels]:
        raise InputError(
            f"{saved.place} has no cut-off for {listing(lacking)}; it has them for {listing(labels, 30)}. "
            "Judge the same labels as `fourfold threshold` did, or name some of them in `labels=`."
        )
    if isinstance(sample, ScoreSample):
        return {None: own[0]}
    if not some_labels and (spare := [label for label in labels if label not in own]):
        raise InputError(
            f"{saved.place} also has cut-offs for {listing(spare)}, which have no score here. To judge the "
            "others alone, name them in `labels=`."
        )
    return {label: label for label in own}


def _means_yes(label: Label) -> bool:
    pair = conventional_pair([label])
    return pair is not None and pair[1] == label


def _check_scale(place: str, saved: Saved, sample: ScoreSample | LabelSample) -> None:
    scale = sample.scale
    if saved.lower != scale.lower:
        chosen, remedy = ("low", "say `lower=True`") if saved.lower else ("high", "leave out `lower=`")
        raise InputError(
            f"{place} was chosen for a score whose {chosen} values mean positive, and here it is the other "
            f"way round. If it is the same score, {remedy}."
        )
    if tuple(saved.grades or ()) != (scale.grades or ()):
        kinds = [
            f"the grades {listing(each, 30)}" if each else "numbers" for each in (saved.grades, scale.grades)
        ]
        raise InputError(
            f"{place} was chosen for scores that are {kinds[0]}, and here they are {kinds[1]}. Give the same "
            "`score_order=` as then."
        )
    if scale.grades is None and sample.n:
        ends = scale.ends(sample.score_range)
        if _in_other_units(saved.range, ends) or _in_other_units(ends, saved.range):
            then, now = (" to ".join(map(figure, each)) for each in (saved.range, ends))
            raise InputError(
                f"{place} was chosen for scores from {then}, and here they run from {now}. Give both in the "
                "same units, with `logits=True` for logits. If they are, give the cut-off in `threshold=`."
            )


def _in_other_units(one: Sequence[float], other: Sequence[float]) -> bool:
    low, high = _NEAR_PROBABILITIES
    return 0 <= one[0] <= one[1] <= 1 and (other[0] < low or other[1] > high)
