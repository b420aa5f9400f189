"""The one kind of message by which the library says what happened. Each front end says what to do about it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple, Self

from loaders.sentences import Text, joined, printable

_PLACES_NAMED = 3
"""A message that stands for several names this many of their places, which fit in a line, and counts the others."""


def clock_time(seconds: float) -> str:
    """Return a time on a tape as minutes, seconds and tenths, such as 2:05.3."""
    tenths = round(seconds * 10)
    return f"{tenths // 600}:{tenths % 600 / 10:04.1f}"


class Moment(float):
    """A time on a tape, in seconds, as a value in a sentence."""

    def __format__(self, _: str) -> str:
        return clock_time(self)


class MessageKind(StrEnum):
    DAMAGE = "damage"
    """The input is not as it was made."""
    LOSS = "loss"
    """The result would lack something, or a program in it would not run."""
    CHANGE = "change"
    """The result differs in a way that costs no data, such as a new name."""
    NOTE = "note"
    """Anything else that is worth knowing, such as an oddity or what to type."""


class Place(NamedTuple):
    """What a message is about. Whatever does not apply is None."""

    image: str | None = None
    block: int | None = None
    offset: int | None = None
    """The byte of the image at which the block or the track starts."""
    seconds: float | None = None
    file: str | None = None
    """The name of a file in the image, which is empty for a block with no header."""
    line: int | None = None
    """The number of a line of BASIC. With a column, it counts the lines of a text instead."""
    column: int | None = None
    track: int | None = None
    side: int = 0

    def within_image(self) -> Text:
        """Return the words for all of the place but its image."""
        spot, inside = list[str](), list[str]()
        if self.block is not None:
            spot.append(Text("block {number}", number=self.block))
        if self.track is not None:
            spot.append(Text("track {number}, side {side}", number=self.track, side=self.side))
        if self.offset is not None:
            spot.append(Text("at offset {offset}", offset=self.offset))
        if self.seconds is not None:
            spot.append(Text("at {time}", time=Moment(self.seconds)))
        if self.file is not None:
            inside.append(self.file or Text("a file with no name"))
        if self.line is not None:
            inside.append(Text("line {number}", number=self.line))
        if self.column is not None:
            inside.append(Text("column {number}", number=self.column))
        return joined(filter(None, [joined(spot, " "), joined(inside)]), ": ")


NOWHERE = Place()


class Remedy(NamedTuple):
    """What to ask for instead: the same job, with another value for one argument."""

    argument: str
    """The argument's name, such as "files", "format" or "allow_loss". "member" is another path into a ZIP."""
    value: Any = ...
    """None means that the argument is to be left out, and `...` that the user has to choose its value."""


GO_ON = Remedy("allow_loss", True)


class Message(Text):
    """Something that the library has to say. As a string it is its place and its sentence, in English."""

    kind: MessageKind
    sentence: str
    place: Place
    remedies: tuple[Remedy, ...]
    """The things to ask for instead, with the best first."""
    repeats: tuple[Place, ...]
    """The other places of which the same is true."""

    def __new__(
        cls, kind: MessageKind, sentence: str, place: Place = NOWHERE, *remedies: Remedy, repeats: Sequence[Place] = ()
    ) -> Self:
        words = joined(filter(None, [place.image, _listed([place, *repeats]), sentence]), ": ")
        self = str.__new__(cls, printable(words))
        self.template, self.values = words.template, words.values
        self.kind, self.sentence, self.place = kind, sentence, place
        self.remedies, self.repeats = remedies, tuple(repeats)
        return self

    def at(self, **where: Any) -> "Message":
        """Return the message with more of its place filled in."""
        return Message(self.kind, self.sentence, self.place._replace(**where), *self.remedies, repeats=self.repeats)

    @property
    def times(self) -> list[float]:
        """The seconds of every moment on the tape that it names."""
        return list(_moments(self))


Tell = Callable[[Message], None]
"""A function that is given each message as it comes."""


def damage(sentence: str, place: Place = NOWHERE, *remedies: Remedy) -> Message:
    """Return a message about damage."""
    return Message(MessageKind.DAMAGE, sentence, place, *remedies)


def loss(sentence: str, place: Place = NOWHERE, *remedies: Remedy) -> Message:
    """Return a message about a loss."""
    return Message(MessageKind.LOSS, sentence, place, *remedies)


def change(sentence: str, place: Place = NOWHERE, *remedies: Remedy) -> Message:
    """Return a message about a change that costs no data."""
    return Message(MessageKind.CHANGE, sentence, place, *remedies)


def note(sentence: str, place: Place = NOWHERE, *remedies: Remedy) -> Message:
    """Return a message about an oddity, or a piece of advice."""
    return Message(MessageKind.NOTE, sentence, place, *remedies)


def ignore(_: Message) -> None:
    """Do nothing with a message, for a caller who has not asked to be told."""


def _moments(text: Text) -> Iterator[float]:
    for value in text.values.values():
        if isinstance(value, Moment):
            yield float(value)
        elif isinstance(value, Text):
            yield from _moments(value)


def _listed(places: Sequence[Place]) -> Text:
    """Return the words for some places. Places that differ only in their block share their file's name."""
    file = places[0].file
    if len(places) > 1 and file is not None and all(place.file == file and place.block for place in places):
        return joined([_listed([place._replace(file=None) for place in places]), Place(file=file).within_image()], ": ")
    named = joined(place.within_image() for place in places[:_PLACES_NAMED])
    if len(places) <= _PLACES_NAMED:
        return named
    return Text("{places} and {count:,} more", places=named, count=len(places) - _PLACES_NAMED)


def in_order(messages: Iterable[Message]) -> list[Message]:
    """Return the messages about one image in the order of its blocks, after any that are about all of it."""
    return sorted(messages, key=lambda message: (message.place.block or 0, message.place.seconds or 0))


def grouped(messages: Iterable[Message]) -> list[Message]:
    """Return the messages with each run of those that say the same, of different places, as one."""
    result = []
    for _, run in groupby(messages, lambda message: (message.kind, message.sentence, message.place.image)):
        first, *others = run
        place, *repeats = dict.fromkeys(where for each in (first, *others) for where in (each.place, *each.repeats))
        result.append(Message(first.kind, first.sentence, place, *first.remedies, repeats=repeats))
    return result
