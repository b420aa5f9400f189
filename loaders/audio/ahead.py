"""Making a sequence's next item on another core, while this one is used. NumPy lets go of Python's lock as it works."""

from _thread import start_new_thread
from collections.abc import Generator, Iterator
from queue import SimpleQueue
from threading import Lock
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, and the same exceptions. Once this is closed, nothing of `items` is still running."""
    made: SimpleQueue[tuple[T] | BaseException] = SimpleQueue()
    busy, is_wanted = Lock(), True

    def make() -> None:
        with busy:
            try:
                made.put((next(items),) if is_wanted else StopIteration())
            except BaseException as error:
                made.put(error)

    try:
        start_new_thread(make, ())  # As in `interrupts`: Ctrl+C can leave `Thread.start` broken.
        while not isinstance(outcome := made.get(), BaseException):
            start_new_thread(make, ())
            yield outcome[0]
        if not isinstance(outcome, StopIteration):
            raise outcome
    finally:
        with busy:
            is_wanted = False
