"""The `milenio` command. Exit status: 0 done, 1 the input is bad or damaged, 2 the command line is wrong."""

import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from loaders.errors import LoaderError, OptionError
from milenio.cli.console import complain
from milenio.cli.parser import make_parser
from milenio.errors import MilenioError

_INTERRUPTED, _PIPE_CLOSED = 130, 141


@contextmanager
def _no_collecting() -> Iterator[None]:
    """What is imported stays for good, so the garbage collector need not look at it: not now, later or at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    # Nothing here multiplies matrices, and starting a thread for each core is a good part of importing NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = make_parser().parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        module, function = options.run.split(".")  # Each command imports only what it needs.
        with _no_collecting():
            command = getattr(import_module(f"milenio.cli.{module}"), function)
        status: int = command(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (LoaderError, MilenioError) as error:
        complain(str(error))
        return 2 if isinstance(error, OptionError) else 1
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python would try it again as it exits.
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        complain(f"{error.filename or 'standard output'}: {error.strerror or error}")
        return 1
    return status
