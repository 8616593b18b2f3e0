"""The options of every job that reads a file of rows: its classes, its design and its requirements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Annotated, Any

from fourfold.analyses.requirements import Requirement
from fourfold.arguments import Label
from fourfold.errors import InputError
from fourfold.jobs.job import ExplainedJob
from fourfold.jobs.options import File, Names, Option, as_names, as_text, as_texts
from fourfold.jobs.reading import Reading, ReadingOptions
from fourfold.jobs.study_columns import StudyColumns
from fourfold.wording import listing

InputFile = Annotated[
    File,
    Option(
        "CSV, Excel, ODS, Parquet, JSON, SPSS or Stata; a quoted glob; or - for standard input.",
        "FILE",
        holds="file",
    ),
]
ByPosition = Annotated[
    bool, Option("Pair the rows of the files in their order, with no key.", title="Pair by position")
]
ClassList = Annotated[Names | None, Option("The classes.", "A,B,C", holds="labels", title="All classes")]
OrderedClasses = Annotated[
    Names | None,
    Option(
        "The classes of an ordered scale; adds the weighted statistics.",
        "A,B,C",
        holds="labels",
        title="Order of classes",
    ),
]
Positive = Annotated[Label, Option("The positive class.", "LABEL", holds="label", title="Positive class")]
Prevalence = Annotated[float | None, Option("Also show the metrics at this prevalence.", "SHARE")]
Requirements = Annotated[
    str | Sequence[str] | None,
    Option(
        "Exit 0 if the whole interval meets this, 1 if none of it does, else 3. Repeatable.",
        "'recall>=0.8'",
        repeatable=True,
    ),
]


@dataclass(frozen=True, kw_only=True)
class RowJob(ReadingOptions, ExplainedJob):
    labels: ClassList = None
    ignore: Annotated[
        Names | Label,
        Option(
            "Values of the truth, or ratings, to leave out.",
            "A,B",
            holds="labels",
            repeatable=True,
            title="Leave out",
        ),
    ] = None
    by: Annotated[
        Names | None,
        Option(
            "Also judge each group; or 'time:week', 'amount:quartiles', 'amount:10,100'. Repeat to cross.",
            "COL",
            holds="columns",
            repeatable=True,
            title="Group by",
        ),
    ] = None
    cluster: Annotated[
        str | None,
        Option(
            "Rows with the same value, such as one patient's, belong together.",
            "COL",
            holds="column",
            title="Clusters",
        ),
    ] = None
    count: Annotated[
        str | None,
        Option("Each row stands for this many identical rows.", "COL", holds="column", title="Row counts"),
    ] = None
    weight: Annotated[
        str | None, Option("Sampling weights.", "COL", holds="column", title="Sampling weights")
    ] = None
    strata: Annotated[
        str | None,
        Option(
            "The strata within which the rows were drawn, such as bands of the score.", "COL", holds="column"
        ),
    ] = None
    require: Requirements = None
    min_rows: Annotated[
        int | None,
        Option(
            "A requirement passes over an undecided group that rests on fewer rows.",
            "N",
            title="Smallest group",
        ),
    ] = None

    @property
    def group_columns(self) -> list[str]:
        """As they were typed, so one text may list several."""
        return as_texts(self.by)

    @cached_property
    def reading(self) -> Reading:
        design = self.count, self.weight, self.cluster, self.strata
        listed = self.group_columns
        groups = frozenset(listed).union(*(as_names(text) or () for text in listed))
        return Reading(self, as_names(self.ignore), *design, groups)

    def requirements(self, of_difference: bool = False) -> list[Requirement]:
        """Asked for before the file is read, so that a slip of the pen is refused at once."""
        if self.min_rows is not None and not (self.require and self.by):
            raise InputError("`min_rows=` lets `require=` pass over the small groups of `by=`. Give both.")
        return [Requirement.of(text, of_difference) for text in dict.fromkeys(as_texts(self.require))]


@dataclass(frozen=True, kw_only=True)
class ModelJob(RowJob):
    """A job on what a model said of some cases, beside the truth."""

    truth: Annotated[
        Names,
        Option("The true classes; or one yes/no column a label, as 'y_*' or A,B,C.", "COL", holds="columns"),
    ]
    positive: Annotated[
        Label | Sequence[Label],
        Option(
            "The positive class. Repeat it for several that count as one.",
            "LABEL",
            holds="label",
            repeatable=True,
            title="Positive class",
        ),
    ] = None
    split: Annotated[
        str | None,
        Option("A truth cell lists several labels, with this between them.", "TEXT", title="Between labels"),
    ] = None
    truth_file: Annotated[File | None, Option("Take the truth from this file.", "FILE", holds="file")] = None
    on: Annotated[
        str | None,
        Option("The key that pairs the rows of the files.", "COL", holds="column", title="Join on"),
    ] = None
    by_position: ByPosition = False
    unused_truth: Annotated[
        int | None,
        Option(
            "For a requirement: so many rows of the truth's file are of other sets, and need no prediction.",
            "N",
            title="Truth rows of other sets",
        ),
    ] = None

    def columns(self, **own: Any) -> StudyColumns:
        """`own` has the fields that differ from job to job, such as the score's column."""
        if self.unused_truth is not None:
            if self.truth_file is None or not self.require:
                raise InputError(
                    "`unused_truth=` lets `require=` pass over rows of `truth_file=`. Give both."
                )
            if not (isinstance(self.unused_truth, Integral) and self.unused_truth >= 0):
                raise InputError(f"`unused_truth=` is {self.unused_truth!r}; give a number of rows.")
        return StudyColumns(
            truth=as_text(self.truth) or "",
            positive=tuple(dict.fromkeys(as_texts(self.positive))),
            labels=as_text(self.labels),
            split=self.split,
            truth_file=None
            if self.truth_file is None
            else self.reading.name_of(self.truth_file, "the truth's frame"),
            on=self.on,
            by_position=self.by_position,
            unused_truth=self.unused_truth or 0,
            by=as_texts(self.by),
            **own,
        )


@dataclass(frozen=True, kw_only=True)
class ScoreJob(ModelJob):
    """A job on a model whose output may be scores, with the options that say what those mean."""

    lower: Annotated[
        Names | bool | None,
        Option(
            'In this score, low values mean positive; "" if in none.',
            "COL",
            holds="columns",
            repeatable=True,
            title="Low means positive",
        ),
    ] = None
    score_order: Annotated[
        Names | None,
        Option(
            "The grades that serve as a score, lowest first.",
            "A,B,C",
            holds="labels",
            title="Order of grades",
        ),
    ] = None
    logits: Annotated[bool | None, Option("The scores are logits, to be turned into probabilities.")] = None

    def scored_columns(self, score: str | None, **own: Any) -> StudyColumns:
        """For a job on one model."""
        lower = self.lower_among({score or "": score or ""})[score or ""] if score else self.lower
        scale = {"lower": lower, "score_order": as_text(self.score_order), "logits": self.logits}
        return self.columns(score=score, **scale, **own)

    def lower_among(self, scores: Mapping[str, str]) -> dict[str, bool | None]:
        """`scores` has each model's name and its column. The option may give either."""
        if self.lower is None or isinstance(self.lower, bool):
            return dict.fromkeys(scores, self.lower)
        named = list(filter(None, as_texts(self.lower)))
        if as_text(named) in scores.values():
            named = [as_text(named) or ""]
        known = list(dict.fromkeys([*scores.values(), *scores]))
        named = [name for text in named for name in ([text] if text in known else as_names(text) or [])]
        if unknown := [name for name in named if name not in known]:
            raise InputError(
                f"`lower=` has {listing(unknown)}, and the scores are {listing(known) or 'none'}. Name one "
                "just as `score=` does; the columns of one model share their direction."
            )
        if not named:
            return dict.fromkeys(scores, False)
        return {model: model in named or column in named or None for model, column in scores.items()}


Over = Annotated[
    Names | None,
    Option(
        "Average over these classes, with every row still counted.",
        "A,B",
        holds="labels",
        repeatable=True,
        title="Average over",
    ),
]
FoldColumns = Annotated[
    Names | None,
    Option(
        "The fold in which each row was held out; with repeats or seeds, REPEAT,FOLD. Gives fold means.",
        "COL",
        holds="columns",
        repeatable=True,
    ),
]
SliceColumns = Annotated[
    Names | None,
    Option(
        "Search these columns, alone and in pairs, for the worst slices. Also like 'amount:quartiles'.",
        "A,B,C",
        holds="columns",
        repeatable=True,
    ),
]
Resolution = Annotated[
    float | None, Option("Count scores in bins of this relative width, like 0.0001, for huge files.", "WIDTH")
]
