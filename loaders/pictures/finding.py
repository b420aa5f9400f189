"""The one way to an image's picture."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from loaders.common.file import File, FileType, Machine
from loaders.images.image import Image
from loaders.images.single_file import SingleFile
from loaders.images.tape import Tape
from loaders.machines.spectrum.video import SpectrumScreen
from loaders.machines.table import FIRMWARE
from loaders.messages import NOWHERE, Tell, note
from loaders.pictures.screens import Certainty, picture, screens_among
from loaders.pictures.static import is_picture
from loaders.sentences import Text
from loaders.tape.signal import CLOCK


class FoundPicture(NamedTuple):
    """An image's picture."""

    file: File
    """A plain screen file that holds it, with any mode, inks or palette that the image gives it."""
    seconds: float | None = None
    """The time at which it is whole, on a tape."""


def _with_colours(screen: File, source: File, image: Image) -> File:
    if screen.machine is Machine.CPC:
        from loaders.machines.cpc.colours import with_colours  # Only such a picture pays for importing the tokeniser.

        return with_colours(screen, source, image.files)
    return FIRMWARE[screen.machine].with_palette(screen, image.files) if screen.machine else screen


def _end_of(file: File, image: Image) -> float | None:
    """Return the second at which one of a tape's files ends, or None for any other file."""
    items = image.tape_files if isinstance(image, Tape) else []
    return next((item.records[-1].end / CLOCK for item in items if item.file is file), None)


def _in_files(image: Image, files: Iterable[File] | None) -> Iterator[tuple[Certainty, FoundPicture]]:
    among = (file for file in (image.files if files is None else files) if file.machine)
    for certainty, screen, source in screens_among(among, image.machine):
        if not (shown := picture(screen)):
            continue
        # A screen file that is asked for may be blank, and one that is given by itself may hold anything.
        is_asked_for = isinstance(image, SingleFile) or (files is not None and shown.pixels.min() == shown.pixels.max())
        if (is_asked_for and certainty is Certainty.STATED) or is_picture(shown):
            yield certainty, FoundPicture(_with_colours(screen, source, image), _end_of(source, image))


def _may_show_picture(image: Image) -> bool:
    """Return whether an image is a Spectrum tape with code or data, of which its loader could make a picture."""
    if not isinstance(image, Tape) or image.machine is not Machine.SPECTRUM:
        return False
    return any(file.type is not FileType.BASIC for file in image.files) or bool(image.unknown_signal)


def find_picture(image: Image, files: Iterable[File] | None = None, *, tell: Tell | None = None) -> FoundPicture | None:
    """Return an image's picture, or the one among some of its files; or None. A blank screen or static is none.

    A Spectrum tape that has no plain screen file is run, if SkoolKit is installed, which takes a few seconds. If
    it is not and there is no picture, `tell` hears so.
    """
    certainty, found = next(_in_files(image, files), (None, None))
    if files is None and certainty is not Certainty.STATED and _may_show_picture(image):
        from loaders.pictures.while_loading import shown_by  # Only such a tape pays for importing the simulator.
        from loaders.running.simulator import INSTALL, is_installed

        assert isinstance(image, Tape)
        if is_installed() and (shown := shown_by(image)):
            file = File("", shown.memory, load=SpectrumScreen.ADDRESS, machine=Machine.SPECTRUM)
            return FoundPicture(file, shown.seconds)
        if tell and not found and not is_installed():
            tell(note(Text("with SkoolKit, its loader could be run to see its picture"), NOWHERE, INSTALL))
    return found
