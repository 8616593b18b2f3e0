"""fourfold workbench"""

from typing import Annotated

from typer import Argument, Option


def run(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="Open on this file, not on the playground.")
    ] = None,
    *,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="NUMBER", help="The port on 127.0.0.1; 0 picks a free one.")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the interactive page: a playground, lessons, and your own data."""
    # Listing the commands should not load a web server.
    from fourfold.workbench.server import serve

    serve(file, port, open_browser=not no_browser)
