"""Adding, removing and renaming the files of an image on the host."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from loaders.authoring.packing import packed_tape, same_machine, stored_files
from loaders.common.file import File, FileType, Machine
from loaders.common.loss import Ledger
from loaders.disk.names import short_name
from loaders.editing.opening import changed
from loaders.editing.tape import TapeEditor
from loaders.errors import ExistsError, LossError, OptionError
from loaders.files import NAMES_SHOWN, indexes_named
from loaders.host.storage import PathLike
from loaders.images.disk import Disk
from loaders.images.disk_changes import DiskEditor
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.messages import NOWHERE, Place, Remedy, Tell
from loaders.tape.model import Block


def _indexes(image: Image, names: Iterable[str]) -> list[int]:
    """Return the index of the one file that each of these names means."""
    listed = [names] if isinstance(names, str) else list(names)
    found = indexes_named(image, listed)
    for name, indexes in zip(listed, found, strict=True):
        if indexes[1:]:
            numbers = " or ".join(f"#{index + 1}" for index in indexes[:NAMES_SHOWN])
            raise LossError(f"{len(indexes)} files are named {name}; say which by its number: {numbers}")
    return sorted({index for (index,) in found})


def _namesakes(files: Sequence[File], name: str, machine: Machine | None) -> list[int]:
    """Return the indexes of a tape's files that the machine takes for this name. Only a CPC ignores letter case."""
    fold = str.upper if machine is Machine.CPC else str
    return [index for index, file in enumerate(files) if name and fold(file.name) == fold(name)]


def _note_replaced(old: File, new: File, name: str, is_shortened: bool, overwrite: bool, ledger: Ledger) -> None:
    """Note or refuse the replacing of a file. One that only shares a shortened name may be another, and is a loss."""
    if is_shortened and old.data != new.data:
        if not overwrite:
            raise LossError(
                f"the name {new.name} shortens to {name}, which another file has", remedies=[Remedy("name")]
            )
        what = f"the name {new.name} shortens to {name}, so the file of that name is replaced, though it may be another"
        ledger.lose(what, NOWHERE, Remedy("name"))
    elif not overwrite:
        raise ExistsError(f"there is already a file named {name}")
    if old.machine is Machine.SPECTRUM and old.is_program and old.exec is not None and new.exec is None:
        ledger.change(f"it started by itself at line {old.exec}, and now does not", Place(file=name))


def _is_cut(name: str, fitted: str) -> bool:
    """Return whether a name lost letters, other than its extension, so that two names could come to the same."""
    return len(fitted.partition(".")[0]) < len(name.rpartition("/")[2].rsplit(".", 1)[0].strip())


def _add_to_disk(editor: DiskEditor, files: Sequence[File], overwrite: bool, ledger: Ledger) -> None:
    disk, added = editor.image, {}
    for file in files:
        folder, slash, last = file.name.rpartition("/")
        [(short, data)] = stored_files([replace(file, name=last)], disk.machine, set(), ledger)
        name = folder + slash + short
        if name in added:
            raise LossError(f"two of the new files would be named {name}")
        added[name] = data
        for index, old in enumerate(disk.files):
            if old.name.casefold() == name.casefold():
                is_other = _is_cut(last, short) and not (old.stored or b"").startswith(data)
                _note_replaced(old, file, name, is_other, overwrite, ledger)
                editor.remove(index)
    for name, data in added.items():
        editor.add(name, data)


def _replaced_on_tape(tape: Tape, file: File, new: File, overwrite: bool, ledger: Ledger) -> list[int]:
    """Return the index of the file that `new`, as `file` is on a tape, replaces, if there is one.

    A program and its code often share a name, so a file of another type is another file.
    """
    taken = [n for n in _namesakes(tape.files, new.name, tape.machine) if tape.files[n].type is new.type]
    if taken[1:]:
        places = ", ".join(f"#{index + 1}" for index in taken)
        raise LossError(f"{len(taken)} files are named {new.name} ({places}); rename the one to be replaced first")
    for index in taken:
        _note_replaced(tape.files[index], file, new.name, _is_cut(file.name, new.name), overwrite, ledger)
    return taken


def _add_to_tape(
    editor: TapeEditor, files: Sequence[File], baud: int | None, overwrite: bool, together: bool, ledger: Ledger
) -> None:
    tape, replaced, blocks = editor.image, list[int](), list[Block]()
    for file in files:
        new = packed_tape([file], tape.machine, baud, ledger)
        taken = [n for made in new.files[:1] for n in _replaced_on_tape(tape, file, made, overwrite, ledger)]
        taken = [n for n in taken if n not in replaced]
        replaced += taken
        blocks += new.block_list.blocks
        if not together:
            editor.add(new, taken)
    if together:
        editor.add(Tape.from_blocks(blocks, same_machine(files, tape.machine)), replaced)


def add_files(
    path: PathLike,
    files: Iterable[File] | Callable[[Image], Iterable[File]],
    *,
    machine: Machine | str | None = None,
    overwrite: bool = False,
    baud: int | None = None,
    together: bool = False,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Image:
    """Put files on the disk at `path`, or at the end of the tape, and return the image as it then is.

    Names are shortened as by `pack_disk` and `pack_tape`. One that is taken raises `ExistsError`, unless `overwrite`.
    On a tape a file takes the place of the one that it replaces. With `together` they all go there, in their order,
    as a loader needs. All else in the image stays byte for byte, and after any error all of it does.
    `files` may be a function, which is given the image as it is and returns them.
    """

    def edit(editor: TapeEditor | DiskEditor, ledger: Ledger) -> None:
        image = editor.image
        if baud is not None and image.format not in ("tzx", "pzx"):
            raise OptionError(f"a {'disk' if isinstance(image, Disk) else image.format.upper()} image holds no speed")
        listed = list(files(image) if callable(files) else files)
        if isinstance(editor, DiskEditor):
            _add_to_disk(editor, listed, overwrite, ledger)
        else:
            _add_to_tape(editor, listed, baud, overwrite, together, ledger)

    return changed(path, edit, machine, allow_loss, tell)


def remove_files(
    path: PathLike,
    names: Iterable[str],
    *,
    machine: Machine | str | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Image:
    """Take files off the tape or disk at `path`, and return the image as it then is. `#3` names its third file."""

    def edit(editor: TapeEditor | DiskEditor, _: Ledger) -> None:
        for index in _indexes(editor.image, names):
            editor.remove(index)

    return changed(path, edit, machine, allow_loss, tell)


def _disk_name(name: str, machine: Machine) -> str:
    folder, slash, last = name.rpartition("/")
    if (short := short_name(last, machine, set())) != last.upper():
        raise OptionError(f"{name!r} cannot be a name on a disk of the {machine.full_name}; {short} can")
    return folder + slash + short


def _tape_name(name: str, file: File) -> str:
    if file.type is FileType.BLOCK or file.machine is None:
        raise LossError("that block has no header, so it has no name")
    fitted = FIRMWARE[file.machine].tape_name(name)
    if not name or fitted not in (name, name.upper()):
        raise OptionError(f"{name!r} cannot be a name on this tape" + (f"; {fitted} can" if fitted else ""))
    return fitted


def rename_file(path: PathLike, old: str, new: str, *, machine: Machine | str | None = None) -> Image:
    """Give a file on the tape or disk at `path` another name, and return the image as it then is.

    A name that is taken raises `LossError`, and one that the image cannot hold, `OptionError`.
    """

    def edit(editor: TapeEditor | DiskEditor, _: Ledger) -> None:
        image, [index] = editor.image, _indexes(editor.image, [old])
        name = _disk_name(new, image.machine) if isinstance(image, Disk) else _tape_name(new, image.files[index])
        if isinstance(image, Tape) and set(_namesakes(image.files, name, image.machine)) - {index}:
            raise LossError(f"there is already a file named {name}")
        try:
            editor.rename(index, name)
        except ExistsError as error:  # Nothing overwrites it here.
            raise LossError(*error.messages) from error

    return changed(path, edit, machine)
