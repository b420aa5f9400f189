"""What a reader found wrong with its input."""

from loaders.messages import NOWHERE, Message, Place, Remedy, damage, note


class Report:
    """The faults of an input, which mean damage, and its warnings, which are only oddities."""

    def __init__(self) -> None:
        self.faults: list[Message] = []
        self.warnings: list[Message] = []

    def fault(self, sentence: str, place: Place = NOWHERE, *remedies: Remedy) -> None:
        """Report damage."""
        self.faults.append(damage(sentence, place, *remedies))

    def warn(self, sentence: str, place: Place = NOWHERE, *remedies: Remedy) -> None:
        """Report an oddity that loses nothing."""
        self.warnings.append(note(sentence, place, *remedies))
