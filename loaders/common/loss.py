"""The one place that decides whether an operation may lose something."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from loaders.errors import LossRefusedError
from loaders.host.names import printable

Tell = Callable[[str], None]

_MOST_NAMED = 5
"""A message names this many losses, and counts the rest. A custom loader's tape can have hundreds of blocks."""


class Ledger:
    """What an operation's result would lose and change. The operation goes on as if every loss were allowed."""

    def __init__(self) -> None:
        self.losses: dict[str, str] = {}
        """Each loss has its remedy."""
        self.changes: dict[str, None] = {}
        self._subject = ""

    @contextmanager
    def about(self, name: str) -> Iterator[None]:
        """Put an image's name before each loss that is noted meanwhile, where there are several images."""
        self._subject = f"{name}: "
        try:
            yield
        finally:
            self._subject = ""

    def lose(self, what: str, remedy: str) -> None:
        """Note that files, signal or data would go, or that a program would not load."""
        self.losses[self._subject + what] = remedy

    def change(self, what: str) -> None:
        """Note something that the user should know and that costs no data, such as a new name."""
        self.changes[what] = None

    def named_losses(self) -> list[str]:
        """Return the first few losses, and a count of any others."""
        named = list(self.losses)
        if len(named) <= _MOST_NAMED + 1:
            return named
        return [*named[:_MOST_NAMED], f"{len(named) - _MOST_NAMED:,} more would be lost too"]


@contextmanager
def accounted(allow_loss: bool, tell: Tell | None) -> Iterator[Ledger]:
    """Yield a ledger for working out a result, and settle it afterwards. Write nothing until then.

    A loss raises `LossRefusedError` unless it is allowed. Otherwise `tell` hears each loss and change once.
    """
    ledger = Ledger()
    yield ledger
    if ledger.losses and not allow_loss:
        remedy = next(iter(ledger.losses.values()))
        raise LossRefusedError(printable("; ".join([*ledger.named_losses(), remedy])))
    if tell:
        for line in [*(f"loss allowed: {loss}" for loss in ledger.named_losses()), *ledger.changes]:
            tell(printable(line))
