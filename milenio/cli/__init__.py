"""The `milenio` command. Exit status: 0 done, 1 the input is bad or damaged, 2 the command line is wrong."""

import errno
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from loaders import LoaderError, OptionError
from milenio.cli import paths, streams
from milenio.cli.console import complain, explain
from milenio.cli.parser import Options, make_parser
from milenio.cli.signals import ending_tidily
from milenio.errors import MilenioError

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def _dispatch(argv: Sequence[str] | None, options: Options) -> int:
    try:
        make_parser(next(iter(sys.argv[1:] if argv is None else argv), "")).parse_args(argv, options)
    except SystemExit as stop:
        return int(stop.code or 0)
    if os.name == "nt":
        paths.expand_wildcards(options)
    if options.screenshot:
        paths.spare_inputs([options.screenshot], options)
    module, function = options.run.split(".")
    status: int = getattr(import_module(f"milenio.cli.{module}"), function)(options)  # Each loads only what it needs.
    return status


def _run(argv: Sequence[str] | None) -> int:
    options = Options()
    try:
        status = _dispatch(argv, options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (LoaderError, MilenioError) as error:
        explain(error, options)
        streams.settle(sys.stdout)
        return 2 if isinstance(error, OptionError) else 1
    except OSError as error:
        status = _PIPE_CLOSED if streams.is_closed_pipe(error) else 1
        if status != _PIPE_CLOSED:
            cause = "it is closed" if error.errno == errno.EBADF else error.strerror or error
            complain(f"{error.filename or 'standard output'}: {cause}")
        streams.settle(sys.stdout)
    finally:
        streams.settle(sys.stderr)
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    # Nothing here multiplies matrices, and starting a thread for each core is a good part of importing NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    streams.prepare()
    return ending_tidily(lambda: _run(argv))


def command() -> NoReturn:
    """Run `main` as a whole process, and exit with its status."""
    status = main()
    streams.settle(sys.stdout)
    sys.exit(status)
