"""The output formats, and the file endings that pick them."""

from fourfold.reports.document import Document
from fourfold.reports.json_format import render_json
from fourfold.reports.text import render_text

FORMATS = {"text": render_text, "json": render_json}
ENDINGS = {".txt": "text", ".json": "json"}


def render(document: Document, format: str) -> bytes:
    return FORMATS[format](document).encode()
