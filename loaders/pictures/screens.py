"""Finding the screen among some files, and looking at it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from loaders.common.file import File, Machine, machine_named
from loaders.common.picture import Picture
from loaders.files import firmware_of
from loaders.images.image import Image
from loaders.machines.screen import Screen
from loaders.machines.table import FIRMWARE

if TYPE_CHECKING:
    import PIL.Image

PALETTES = ".PL5", ".PL6", ".PL7", ".PAL"
"""A file with one of these extensions holds the palette for the MSX2 picture of the same name."""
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


def find_screen(files: Iterable[File], machine: Machine | str | None = None) -> File | None:
    """Return the likeliest screen among these files, as a file that holds just that; or None.

    First comes a file that loads where the screen is, or is named like one; then one whose content shows that it
    carries a screen; and last one that only has the right size. `machine` is whose they are, for files that were
    saved in another's way.
    """
    told, ranked, listed = machine_named(machine), [], list(files)
    for file in listed:
        sized = (machine for machine, firmware in reversed(FIRMWARE.items()) if len(file.data) == firmware.screen.SIZE)
        if owner := told or file.machine or next(sized, None):
            firmware, own = FIRMWARE[owner], replace(file, machine=owner)
            if firmware.later_screen and firmware.later_screen.from_file(own):
                return firmware.with_palette(own, listed)
            is_plain = firmware.screen.from_file(own) is not None
            if is_plain and (file.load in (0, firmware.screen.ADDRESS) or ".SC" in file.name):
                return own
            if hidden := firmware.hidden_screen(own):
                ranked.append((0, hidden))
            elif is_plain and file.machine in (None, owner) and not _starts_inside(file):
                ranked.append((1, own))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def screen_file(image: Image, files: Iterable[File] | None = None) -> File | None:
    """Return the likeliest screen among an image's files, or some of them, with any palette that it has."""
    palettes = (file for file in image.files if file.name.upper().endswith(PALETTES))
    candidates = image.files if files is None else [*files, *palettes]
    return find_screen((file for file in candidates if file.machine), image.machine)
