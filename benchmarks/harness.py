"""Time one job in fourfold and in its peers, in one process, and check that the answers agree."""

import ctypes
import gc
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Job = Callable[[], Any]
FASTEST = "fastest peer"


@dataclass
class Case:
    name: str
    ours: Job
    peers: dict[str, Job | float]
    """Each is a job, or the seconds that are allowed."""
    targets: dict[str, float] = field(default_factory=dict)
    """The least speed-up over a peer, or over FASTEST."""
    tolerance: float | None = 1e-9
    """How closely the answers must agree; None for a peer that is only a yardstick of time."""
    most_megabytes: float | None = None


class Timing(NamedTuple):
    answer: Any
    seconds: float
    megabytes: float


class Outcome(NamedTuple):
    line: str
    """The case in one line, against its fastest peer."""
    missed: list[str]


class Finished(NamedTuple):
    """A job that ran in a process of its own."""

    megabytes: float


def run_command(words: list[Any], folder: Path | None = None, exit_code: int = 0) -> Finished:
    # A child's peak starts from that of its parent, so a small process goes between.
    between = "import os, subprocess, sys; run = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)"
    report = (
        "_, status, used = os.wait4(run.pid, 0); print(os.waitstatus_to_exitcode(status), used.ru_maxrss)"
    )
    command = [sys.executable, "-Sc", f"{between}; {report}", sys.executable, "-m", "fourfold", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    found, peak = map(int, done.stdout.split())
    assert found == exit_code, done.stderr
    return Finished(peak / (1e6 if sys.platform == "darwin" else 1e3))


def _times(ratio: float) -> str:
    return f"{ratio:,.{1 if ratio >= 10 else 2}f}x"


def _memory(name: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) * 1024 / 1e6


def _first_run(job: Job) -> Timing:
    """Peak memory is the rise in resident size, which only Linux lets a process reset."""
    gc.collect()
    reset = Path("/proc/self/clear_refs")
    if linux := reset.exists():
        # Memory that an earlier job freed would be reused without showing as a rise.
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
        reset.write_text("5")
    before, start = _memory("VmRSS") if linux else 0, time.perf_counter()
    answer = job()
    seconds = time.perf_counter() - start
    if isinstance(answer, Finished):
        return Timing(None, seconds, answer.megabytes)
    return Timing(answer, seconds, max(_memory("VmHWM") - before, 0) if linux else np.nan)


def measure(job: Job, budget: float = 1.0) -> Timing:
    """The best time of as many runs as fit in `budget` seconds.

    A first run pays for imports and untouched memory, so all but the longest jobs get a second.
    """
    first = _first_run(job)
    best, deadline = first.seconds, time.perf_counter() + budget - first.seconds
    again = first.seconds < 30 * budget
    while (start := time.perf_counter()) < deadline or again:
        again = False
        job()
        best = min(best, time.perf_counter() - start)
    return first._replace(seconds=best)


def run(case: Case) -> Outcome:
    """Print the case's timings."""
    ours, peers = (
        measure(case.ours),
        {name: measure(job) if callable(job) else Timing(None, job, 0) for name, job in case.peers.items()},
    )
    print(f"\n{case.name}\n  {'fourfold':<24}{ours.seconds * 1e3:>12,.3f} ms{ours.megabytes:>8,.0f} MB")
    ratios = {name: peer.seconds / ours.seconds for name, peer in peers.items()}
    for name, peer in peers.items():
        figures = f"{peer.seconds * 1e3:>12,.3f} ms{peer.megabytes:>8,.0f} MB{_times(ratios[name]):>10}"
        print(f"  {name:<24}{figures}", flush=True)
        if case.tolerance is not None:
            np.testing.assert_allclose(
                ours.answer, peer.answer, rtol=case.tolerance, err_msg=f"{case.name}: {name}"
            )
    fastest = min(ratios, key=ratios.__getitem__, default=None)
    against = f"{_times(ratios[fastest]):>10} {fastest}" if fastest else f"{'-':>10} no peer"
    ratios[FASTEST] = min(ratios.values(), default=np.inf)
    missed = [
        f"{case.name}: {ratios[peer]:.2f}x {peer}, target {target:g}x"
        for peer, target in case.targets.items()
        if ratios.get(peer, np.inf) < target
    ]
    if case.most_megabytes and ours.megabytes > case.most_megabytes:
        missed.append(f"{case.name}: {ours.megabytes:,.0f} MB, target {case.most_megabytes:,.0f} MB")
    return Outcome(f"{case.name:<68}{ours.seconds * 1e3:>12,.3f} ms{against}", missed)
