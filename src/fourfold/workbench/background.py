"""Work that runs beside the server, and ends when nobody waits for it any more."""

import asyncio
import ctypes
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any, TypeVar, cast

from starlette.requests import ClientDisconnect, Request

from fourfold.errors import InputError

Result = TypeVar("Result")
_SECONDS_BETWEEN_TRIES = 0.05


class Stopped(BaseException):
    """Raised inside work that was given up, as KeyboardInterrupt is inside a command."""


async def while_wanted(request: Request, work: Callable[[], Result], may_stop: bool = False) -> Result:
    """For a request whose body has been read. The thread is a daemon, so Ctrl-C does not wait for it."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        with suppress(Stopped):
            try:
                outcome.set_result(work())
            except InputError as error:
                outcome.set_exception(error)
            except Stopped:
                return
            except BaseException as error:
                # A future takes neither a panic in Polars nor a StopIteration as it is.
                failure = RuntimeError("The work failed.")
                failure.__cause__ = error
                outcome.set_exception(failure)

    thread = Thread(target=run, daemon=True)
    thread.start()
    answered, gone = asyncio.wrap_future(outcome), asyncio.ensure_future(request.receive())
    await asyncio.wait(cast(list[asyncio.Future[Any]], [answered, gone]), return_when=asyncio.FIRST_COMPLETED)
    gone.cancel()
    if answered.done():
        return answered.result()
    answered.cancel()
    if may_stop:
        Thread(target=_stop, args=[thread], daemon=True).start()
    raise ClientDisconnect


def _stop(thread: Thread) -> None:
    """It takes effect when NumPy, Polars or a step on several cores next returns.

    An import is let finish, as half of one is no use. So is the start of another thread, which has this
    one's number until it runs, and would take the exception in its place.
    """
    while True:
        thread.join(_SECONDS_BETWEEN_TRIES)
        frame = sys._current_frames().get(thread.ident or 0)  # noqa: SLF001 - It is documented.
        if frame is None or not thread.is_alive():
            return
        running = [each.f_code for each, _ in traceback.walk_stack(frame)]
        if Thread.start.__code__ not in running and all(
            "importlib" not in each.co_filename for each in running
        ):
            number = ctypes.c_ulong(thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(number, ctypes.py_object(Stopped))
            return
