"""What each of an author's files becomes on a tape or a disk."""

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from loaders.authoring.loader import with_loader
from loaders.authoring.text import text_file
from loaders.common import foreign
from loaders.common.file import HEADERLESS, File, FileType, Machine, machine_named, required_machine
from loaders.errors import ForeignError, FormatError, OptionError
from loaders.files import file_bytes, file_in, hobeta_files, host_bytes
from loaders.host.storage import PathLike
from loaders.machines.programs import tokenise
from loaders.machines.screen import Screen
from loaders.messages import NOWHERE, Message, Place, Remedy, Tell, change, ignore, note

_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xdb-\xee]|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm", ".pbm"}
_NUMBERED_LINES = re.compile(rb"(?:[ \t]*[0-9][\t -\[\]-z|-~]*(?:[\r\n]+|\Z))+")
"""A listing of these lines has no accent, escape or comment, so the MSX and the CPC read it as it is."""
_OPENS_AS_LISTING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[0-9]{1,5}[ \t]*[ -~]{2}|#[ -~]{4})")
"""A text that opens so is meant for a listing, even if a stray control code has got into it."""
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19\x1b-\x1f]")
_AS_DATA = Remedy("type", "data")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What an author says of some files. Whatever is None is told from each file's header, name and content."""

    type: str | None = None
    """What the files are: "basic", "code", "ascii", "screen" or "data"."""
    name: str | None = None
    """The name of the only file, or of the loader."""
    load: int | None = None
    exec: int | None = None
    line: int | None = None
    """The line at which a Spectrum's program starts by itself."""
    charset: str | None = None
    loader: bool = False
    """Whether a first file is added, which loads the others and starts them."""
    screen: PathLike | None = None
    """The picture that the loader shows."""
    dither: bool | None = None
    fit: str | None = None
    mode: int | None = None
    inks: Sequence[int] | None = None

    def check(self, count: int, machine: Machine | None) -> None:
        """Raise `OptionError` for whatever cannot apply to this many files of this machine."""
        if self.screen and not self.loader:
            raise OptionError("that picture is for a loader to show, and there is none", remedies=[Remedy("loader")])
        if self.name is not None and not self.name.strip():
            raise OptionError("the name is empty", remedies=[Remedy("name", None)])
        if self.name and count > 1 and not self.loader:
            cause = f"a name is for one file, or for the loader, and there are {count} files"
            raise OptionError(cause, remedies=[Remedy("name", None)])
        if self.charset and machine not in (None, Machine.MSX):
            raise OptionError(
                f"a choice of characters is for the MSX, and the {machine.full_name} has only one set",
                remedies=[Remedy("charset", None)],
            )
        if self.line is not None and machine not in (None, Machine.SPECTRUM):
            cause = f"the {machine.full_name} starts a program at its first line"
            raise OptionError(cause, remedies=[Remedy("line", None)])


def _is_bare(file: File) -> bool:
    """Return whether a file of a known type has no header, as with a program that came from a tape."""
    return file.stored == file.data


def _surplus(file: File) -> bytes:
    """Return the bytes, other than padding, that follow what a file's header accounts for."""
    return (file.stored or b"")[len(file_bytes(replace(file, stored=None), True)) :].rstrip(b"\0\x1a\xe5")


@dataclass
class _Ingredient:
    """One file of the host, on its way to an image."""

    path: str
    recipe: Recipe
    machine: Machine | None
    on_disk: bool
    is_alone: bool
    listener: Tell

    def tell(self, message: Message) -> None:
        self.listener(message.at(image=self.path))

    def screen(self) -> Screen:
        from loaders.authoring.pictures import to_screen  # Only a picture pays for importing Pillow.

        how, machine = self.recipe, required_machine(self.machine)
        dither, fit = how.dither is not False, how.fit or "whole"
        return to_screen(self.path, machine, dither=dither, fit=fit, mode=how.mode, inks=how.inks, tell=self.tell)

    def _guessed(self, file: File) -> str:
        """Return the type of a file with no header, as a recipe says it, or "listing" for BASIC that may stay text."""
        suffix, data = Path(self.path).suffix.lower(), file.data
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        is_text = file.type is FileType.ASCII or is_wide or not _BINARY.search(data)
        if self.recipe.load is not None and self.is_alone:
            return "code"
        if suffix in _PICTURE_SUFFIXES or _PICTURE.match(data):
            return "screen"
        if suffix == ".bas" and data and (is_text or _OPENS_AS_LISTING.match(data)):
            return "listing"
        if self.recipe.load is not None or self.recipe.exec is not None:
            return "code"
        if foreign.is_snapshot(self.path, data):
            raise ForeignError("it is an emulator's snapshot, which no machine can load as a file", remedies=[_AS_DATA])
        if foreign.is_cartridge(data) and not self.on_disk:
            raise ForeignError("it is a cartridge's ROM, which no MSX can start from a tape", remedies=[_AS_DATA])
        # What `extract` writes from a tape has no extension, and is in the machine's own letters already.
        stays = self.on_disk or (not suffix and b"\r\n" in data) or file.machine is Machine.SPECTRUM
        return "ascii" if (file.type is FileType.ASCII or (is_text and suffix == ".txt")) and not stays else "data"

    def _program(self, file: File, may_stay: bool) -> File:
        """Return a listing, tokenised. The MSX and the CPC also read one as text, unless it needs escapes."""
        text, machine, charset = file.stored or b"", required_machine(self.machine), self.recipe.charset
        is_saved = file.type is FileType.ASCII and file.data != text
        if may_stay and machine is not Machine.SPECTRUM and (is_saved or _NUMBERED_LINES.fullmatch(text.strip())):
            listing = text_file(text, machine, name=file.name, is_listing=True, charset=charset, tell=self.tell)
            if listing.data == file.data:
                return file
            self.tell(note("it stays text, which BASIC reads too", NOWHERE, Remedy("type", "basic")))
            return listing
        program = tokenise(text, machine, line=self.recipe.line, charset=charset, warn=self.tell)
        if may_stay:
            self.tell(change("tokenised as BASIC", NOWHERE, _AS_DATA))
        return replace(program, name=file.name)

    def _code(self, file: File) -> File:
        how = self.recipe
        load, start = file.load if how.load is None else how.load, file.exec if how.exec is None else how.exec
        if load is None and start is not None:
            self.tell(note("it has no load address, so it may not be where it is started", NOWHERE, Remedy("load")))
        if load is not None and start and not load <= start < load + len(file.data) and not how.loader:
            self.tell(note(f"it starts at {start}, outside the {load} to {load + len(file.data) - 1} that it fills"))
        if how.load and file.machine and file.data and not how.loader:
            try:  # Whatever stops a loader stops a typed command too; but the author's own routine may load it.
                with_loader([replace(file, type=FileType.CODE, load=load, exec=None)], file.machine)
            except OptionError as error:
                self.listener(error.messages[0])
        # With a loader, the start address is that of the whole program, which may be in another file.
        data = (file.stored or b"") if file.type is FileType.ASCII else file.data
        return replace(file, data=data, type=FileType.CODE, load=load, exec=file.exec if how.loader else start)

    def _with_header(self, file: File) -> File:
        """Return a file that has a machine's header or is a tokenised program, unless the recipe denies its type."""
        how = self.recipe
        if how.type not in (None, "basic" if file.is_program else "code"):
            why = "its lines show" if _is_bare(file) else "its header says"
            raise OptionError(f"{why} that it is {file.type}, not {how.type}", remedies=[_AS_DATA])
        if _is_bare(file) and file.machine is Machine.SPECTRUM and how.line is None and not how.loader:
            self.tell(note("it will not start by itself", NOWHERE, Remedy("line")))
        if left := _surplus(file):
            self.tell(note(f"its header leaves out the last {len(left):,} bytes", NOWHERE, _AS_DATA))
        return self._code(file) if file.type is FileType.CODE else file

    def _untouched(self, file: File) -> File:
        """Return a file that goes as it is, with a word if it looks as if more was meant."""
        if self.recipe.type:
            return file
        if file.machine and (other := file_in(file.name, file.stored or b"", None)).machine:
            what = "is a program of the {}" if _is_bare(other) else "has the {}'s header"
            self.tell(note(f"it {what.format(other.machine.full_name)}, which is kept as part of the data"))
        elif file.is_program and (file.machine is Machine.SPECTRUM or b"\r" not in file.data):
            self.tell(note("stored as it is, though it looks like a listing", NOWHERE, Remedy("type", "basic")))
        elif file.type is FileType.ASCII and b"\n" in file.data and b"\r" not in file.data:
            self.tell(note("stored as it is, without the machine's line ends", NOWHERE, Remedy("type", "ascii")))
        return file

    def _header_stands(self, file: File) -> bool:
        """Return whether a file that is said to be code still has a header, which is then not part of that code.

        The CPC's and the Spectrum's headers have a checksum. An MSX's is little more than one byte, which code may
        start with too, so it stands only if it accounts for the file's very length. A program from a tape has none.
        """
        if file.type in HEADERLESS or (file.machine is not Machine.MSX and not _is_bare(file)):
            return file.type not in HEADERLESS
        return self.recipe.type is None and not self.is_alone if file.type is FileType.BASIC else not _surplus(file)

    def _made(self, raw: bytes) -> File | Screen:
        name, kind = Path(self.path).name, self.recipe.type
        file = file_in(name, raw, self.machine)
        is_said_to_be_code = kind == "code" or (kind is None and self.recipe.load is not None)
        if kind == "data" or (is_said_to_be_code and not self._header_stands(file)):
            if kind != "data" and file.type not in HEADERLESS and not _is_bare(file):
                self.tell(note("it starts as if it had a header, but all its bytes go as code, as asked"))
            if file.type is not FileType.ASCII or kind:
                file = File(name, raw, FileType.DATA, machine=self.machine, stored=raw)
        if file.type not in HEADERLESS and kind != "screen":
            return self._with_header(file)
        match kind or self._guessed(file):
            case "screen":
                return self.screen()
            case "basic" | "listing":
                return self._program(file, may_stay=kind is None)
            case "ascii":
                return text_file(
                    raw, required_machine(self.machine), name=name, charset=self.recipe.charset, tell=self.tell
                )
            case "code":
                return self._code(file)
        return self._untouched(file)

    def made(self) -> list[File | Screen]:
        """Return what the file becomes, and then any further data that its Hobeta header brings."""
        raw = host_bytes(self.path)
        try:
            first = self._made(raw)
        except (FormatError, OptionError) as error:
            error.locate(image=self.path)
            raise
        return [first, *(hobeta_files(raw)[1:] if isinstance(first, File) and first.stored is None else ())]


def _with_line(files: list[File], how: Recipe, machine: Machine | None, tell: Tell) -> list[File]:
    """Return the files with the line at which Spectrum programs start. With no code, a start address means that."""
    has_code = any(file.type is FileType.CODE for file in files)
    starts = [machine is Machine.SPECTRUM and file.type is FileType.BASIC for file in files]
    if how.line is not None and not any(starts):
        remedies = Remedy("type", "basic"), Remedy("line", None)
        raise OptionError("a line to start at is for a Spectrum's program, and there is none", remedies=remedies)
    by_exec = how.line is None and any(starts) and not has_code and not how.loader
    if how.load is not None and not has_code:
        tell(note("the load address is not used: none of the files is code", NOWHERE, Remedy("load", None)))
    if how.exec is not None and not how.loader and not by_exec:
        if not has_code:
            tell(note("the start address is not used: none of the files is code", NOWHERE, Remedy("exec", None)))
        elif machine is Machine.SPECTRUM:
            cause = f"a Spectrum's file has no place for a start address, so start it with RANDOMIZE USR {how.exec}"
            tell(note(cause, NOWHERE, Remedy("loader")))
    line = how.exec if by_exec else how.line
    return [replace(f, exec=line) if start and line is not None else f for f, start in zip(files, starts, strict=True)]


def prepare_files(
    paths: Iterable[PathLike],
    machine: Machine | str | None = None,
    recipe: Recipe | None = None,
    *,
    on_disk: bool = False,
    tell: Tell | None = None,
) -> list[File]:
    """Return what some files of the host become, ready to be packed on a tape or, with `on_disk`, on a disk.

    `tell` hears of whatever had to be changed, and of whatever in the recipe has no effect.
    """
    listed, how, tell = [os.fspath(path) for path in paths], recipe or Recipe(), tell or ignore
    owners = (file_in("", host_bytes(path), None).machine for path in listed)
    target = machine_named(machine) or next(filter(None, owners), None)
    how.check(len(listed), target)

    def ingredient(path: PathLike) -> _Ingredient:
        return _Ingredient(os.fspath(path), how, target, on_disk, len(listed) == 1, tell)

    screen = ingredient(how.screen).screen() if how.screen else None
    files, has_picture = list[File](), screen is not None
    for path, made in ((each, made) for each in listed for made in ingredient(each).made()):
        has_picture |= isinstance(made, Screen)
        if isinstance(made, File):
            files.append(made)
        elif not how.loader:
            files.append(made.to_file(Path(path).stem, on_disk=on_disk))
            tell(change("stored as a screen", Place(path), *([] if how.type else [_AS_DATA])))
        elif screen is None:
            screen = made
        else:
            raise OptionError("a loader shows one picture, and it has one already", place=Place(path))
    unused = [name for name in ("dither", "fit", "mode", "inks") if getattr(how, name) is not None]
    if unused and not has_picture:
        remedies = Remedy(unused[0], None), Remedy("type", "screen")
        raise OptionError("there is no picture among the files", remedies=remedies)
    files = _with_line(files, how, target, tell)
    if how.loader:
        files = with_loader(
            files, required_machine(target), screen=screen, name=how.name, exec=how.exec, on_disk=on_disk, tell=tell
        )
    elif how.name:
        files = [replace(file, name=how.name + file.name.removeprefix(files[0].name)) for file in files]
    # A tape has no place for bytes of no type, so they go as code, at the machine's usual address.
    is_untyped = (not on_disk and file.type is FileType.DATA and 0 < len(file.data) <= 0xFFFF for file in files)
    return [replace(file, type=FileType.CODE) if is_so else file for file, is_so in zip(files, is_untyped, strict=True)]
