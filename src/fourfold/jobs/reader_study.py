"""fourfold readers"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fourfold.analyses.require import require
from fourfold.arguments import Label, ReaderModel
from fourfold.errors import InputError
from fourfold.files.cells import folded
from fourfold.files.joining import join_on
from fourfold.inputs.labels import without_case
from fourfold.inputs.patterns import is_pattern, match_columns
from fourfold.inputs.score_scale import PLAIN_SCALE
from fourfold.jobs.job import as_function
from fourfold.jobs.one_scale import OneScaleJob, as_threshold, columns_among
from fourfold.jobs.options import File, Names, Option, as_names, as_texts
from fourfold.jobs.reading import Reading, ReadingOptions, place_of
from fourfold.jobs.rows import InputFile
from fourfold.objects.reader_study import ReaderStudy
from fourfold.reports.content.gate import add_gate
from fourfold.reports.content.reader_study import reader_report
from fourfold.reports.document import Document
from fourfold.wording import counted, quoted

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Readers(OneScaleJob):
    """Analyse a reader study: the mean reader, with and without an aid, or against an algorithm."""

    file: InputFile
    _: KW_ONLY
    truth: Annotated[
        str,
        Option(
            "The true class of each case; or the reader whose scores are the truth.", "COL", holds="column"
        ),
    ]
    score: Annotated[
        Names,
        Option(
            "The scores; or one column a reader, as 'r_*' or A,B,C. Repeat it for each modality.",
            "COL",
            holds="columns",
            repeatable=True,
        ),
    ]
    reader: Annotated[str | None, Option("Who made each reading.", "COL", holds="column")] = None
    case: Annotated[str | None, Option("The cases' ids.", "COL", holds="column")] = None  # type: ignore[assignment]
    modality: Annotated[
        str | None, Option("How each was read, such as with or without AI.", "COL", holds="column")
    ] = None
    standalone: Annotated[
        Names | None,
        Option(
            "The reader, or the column, that is an algorithm. Repeatable.",
            "NAME",
            holds="list",
            repeatable=True,
        ),
    ] = None
    readers: Annotated[ReaderModel, Option("Conclude about readers like these, or only about these.")] = (
        "random"
    )
    baseline: Annotated[Label, Option("The modality to subtract from the others.", "MODALITY")] = None
    standalone_threshold: Annotated[
        Names | Label, Option("Each algorithm's own cut-off.", "NUMBER", holds="list", repeatable=True)
    ] = None
    truth_file: Annotated[
        File | None, Option("Take each case's truth from this file.", "FILE", holds="file")
    ] = None
    letter_case: Annotated[
        Literal["merge", "keep"] | None,
        Option("What to do with labels, names or ids that differ only in letter case or a full stop."),
    ] = None
    require: Annotated[
        str | Sequence[str] | None,
        Option(
            "A bound on each modality or algorithm minus the baseline. Exit 0 if met, 1 if not, else 3. "
            "Repeatable.",
            "'auc>=-0.05'",
            repeatable=True,
        ),
    ] = None

    @cached_property
    def reading(self) -> Reading:
        """Here `case` names the cases, and the reader's option of that name is `letter_case`."""
        options = {each.name: getattr(self, each.name) for each in fields(ReadingOptions)}
        options["case"] = self.letter_case
        reading = super().reading
        groups = reading.groups.union(filter(None, [self.reader, self.modality, self.case]))
        return replace(reading, options=ReadingOptions(**options), groups=groups)

    def document(self) -> Document:
        if self.count is not None:
            raise InputError(
                "Each row of a reader study is of one case, so it takes no `count=`. For weights use "
                "`weight=`."
            )
        file, about = self.reading.name_of(self.file), list[str]()
        study = self._study(file, about)
        threshold, texts = as_threshold(self.threshold, study.sample.scale), as_texts(self.require)
        asked: dict[str, Any] = {
            "threshold": threshold,
            "confidence": self.confidence,
            "method": self.spec.method,
        }
        gate = require(study, *texts, **asked, min_rows=self.min_rows) if texts else None
        about += [*self.reading.described(), *self.reading.about_clusters()]
        document = reader_report(
            study.summary(**asked), f"Reader study in {place_of(file)}", about, explain=self.explain
        )
        document.notes[:0] = map(_for_letter_case, self.reading.notes)
        if gate is not None:
            add_gate(document, gate)
        return document

    def _study(self, file: str, about: list[str]) -> ReaderStudy:
        reading, algorithms = self.reading, as_names(self.standalone) or []
        names = reading.names(file, [self.reader, self.case, self.modality, *reading.units])
        by, texts = (columns_among(as_texts(option), names) for option in (self.by, self.score))
        taken = [self.truth, self.reader, self.case, self.modality, self.weight, *reading.units, *by]
        free, scale = [name for name in names if name not in taken], self.scale(texts)
        scores = [
            name
            for text in texts
            for name in (
                match_columns(text, free, place_of(file)).values() if is_pattern(text, names) else [text]
            )
        ]
        others = {folded(name) for name in free} - {folded(name) for name in scores}
        about.append(f"Truth: {self.truth}. Score: {', '.join(texts)}.")
        try:
            apart = [
                name for name in algorithms if folded(name) in others and not self._is_reader(file, name)
            ]
            frame = self._frame(file, names, scores, apart, by, about)
        except InputError as error:
            raise InputError(_for_letter_case(str(error))) from None
        if isinstance(threshold := as_threshold(self.threshold, scale), float):
            for column in scores:
                reading.check_thresholds(column, [threshold])
        roles = {"reader": self.reader, "case": self.case, "modality": self.modality}
        roles |= {"sample_weight": self.weight, "cluster": self.cluster, "strata": self.strata}
        columns: dict[str, Any] = {role: frame[name] for role, name in roles.items() if name is not None}
        own_thresholds = [
            as_threshold(text, PLAIN_SCALE if apart else scale, "standalone_threshold")
            for text in as_names(self.standalone_threshold) or ()
        ]
        with reading.naming_encoding():
            return ReaderStudy(
                frame[self.truth],
                texts[0] if len(texts) == 1 else texts,
                readers=self.readers,
                standalone=algorithms or None,
                standalone_threshold=own_thresholds or None,
                baseline=self.baseline,
                positive=self.positive,
                labels=reading.labels(as_names(self.labels)),
                ignore=reading.ignore,
                lower=self.is_lower(texts),
                score_order=scale.grades,
                by={name: frame[name] for name in by} or None,
                data={name: frame[name] for name in scores + apart},
                **columns,
            )

    def _frame(
        self,
        file: str,
        names: list[str],
        scores: list[str],
        apart: list[str],
        by: list[str],
        about: list[str],
    ) -> "pl.DataFrame":
        """`apart` has the columns of algorithms, which hold numbers even where the readers give grades."""
        # Some programs keep the truth as the scores of one more reader.
        is_reader = folded(self.truth) not in map(folded, names) and self._is_reader(file, self.truth)
        has_truth = self.truth_file is None and not is_reader
        grades, numbers = (scores, apart) if self.score_order else ([], scores + apart)
        labels, ids = (
            [self.truth if has_truth else None, *grades],
            [self.reader, self.case, *self.reading.units],
        )
        frame = self.reading.read(file, labels, numbers, [self.modality, *by], ids=ids)
        return frame if has_truth else self._with_truth(frame, file, scores[0], about)

    def _is_reader(self, file: str, name: str) -> bool:
        return (
            self.reader is not None and name in self.reading.read(file, [], keys=[self.reader])[self.reader]
        )

    def _with_truth(self, frame: "pl.DataFrame", file: str, score: str, about: list[str]) -> "pl.DataFrame":
        if self.case is None:
            raise InputError(
                "The truth is matched with the readings by the cases' ids. Name their column in `case=`."
            )
        if self.truth_file is None:
            is_truth, source = frame[str(self.reader)] == self.truth, file
            truths = (
                frame.filter(is_truth)[[self.case, score]]
                .rename({score: self.truth})
                .unique(maintain_order=True)
            )
            frame = frame.filter(~is_truth)
        else:
            source = self.reading.name_of(self.truth_file, "the truth's frame")
            truths = replace(self.reading, weight=None).read(source, [self.truth], ids=[self.case])
        cases = frame[[self.case]].unique(maintain_order=True)
        truths = truths.with_columns(self._spelled_as(cases[self.case], truths[self.case], source))
        joined = join_on(self.case, cases, truths, (place_of(file), place_of(source)))
        unknown, unread = (counted(side.rows, "case") for side in joined.unmatched)
        about.append(f"Joined on {self.case!r}: {unknown} with no truth, and {unread} that nobody read.")
        known = joined.first.with_columns(joined.second[self.truth])
        return frame.join(known, on=self.case, how="left", maintain_order="left")

    def _spelled_as(self, read: "pl.Series", ids: "pl.Series", source: str) -> "pl.Series":
        """The truth's `ids`, in the letter case of the cases that were `read`."""
        own = {without_case(text): text for text in read}
        twins = {text: own[plain] for text in ids if own.get(plain := without_case(text), text) != text}
        if not twins or self.letter_case == "keep":
            return ids
        if self.letter_case is None:
            text, twin = next(iter(twins.items()))
            raise InputError(
                f"{place_of(source)} has the case {quoted(text)}, and the readings have {quoted(twin)}. If "
                'they are one and the same, give `case="merge"`; if they differ, `case="keep"`.'
            )
        return ids.replace(twins)


def _for_letter_case(message: str) -> str:
    return message.replace("`case=", "`letter_case=")


readers = as_function(
    Readers,
    "readers",
    """
    >>> rows = {"ill": [0, 0, 1, 1], "ann": [1, 2, 3, 4], "bob": [1, 3, 2, 4]}
    >>> ff.jobs.readers(rows, truth="ill", score="ann,bob").to_dict()["estimates"][0]["value"]
    0.875
    """,
)
