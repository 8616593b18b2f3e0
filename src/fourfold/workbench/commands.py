"""The page's choices as a command. The page runs the very command that it shows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fourfold.console import shell_word
from fourfold.errors import InputError
from fourfold.jobs import job_class
from fourfold.jobs.options import Declared, comma_list, options_of_job
from fourfold.workbench.command_lines import option
from fourfold.workbench.kinds import Kind, kind_of
from fourfold.workbench.settings import Settings, plain_number, with_plain_commas
from fourfold.workbench.uploads import File, Files

EMPTY = '""'
"""An empty field means no option, so this stands for an empty value."""
OF_THE_DOWNLOAD = ("format", "out")

Value = bool | tuple[str, ...] | tuple[File, ...]
"""A flag's state, or what follows the option each time that it is given."""


@dataclass(frozen=True)
class Command:
    name: str
    options: tuple[tuple[str, Value], ...]

    @property
    def declared(self) -> dict[str, Declared]:
        return options_of_job(job_class(self.name))

    @property
    def files(self) -> list[File]:
        values = (each for _, value in self.options if isinstance(value, tuple) for each in value)
        return [each for each in values if isinstance(each, File)]

    def __getitem__(self, name: str) -> Any:
        return dict(self.options).get(name, ())

    def without(self, *names: str) -> "Command":
        return replace(self, options=tuple(pair for pair in self.options if pair[0] not in names))

    def plus(self, name: str, text: str) -> "Command":
        return replace(self, options=(*self.without(name).options, (name, (text,))))

    @property
    def line(self) -> str:
        in_order = sorted(self.options, key=lambda pair: not self.declared[pair[0]].is_positional)
        words = [word for name, value in in_order for word in _words(self.declared[name], value)]
        return " ".join(map(shell_word, ["fourfold", self.name, *words]))

    def job(self, folder: Path | None = None) -> Any:
        """As the command line would fill it in. It reads only held files, and writes only in `folder`."""
        given: dict[str, Any] = {}
        for name, value in self.options:
            each = self.declared[name]
            if isinstance(value, bool):
                given[name] = value
            elif not each.writes:
                held = [word.source if isinstance(word, File) else word for word in value]
                given[name] = each.parsed(held if each.option.repeatable else held[0])
            elif folder is not None:
                given[name] = folder / str(value[0])
        return job_class(self.name).of(**given)


def _words(declared: Declared, value: Value) -> Iterator[str]:
    name = declared.flag.removeprefix("--")
    if isinstance(value, bool):
        yield from option(name if value else f"no-{name}", None)
        return
    for text in (each.name if isinstance(each, File) else each for each in value):
        yield from [text] if declared.is_positional else option(name, text)


def command_of(settings: Settings, files: Files) -> Command:
    kind, options = kind_of(settings), []
    for name, each in kind.options.items():
        texts = settings.texts("file" if each is kind.file else name)
        if any(texts) and name not in OF_THE_DOWNLOAD:
            options.append((name, _value(each, texts, files)))
    command = Command(kind.job, tuple(options))
    _check_complete(command, kind)
    for name, times in Counter(file.source.first.place for file in command.files).items():
        if times > 1:
            raise InputError(
                f"Two files are called {name}. Rename one, so that a command can tell them apart."
            )
    return command


def _check_complete(command: Command, kind: Kind) -> None:
    if kind.file and not command[kind.file.name]:
        raise InputError("Choose a file.")
    needed = [name for name, each in kind.options.items() if each.is_required or name in kind.needs]
    if lacking := [name for name in needed if not command[name]]:
        elsewhere = "truth" in lacking and "truth_file" in kind.options and not command["truth_file"]
        remark = " If the truth is in another file, add that as `truth_file=`." if elsewhere else ""
        raise InputError(f"Choose {' and '.join(f'`{name}=`' for name in lacking)}.{remark}")


def _value(declared: Declared, texts: list[str], files: Files) -> Value:
    holds, repeatable = declared.option.holds, declared.option.repeatable
    if holds == "file":
        if len(texts) > 1 and not repeatable:
            raise InputError(f"This takes one file, and there are {len(texts)}. Remove the others.")
        return tuple(files[key] for key in texts)
    if declared.writes:
        # The field is only ticked. No text from the page becomes a path.
        return (declared.name if declared.metavar == "DIR" else f"{declared.name}.csv",)
    if declared.is_flag:
        return texts[0] != "no"
    if declared.number_type:
        return (plain_number(texts[0]) or texts[0],)
    for part, text in zip(declared.parts, [*texts, *[""] * len(declared.parts)], strict=False):
        if not text:
            raise InputError(f"Choose the column of the {part} in `{declared.name}=`.")
    texts = ["" if text == EMPTY else text for text in texts if text]
    if holds == "list":
        texts = list(map(with_plain_commas, texts))
    if holds == "labels" or (holds in ("columns", "list") and len(texts) > 1 and not repeatable):
        return (comma_list(texts),)
    return tuple(texts if repeatable else texts[:1])
