"""From the FILE arguments and their options to the files that go on an image, for `pack` and `add`."""

import codecs
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import loaders
from loaders import File, FileType, FormatError, Machine, OptionError, Screen
from milenio.cli.console import complain
from milenio.cli.parser import Options

_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xdb-\xee]|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm", ".pbm"}
_NUMBERED_LINES = re.compile(rb"(?:[ \t]*[0-9][\t -\[\]-z|-~]*(?:[\r\n]+|\Z))+")
"""A listing of these has no accent, escape or comment, so the MSX and the CPC read it as it is."""
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19\x1b-\x1f]")
_NEXT_FAULT = re.compile(r"; (?=line [0-9]+, column )")
"""The library joins a listing's faults in one line, and here each gets its own."""
_UTF16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_HEADERLESS = (FileType.ASCII, FileType.DATA)
_PICTURE_OPTIONS = ("dither", "fit", "mode", "inks")


def _teller(path: str) -> Callable[[str], None]:
    return lambda words: complain(f"{path}: {words}")


def _needed(machine: Machine | None) -> Machine:
    if machine is None:
        raise OptionError("say which machine the files are for, with --machine: msx, spectrum or cpc")
    return machine


def _guessed(path: str, file: File, options: Options, on_disk: bool) -> str:
    """Return what a file with no header is, as --type would say it, or "listing" for BASIC that may stay as text."""
    suffix = Path(path).suffix.lower()
    is_text = file.type is FileType.ASCII or file.data.startswith(_UTF16_MARKS) or not _BINARY.search(file.data)
    if options.load is not None and len(options.files) == 1:
        return "code"
    if suffix in _PICTURE_SUFFIXES or _PICTURE.match(file.data):
        return "screen"
    if suffix == ".bas" and file.data and is_text:
        return "listing"
    if options.load is not None or options.exec is not None:
        return "code"
    if loaders.is_snapshot(path, file.data):
        cause = "it is an emulator's snapshot, which no machine can load as a file"
        raise FormatError(f"{path}: {cause}; --type data packs its bytes all the same")
    # What `extract` writes from a tape has no extension, and is in the machine's own letters already.
    is_extracted = not suffix and b"\r\n" in file.data
    is_converted = file.type is FileType.ASCII or (is_text and suffix == ".txt")
    return "ascii" if is_converted and not (on_disk or is_extracted or file.machine is Machine.SPECTRUM) else "data"


def _screen(path: str, options: Options, machine: Machine) -> Screen:
    dither, fit = options.dither is not False, options.fit or "whole"
    return loaders.to_screen(
        path, machine, dither=dither, fit=fit, mode=options.mode, inks=options.inks, tell=_teller(path)
    )


def _program(path: str, file: File, machine: Machine, options: Options, may_stay: bool) -> File:
    """Return a listing, tokenised. The MSX and the CPC also read one as text, unless it has escapes, or needs them."""
    tell, text = _teller(path), file.stored or b""
    is_saved = file.type is FileType.ASCII and file.data != text
    if may_stay and machine is not Machine.SPECTRUM and (is_saved or _NUMBERED_LINES.fullmatch(text.strip())):
        listing = loaders.text_file(text, machine, name=file.name, is_listing=True, charset=options.charset, tell=tell)
        if listing.data == file.data:
            return file
        tell("it stays text, which BASIC reads too; --type basic tokenises it")
        return listing
    program = loaders.tokenise(text, machine, name=file.name, line=options.line, charset=options.charset, warn=tell)
    if may_stay:
        tell("tokenised as BASIC; --type data would keep its bytes")
    return program


def _is_bare(file: File) -> bool:
    """Return whether a file of a known type has no header, as with a program that came from a tape."""
    return file.stored == file.data


def _from_header(path: str, file: File, kind: str | None, line: int | None) -> File:
    """Return a file that has a machine's disk header or is a tokenised program, unless --type says otherwise."""
    if kind not in (None, "basic" if file.is_program else "code"):
        why = "its lines show" if _is_bare(file) else "its header says"
        raise OptionError(f"{path}: {why} that it is {file.type}, not {kind}; --type data keeps every byte")
    if _is_bare(file) and file.machine is Machine.SPECTRUM and line is None:
        _teller(path)("it will not start by itself; --line gives it a line to start at")
    if left := _surplus(file):
        _teller(path)(f"its header leaves out the last {len(left):,} bytes; --type data keeps them")
    return file


def _code(path: str, file: File, options: Options) -> File:
    load, start = (
        getattr(file, key) if (given := getattr(options, key)) is None else given for key in ("load", "exec")
    )
    if load is None and start is not None:
        _teller(path)("--exec without --load: the code may not be where it is started")
    if load is not None and start and not load <= start < load + len(file.data) and not options.loader:
        _teller(path)(f"warning: it starts at {start}, outside the {load} to {load + len(file.data) - 1} that it fills")
    if options.load and file.machine and file.data and not options.loader:
        try:  # Whatever stops a loader stops a typed command too; but the author's own routine may load it.
            loaders.with_loader([replace(file, type=FileType.CODE, load=load, exec=None)], file.machine)
        except OptionError as error:
            complain(f"warning: {error}")
    # With a loader, --exec is where that starts the whole program, which may be in another file.
    data = (file.stored or b"") if file.type is FileType.ASCII else file.data
    return replace(file, data=data, type=FileType.CODE, load=load, exec=file.exec if options.loader else start)


def _untouched(path: str, file: File, options: Options) -> File:
    """Return a file that goes as it is, with a word if it looks as if more was meant."""
    tell = _teller(path)
    if options.type is None:
        if file.machine and (other := loaders.read_file(path)).machine:
            what = "is a program of the {}" if _is_bare(other) else "has the {}'s header"
            tell(f"warning: it {what.format(other.machine.full_name)}, which is kept as part of the data")
        elif file.is_program and (file.machine is Machine.SPECTRUM or b"\r" not in file.data):
            tell("stored as it is; if it is a listing, give --type basic")
        elif file.type is FileType.ASCII and b"\n" in file.data and b"\r" not in file.data:
            tell("stored as it is; --type ascii would give it the machine's line ends")
    return file


def _header_stands(file: File, options: Options) -> bool:
    """Return whether a file that is said to be code still has a header, which is then not part of that code.

    The CPC's and the +3's headers have a checksum. An MSX's is little more than one byte, which code may start with
    too, so it stands only if it accounts for the file's very length. A program from a tape has none.
    """
    if file.type in _HEADERLESS:
        return False
    if file.machine is not Machine.MSX and not _is_bare(file):
        return True
    if file.type is FileType.BASIC:
        return options.type is None and len(options.files) > 1
    return not _surplus(file)


def _surplus(file: File) -> bytes:
    """Return the bytes, other than padding, that follow what a file's header accounts for."""
    return (file.stored or b"")[len(loaders.file_bytes(replace(file, stored=None), True)) :].rstrip(b"\0\x1a\xe5")


def _one(path: str, options: Options, machine: Machine | None, on_disk: bool) -> File | Screen:
    file, kind = loaders.read_file(path, machine), options.type
    raw, as_code = file.stored or b"", kind == "code" or (kind is None and options.load is not None)
    if kind == "data" or (as_code and not _header_stands(file, options)):
        if kind != "data" and file.type not in _HEADERLESS and not _is_bare(file):
            _teller(path)("it starts as if it had a header, but all its bytes go as code, as asked")
        as_text = file.type is FileType.ASCII and kind is None
        file = file if as_text else File(file.name, raw, FileType.DATA, machine=machine, stored=raw)
    if file.type in _HEADERLESS:
        kind = kind or _guessed(path, file, options, on_disk)
    elif kind != "screen":
        file = _from_header(path, file, kind, 0 if options.loader else options.line)
        return _code(path, file, options) if file.type is FileType.CODE else file
    if kind == "screen":
        return _screen(path, options, _needed(machine))
    try:
        if kind in ("basic", "listing"):
            return _program(path, file, _needed(machine), options, kind == "listing")
        if kind == "ascii":
            return loaders.text_file(raw, _needed(machine), name=file.name, charset=options.charset, tell=_teller(path))
    except FormatError as error:
        *earlier, last = _NEXT_FAULT.split(str(error).removeprefix(f"{file.name}: "))
        for fault in earlier:
            _teller(path)(fault)
        raise FormatError(f"{path}: {last}") from error
    return _code(path, file, options) if kind == "code" else _untouched(path, file, options)


def _check(options: Options, machine: Machine | None) -> None:
    if options.screen and not options.loader:
        raise OptionError("--screen is what a loader shows: add --loader, or name the picture as a FILE")
    if options.name is not None and not options.name.strip():
        raise OptionError("--name is empty")
    if options.name and len(options.files) > 1 and not options.loader:
        raise OptionError(f"--name names one file, or the loader, and there are {len(options.files)} files")
    if options.charset and machine not in (None, Machine.MSX):
        raise OptionError(f"--charset is for the MSX: the {machine.full_name} has only one set of characters")
    if options.line is not None and machine not in (None, Machine.SPECTRUM):
        raise OptionError(f"--line is for the Spectrum: the {machine.full_name} starts a program at its first line")


def _with_line(files: list[File], options: Options, machine: Machine | None) -> list[File]:
    """Spectrum programs start at --line; or at --exec, where there is no code for that to mean."""
    has_code = any(file.type is FileType.CODE for file in files)
    starts = [machine is Machine.SPECTRUM and file.type is FileType.BASIC for file in files]
    if options.line is not None and not any(starts):
        raise OptionError("--line is where a Spectrum program starts, and there is none; --type basic makes one")
    by_exec = options.line is None and any(starts) and not has_code and not options.loader
    line = options.exec if by_exec else options.line
    if options.load is not None and not has_code:
        complain("--load is not used: none of the files is code")
    if options.exec is not None and not options.loader and not by_exec:
        if not has_code:
            complain("--exec is not used: none of the files is code")
        elif machine is Machine.SPECTRUM:
            complain(
                "a Spectrum's file has no place for a start address, so only --loader keeps --exec; "
                f"without it, start the code with RANDOMIZE USR {options.exec}"
            )
    return [
        replace(file, exec=line) if start and line is not None else file
        for file, start in zip(files, starts, strict=True)
    ]


def files_of(options: Options, machine: Machine | None, on_disk: bool) -> list[File]:
    """Return the files that FILE and the options ask for. Whatever had to be changed, or has no effect, is said."""
    machine = machine or next(filter(None, (loaders.read_file(path).machine for path in options.files)), None)
    _check(options, machine)
    screen = _screen(options.screen, options, _needed(machine)) if options.screen else None
    files, has_picture = [], screen is not None
    for path in options.files:
        made = _one(path, options, machine, on_disk)
        has_picture |= isinstance(made, Screen)
        if not isinstance(made, Screen):
            files.append(made)
        elif not options.loader:
            files.append(made.to_file(Path(path).stem, on_disk=on_disk))
            _teller(path)("stored as a screen" + "; --type data would keep its bytes" * (options.type is None))
        elif screen is None:
            screen = made
        else:
            raise OptionError(f"{path}: a loader shows one picture, and it has one already")
    if not has_picture and (given := [name for name in _PICTURE_OPTIONS if getattr(options, name) is not None]):
        raise OptionError(f"--{given[0]} is for a picture, and there is none; --type screen says that a file is one")
    files = _with_line(files, options, machine)
    if options.loader:
        files = loaders.with_loader(
            files, _needed(machine), screen=screen, name=options.name, exec=options.exec, on_disk=on_disk, tell=complain
        )
    elif options.name:
        files = [replace(files[0], name=options.name)]
    if on_disk:
        return files
    # A tape has no place for bytes of no type, so they go as code, at the machine's usual address.
    return [
        replace(f, type=FileType.CODE) if f.type is FileType.DATA and 0 < len(f.data) <= 0xFFFF else f for f in files
    ]
