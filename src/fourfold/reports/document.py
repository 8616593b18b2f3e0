"""What every command produces and every format renders. It holds text, never markup."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fourfold.intervals.interval import DEFAULT_SPEC, IntervalSpec
from fourfold.reports.listed_rows import ListedRows
from fourfold.results.estimate import KEYS

DESIGN = ("cluster", "weight", "strata")
"""The keys of `Document.input` that name the columns of clusters, sampling weights and strata."""

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Legend:
    """The paragraph under a long table. The whole one needs every row's interval, so it waits."""

    of_first_rows: str
    of_all_rows: Callable[[], str]


@dataclass(frozen=True)
class Remark:
    text: str


@dataclass(frozen=True)
class Working:
    """Lines whose layout matters, such as the steps of a formula."""

    text: str


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    """One letter for each column: "l" for words, "r" for figures."""
    caption: str = ""
    most_rows: int | None = None
    """The terminal shows only this many, and says so. Files hold every row."""
    estimates: Sequence[Record] = ()
    """Where each row is one estimate, their records. A page draws each interval beside its row."""
    is_raw: bool = False
    """It lists rows of the input, which a report that is sent on holds only when asked."""
    other_estimates: Sequence[Record] = ()
    """The records of the estimates that it shows in any other layout."""
    footnote: str = ""


@dataclass(frozen=True)
class Chart:
    name: str
    """The stem of its file name."""
    title: str
    result: Callable[[], Any]
    """Gives the result to plot, or a chart's specification. Formats without charts never call it."""
    caption: str = ""
    """In a paper, what stands under it, before its own description."""


@dataclass(frozen=True)
class Slider:
    """A live threshold with the charts that follow it. Formats that cannot move show just the charts."""

    scores: Callable[[], Any]
    threshold: Any = None
    spec: IntervalSpec = DEFAULT_SPEC
    label: str | None = None
    """Set on one of several, which a page folds away and keeps small."""


@dataclass(frozen=True)
class Picture:
    """A chart that was saved as a file, for the formats that refer to their figures."""

    title: str
    path: str
    caption: str = ""


Block = Paragraph | Legend | Remark | Working | Grid | Chart | Slider | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


class Statement(NamedTuple):
    """Something that the methods paragraph must say beyond the metrics and their intervals."""

    text: str
    """A sentence without its full stop."""
    sources: tuple[str, ...] = ()
    is_detail: bool = False
    """A paper leaves it out: it is about other figures, or the paper has its own words for it."""


def _identity(record: Record) -> tuple[Any, ...]:
    return tuple(record[key] for key in KEYS)


class Abridged(NamedTuple):
    """A table by group, of which people see a few metrics. The others' intervals wait until they are read."""

    shown: Sequence[Record]
    """Its records among the document's `estimates`."""
    notes: Sequence[str]
    """Those that its shown records call for."""
    whole: Callable[[], tuple[Sequence[Record], Sequence[Record], Sequence[str]]]
    """Gives all its records, those of its gaps, and the notes on them all."""


@dataclass
class Document:
    title: str
    sections: list[Section]
    """The layout, for people."""
    notes: list[str] = field(default_factory=list)
    input: dict[str, Any] = field(default_factory=dict)
    estimates: list[Record] = field(default_factory=list)
    """Estimate records, for programs. JSON is made from these, `input`, `notes` and `extras`."""
    extras: dict[str, Any] = field(default_factory=dict)
    exit_code: int = 0
    closing: list[Section] = field(default_factory=list)
    """Sections that come after the notes."""
    with_rows: bool = False
    """The raw grids and `rows` were asked for."""
    on_screen: bool = False
    """It goes to the terminal of whoever holds the input, where the first raw rows may show unasked."""
    rows: dict[str, ListedRows[dict[str, Any]]] = field(default_factory=dict)
    """Lists that name rows of the input. JSON and CSV hold them only `with_rows`."""
    tables: list[str] = field(default_factory=list)
    """The keys of `extras` whose records follow the estimates in CSV."""
    statements: list[Statement] = field(default_factory=list)
    results: list[object] = field(default_factory=list)
    """What it reports on. A paper is made from these."""
    is_paper: bool = False
    """It holds only what goes into a manuscript, its methods included, and is set as a journal would."""
    abridged: list[Abridged] = field(default_factory=list)
    parts: list["Document"] = field(default_factory=list)
    """The reports that it puts together. Each has methods of its own."""
    columns: dict[str, str] = field(default_factory=dict)
    """What a job named as "truth", "score" or "predicted", where that is one name."""

    def complete(self) -> "Document":
        """With the records that no table shows, for JSON and CSV."""
        estimates, extras, notes = self.estimates, dict(self.extras), self.notes
        for shown, on_shown, whole in self.abridged:
            records, extras["gaps"], on_all = whole()
            notes = [*(note for note in notes if note not in on_shown), *on_all]
            start = next(at for at, record in enumerate(estimates) if record is shown[0])
            estimates = [*estimates[:start], *records, *estimates[start + len(shown) :]]
        return replace(self, estimates=estimates, extras=extras, notes=notes, abridged=[])

    def every_estimate(self) -> list[Record]:
        """With the gaps between groups, which JSON keeps apart so that none is taken for a metric."""
        return [*self.estimates, *self.extras.get("gaps", ())]

    def shown_estimates(self) -> list[Record]:
        """Those in its tables. JSON and CSV may have more."""
        grids = [block for section in self.layout() for block in section.blocks if isinstance(block, Grid)]
        shown = {_identity(record) for grid in grids for record in (*grid.estimates, *grid.other_estimates)}
        return [record for record in self.estimates if _identity(record) in shown]

    def layout(self) -> list[Section]:
        notes = [Section("Notes", [Remark(note) for note in self.notes])] if self.notes else []
        return [*self.sections, *notes, *self.closing]

    def layout_to_share(self, first_rows: bool = False) -> list[Section]:
        """With no rows of the input, unless they were asked for. `first_rows`: long tables will be cut."""

        def shared(block: Block) -> Block:
            if isinstance(block, Legend):
                return Paragraph(block.of_first_rows if first_rows else block.of_all_rows())
            return block if self.with_rows or self.on_screen else _withheld(block)

        return [Section(section.title, list(map(shared, section.blocks))) for section in self.layout()]

    def listed(self) -> dict[str, list[dict[str, Any]]]:
        return {key: list(rows) for key, rows in self.rows.items()} if self.with_rows else {}


def _withheld(block: Block) -> Block:
    if isinstance(block, Grid) and block.is_raw:
        remark = "This report holds no rows of the input. To list them here, add --with-rows."
        return Paragraph(f"{block.caption} {remark}".strip())
    return block
