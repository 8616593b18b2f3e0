"""Writing reports and figures to files, and never over an input."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fourfold.errors import InputError, counted
from fourfold.reports.document import Block, Document, Picture, Section
from fourfold.reports.saving import write_whole


def spare(inputs: Iterable[Path], targets: list[Path], option: str) -> None:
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


def save(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def save_figures(
    document: Document,
    folder: Path,
    formats: list[str],
    linked: str | None,
    report: Path | None,
    inputs: Iterable[Path],
) -> Document:
    """Returns the document with links from `report` to the files of the `linked` format, if any."""
    from fourfold.reports.charts import images
    from fourfold.reports.figures import figures_of

    files: dict[Path, bytes] = {}
    stems: list[str] = []

    def saved(block: Block) -> list[Block]:
        pictures: list[Block] = []
        for figure in figures_of(block):
            stems.append(figure.name.lower())
            # No name holds a dot, so a numbered one cannot meet another.
            stem = stems[-1] + f".{stems.count(stems[-1])}" * (stems[-1] in stems[:-1])
            for format, content in images(figure.spec, formats).items():
                files[folder / f"{stem}.{format}"] = content
            if linked:
                path = os.path.relpath(folder / f"{stem}.{linked}", report.parent if report else ".")
                pictures.append(Picture(figure.title, Path(path).as_posix()))
        return pictures or [block]

    sections = [
        Section(section.title, [each for block in section.blocks for each in saved(block)])
        for section in document.sections
    ]
    if not files:
        print("This result has no charts, so no figures were written.", file=sys.stderr)
        return document
    spare(inputs, list(files), "figures")
    with suppress(OSError):  # Saving the first file then says what is wrong.
        folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        save(path, content)
    print(f"Wrote {counted(len(stems), 'chart')} to {folder}", file=sys.stderr)
    return replace(document, sections=sections)
