"""Calls into libsndfile, kept away from Ctrl+C.

libsndfile reaches a stream through Python callbacks, and what is raised in one is printed and then forgotten. Python
runs signal handlers only in the main thread, so the calls are made in another, and the main one just waits.
"""

from _thread import start_new_thread
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from queue import SimpleQueue
from threading import Lock, current_thread, main_thread
from typing import TypeVar

T = TypeVar("T")


class InterruptShield:
    """Makes the calls on one file, one at a time: closing it waits for a call that an interrupt left running."""

    def __init__(self) -> None:
        self._busy = Lock()

    def run(self, call: Callable[[], T]) -> T:
        """What the call returns. What it raises is raised here."""
        outcomes: SimpleQueue[tuple[T] | BaseException] = SimpleQueue()

        def work() -> None:
            with self._busy:
                try:
                    outcomes.put((call(),))
                except BaseException as error:
                    outcomes.put(error)

        if current_thread() is main_thread():
            start_new_thread(work, ())  # `Thread.start` waits in Python code, which an interrupt can leave broken.
        else:
            work()
        if isinstance(outcome := outcomes.get(), BaseException):
            raise outcome
        return outcome[0]

    @contextmanager
    def holding(self, opener: Callable[[], AbstractContextManager[T]]) -> Iterator[T]:
        """The file that `opener` makes. Opening it and closing it are sheltered too."""
        stack = ExitStack()
        try:
            yield self.run(lambda: stack.enter_context(opener()))
        finally:
            self.run(stack.close)
