"""How the objects of a study print."""

from typing import Any

from fourfold.errors import counted, listing
from fourfold.evaluation.estimate import group_name
from fourfold.evaluation.study.by_label import ByLabel
from fourfold.evaluation.study.gate import Gate
from fourfold.evaluation.study.groups import Groups, GroupTable
from fourfold.evaluation.study.label_calls import LabelCalls
from fourfold.evaluation.wording import amount, exact
from fourfold.reports.document import Block, Document, Grid, Paragraph, Section
from fourfold.reports.estimate_grids import MOST_ROWS
from fourfold.reports.gate import gate_blocks
from fourfold.reports.groups import group_table_blocks
from fourfold.reports.results import document_of


def _untitled(blocks: list[Block], notes: tuple[str, ...] = ()) -> Document:
    return Document("", [Section("", blocks)], list(notes))


@document_of.register(ByLabel)
def _(judged: ByLabel[Any]) -> Document:
    header, rows = (
        ["Label", "Positives"],
        [[str(label), f"{size:,}"] for label, size in judged.positives.items()],
    )
    if isinstance(judged, LabelCalls):
        header += ["Cut-off", "TP", "FP", "FN", "TN"]
        for number, cut in enumerate(judged.thresholds.values()):
            table = judged._one(number)
            rows[number] += [exact(cut), *map(amount, (table.tp, table.fp, table.fn, table.tn))]
    grid = Grid(header, rows, "l" + "r" * (len(header) - 1), most_rows=MOST_ROWS)
    return _untitled([Paragraph(f"{type(judged).__name__}: {judged.audit}"), grid])


@document_of.register
def _(groups: Groups) -> Document:
    kind = type(next(iter(groups.values()))).__name__
    names = listing([group_name(group) for group in groups], 20)
    return _untitled(
        [Paragraph(f"{counted(len(groups), 'group')} by {listing(groups.by)}, each a {kind}: {names}.")]
    )


@document_of.register
def _(table: GroupTable) -> Document:
    return _untitled(group_table_blocks(table), table.notes)


@document_of.register
def _(gate: Gate) -> Document:
    return _untitled(gate_blocks(gate))
