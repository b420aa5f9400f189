"""Finding the screen among some files, and looking at it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from typing import TYPE_CHECKING

from loaders.common.file import File, Machine, machine_named
from loaders.common.picture import Picture
from loaders.files import firmware_of
from loaders.machines.screen import Screen
from loaders.machines.table import FIRMWARE

if TYPE_CHECKING:
    import PIL.Image

PALETTES = ".PL5", ".PL6", ".PL7", ".PAL"
"""A file with one of these extensions holds the palette for the MSX2 or CPC picture of the same name."""
_MOST_ROUTINE = 256
"""This many bytes of code may come before or after a screen, to show it."""


def picture(file: File, *, mode: int | None = None, inks: Sequence[int] | None = None) -> Picture | None:
    """Return the screen that a file holds, one pixel a pixel and with no border, or None if it holds none.

    `mode` (0 to 2) and `inks` (0 to 26) are for the CPC, whose screens seldom say. For an MSX2 picture,
    `mode` is 5 to 8.
    """
    found = screen_in(find_screen([file]) or file)
    (found or firmware_of(file).screen()).adjust(mode, inks)
    return found.picture() if found else None


def screen(file: File, *, mode: int | None = None, inks: Sequence[int] | None = None) -> "PIL.Image.Image | None":
    """Return the screen that a file holds as a Pillow image, or None if it holds none."""
    found = picture(file, mode=mode, inks=inks)
    return found.to_pillow() if found else None


def screen_in(file: File) -> Screen | None:
    """Return the screen that a plain screen file fills, or None."""
    firmware = firmware_of(file)
    later = firmware.later_screen.from_file(file) if firmware.later_screen else None
    return later or firmware.screen.from_file(file)


def _starts_inside(file: File) -> bool:
    """Return whether its code starts well inside it, where a screen would have its picture."""
    place = (file.exec or 0) - (file.load or 0)
    return file.load is not None and _MOST_ROUTINE < place < len(file.data) - _MOST_ROUTINE


class Certainty(IntEnum):
    """Why a file is taken for a screen, with the best reason first."""

    STATED = auto()
    """It loads where the screen is, or is named like one."""
    CONTENT = auto()
    SIZE = auto()


def screens_among(files: Iterable[File], machine: Machine | None) -> Iterator[tuple[Certainty, File, File]]:
    """Yield each screen among these files, the likeliest first: why, a file that holds just that, and its source."""
    others = []
    for file in files:
        sized = (machine for machine, firmware in reversed(FIRMWARE.items()) if len(file.data) == firmware.screen.SIZE)
        if owner := machine or file.machine or next(sized, None):
            firmware, own = FIRMWARE[owner], replace(file, machine=owner)
            is_plain = firmware.screen.from_file(own) is not None
            is_later = firmware.later_screen and firmware.later_screen.from_file(own)
            if is_later or (is_plain and (file.load in (0, firmware.screen.ADDRESS) or ".SC" in file.name)):
                yield Certainty.STATED, own, file
            elif hidden := firmware.hidden_screen(own):
                others.append((Certainty.CONTENT, hidden, file))
            elif is_plain and file.machine in (None, owner) and not _starts_inside(file):
                others.append((Certainty.SIZE, own, file))
    yield from sorted(others, key=lambda found: found[0])


def find_screen(files: Iterable[File], machine: Machine | str | None = None) -> File | None:
    """Return the likeliest screen among these files, as a file that holds just that; or None.

    First comes a file that loads where the screen is, or is named like one; then one whose content shows that it
    carries a screen; and last one that only has the right size. `machine` is whose they are, for files that were
    saved in another's way.
    """
    listed = list(files)
    found = (screen for _, screen, _ in screens_among(listed, machine_named(machine)))
    return next((firmware_of(screen).with_palette(screen, listed) for screen in found), None)
