"""The options of every command that prints results, and the writing of those results."""

import codecs
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from fourfold.cli.phrasing import for_command_line
from fourfold.cli.progress import showing_progress
from fourfold.errors import InputError, check_choice, counted, listing
from fourfold.intervals.interval import METHODS, Request
from fourfold.reports.document import Block, Document, Picture, Section
from fourfold.reports.formats import ENDINGS, FORMATS, check_format, render
from fourfold.reports.saving import write_whole
from fourfold.reports.text import wrap

_IMAGE_FORMATS = ("svg", "png", "pdf")
# The formats that refer to their figures, and the images that each can show, best first.
_LINKED = {"markdown": ("svg", "png"), "latex": ("pdf", "png")}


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
        Path | None,
        Option(metavar="FILE", help="Write to this file. Its ending picks the format, such as .html."),
    ] = None
    with_rows: Annotated[
        bool, Option("--with-rows", help="Let a report list rows of the input, such as disputed items.")
    ] = False
    figures: Annotated[Path | None, Option(metavar="DIR", help="Save each chart in this folder.")] = None
    figure_format: Annotated[
        str | None, Option(metavar="A,B", help="Of svg, png and pdf. The default is svg,png; pdf for LaTeX.")
    ] = None

    @property
    def method(self) -> str | None:
        return None if self.interval == "default" else self.interval

    @property
    def chosen_format(self) -> str:
        if self.format or self.out is None:
            return self.format or "text"
        if self.out.suffix.lower() not in ENDINGS:
            raise InputError(
                f"The ending of {self.out} names no format. Use one of {listing(ENDINGS)}, or add `format=`."
            )
        return ENDINGS[self.out.suffix.lower()]

    @property
    def image_formats(self) -> list[str]:
        if self.figure_format is None:
            return ["pdf"] if self.chosen_format == "latex" else ["svg", "png"]
        return self.figure_format.lower().replace(" ", "").split(",")

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuse a bad request before any work is done."""
        Request(self.confidence, self.method)
        check_format(self.chosen_format)
        for format in self.image_formats:
            check_choice("figure_format", format, _IMAGE_FORMATS)
        if self.figure_format and self.figures is None:
            raise InputError("`figure_format=` needs `figures=`, the folder to save the charts in.")
        if self.figures and os.path.isfile(self.figures):
            raise InputError(f"`figures=` takes a folder, and {self.figures} is a file. Choose another name.")
        if self.out is None and self.chosen_format == "docx" and sys.stdout.isatty():
            raise InputError("A Word report cannot be shown here. Name its file with `out=`.")
        if self.out:
            _spare(inputs, [self.out], "out")

    def write(self, document: Document, inputs: Iterable[Path] = (), start: float | None = None) -> None:
        notes = [for_command_line(note) for note in document.notes]
        document = replace(document, notes=notes, with_rows=self.with_rows)
        format = self.chosen_format
        with showing_progress("Writing", start or time.monotonic()):
            if self.figures:
                document = self._save_figures(document, self.figures, inputs)
            content = render(document, format)
        if self.out is None:
            sys.stdout.buffer.write(content)
            sys.stdout.flush()
        else:
            # Without the mark, Excel misreads all but English letters.
            _save(self.out, codecs.BOM_UTF8 * (format == "csv" and not content.isascii()) + content)
            print(f"Wrote {self.out}", file=sys.stderr)
        if format == "csv":
            for note in document.notes:
                print(wrap(note, "* ", "  "), file=sys.stderr)

    def _save_figures(self, document: Document, folder: Path, inputs: Iterable[Path]) -> Document:
        """Returns the document with links to the files, where its format has such."""
        from fourfold.reports.charts import images
        from fourfold.reports.figures import figures_of

        linked = next(
            (each for each in _LINKED.get(self.chosen_format, ()) if each in self.image_formats), None
        )
        files: dict[Path, bytes] = {}
        stems: list[str] = []

        def saved(block: Block) -> list[Block]:
            pictures: list[Block] = []
            for figure in figures_of(block):
                stems.append(figure.name.lower())
                # No name holds a dot, so a numbered one cannot meet another.
                stem = stems[-1] + f".{stems.count(stems[-1])}" * (stems[-1] in stems[:-1])
                for format, content in images(figure.spec, self.image_formats).items():
                    files[folder / f"{stem}.{format}"] = content
                if linked:
                    path = os.path.relpath(folder / f"{stem}.{linked}", self.out.parent if self.out else ".")
                    pictures.append(Picture(figure.title, Path(path).as_posix()))
            return pictures or [block]

        sections = [
            Section(section.title, [each for block in section.blocks for each in saved(block)])
            for section in document.sections
        ]
        if not files:
            print("This result has no charts, so no figures were written.", file=sys.stderr)
            return document
        _spare(inputs, list(files), "figures")
        with suppress(OSError):  # Saving the first file then says what is wrong.
            folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            _save(path, content)
        print(f"Wrote {counted(len(stems), 'chart')} to {folder}", file=sys.stderr)
        return replace(document, sections=sections)


def _spare(inputs: Iterable[Path], targets: list[Path], option: str) -> None:
    """Refuse to write over an input under any of its names, or over the file behind standard input."""
    existing = [target.stat() for target in targets if os.path.isfile(target)]
    if not existing:
        return
    sources: dict[object, os.stat_result] = {path: path.stat() for path in inputs if os.path.isfile(path)}
    with suppress(OSError):
        sources["on standard input"] = os.fstat(0)
    for name, source in sources.items():
        if any(os.path.samestat(source, target) for target in existing):
            raise InputError(f"`{option}=` would overwrite the input {name}. Choose another name.")


def _save(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
