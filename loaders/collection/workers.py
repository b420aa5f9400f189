"""Doing one job to many things, in several processes."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import parent_process
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_WAITING = 4
"""Batches handed out for each process, so that one slow item leaves no core idle and memory still has a bound."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start() -> None:
    """A worker ends when its parent says so, with no file left half written; or when its parent is gone."""
    for name in {"SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    if parent := parent_process():
        Thread(target=lambda: (parent.join(), os._exit(1)), daemon=True).start()  # type: ignore[func-returns-value]


def _each(job: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return list(map(job, batch))


def _alone(job: Callable[[Item], Result], item: Item, crashed: Callable[[Item], Result]) -> Result:
    with ProcessPoolExecutor(1, initializer=_start) as pool:
        try:
            return pool.submit(job, item).result()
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
    """The job's result for each item, in order. `crashed` gives that of an item whose process died.

    `jobs` is how many processes work, by default one for each core. They take `batch` items at a time.
    """
    waiting, jobs = iter(items), jobs or cores()
    first = list(islice(waiting, batch + 1))
    if jobs == 1 or len(first) <= batch:
        yield from map(job, chain(first, waiting))
        return
    waiting = chain(first, waiting)
    batches = iter(lambda: list(islice(waiting, batch)), [])
    handed: deque[tuple[list[Item], Future[list[Result]] | None]] = deque()
    while True:
        pool = ProcessPoolExecutor(jobs, initializer=_start)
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
            pool.shutdown(cancel_futures=True)
        while handed:  # One of these killed its process. Each that was lost is tried by itself.
            some, future = handed.popleft()
            is_done = future and future.done() and not future.cancelled() and not future.exception()
            yield from future.result() if future and is_done else (_alone(job, item, crashed) for item in some)
