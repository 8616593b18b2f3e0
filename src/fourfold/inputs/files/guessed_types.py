"""Which of the columns that nobody described hold numbers. Codes that look like numbers stay text."""

from contextlib import suppress

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.files.cells import is_missing_word, is_number
from fourfold.inputs.files.number_columns import as_number_column
from fourfold.inputs.files.request import Request, Role
from fourfold.inputs.files.rows import Origins, stripped

_CODE = r"^[+-]?(0[0-9]|[0-9]{16,}$)"  # A leading zero, or more digits than a float keeps.
_PADDED = r"[.,][0-9]+0$|[eE]|^\+|^-?[.,]|[.,]$"  # Not the one way that Python spells its number.


def guess_numbers(columns: list[pl.Series], request: Request, origins: Origins) -> dict[str, pl.Series]:
    found = []
    for column in columns:
        text = stripped(column)
        start = [cell for cell in text.drop_nulls().head(20) if cell not in request.missing]
        if any(map(_may_be_number, start)) and not text.str.contains(_CODE).any():
            with suppress(InputError):
                numbers = as_number_column(text, Role.NUMBER, request, origins).fill_nan(None)
                found += [(text, numbers)] * (numbers.count() > 0)
    merging = _merging_columns(found)
    return {text.name: _narrowed(text, numbers) for text, numbers in found if text.name not in merging}


def _may_be_number(cell: str) -> bool:
    return is_number(cell) or is_missing_word(cell) or cell[0].isdigit()


def _narrowed(text: pl.Series, numbers: pl.Series) -> pl.Series:
    whole = text.filter(numbers.is_not_null()).cast(pl.Int64, strict=False)
    return numbers if whole.has_nulls() else numbers.cast(pl.Int64)


def _merging_columns(columns: list[tuple[pl.Series, pl.Series]]) -> set[str]:
    """Those in which 250.1 and 250.10, in one column or in two, would become the same."""
    padded = [numbers.filter(text.str.contains(_PADDED)) for text, numbers in columns]
    if not any(map(len, padded)):
        return set()
    at_risk = pl.concat(padded).unique().implode()
    cells = pl.concat(
        pl.DataFrame({"text": text, "number": numbers})
        .filter(pl.col("number").is_in(at_risk))
        .unique()
        .with_columns(name=pl.lit(text.name))
        for text, numbers in columns
    )
    spellings = pl.col("text").str.strip_suffix(".0").n_unique()
    # A probability of 1.00 beside a truth of 1 is no code.
    across = (spellings.over("number") > 1) & (pl.col("number").abs() > 1)
    return set(cells.filter(across | (spellings.over("number", "name") > 1))["name"])
