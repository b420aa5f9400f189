"""Telling what is wrong with an input, and where."""

from collections.abc import Iterator
from contextlib import contextmanager

from loaders.errors import FormatError, LimitError, LossError
from loaders.host.names import printable


class Report:
    """What a reader found wrong. Faults mean damage; warnings are only oddities."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.warnings: list[str] = []


def clock_time(seconds: float) -> str:
    """Return a time on a tape as minutes, seconds and tenths, such as 2:05.3."""
    tenths = round(seconds * 10)
    return f"{tenths // 600}:{tenths % 600 / 10:04.1f}"


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the file's name before any message about its content."""
    try:
        yield
    except (FormatError, LimitError, LossError) as error:
        raise type(error)(printable(f"{name}: {error}")) from error
