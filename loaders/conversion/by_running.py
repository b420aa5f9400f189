"""A Spectrum tape as the machine that has loaded it: a snapshot, or a +3 disk that restores one."""

import re

from loaders.authoring.packing import packed_disk
from loaders.common.file import FileType, Machine
from loaders.common.loss import Ledger
from loaders.errors import LossError
from loaders.images.disk import Disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.programs import listing
from loaders.machines.spectrum.loader import LOADING
from loaders.machines.spectrum.moving import RULES
from loaders.pictures.finding import find_picture
from loaders.pictures.screens import screen_in
from loaders.running.loading import loaded
from loaders.running.restorer import plus_3_files
from loaders.running.simulator import INSTALL, is_installed
from loaders.running.snapshot import Snapshot
from loaders.sentences import Text


def _is_only_basic(tape: Tape) -> bool:
    """Return whether a tape starts no machine code, which could keep something else where the clock is."""
    texts = (listing(file) for file in tape.files if file.type is FileType.BASIC and file.machine)
    return not any(re.search(r'USR(?! *")', text) for text in texts) and any(f.is_program for f in tape.files[:1])


def _loaded(tape: Tape) -> Snapshot:
    """Return the machine that has loaded a tape. If that fails and the tape is damaged, the damage is the cause."""
    try:
        return loaded(tape)
    except LossError:
        if tape.faults:
            raise LossError(Text("it did not load, since it is damaged: {fault}", fault=tape.faults[0])) from None
        raise


def snapshot_of(tape: Image, ledger: Ledger) -> bytes:
    """Return a Z80 file of a Spectrum that has just loaded a tape. Raises `LossError` unless it loads whole."""
    if not isinstance(tape, Tape) or tape.machine is not Machine.SPECTRUM:
        raise LossError(Text("a Z80 snapshot is made of a Spectrum tape, and this is none"))
    if not is_installed():
        raise LossError(Text("with SkoolKit, its loader could be run to make a snapshot"), remedies=[INSTALL])
    snapshot = _loaded(tape)
    ledger.advise(Text("it is a snapshot of a Spectrum {model}", model="128K" if snapshot.is_128k else "48K"))
    return snapshot.content


def restoring_disk(tape: Tape, layout: str | None, ledger: Ledger) -> Disk:
    """Return a +3 disk that shows a tape's picture and restores the 48K that loaded it. Raises `LossError`."""
    if not is_installed():
        raise LossError(Text("with SkoolKit, a 48K game could be moved by running its loader"), remedies=[INSTALL])
    try:
        snapshot = _loaded(tape)
        found = None if snapshot.is_128k else find_picture(tape)
        screen = screen_in(found.file) if found else None
        files = plus_3_files(snapshot, bytes(screen.memory) if screen else None, _is_only_basic(tape))
    except LossError as error:
        raise LossError(Text("its loader was run, and {cause}", cause=error.text), remedies=error.remedies) from None
    ledger.change(Text("it was loaded in a simulator instead, and the disk restores that memory"))
    ledger.advise(Text("to start it, type {command}", command=LOADING.command(files[0], True)))
    ledger.advise(RULES.hints[True])
    ledger.advise(Text("it runs as on a 48K, so anything that it saves or loads later still needs a tape"))
    return packed_disk(files, Machine.SPECTRUM, layout, ledger)
