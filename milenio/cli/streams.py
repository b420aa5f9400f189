"""The standard streams, which may be closed, broken or in a code page."""

import errno
import io
import os
import stat
import sys
from contextlib import suppress
from typing import TextIO

_NAMES = ("stdin", "stdout", "stderr")


def _stand_in(number: int) -> TextIO:
    """For a closed stream. Input is empty and messages go nowhere, but results fail: they must not vanish in silence.

    It takes the lowest free descriptor, which is the closed one, so that no file of the user's can get that number.
    """
    null = os.open(os.devnull, os.O_WRONLY if number == 2 else os.O_RDONLY)
    stream: TextIO = open(null, "w" if number else "r", encoding="utf-8", closefd=False)  # noqa: SIM115
    return stream


def _is_unreadable(stream: TextIO) -> bool:
    """Return whether it is open only for writing, which is how nohup closes standard input."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError, ValueError):
            return fcntl.fcntl(stream.fileno(), fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
    return False


def prepare() -> None:
    """Make all three exist, and take any text."""
    for number, name in enumerate(_NAMES):
        if getattr(sys, name) is None or (not number and _is_unreadable(sys.stdin)):
            setattr(sys, name, _stand_in(number))
            setattr(sys, f"__{name}__", getattr(sys, name))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            # Windows gives a file or a pipe its old code page, which has no block graphics.
            encoding = "utf-8" if os.name == "nt" and not os.environ.get("PYTHONIOENCODING") else None
            if number:
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
            elif encoding:
                with suppress(io.UnsupportedOperation):  # A program that calls `main` may have read from it.
                    stream.reconfigure(encoding="utf-8-sig", errors="replace")  # PowerShell may begin with a BOM.


def is_closed_pipe(error: OSError) -> bool:
    """Return whether the error says that the reader of standard output has gone.

    Windows calls that an invalid argument.
    """
    if os.name == "nt" and error.errno == errno.EINVAL and not error.filename:
        with suppress(OSError):
            return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def settle(stream: TextIO) -> None:
    """Flush it. What it cannot take is dropped, or Python would try again as it exits, and print the failure."""
    try:
        stream.flush()
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as null:  # noqa: PTH123
            os.dup2(null.fileno(), stream.fileno())
