"""Display hooks. This is the one place that reaches down to the renderers, and only when called."""

from typing import Any


class Displayed:
    """A result that prints, and shows in notebooks, through its report."""

    def __repr__(self) -> str:
        from fourfold.reports.results import document_of
        from fourfold.reports.text import render_text

        return render_text(document_of(self)).rstrip("\n")

    def _repr_html_(self) -> Any:
        from html import escape

        return f"<pre>{escape(repr(self))}</pre>"
