"""The `fourfold` program: finds the command, and turns bad input into a message."""

import atexit
import gc
import os
import pkgutil
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Annotated, NoReturn

import typer

import fourfold
from fourfold.cli import commands
from fourfold.cli.option_groups import as_command
from fourfold.cli.phrasing import for_command_line
from fourfold.errors import DataWarning, InputError
from fourfold.reports.text import wrap


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fourfold {fourfold.__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Judge classifiers and raters. Every number comes with an interval and its working.

    Start with: fourfold demo
    """


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_program, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    # Loading only the command that was asked for keeps start-up short.
    for name in [name for name in arguments[:1] if name in names] or names:
        app.command(name)(as_command(import_module(f"{commands.__name__}.{name}").run))
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Looking for garbage in every loaded module, just before exit, takes a tenth of a short run.
        atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # The report's notes say the same.
            build_app(arguments)(arguments, prog_name="fourfold")
    except InputError as error:
        _fail(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        _fail("There is not enough memory for this input. Split it, or name fewer columns.")
    except (BrokenPipeError, SystemExit) as ending:
        # Typer answers a closed pipe with exit code 1, which here means that a requirement failed.
        if not isinstance(ending, BrokenPipeError) and not isinstance(ending.__context__, BrokenPipeError):
            raise
        _drop_output()
        sys.exit(141)
    except OSError as error:
        _drop_output()
        _fail(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")


def _fail(message: str) -> NoReturn:
    print(wrap(for_command_line(f"Error: {message}")), file=sys.stderr)
    sys.exit(2)


def _drop_output() -> None:
    """Python would report a failed write again when it flushes at exit."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
