"""What every layout of ratings in a file needs: its header, its cells, its ids and its design."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from fourfold.errors import InputError
from fourfold.inputs.group_rules import column_of
from fourfold.inputs.labels import without_case
from fourfold.inputs.rater_columns import EXPONENT, ID, SAMPLE, kinds_of, looks_like_ratings, names_an_id
from fourfold.jobs.options import as_columns
from fourfold.jobs.reading import Reading
from fourfold.objects.ratings import Ratings
from fourfold.wording import counted, listing, quoted, quoted_apart

if TYPE_CHECKING:
    import polars as pl

_GLANCED = 200
"""Of a very wide file, the first columns tell whether it has a header, and hold its ids."""
_MOST_SAMPLED_CELLS = 100_000
_MOST_SET_ASIDE = 12


class Read(NamedTuple):
    questions: dict[str, Ratings]
    """Mostly there is one, whose name does not matter."""
    about: list[str]
    """The lines that say how the file was read."""


@dataclass(frozen=True)
class RatingFile:
    file: str
    reading: Reading
    header: bool | None = None
    judges: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)
    labels: list[str] | None = None
    order: list[str] | None = None
    level: str | None = None
    split: str | None = None
    occasion: str | None = None
    repeats: str | None = None

    def read(self, columns: list[str], ids: Sequence[str | None] = ()) -> "pl.DataFrame":
        """The columns of ratings, with those of the ids and the design."""
        others: dict[str, Any] = {
            "keys": self.groups,
            "ids": [*ids, self.occasion, *self.reading.units],
            "header": self.header is not False,
        }
        frame = self.reading.read(self.file, columns, split=self.split, **others)
        if self._may_be_numbers:
            cells = self._cells(frame, columns)
            if cells.str.contains(",").any() and cells.str.contains(r"^-?[0-9][0-9,.]*$").all():
                return self.reading.read(self.file, [], numbers=columns, **others)
        return frame

    @property
    def _may_be_numbers(self) -> bool:
        return self.labels is None and self.order is None and self.level != "nominal" and self.split is None

    def _cells(self, frame: "pl.DataFrame", columns: list[str]) -> "pl.Series":
        """The distinct ratings that were read as text."""
        import polars as pl

        from fourfold.counting.polars_values import distinct

        texts = [
            distinct(frame[name]).cast(pl.String)
            for name in columns
            if not (frame[name].dtype.is_numeric() or frame[name].dtype.is_nested())
        ]
        cells = pl.concat([pl.Series(dtype=pl.String), *texts]).drop_nulls()
        return cells.filter(~cells.is_in(self.reading.ignore or []))

    def design(self) -> dict[str, Any]:
        """The arguments that every constructor of Ratings takes."""
        shared = {name: value for name, value in self.reading.arguments().items() if name != "count"}
        labels = self.reading.labels(self.labels)
        return {"by": self.groups or None, "labels": labels, "order": self.order, **shared}

    def arguments(self) -> dict[str, Any]:
        """Those of the constructors that know the raters."""
        return {"judge": self.judges, "split": self.split, "occasion": self.occasion, **self.design()}

    def built(
        self, build: Callable[["pl.DataFrame"], Ratings], frame: "pl.DataFrame", columns: list[str]
    ) -> Ratings:
        """Measurements are numbers, so 2.5 is 2.50; codes for classes stay as they were written."""
        import polars as pl

        if self._may_be_numbers:
            cells = self._cells(frame, columns)
            if (
                cells.str.contains(rf"\.|{EXPONENT}").any()
                and not cells.cast(pl.Float64, strict=False).has_nulls()
            ):
                places = {name: place for place, name in enumerate(frame.columns)}
                as_numbers = pl.nth([places[name] for name in columns]).cast(pl.String)
                ratings = build(frame.with_columns(as_numbers.cast(pl.Float64, strict=False)))
                if self.level or ratings.sample.panel.measured or cells.str.contains(EXPONENT).any():
                    return ratings
        return build(self._in_one_case(frame, columns) if self.reading.options.case == "merge" else frame)

    def _in_one_case(self, frame: "pl.DataFrame", columns: list[str]) -> "pl.DataFrame":
        """The reader merges whole cells of one file. This reaches across files, and inside sets."""
        import polars as pl

        parts = {
            cell: [part.strip() for part in cell.split(self.split)] if self.split else [cell]
            for cell in self._cells(frame, columns).sort()
        }
        uses = Counter(part for each in parts.values() for part in each)
        usual = {without_case(part): part for part, _ in reversed(uses.most_common())}
        merged = {
            cell: (self.split or "").join(usual[without_case(part)] for part in each)
            for cell, each in parts.items()
        }
        return frame.with_columns(
            frame[name].replace(merged) for name in columns if frame[name].dtype == pl.String
        )

    def sample(self, names: list[str]) -> dict[str, list[str | None]]:
        """Evenly spaced rows. It takes a reading of the whole file."""
        if (key := tuple(names)) not in self._samples:
            size = max(min(SAMPLE, _MOST_SAMPLED_CELLS // len(names)), 50)
            rows = self.reading.spaced_rows(self.file, names, size, self.header is not False)
            self._samples[key] = {name: rows[name].to_list() for name in names}
        return self._samples[key]

    @cached_property
    def _samples(self) -> dict[tuple[str, ...], dict[str, list[str | None]]]:
        return {}

    def names(self, *known: str | None) -> list[str]:
        """The columns. Those that are `known` tell which row is the header."""
        named = [*known, self.occasion, *self.reading.units]
        return self.reading.names(self.file, named, self.header is not False)

    def check_first_row(self, named: Sequence[str | None]) -> None:
        # A caller who names a column by a word has seen the header.
        if self.header is not None or not all(name.isdecimal() for name in filter(None, named)):
            return
        first = [cell for cell in self.reading.first_row(self.file) if cell]
        if len(set(first)) < len(first) or looks_like_ratings(
            first, self.sample(self.names()[:_GLANCED]).values()
        ):
            raise InputError(
                f"The first row ({listing(first, 6)}) looks like ratings, not column names. "
                "If it is ratings, add `header=False`; if it does name the columns, add `header=True`."
            )

    def free_columns(self, *named: str | None) -> list[str]:
        """Those that are not `named`, and have no part in the design."""
        reading = self.reading
        names = self.names(*named)
        groups = (column_of(each, names) for each in self.groups)
        taken = {*named, self.occasion, *reading.units, reading.count, reading.weight, *groups}
        return [name for name in names if name not in taken]

    @cached_property
    def groups(self) -> list[str]:
        return as_columns(self.by, self.names)

    def with_raters(self, known: Callable[[], Collection[str]]) -> Self:
        """The names that there are settle whether "a,b" is two judges."""
        return replace(self, judges=as_columns(self.judges, known))

    def other_columns(self, raters: list[str]) -> dict[str, str | None]:
        """The columns with no role, and what each is, if that is known."""
        names, chosen = self.free_columns(*self.judges), set(raters)
        names = [name for at, name in enumerate(names) if at < _GLANCED or names_an_id(name)]
        kinds = {} if chosen.issuperset(names) else kinds_of(self.sample(names), self.split)
        return {name: kinds.get(name) for name in names if name not in chosen}

    def keys(self, names: list[str]) -> "list[pl.Series]":
        if not names:
            return []
        frame = self.reading.read(self.file, [], keys=names, header=self.header is not False)
        return frame[names].get_columns()

    def find_ids(self, others: dict[str, str | None]) -> str | None:
        """The column of ids that tells the most rows apart, if that is nearly all of them."""
        candidates = self.keys([name for name, kind in others.items() if kind == ID])
        filled = [ids for ids in candidates if not ids.has_nulls() and (ids != "").all()]
        if self.occasion or self.repeats == "all":
            # An item's id comes again, and a row's own does not.
            filled = [ids for ids in filled if ids.n_unique() < len(ids)]
            return filled[0].name if len(filled) == 1 else None
        best = max(filled, key=lambda ids: ids.n_unique(), default=None)
        return best.name if best is not None and best.n_unique() >= 0.75 * len(best) else None

    @property
    def fewest_people(self) -> int:
        return 1 if self.judges or self.occasion or self.repeats == "all" else 2


def set_aside(aside: Mapping[str, str], kept: Sequence[str], what: str, option: str) -> list[str]:
    """The line that names the columns that were not taken, if there are any."""
    if not aside:
        return []
    names = quoted_apart([*aside, *kept])
    kinds = [
        f"{name} ({kind})" for name, kind in zip(names, [*aside.values()][:_MOST_SET_ASIDE], strict=False)
    ]
    more = ", ..." if len(aside) > _MOST_SET_ASIDE else ""
    return [f"Not {what}: {', '.join(kinds)}{more}. {option} chooses others."]


def one_row_an_item(
    frame: "pl.DataFrame", item: str, repeats: str | None
) -> tuple["pl.DataFrame", list[str]]:
    """With the line that says how many rows were left out, if any were."""
    ids = frame[item]
    kept = ids.is_last_distinct() if repeats == "last" else ids.is_first_distinct()
    if kept.all():
        return frame, []
    rows = counted(int((~kept).sum()), "row")
    if repeats is None:
        raise InputError(
            f"Column {item!r} repeats an id in {rows}, such as {quoted(ids.filter(~kept)[0])}. Keep one row "
            "of each with `repeats='first'` or `repeats='last'`. If items were rated again, name the column "
            "of the occasions in `occasion=`. If the rows are different items of one patient or other unit, "
            f"use `cluster='{item}'`."
        )
    return frame.filter(kept), [f"Left out: {rows} with a repeated id."]
