"""One file: brought from the host, taken there, or chosen from an image by its name."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from loaders import limits
from loaders.common.file import HEADERLESS, File, FileType, Machine, is_saved_text, is_text, machine_named, unpadded
from loaders.disk.filesystems import trdos
from loaders.errors import LoaderError, OptionError, naming
from loaders.host.names import host_name
from loaders.host.storage import PathLike, storage_errors
from loaders.images.disk import Disk
from loaders.images.image import Image
from loaders.machines.firmware import Firmware
from loaders.machines.table import FIRMWARE
from loaders.messages import Place

_LARGEST_PROGRAM = 0xFFFF
"""A file with no header is tried as a BASIC program only up to this many bytes, the most that 16 bits can count."""
NAMES_SHOWN = 20
"""A message lists this many of an image's files, which fit in two or three lines."""


def firmware_of(file: File) -> Firmware:
    """Return the firmware of a file's machine. Raises `OptionError` if it has none."""
    if file.machine is None:
        raise OptionError(f"{file.name}: the file does not say which machine it is for")
    return FIRMWARE[file.machine]


def host_bytes(path: PathLike) -> bytes:
    """Return all the bytes of a file on the host, unless it is past the limit for an image."""
    with storage_errors(path, "read"), naming(str(path)), Path(path).open("rb") as stream:
        stored = stream.read(limits.IMAGE_BYTES + 1)
        limits.IMAGE_BYTES.check(len(stored))
    return stored


def hobeta_files(stored: bytes) -> list[File]:
    """Return the file behind a Hobeta header and then any further data in its sectors, or nothing if it has none."""
    spectrum = FIRMWARE[Machine.SPECTRUM]
    return [
        replace(entry.file, name=spectrum.decode(entry.name), machine=spectrum.machine, ok=entry.whole and None)
        for entry in trdos.hobeta(stored)
        if entry.file
    ]


def file_in(name: str, stored: bytes, machine: Machine | None, is_code: bool = False) -> File:
    """Return the file that some bytes from the host are. Unless `is_code`, they may be a program with no header."""
    firmwares = [FIRMWARE[each] for each in ([machine] if machine else reversed(FIRMWARE))]
    for file in hobeta_files(stored) if machine in (None, Machine.SPECTRUM) else ():
        return file
    for file in (firmware.from_disk(name, stored) for firmware in firmwares):
        if file.type not in HEADERLESS and file.ok is None:
            return file
    if is_code:
        return File(name, stored, FileType.CODE, machine=machine, stored=stored)
    for firmware in firmwares if len(stored) <= _LARGEST_PROGRAM else ():
        if program := firmware.bare_program(name, stored):
            return replace(program, stored=stored)
    if is_saved_text(stored) and machine is not Machine.SPECTRUM:
        return File(name, unpadded(stored), FileType.ASCII, machine=machine, stored=stored)
    is_plain = is_text(stored) and unpadded(stored) == stored
    return File(name, stored, FileType.ASCII if is_plain else FileType.DATA, machine=machine, stored=stored)


def read_file(
    path: PathLike, machine: Machine | str | None = None, *, load: int | None = None, exec: int | None = None
) -> File:
    """Return a file from the host, ready to be packed. A disk header or a Hobeta header gives its type and addresses.

    A tokenised program with no header, as a tape holds it, is known by its lines.
    `load` and `exec` replace those addresses, and make code of a file that has no header.
    """
    told, stored = machine_named(machine), host_bytes(path)
    if any(address is not None and not 0 <= address <= 0xFFFF for address in (load, exec)):
        raise OptionError("an address is from 0 to 65535")
    file = file_in(Path(path).name, stored, told, is_code=load is not None or exec is not None)
    return replace(file, load=file.load if load is None else load, exec=file.exec if exec is None else exec)


def file_bytes(file: File, header: bool | None = None) -> bytes:
    """Return what to write to the host: a disk's file as stored, a tape's bare; or with or without the disk header."""
    if header is None:
        return file.data if file.stored is None else file.stored
    if header and file.type is FileType.ASCII and file.machine:  # It has no header, but a disk needs its end marked.
        return firmware_of(file).to_disk(file) if file.stored is None else file.stored
    has_one = file.type not in (*HEADERLESS, FileType.BLOCK)
    if not header or not has_one or (not file.data and file.ok is False):
        return file.data
    made = firmware_of(file).to_disk(file)
    return made if file.stored is None or file.stored == file.data else file.stored[: len(made)]


def _host_paths(image: Image) -> list[Path]:
    """Return where each file goes, below an output folder. No two share a path, and none is a folder of another."""
    taken: dict[Path, set[str]] = {Path(): set()}
    folders: dict[tuple[Path, str], Path] = {}
    paths = []
    for number, file in enumerate(image.files, 1):
        *parents, name = file.name.split("/") if isinstance(image, Disk) else [file.name]
        folder = Path()
        for parent in parents:
            if (folder, parent) not in folders:
                folders[folder, parent] = folder / host_name(parent, taken[folder])
            folder = folders[folder, parent]
            taken.setdefault(folder, set())
        paths.append(folder / host_name(name.strip() or f"file{number:03}", taken[folder]))
    return paths


def _stem(name: str) -> str:
    return name.casefold().rsplit(".", 1)[0]


def indexes_named(image: Image, names: Iterable[str]) -> list[list[int]]:
    """Return, for each name, the indexes of the files that it means. Raises `LoaderError` if it means none.

    A file goes by its own name, by the one that it gets on the host, and by its number, as in `#3`. Letter case and
    the extension count only to tell files apart.
    """
    paths = [path.as_posix() for path in _host_paths(image)]
    known = [(file.name, path) for file, path in zip(image.files, paths, strict=True)]

    def meant(name: str) -> list[int]:
        for fold, wanted in ((str, name), (str.casefold, name.casefold()), (_stem, name.casefold())):
            if name and (found := [index for index, both in enumerate(known) if wanted in map(fold, both)]):
                return found
        if re.fullmatch(r"#[0-9]{1,6}", name) and 1 <= int(name[1:]) <= len(paths):
            return [int(name[1:]) - 1]
        there = ", ".join(paths[:NAMES_SHOWN] or ["none"]) + ", …" * (len(paths) > NAMES_SHOWN)
        raise LoaderError(f"there is no file named {name}; its files are: {there}", place=Place(image.name))

    return list(map(meant, [names] if isinstance(names, str) else names))


def chosen_indexes(image: Image, names: Iterable[str] | None) -> Sequence[int] | None:
    """Return the indexes of all the files that these names mean, in the image's order, or None for None."""
    if names is None:
        return None
    if not (found := indexes_named(image, names)):
        raise OptionError("no file is named")
    return sorted({index for indexes in found for index in indexes})


def files_named(image: Image, names: Iterable[str]) -> list[File]:
    """Return the files of an image that have these names, in its own order. `#3` is the third."""
    files = image.files
    return [files[index] for index in chosen_indexes(image, names) or ()]


def host_files(image: Image, names: Iterable[str] | None = None) -> dict[Path, File]:
    """Return an image's files, or those with these names, each by a path that is safe below a folder of the host."""
    files, paths = image.files, _host_paths(image)
    return {paths[index]: files[index] for index in chosen_indexes(image, names) or range(len(files))}
