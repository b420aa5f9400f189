"""Running a conversion, and finding what would work where it is refused. A choice of files is tried first."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from loaders.common.file import FileType
from loaders.common.loss import Ledger, accounted
from loaders.errors import LimitError, LoaderError, LossError, LossRefusedError, naming
from loaders.files import chosen_indexes
from loaders.images.disk import Disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.messages import GO_ON, Remedy, Tell, note
from loaders.sentences import Text
from loaders.tape.signal import CLOCK

Result = TypeVar("Result")
Conversion = Callable[[Ledger, Sequence[int] | None], Result]
"""A function that converts an image, or only the files with these indexes, and notes its losses."""
_MOST_TRIED = 40
"""This many programs are tried, which is more than a side of a cassette holds, so that a refusal stays quick."""


def _succeeds(convert: Conversion[Result], chosen: Sequence[int]) -> bool:
    with suppress(LoaderError):
        convert(ledger := Ledger(), chosen)
        return not ledger.losses
    return False


def _has_lost_signal(tape: Tape, program: Sequence[int], refusal: LossError) -> bool:
    """Return whether a refusal names signal that lies between a program's start and the next file after it."""
    starts = [*(item.records[0].start / CLOCK for item in tape.tape_files), tape.seconds]
    places = (place for message in refusal.messages for place in (message.place, *message.repeats))
    return any(starts[program[0]] <= place.seconds < starts[program[-1] + 1] for place in places if place.seconds)


def _working_files(image: Image, convert: Conversion[Result], refusal: LossError) -> Sequence[int]:
    """Return the indexes of the files of each program that can be converted with no loss."""
    if not image.machine or (isinstance(image, Disk) and image.is_mostly_loose):
        return ()
    from loaders.conversion.moving.mover import programs_in  # Only a refusal pays for importing the tokenisers.

    programs = []
    with suppress(LoaderError):
        programs = list(islice(programs_in(image.files, image.machine, isinstance(image, Tape)), _MOST_TRIED))
    whole = (each for each in programs if not (isinstance(image, Tape) and _has_lost_signal(image, each, refusal)))
    working = [program for program in whole if _succeeds(convert, program)]
    together = sorted({index for program in working for index in program})
    return together if len(working) < 2 or _succeeds(convert, together) else working[0]


def _names(image: Image, indexes: Iterable[int]) -> tuple[str, ...]:
    """Return a name for each of these files that means only that file, and can be typed in a list."""
    files = image.files
    alike = Counter(file.name.casefold() for file in files)

    def is_plain(name: str) -> bool:
        return alike[name.casefold()] == 1 and name.isascii() and name.replace(".", "").isalnum()

    return tuple(files[index].name if is_plain(files[index].name) else f"#{index + 1}" for index in indexes)


def converted(
    image: Image,
    convert: Conversion[Result],
    files: Iterable[str] | None,
    allow_loss: bool,
    tell: Tell | None,
    instead: Conversion[Result] | None = None,
) -> Result:
    """Return what a conversion makes of an image, or of the files with these names, unless a loss is refused.

    `instead` is another way to the same end, which is tried where the first would leave a program that cannot run.
    """
    chosen = chosen_indexes(image, files)
    try:
        with naming(image.name), accounted(allow_loss, tell) as ledger:
            return convert(ledger, chosen)
    except LossError as refusal:
        if instead and (GO_ON not in refusal.remedies or any(f.type is FileType.BLOCK for f in image.files)):
            try:
                with accounted(False, tell) as ledger:
                    first = refusal.messages[0]
                    why = Text("it is not copied file by file, because {cause}", cause=first.sentence)
                    ledger.change(why, first.place._replace(image=None))
                    return instead(ledger, chosen)
            except (LossError, LimitError) as error:
                refusal.messages += (message.at(image=image.name) for message in error.messages)
                refusal.remedies[:0] = error.remedies  # What gives a program that runs is better than a loss.
        # Where going on leaves every program running, a choice of files could only give less.
        if GO_ON not in refusal.remedies and (working := _working_files(image, convert, refusal)):
            refusal.remedies.append(Remedy("files", _names(image, working)))
        is_whole_tape = isinstance(image, Tape) and not image.signal_faults
        has_no_way = all(remedy.argument == "package" for remedy in refusal.remedies)
        if has_no_way and is_whole_tape and isinstance(refusal, LossRefusedError):
            refusal.remedies.append(Remedy("format", "wav"))  # The real machine can always load it from that.
        elif not refusal.remedies and isinstance(image, Disk) and image.format == "scl":
            refusal.remedies.append(Remedy("format", "trd"))
        elif not refusal.remedies and isinstance(image, Disk):
            refusal.messages.append(note(Text("keep it as a disk")))
        raise
