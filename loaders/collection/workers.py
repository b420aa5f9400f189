"""Doing one job to many things, in several processes."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import active_children, parent_process
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_ON_WINDOWS = 61
"""Python's pool refuses more processes than this there."""
_WAITING = 4
"""Batches handed out for each process, so that one slow item leaves no core idle and memory still has a bound."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start() -> None:
    """Leave a worker to end when its parent says so, with no file half written, or when its parent is gone."""
    for name in {"SIGINT", "SIGHUP", "SIGBREAK"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    # When one worker dies, the pool sends SIGTERM to the others and waits for them.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if parent := parent_process():
        Thread(target=_outlive, args=(parent,), daemon=True).start()


class _Terminated(BaseException):
    """The worker was told to end. On its way out, the job removes whatever it had half written."""


def _leave(*_: object) -> None:
    raise _Terminated


def _outlive(parent: BaseProcess) -> None:
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _each(job: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    signal.signal(signal.SIGTERM, _leave)
    try:
        return list(map(job, batch))
    except _Terminated:  # The pool would hand this back as a result, and the worker would wait for more.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _alone(job: Callable[[Item], Result], item: Item, crashed: Callable[[Item], Result]) -> Result:
    with ProcessPoolExecutor(1, initializer=_start) as pool:
        try:
            return pool.submit(_each, job, [item]).result()[0]
        except BrokenProcessPool:
            return crashed(item)


def in_parallel(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    crashed: Callable[[Item], Result],
    *,
    jobs: int | None = None,
    batch: int = 1,
) -> Iterator[Result]:
    """Yield the job's result for each item, in order. `crashed` gives that of an item whose process died.

    `jobs` is how many processes work, by default one for each core. They take `batch` items at a time.
    """
    waiting, jobs = iter(items), jobs or cores()
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_ON_WINDOWS)
    first = list(islice(waiting, batch + 1))
    if jobs == 1 or len(first) <= batch:
        yield from map(job, chain(first, waiting))
        return
    waiting = chain(first, waiting)
    batches = iter(lambda: list(islice(waiting, batch)), [])
    handed: deque[tuple[list[Item], Future[list[Result]] | None]] = deque()
    while True:
        others, pool = set(active_children()), ProcessPoolExecutor(jobs, initializer=_start)
        try:
            for some in chain(batches, [[]]):
                if some:
                    handed.append((some, None))
                    handed[-1] = some, pool.submit(_each, job, some)
                while len(handed) > (_WAITING * jobs if some else 0):
                    yield from future.result() if (future := handed[0][1]) else ()
                    handed.popleft()
            return
        except BrokenProcessPool:
            pass
        finally:
            try:
                pool.shutdown(cancel_futures=True)
            finally:  # After an interruption here, Python would wait for the workers, and they for work.
                for worker in set(active_children()) - others:
                    worker.terminate()
        while handed:  # One of these killed its process. Each that was lost is tried by itself.
            some, future = handed.popleft()
            is_done = future and future.done() and not future.cancelled() and not future.exception()
            yield from future.result() if future and is_done else (_alone(job, item, crashed) for item in some)
