"""The one place that decides whether an operation may lose something."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from loaders.errors import LossError, LossRefusedError
from loaders.messages import GO_ON, NOWHERE, Message, Place, Remedy, Tell, change, grouped, loss, note
from loaders.sentences import Text

_MOST_NAMED = 5
"""A refusal names this many different losses, and counts the rest. A disk can have hundreds of files."""


class Ledger:
    """What an operation's result would lose and change. The operation goes on as if every loss were allowed."""

    def __init__(self) -> None:
        self.losses: list[Message] = []
        self.fatal: list[Message] = []
        """Those of the losses that leave a program which cannot run, so that going on is of no use."""
        self.remarks: dict[Message, None] = {}
        """The changes and the notes, each once."""
        self._image: str | None = None

    @contextmanager
    def about(self, image: str) -> Iterator[None]:
        """Make each loss that is noted meanwhile name this image, where there are several."""
        self._image = image
        try:
            yield
        finally:
            self._image = None

    def lose(self, sentence: str, place: Place = NOWHERE, *remedies: Remedy, is_fatal: bool = False) -> None:
        """Note that files, signal or data would go, or that a program would not load."""
        self.losses.append(loss(sentence, place._replace(image=self._image), *remedies))
        self.fatal += self.losses[-1:] if is_fatal else []

    def change(self, sentence: str, place: Place = NOWHERE) -> None:
        """Note something that the user should know and that costs no data, such as a new name."""
        self.remarks[change(sentence, place)] = None

    def advise(self, sentence: str, place: Place = NOWHERE) -> None:
        """Note what the user has to do with the result, such as what to type."""
        self.remarks[note(sentence, place)] = None


def summary(losses: Sequence[Message]) -> list[Message]:
    """Return the first few losses, with those that say the same as one, and then a count of any others."""
    firsts = {each.sentence: number for number, each in reversed(list(enumerate(losses)))}
    named = grouped(sorted(losses, key=lambda each: firsts[each.sentence]))
    if len(named) <= _MOST_NAMED + 1:
        return named
    return [*named[:_MOST_NAMED], loss(Text("{count:,} more would be lost too", count=len(named) - _MOST_NAMED))]


@contextmanager
def accounted(allow_loss: bool, tell: Tell | None) -> Iterator[Ledger]:
    """Yield a ledger for working out a result, and settle it afterwards. Write nothing until then.

    A loss raises `LossRefusedError` unless it is allowed. Otherwise `tell` hears each loss and change once.
    """
    ledger = Ledger()
    try:
        yield ledger
    except LossError:
        if allow_loss or not ledger.fatal:  # Otherwise there is an earlier cause, which matters more.
            raise
    if ledger.losses and not allow_loss:
        refusal = LossRefusedError(*summary(ledger.fatal or ledger.losses))
        refusal.remedies += [] if ledger.fatal else [GO_ON]
        raise refusal
    if tell:
        for message in [*summary(ledger.losses), *ledger.remarks]:
            tell(message)
