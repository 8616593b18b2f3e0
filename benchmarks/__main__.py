"""Run every benchmark, or the named ones: python -m benchmarks core"""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import run

names = sys.argv[1:] or sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)
print("Best time, peak extra memory, and each peer's time over ours. Answers are checked to agree.")
missed = [
    miss for name in names for case in import_module(f"benchmarks.bench_{name}").cases() for miss in run(case)
]
print("\nTargets missed:" if missed else "\nEvery target was met.", *missed, sep="\n  ")
