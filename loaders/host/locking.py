"""Keeping two programs from changing one file at the same time."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from loaders.errors import StorageError
from loaders.host.storage import PathLike, storage_errors

_PATIENCE = 30
"""Seconds to wait for a turn. A change takes a moment, but a script may start many at once."""


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Hold the right to read this file and then replace it. A marker lies beside the file meanwhile."""
    from filelock import SoftFileLock, Timeout  # It is slow to import, and most commands lock nothing.

    target = Path(os.path.realpath(path))
    marker = target.parent / f".{target.name[:40]}.lock"
    with ExitStack() as stack:
        with storage_errors(path, "write"):
            try:
                stack.enter_context(SoftFileLock(marker, timeout=_PATIENCE))
            except Timeout:
                advice = f"try again, or delete {marker} if none is"
                raise StorageError(f"{os.fspath(path)}: another program is changing it; {advice}") from None
        yield
