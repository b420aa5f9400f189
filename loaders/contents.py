"""What can be done with one file: bring it from the host, take it there, look at it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from loaders import limits
from loaders.common.file import File, FileType, Machine, is_saved_text, is_text, machine_named, unpadded
from loaders.common.picture import Picture
from loaders.common.report import naming
from loaders.errors import OptionError
from loaders.host.names import printable
from loaders.host.storage import PathLike, storage_errors
from loaders.machines.firmware import Firmware
from loaders.machines.screen import Screen
from loaders.machines.table import FIRMWARE

if TYPE_CHECKING:
    import PIL.Image

_LARGEST_PROGRAM = 0xFFFF
_MOST_ROUTINE = 256
"""Bytes of code that may come before or after a screen, to show it."""


def _firmware(file: File) -> Firmware:
    if file.machine is None:
        raise OptionError(printable(f"{file.name}: the file does not say which machine it is for"))
    return FIRMWARE[file.machine]


def _has_header(file: File) -> bool:
    headless = file.type in (FileType.ASCII, FileType.DATA)
    return not headless and file.ok is None


def read_file(
    path: PathLike, machine: Machine | str | None = None, *, load: int | None = None, exec: int | None = None
) -> File:
    """Return a file from the host, ready to be packed. A machine's disk header on it gives its type and addresses.

    A tokenised program with no header, as a tape holds it, is known by its lines.
    `load` and `exec` replace those addresses, and make code of a file that has no header.
    """
    told, name = machine_named(machine), Path(path).name
    with storage_errors(path, "read"), naming(str(path)), Path(path).open("rb") as stream:
        stored = stream.read(limits.IMAGE_BYTES + 1)
        limits.check(len(stored), limits.IMAGE_BYTES, "bytes in a file")
    if any(address is not None and not 0 <= address <= 0xFFFF for address in (load, exec)):
        raise OptionError("an address is from 0 to 65535")
    firmwares = [FIRMWARE[machine] for machine in ([told] if told else reversed(FIRMWARE))]
    file = next(filter(_has_header, (firmware.from_disk(name, stored) for firmware in firmwares)), None)
    if file is None and load is None and exec is None and len(stored) <= _LARGEST_PROGRAM:
        programs = filter(None, (firmware.bare_program(name, stored) for firmware in firmwares))
        file = next((replace(program, stored=stored) for program in programs), None)
    if file is None:
        if is_saved_text(stored) and told is not Machine.SPECTRUM and load is None and exec is None:
            file = File(name, unpadded(stored), FileType.ASCII, machine=told, stored=stored)
        else:
            is_plain = is_text(stored) and unpadded(stored) == stored
            file = File(name, stored, FileType.ASCII if is_plain else FileType.DATA, machine=told, stored=stored)
        if load is not None or exec is not None:
            file = replace(file, type=FileType.CODE)
    return replace(file, load=file.load if load is None else load, exec=file.exec if exec is None else exec)


def file_bytes(file: File, header: bool | None = None) -> bytes:
    """Return what to write to the host: a disk's file as stored, a tape's bare; or with or without the disk header."""
    if header is None:
        return file.data if file.stored is None else file.stored
    if header and file.type is FileType.ASCII and file.machine:  # It has no header, but a disk needs its end marked.
        return _firmware(file).to_disk(file) if file.stored is None else file.stored
    has_one = file.type not in (FileType.ASCII, FileType.DATA, FileType.BLOCK)
    if not header or not has_one or (not file.data and file.ok is False):
        return file.data
    made = _firmware(file).to_disk(file)
    return made if file.stored is None or file.stored == file.data else file.stored[: len(made)]


def picture(file: File, *, mode: int | None = None, inks: Sequence[int] | None = None) -> Picture | None:
    """Return the screen that a file holds, one pixel a pixel and with no border, or None if it holds none.

    `mode` (0 to 2) and `inks` (0 to 26) are for the CPC, whose screens seldom say. For an MSX2 picture,
    `mode` is 5 to 8.
    """
    found = screen_in(find_screen([file]) or file)
    (found or _firmware(file).screen()).adjust(mode, inks)
    return found.picture() if found else None


def screen(file: File, *, mode: int | None = None, inks: Sequence[int] | None = None) -> "PIL.Image.Image | None":
    """Return what `picture` does, as an image of Pillow's."""
    found = picture(file, mode=mode, inks=inks)
    return found.to_pillow() if found else None


def screen_in(file: File) -> Screen | None:
    """Return the screen that a plain screen file fills, or None."""
    firmware = _firmware(file)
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
