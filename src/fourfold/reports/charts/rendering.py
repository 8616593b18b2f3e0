"""A chart made ready for a page, a notebook or an image file."""

import textwrap
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from platformdirs import user_cache_path

from fourfold.errors import check_choice
from fourfold.reports.charts.parts import Spec
from fourfold.reports.charts.themes import THEMES
from fourfold.reports.saving import write_whole

IMAGE_FORMATS = ("svg", "png", "pdf")
_WIDTH = 420


def for_page(spec: Spec) -> Spec:
    """As wide as its container. The page writes the title, and embeds it with one of THEMES as `config`."""
    untitled = {key: value for key, value in spec.items() if key != "title"}
    return {
        **untitled,
        "width": "container",
        "autosize": {"type": "fit-x", "contains": "padding"},
        "background": "transparent",
    }


def standalone(spec: Spec, theme: str = "light") -> Spec:
    """With its own size, title and colours."""
    check_choice("theme", theme, THEMES)
    title = {"text": spec["title"], "subtitle": textwrap.wrap(spec["description"], 78)}
    return {**spec, "title": title, "width": _WIDTH, "padding": 12, "config": THEMES[theme]}


def image(spec: Spec, format: str) -> bytes:
    """The chart as one of IMAGE_FORMATS."""
    import vl_convert

    whole = standalone(spec)
    if format == "svg":
        return vl_convert.vegalite_to_svg(whole, allowed_base_urls=[]).encode()
    if format == "png":
        return vl_convert.vegalite_to_png(whole, scale=3, allowed_base_urls=[])
    return vl_convert.vegalite_to_pdf(whole, allowed_base_urls=[])


@cache
def vega_script() -> str:
    """Vega, Vega-Lite and vegaEmbed as one script. It takes seconds to make, so it is kept on disk."""
    path = user_cache_path("fourfold") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return path.read_text(encoding="utf-8")
    import vl_convert

    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, script.encode())
    return script
