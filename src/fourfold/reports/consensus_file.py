"""The file of consensus labels that `agree` writes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fourfold.arguments import Label
from fourfold.errors import InputError
from fourfold.estimation.consensus import Consensus
from fourfold.reports.content.agreement_questions import in_question
from fourfold.reports.destination import for_a_file, save, spare
from fourfold.reports.formats.csv_format import csv_text


def check_consensus_file(path: Path, inputs: Iterable[Path], report: Path | None) -> None:
    spare(inputs, [path], "consensus")
    if path.suffix.lower() != ".csv":
        raise InputError(f"`consensus=` is {path}, and the labels are written as CSV. End its name in .csv.")
    if report is not None and path.resolve() == report.resolve():
        raise InputError(f"`consensus=` and `out=` both name {path}. Give each a file of its own.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Choose another place.")


def write_consensus(path: Path, found: Mapping[str, Mapping[Label, Consensus]]) -> None:
    """With several questions, or sets of labels, a first column says what each row is about."""
    tables = {
        in_question(question, label) if len(found) > 1 else label: table
        for question, own in found.items()
        for label, table in own.items()
    }
    columns: dict[str, list[Any]] = defaultdict(list)
    for about, table in tables.items():
        if None not in tables:
            columns["question"] += [about] * len(table)
        for name in table.columns:
            columns[name] += table[name].tolist()
    save(path, for_a_file(csv_text(columns).encode(errors="backslashreplace"), "csv"))
