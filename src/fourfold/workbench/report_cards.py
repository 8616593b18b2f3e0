"""A command's Document as the cards that the page shows."""

from collections.abc import Iterator

from fourfold.reports import charts
from fourfold.reports.document import Block, Chart, Document, Grid, Note, Paragraph, Working
from fourfold.reports.figures import figures_of
from fourfold.workbench.readouts import Reply

_MOST_ROWS = 100


def report_cards(document: Document) -> Reply:
    """The slider is left out, since the page has its own."""
    cards = [
        {
            "title": section.title,
            "blocks": [shown for block in section.blocks for shown in _shown(block)],
            "charts": [
                {"name": figure.name, "title": figure.title, "spec": charts.for_page(figure.spec)}
                for block in section.blocks
                if isinstance(block, Chart)
                for figure in figures_of(block)
            ],
        }
        for section in document.layout()
    ]
    return {"cards": [card for card in cards if card["blocks"] or card["charts"]]}


def _shown(block: Block) -> Iterator[Reply]:
    if isinstance(block, Paragraph | Note | Working):
        yield {"kind": type(block).__name__, "text": block.text}
    elif isinstance(block, Grid):
        most = block.most_rows or _MOST_ROWS
        grid = {"header": block.header, "rows": block.rows[:most], "align": block.align, "caption": block.caption}
        yield {"kind": "Grid", **grid}
        if len(block.rows) > most:
            yield {"kind": "Paragraph", "text": f"The first {most} of {len(block.rows):,}. The download has all."}
