"""Run every benchmark, or the named ones: python -m benchmarks core --cases Kappa"""

import argparse
import time
from importlib import import_module
from pathlib import Path

from benchmarks.harness import run

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of: {', '.join(known)}")
parser.add_argument("--cases", nargs="+", default=[""], help="only those whose names hold one of these")
asked, start = parser.parse_args(), time.perf_counter()

print("Best time, peak extra memory, and each peer's time over ours. Answers are checked to agree.")
outcomes = [
    run(case)
    for name in asked.names or known
    for case in import_module(f"benchmarks.bench_{name}").cases()
    if any(word in case.name for word in asked.cases)
]
print("\nEach case against its fastest peer:", *(outcome.line for outcome in outcomes), sep="\n  ")
missed = [miss for outcome in outcomes for miss in outcome.missed]
print("\nTargets missed:" if missed else "\nEvery target was met.", *missed, sep="\n  ")
print(f"The run took {time.perf_counter() - start:.0f} s.")
