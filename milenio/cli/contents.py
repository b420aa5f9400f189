"""The commands that take files out of an image."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import loaders
from loaders import CpcScreen, File, FileType, Image, LoaderError, Machine, Message, OptionError
from loaders.host import make_folder, printable, refuse_existing, storage_errors, write_bytes
from milenio.cli.console import complain, explain, fail, is_terminal, report, save_png, with_remedies
from milenio.cli.parser import Options
from milenio.cli.paths import refuse_links, spare_inputs
from milenio.cli.sources import folder_of, images_in, is_folder, open_source
from milenio.errors import MilenioError, NoScreenError

_NAMES_SHOWN = 20
"""A message lists this many of an image's files, which fit in two or three lines."""


def _status_of(files: Iterable[File]) -> int:
    return int(any(file.ok is False for file in files))


def _to_standard_output(image: Image, files: Mapping[Path, File], options: Options) -> None:
    if len(files) > 1:
        names = ", ".join(path.as_posix() for path in list(files)[:_NAMES_SHOWN])
        raise OptionError(f"{image.name}: standard output takes one file, so name one of these: {names}")
    if is_terminal(sys.stdout):
        raise OptionError("standard output is a terminal: send the file to a pipe, or give a folder")
    for file in files.values():
        sys.stdout.buffer.write(loaders.file_bytes(file, options.header))


def _to_folder(folder: Path, files: Mapping[Path, File], options: Options) -> None:
    spare_inputs((folder / path for path in files), options)
    for path in files:
        refuse_links(folder, folder / path)
        refuse_existing(folder / path, options.force)
    make_folder(folder)
    for path, file in ((folder / path, file) for path, file in files.items()):
        make_folder(path.parent)
        write_bytes(path, loaders.file_bytes(file, options.header), options.force)
        if file.modified:
            with storage_errors(path, "set the date"):
                os.utime(path, (file.modified.timestamp(),) * 2)
        print(printable(str(path)))


def extract(options: Options) -> int:
    if source := folder_of(options):
        from milenio.cli.folders import whole_folder

        if options.names:
            raise OptionError(f"{source}: files can be named in one image, and this is a folder")
        return whole_folder(extract, options, source, [""])
    image = open_source(options.source, options)
    files = loaders.host_files(image, options.names or None)
    if options.output == "-":
        _to_standard_output(image, files, options)
    else:
        _to_folder(Path(options.output), files, options)
    is_empty = not files and fail(image.name, "no file was found in it") and options.output == "-"
    status = report(image.name, image.faults, image.warnings)
    return _status_of(files.values()) if options.names else status or int(is_empty)


def _print_programs(source: str, programs: Sequence[File], options: Options, heading: str | None) -> int:
    """Print each listing, under its name unless `heading` is None. Return 1 if any is damaged, and otherwise 0."""
    for program in programs:
        warnings: list[Message] = []
        charset = options.charset if program.machine is Machine.MSX or not heading else None
        text = loaders.listing(program, exact=options.exact, whole=True, charset=charset, warn=warnings.append)
        name = program.name or "(no name)"
        sys.stdout.write(text if heading is None else f"# {printable(heading + name)}\n{text}\n")
        report(source if heading is None else f"{source}: {name}", (), warnings)
    return _status_of(programs)


def _programs(files: Iterable[File]) -> list[File]:
    return [file for file in files if file.machine and file.is_program]


def _list_folder(options: Options) -> int:
    if options.name:
        raise OptionError(f"{options.source}: a program can be named in one image, and this is a folder")
    status = listed = 0
    for path, image in images_in(options.source, options, or_file=True):
        if isinstance(image, LoaderError):
            explain(image, options)
            status = 1
        else:
            report(path, image.faults, image.warnings)
            status |= _print_programs(path, programs := _programs(image.files), options, f"{path}: ")
            listed += len(programs)
    if not listed:
        raise MilenioError(f"{options.source}: it holds no BASIC program")
    return status


def _chosen(options: Options) -> tuple[Image, Sequence[File]]:
    """Return the source, which may be a single file, and those of its files that are asked for. Its damage is told."""
    image = open_source(options.source, options, or_file=True)
    report(options.source, image.faults, image.warnings)
    return image, loaders.files_named(image, [options.name]) if options.name else image.files


def list_programs(options: Options) -> int:
    if is_folder(options.source):
        return _list_folder(options)
    _, files = _chosen(options)
    texts = [file for file in files if options.name and file.machine and file.type is FileType.ASCII]
    if not (programs := _programs(files) or texts):
        cause = f"{options.name} is not a BASIC program" if options.name else "it holds no BASIC program"
        raise MilenioError(f"{options.source}: {cause}")
    return _print_programs(options.source, programs, options, "" if programs[1:] else None)


def screen(options: Options) -> int:
    if source := folder_of(options):
        from milenio.cli.folders import whole_folder

        return whole_folder(screen, options, source, ["png"])
    spare_inputs([options.output], options)
    (image, files), advice = _chosen(options), list[Message]()
    found = loaders.find_picture(image, files if options.name else None, tell=advice.append)
    picture = loaders.screen(found.file, mode=options.mode, inks=options.inks) if found else None
    if found is None or picture is None:
        cause = f"{options.name} is not a screen" if options.name else "it holds no screen"
        advised = (with_remedies(message, message.remedies) for message in advice)
        raise NoScreenError("; ".join([f"{options.source}: {cause}", *advised]))
    save_png(picture, options.output, options.force)
    own = CpcScreen.from_file(found.file) if found.file.machine is Machine.CPC else None
    if own and tuple(own.inks) == CpcScreen.inks and not options.inks:
        complain(f"{options.source}: nothing says which inks the picture has; if it looks wrong, add --inks or --mode")
    return _status_of([found.file])
