"""Work on a second core, where there are threads. NumPy and the disk both let go of Python's lock as they work."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class _AtOnce(Executor):
    """Makes each call as it is submitted."""

    def submit(self, call: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(call(*arguments, **keywords))
        return future


def second_thread() -> Executor:
    """Return an executor that makes calls in order: in another thread or, as in a browser, in this one."""
    pool = ThreadPoolExecutor(1)
    try:
        pool.submit(int)
    except RuntimeError:
        return _AtOnce()
    return pool


def ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """Yield the same items, making each while the one before it is used. Closing this waits for the one being made."""

    def make() -> T | None:
        return next(items, None)

    with second_thread() as thread:
        coming = thread.submit(make)
        while (item := coming.result()) is not None:
            coming = thread.submit(make)
            yield item
