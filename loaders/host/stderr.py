"""Sound libraries write to standard error themselves, for each device or frame that they dislike."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def muted_stderr() -> Iterator[None]:
    """Drop whatever is written to the process's standard error inside the block."""
    with ExitStack() as stack:
        # In a program that started with no standard error, descriptor 2 may by now be the very file being read.
        if sys.__stderr__ is not None:
            with suppress(OSError, ValueError):  # If it is closed or broken, nobody hears it anyway.
                if sys.stderr is not None:
                    sys.stderr.flush()
                stack.callback(os.close, kept := os.dup(2))
                stack.callback(os.close, null := os.open(os.devnull, os.O_WRONLY))
                stack.callback(os.dup2, kept, 2)
                os.dup2(null, 2)
        yield
