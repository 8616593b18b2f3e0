"""Work on long arrays in blocks that stay in cache, on every core."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from fourfold.formulas.arrays import Array

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK = 1 << 16
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(_CORES, 8)
# Up to this length, splitting a sort and handing over a part costs about as much as it saves.
_SHORT_SORT = 2 * BLOCK


# glibc gives memory back to the system after every block, and the next one pays a fault for each page of it,
# until it has seen a large array freed. This one is never touched.
np.empty(32 * BLOCK)

_thread = threading.local()
_idle: "list[ThreadPoolExecutor]" = []
"""Threads are kept between calls: starting one takes as long as sorting 50,000 rows."""


def _free_cores() -> int:
    """Work that is already one of several side by side stays on its own core."""
    return getattr(_thread, "cores", WORKERS)


def light_passes(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """For work of a nanosecond or so a row. On fewer rows, threads mostly wait for each other."""
    return in_parallel(work, items, least=2) if rows > 8 * BLOCK else list(map(work, items))


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    if 0 < length <= size:
        return [slice(0, length)]
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def blocks_for_cores(length: int) -> list[slice]:
    """One for each free core, for work whose result is itself long. Few rows stay whole."""
    return blocks(length, max(-(-length // _free_cores()), 8 * BLOCK))


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], least: int = 8) -> list[Result]:
    """`work` on each item, in order. Fewer than `least` items are not worth the threads."""
    if len(items) < least or _free_cores() == 1:
        return list(map(work, items))
    shares = [items[share] for share in blocks(len(items), -(-len(items) // _free_cores()))]
    free = _free_cores()

    def work_through(share: Sequence[Item]) -> list[Result]:
        _thread.cores = free // len(shares)
        try:
            return [work(item) for item in share]
        finally:
            _thread.cores = free

    threads = [_idle_thread() for _ in shares[1:]]
    others = [thread.submit(work_through, share) for thread, share in zip(threads, shares[1:], strict=True)]
    try:
        results = work_through(shares[0])
    finally:
        for each in others:
            each.exception()  # Waits, so that none still writes after an error here.
        _idle.extend(threads)
    return results + [result for each in others for result in each.result()]


def while_making_next(work: Callable[[Array], Result], batches: Iterator[Array]) -> list[Result]:
    """`work` on each batch in turn, while another core makes the next."""
    results, batch = [], next(batches, None)
    while batch is not None:
        jobs: list[Callable[[], Any]] = [partial(work, batch), partial(next, batches, None)]
        result, batch = in_parallel(call, jobs, least=2)
        results.append(result)
    return results


def _idle_thread() -> "ThreadPoolExecutor":
    """Each caller has its threads to itself, so work that shares out more work cannot wait for itself."""
    try:
        return _idle.pop()
    except IndexError:
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(1, "fourfold")


def _stop_idle_threads() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().shutdown()


if hasattr(os, "register_at_fork"):
    # A child process has none of its parent's threads.
    os.register_at_fork(before=_stop_idle_threads, after_in_child=_idle.clear)


def filled(length: int, dtype: Any, work: Callable[[slice], Any]) -> Array:
    """An array made block by block, so that no step on the way is as long as the whole."""
    if 0 < length <= BLOCK:
        return np.asarray(work(slice(0, length)), dtype)
    result = np.empty(length, dtype)
    in_parallel(lambda block: result.__setitem__(block, work(block)), blocks(length))
    return result


def gathered(values: Array, rows: Array) -> Array:
    """`values[rows]`, on every core."""
    values = np.ascontiguousarray(values)
    return filled(len(rows), values.dtype, lambda block: values.take(rows[block]))


def sort_in_place(values: Array) -> None:
    """Split at the median until each core has a part or the parts are short. Sort them side by side."""

    def halves(part: Array) -> tuple[Array, Array]:
        middle = len(part) // 2
        part.partition(middle)
        return part[:middle], part[middle:]

    if len(values) <= _SHORT_SORT:
        values.sort()
        return
    parts = [values]
    while 2 * len(parts) <= _free_cores() and len(parts[0]) > _SHORT_SORT:
        parts = [half for pair in in_parallel(halves, parts, least=2) for half in pair]
    in_parallel(lambda part: part.sort(), parts, least=2)
