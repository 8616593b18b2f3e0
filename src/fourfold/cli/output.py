"""The options of every command that prints results, and the writing of those results."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from fourfold.cli.phrasing import for_command_line
from fourfold.errors import InputError, check_choice, listing
from fourfold.intervals.interval import METHODS, Request
from fourfold.reports.document import Document
from fourfold.reports.formats import ENDINGS, FORMATS, render


@dataclass(frozen=True)
class Output:
    confidence: Annotated[float, Option(metavar="SHARE", help="The confidence of the intervals.")] = 0.95
    interval: Annotated[
        str | None, Option(metavar="METHOD", help=f"Instead of the default: {', '.join(METHODS)}.")
    ] = None
    format: Annotated[
        str | None, Option("--format", metavar="NAME", help=f"One of {', '.join(FORMATS)}.")
    ] = None
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write to this file; its ending picks the format.")
    ] = None

    @property
    def method(self) -> str | None:
        return None if self.interval == "default" else self.interval

    @property
    def chosen_format(self) -> str:
        if self.format or self.out is None:
            check_choice("format", self.format or "text", FORMATS)
            return self.format or "text"
        if self.out.suffix.lower() not in ENDINGS:
            raise InputError(
                f"The ending of {self.out} names no format. Use one of {listing(ENDINGS)}, or add `format=`."
            )
        return ENDINGS[self.out.suffix.lower()]

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse a bad request before any work is done."""
        Request(self.confidence, self.method)
        if self.chosen_format and self.out and self.out.exists():
            for path in inputs:
                if os.path.exists(path) and self.out.samefile(path):
                    raise InputError(f"`out=` would overwrite the input {path}. Choose another name.")

    def write(self, document: Document) -> None:
        content = render(
            replace(document, notes=[for_command_line(note) for note in document.notes]), self.chosen_format
        )
        if self.out is None:
            sys.stdout.buffer.write(content)
            sys.stdout.flush()
        else:
            write_whole(self.out, content)
            print(f"Wrote {self.out}", file=sys.stderr)


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failed write leaves the old one as it was."""
    draft = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
