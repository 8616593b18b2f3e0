"""The threads that share out long work."""

import multiprocessing
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from fourfold import blocks


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(blocks, "WORKERS", 4)
    monkeypatch.setattr(blocks, "_thread", threading.local())


def squares(numbers):
    return blocks.in_parallel(lambda number: number**2, numbers, least=2)


def test_callers_side_by_side_may_each_share_out_work_twice():
    def nested(start):
        return blocks.in_parallel(squares, [range(start, start + 9), range(9)], least=2)

    with ThreadPoolExecutor(6) as callers:
        found = list(callers.map(nested, range(60), timeout=60))
    assert found == [[[each**2 for each in range(at, at + 9)] for at in (start, 0)] for start in range(60)]


def test_an_error_is_raised_once_the_other_threads_have_finished():
    failed, done = threading.Event(), []

    def work(number):
        if number == 0:
            failed.set()
            raise ValueError("first")
        failed.wait(60)
        done.append(number)

    with pytest.raises(ValueError, match="first"):
        blocks.in_parallel(work, range(4), least=2)
    assert sorted(done) == [1, 2, 3]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_process_starts_threads_of_its_own():
    assert squares(range(4)) == [0, 1, 4, 9]
    with warnings.catch_warnings():
        # Python 3.12 warns of the threads of pytest and Polars.
        warnings.simplefilter("ignore", DeprecationWarning)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert not [each for each in threading.enumerate() if each.name.startswith("fourfold")]
            assert pool.apply_async(squares, [range(4)]).get(60) == [0, 1, 4, 9]
