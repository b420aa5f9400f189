"""The command that puts the user's own files on a new tape or disk."""

from collections.abc import Sequence
from dataclasses import fields

import loaders
from loaders import DISK_LAYOUTS, FORMATS, File, FileType, Image, Machine, OptionError, Recipe
from loaders.host import printable
from milenio.cli.console import complain, loss_policy, say
from milenio.cli.media import checked_format, write_image
from milenio.cli.parser import Options

_ON_TAPE = {
    Machine.SPECTRUM: "Then play the tape. On a 48K, LOAD is the J key, and a quote is SYMBOL SHIFT with P.",
    Machine.CPC: "Then press a key and play the tape. With a disk drive, type |TAPE first.",
    Machine.MSX: "Then play the tape.",
}
_BY_ITSELF = {
    (Machine.MSX, "AUTOEXEC.BAS"): "It also starts when the machine is switched on.",
    (Machine.SPECTRUM, "DISK"): "Or choose Loader from the menu.",
}


def files_of(options: Options, machine: Machine | None, on_disk: bool) -> list[File]:
    """Return the files that FILE and the options ask for. Whatever had to be changed, or has no effect, is said."""
    recipe = Recipe(**{field.name: getattr(options, field.name) for field in fields(Recipe)})
    return loaders.prepare_files(options.files, machine, recipe, on_disk=on_disk, tell=say)


def say_address(file: File, held: File) -> None:
    """Say where a file loads, if the image had to choose that."""
    if held.type is FileType.CODE and held.load is not None and file.load is None:
        complain(f"{file.name}: stored as code at {held.load} ({held.load:04X}h); --load gives another address")


def say_what_to_type(packed: Sequence[File], machine: Machine, on_disk: bool) -> None:
    """Print how to load a tape's first file, or a disk's first program, or else its first that a command loads."""
    choices = sorted(packed, key=lambda file: not file.is_program) if on_disk else packed[:1]
    for file in choices:
        if commands := loaders.load_command(file, machine, on_disk=on_disk).splitlines():
            print(f"On the {machine.full_name}{' +3' * (on_disk and machine is Machine.SPECTRUM)}, type:")
            print(f"  {printable(commands[0])}")
            if hint := _BY_ITSELF.get((machine, file.name)) if on_disk else _ON_TAPE[machine]:
                print(hint)
            for command in commands[1:]:
                print(f"Once it has loaded, type:\n  {command}")
            return
    print(f"No command loads this on the {machine.full_name}: it is for a program to read, or needs --loader.")


def pack(options: Options) -> int:
    format = checked_format(options)
    on_disk, layout = format in ("dsk", "trd"), "trdos" if format == "trd" else options.layout
    if options.layout and (format != "dsk" or layout == "trdos"):
        raise OptionError(f"{options.output}: --layout is for a DSK, and this is a {format.upper()}")
    if options.loader and format == "trd":
        raise OptionError(f"{options.output}: --loader makes none for TR-DOS; write a DSK or a tape")
    machine: Machine | None = options.machine or FORMATS[format] or DISK_LAYOUTS.get(layout or "")
    files = files_of(options, machine, on_disk)
    machine = machine or next((file.machine for file in files if file.machine), None)
    image: Image
    if on_disk:
        if options.baud:
            complain("--baud is not used: a disk has no speed")
        image = loaders.pack_disk(files, machine, layout=layout, **loss_policy(options))
    else:
        image = loaders.pack_tape(files, machine, baud=options.baud, **loss_policy(options))
    write_image(image, options, format)
    assert machine
    if len(image.files) == len(files):
        for file, held in zip(files, image.files, strict=True):
            say_address(file, held)
    if format not in ("trd", "z80"):
        say_what_to_type(image.files, machine, on_disk)
    elif on_disk and (program := next((file for file in image.files if file.type is FileType.BASIC), None)):
        print(printable(f'In TR-DOS, type RUN "{program.name.removesuffix(".B")}"'))
    return 0
