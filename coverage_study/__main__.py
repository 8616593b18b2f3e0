"""Run the coverage study, store its results, and rewrite the tables and the chart of docs/intervals.md."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from coverage_study import page, store
from coverage_study.families import FAMILIES, PUBLISHED_DRAW, SAMPLES


def main() -> None:
    parser = argparse.ArgumentParser("python -m coverage_study", description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(FAMILIES)}; all by default")
    parser.add_argument("--draw", type=int, default=PUBLISHED_DRAW, help="other settings; only prints")
    parser.add_argument("--samples", type=int, default=SAMPLES, help="samples a setting; only prints")
    parser.add_argument("--page", action="store_true", help="only rewrite the page from the stored results")
    parser.add_argument("--workers", type=int, help="processes; one for each core by default")
    options = parser.parse_args()
    if unknown := set(options.families) - set(FAMILIES):
        parser.error(f"there is no family {', '.join(unknown)}; choose from {', '.join(FAMILIES)}")
    published = (options.draw, options.samples) == (PUBLISHED_DRAW, SAMPLES)
    # Polars can deadlock in a forked process.
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        for name in [] if options.page else options.families or FAMILIES:
            family = FAMILIES[name]
            measured = pool.map(
                partial(family.settle, samples=options.samples), family.settings(options.draw)
            )
            records = [record for setting in measured for record in setting]
            if published:
                store.save(name, records)
            print(f"\n{name}\n\n{page.overview(store.table(records))}", flush=True)
    if published:
        page.write(store.load(FAMILIES))


if __name__ == "__main__":
    main()
