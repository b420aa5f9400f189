"""The command that puts the user's own files on a new tape or disk."""

from dataclasses import replace

import loaders
from loaders import FORMATS, File, FileType, Machine
from milenio.cli.media import checked_format, write_image
from milenio.cli.parser import Options


def files_of(options: Options, machine: Machine | None, on_disk: bool) -> list[File]:
    """The files that FILE and the options ask for. Whatever had to be changed is said."""
    files = [loaders.read_file(path, machine, load=options.load, exec=options.exec) for path in options.files]
    if on_disk:
        return files
    # A tape has no place for bytes of no type, so they go as code, at the machine's usual address.
    return [
        replace(f, type=FileType.CODE) if f.type is FileType.DATA and 0 < len(f.data) <= 0xFFFF else f for f in files
    ]


def pack(options: Options) -> int:
    format = checked_format(options)
    machine: Machine | None = options.machine or FORMATS[format]
    files = files_of(options, machine, format == "dsk")
    if format == "dsk":
        write_image(loaders.pack_disk(files, machine), options, format)
    else:
        write_image(loaders.pack_tape(files, machine, baud=options.baud), options, format)
    return 0
