"""The one family of exceptions that the library raises."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from loaders.messages import NOWHERE, Message, MessageKind, Place, Remedy
from loaders.sentences import Text, joined


class LoaderError(Exception):
    """Any failure of the library. It carries its messages, and its text is one line that is fit to show to a user."""

    KIND = MessageKind.NOTE
    """The kind of message that a bare sentence becomes."""

    def __init__(self, *messages: str, place: Place = NOWHERE, remedies: Iterable[Remedy] = ()) -> None:
        self.messages = [each if isinstance(each, Message) else Message(self.KIND, each, place) for each in messages]
        offered = [*remedies, *(remedy for message in self.messages for remedy in message.remedies)]
        self.remedies = list(dict.fromkeys(offered))
        """What would help, with the best first."""
        super().__init__(*self.messages)

    @property
    def text(self) -> Text:
        """All its messages as one line, which names an image only once."""
        before = [None, *(message.place.image for message in self.messages)]
        pairs = zip(self.messages, before, strict=False)
        return joined((each.at(image=None) if each.place.image == image else each for each, image in pairs), "; ")

    def __str__(self) -> str:
        return str(self.text)

    def locate(self, **where: Any) -> None:
        """Fill in these parts of its messages' places, where they are still open."""
        self.messages = [
            message.at(**{part: value for part, value in where.items() if getattr(message.place, part) is None})
            for message in self.messages
        ]
        self.args = tuple(self.messages)


class FormatError(LoaderError):
    """The input is not a tape, disk, recording or program that the library can read."""

    KIND = MessageKind.DAMAGE


class ForeignError(FormatError):
    """The input is a known kind of file that is not ours, such as a picture or another computer's tape."""

    KIND = MessageKind.NOTE


class LimitError(LoaderError):
    """The input is past one of the stated limits."""


class LossError(LoaderError):
    """The result cannot be made, or not without losing something, so nothing was written."""

    KIND = MessageKind.LOSS


class LossRefusedError(LossError):
    """Something would be lost, so nothing was written. With `allow_loss`, the same call goes on."""


class OptionError(LoaderError, ValueError):
    """An argument has a value that cannot work."""


class StorageError(LoaderError):
    """A file could not be read or written."""


class ExistsError(StorageError):
    """The file is already there, and was not to be overwritten."""

    def __init__(self, *messages: str, place: Place = NOWHERE) -> None:
        super().__init__(*messages, place=place, remedies=[Remedy("overwrite", True)])


class DeviceError(LoaderError):
    """The sound card is missing, or stopped working."""


@contextmanager
def naming(image: str) -> Iterator[None]:
    """Make any error about content that is raised meanwhile name this image, unless it names one already."""
    try:
        yield
    except (FormatError, LimitError, LossError) as error:
        error.locate(image=image)
        raise
