"""The commands that take files out of an image."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import loaders
from loaders import Disk, File, FileType, FormatError, Image, LoaderError, Machine, OptionError
from loaders.host import is_link, make_folder, printable, refuse_existing, storage_errors, write_bytes
from milenio.cli.console import complain, is_terminal, report, save_png
from milenio.cli.parser import Options
from milenio.cli.paths import spare_inputs
from milenio.cli.sources import folder_of, found_in, is_folder, open_source, part_of
from milenio.description import PALETTES, host_paths
from milenio.errors import MilenioError, NoScreenError


def _named(files: Sequence[File], paths: Sequence[Path], name: str, source: str) -> list[int]:
    """Return the files with this name, on the image or on the host; or the Nth, for `#N`.

    Letter case and the extension count only to tell apart.
    """
    for fold in (str, str.casefold, lambda text: str(text).casefold().rsplit(".", 1)[0]):
        names = [(fold(file.name), fold(path.as_posix())) for file, path in zip(files, paths, strict=True)]
        if indexes := [index for index, both in enumerate(names) if (name if fold is str else name.casefold()) in both]:
            return indexes
    if re.fullmatch(r"#[0-9]{1,6}", name) and 1 <= int(name[1:]) <= len(files):
        return [int(name[1:]) - 1]
    there = ", ".join(path.as_posix() for path in paths[:20]) or "none"
    raise MilenioError(f"{source}: there is no file named {name}; its files are: {there}")


def _to_standard_output(image: Image, files: Sequence[File], options: Options) -> int:
    status = report(image.name, image.faults, image.warnings)
    if not files:
        raise MilenioError(f"{image.name}: no file was found in it")
    if len(files) > 1:
        names = ", ".join(path.as_posix() for path in host_paths(files, isinstance(image, Disk))[:20])
        raise OptionError(f"{image.name}: standard output takes one file, so name one of these: {names}")
    if is_terminal(sys.stdout):
        raise OptionError("standard output is a terminal: send the file to a pipe, or give a folder")
    sys.stdout.buffer.write(loaders.file_bytes(files[0], options.header))
    return status if not options.names or files[0].ok is False else 0


def extract(options: Options) -> int:
    if source := folder_of(options):
        from milenio.cli.folders import whole_folder

        if options.names:
            raise OptionError(f"{source}: files can be named in one image, and this is a folder")
        return whole_folder(extract, options, source, [""])
    image = open_source(options.source, options)
    files, folder = image.files, Path(options.output)
    paths = host_paths(files, isinstance(image, Disk))
    named = {index for name in options.names for index in _named(files, paths, name, image.name)}
    chosen = sorted(named) or range(len(files))
    if options.output == "-":
        return _to_standard_output(image, [files[index] for index in chosen], options)
    spare_inputs((folder / paths[index] for index in chosen), options)
    for index in chosen:
        for step in (*reversed(paths[index].parents[:-1]), paths[index]):  # The image chose these names, not the user.
            if is_link(folder / step):
                raise MilenioError(f"{folder / step}: is a link, which could lead out of the output folder")
        refuse_existing(folder / paths[index], options.force)
    make_folder(folder)
    for index in chosen:
        make_folder((folder / paths[index]).parent)
        write_bytes(folder / paths[index], loaders.file_bytes(files[index], options.header), options.force)
        if modified := files[index].modified:
            with storage_errors(folder / paths[index], "set the date"):
                os.utime(folder / paths[index], (modified.timestamp(),) * 2)
        print(printable(str(folder / paths[index])))
    if not files:
        report(image.name, ["no file was found in it"])
    status = report(image.name, image.faults, image.warnings)
    return status if not named or any(files[index].ok is False for index in named) else 0


def _palettes_beside(source: str) -> list[File]:
    beside = (Path(source).with_suffix(case(suffix)) for suffix in PALETTES for case in (str.upper, str.lower))
    return [loaders.read_file(path, Machine.MSX) for path in beside if path.is_file()]


def _is_bare_program(source: str, image: Image) -> bool:
    """Return whether a TAP is none. A CPC's lines start with their lengths, as a TAP's blocks do."""
    is_doubtful = image.format == "tap" and all(file.type is FileType.BLOCK for file in image.files)
    return is_doubtful and Path(source).is_file() and loaders.read_file(source).is_program


def _candidates(source: str, options: Options, with_palettes: bool = False) -> tuple[list[File], int, Machine | None]:
    """Return the files to choose from, the status that the image's damage deserves, which is told, and the machine.

    SOURCE may also be a single file from such an image.
    """
    try:
        image = open_source(source, options)
        if _is_bare_program(source, image):
            raise FormatError
    except FormatError:
        file = loaders.read_file(source, options.machine)
        if not file.machine and file.is_program and file.data.isascii():  # Every machine shows it alike.
            file = replace(file, machine=Machine.MSX)
        if found := file if file.machine else loaders.find_screen([file]):
            if any(value is not None for value in part_of(options).values()):
                cause = "times and channels can be chosen only in audio, and this is a single file"
                raise OptionError(f"{source}: {cause}") from None
            palettes = _palettes_beside(source) if with_palettes and found.machine is Machine.MSX else []
            return [found, *palettes], 0, found.machine
        raise
    files, status = list(image.files), report(source, image.faults, image.warnings)
    if options.name:
        palettes = [file for file in files if with_palettes and file.name.upper().endswith(PALETTES)]
        files = [files[index] for index in _named(files, host_paths(files, True), options.name, image.name)] + palettes
    return [file for file in files if file.machine], status, image.machine


def _print_programs(source: str, programs: Sequence[File], options: Options, heading: str | None) -> int:
    """Print each listing, after a line with its name unless `heading` is None. Returns 1 if any is damaged."""
    for program in programs:
        warnings: list[str] = []
        charset = options.charset if program.machine is Machine.MSX or not heading else None
        text = loaders.listing(program, exact=options.exact, charset=charset, warn=warnings.append)
        name = program.name or "(no name)"
        sys.stdout.write(text if heading is None else f"# {printable(heading + name)}\n{text}\n")
        report(source if heading is None else f"{source}: {name}", (), warnings)
    return int(any(program.ok is False for program in programs))


def _list_folder(options: Options) -> int:
    if options.name:
        raise OptionError(f"{options.source}: a program can be named in one image, and this is a folder")
    status = listed = 0
    for found in found_in(options.source):
        try:
            if found.error:
                raise LoaderError(found.error)
            programs = [file for file in _candidates(found.path, options)[0] if file.is_program]
            status |= _print_programs(found.path, programs, options, f"{found.path}: ")
            listed += len(programs)
        except LoaderError as error:
            if found.is_likely or not isinstance(error, FormatError):
                complain(str(error))
                status = 1
    if not listed:
        raise MilenioError(f"{options.source}: it holds no BASIC program")
    return status


def list_programs(options: Options) -> int:
    if is_folder(options.source):
        return _list_folder(options)
    files = _candidates(options.source, options)[0]
    programs = [file for file in files if file.is_program]
    if not programs and options.name:
        programs = [file for file in files if file.type is FileType.ASCII]
    if not programs:
        cause = f"{options.name} is not a BASIC program" if options.name else "it holds no BASIC program"
        raise MilenioError(f"{options.source}: {cause}")
    return _print_programs(options.source, programs, options, "" if programs[1:] else None)


def screen(options: Options) -> int:
    if source := folder_of(options):
        from milenio.cli.folders import whole_folder

        return whole_folder(screen, options, source, ["png"])
    spare_inputs([options.output], options)
    files, status, machine = _candidates(options.source, options, with_palettes=True)
    file = loaders.find_screen(files, machine)
    picture = loaders.screen(file, mode=options.mode, inks=options.inks) if file else None
    if file is None or picture is None:
        cause = f"{options.name} is not a screen" if options.name else "it holds no screen"
        raise NoScreenError(f"{options.source}: {cause}")
    save_png(picture, options.output, options.force)
    return status if file.ok is False else 0
