"""A Spectrum tape as the machine that has loaded it: a snapshot, or a +3 disk that restores one."""

from loaders.authoring.packing import packed_disk
from loaders.common.file import Machine
from loaders.common.loss import Ledger
from loaders.errors import LossError
from loaders.images.disk import Disk
from loaders.images.tape import Tape
from loaders.machines.spectrum.loader import LOADING
from loaders.machines.spectrum.moving import RULES
from loaders.pictures.finding import find_picture
from loaders.pictures.screens import screen_in
from loaders.running.loading import loaded
from loaders.running.restorer import plus_3_files
from loaders.running.simulator import INSTALL, is_installed
from loaders.sentences import Text


def snapshot_of(tape: Tape, ledger: Ledger) -> bytes:
    """Return a Z80 file of a Spectrum that has just loaded a tape. Raises `LossError` unless it loads whole."""
    if tape.machine is not Machine.SPECTRUM:
        raise LossError(Text("a Z80 snapshot is a Spectrum's, and this is no Spectrum tape"))
    if not is_installed():
        raise LossError(Text("with SkoolKit, its loader could be run to make a snapshot"), remedies=[INSTALL])
    snapshot = loaded(tape)
    if snapshot.is_128k:
        ledger.advise(Text("it is a snapshot of a 128K, which the program uses"))
    return snapshot.content


def restoring_disk(tape: Tape, layout: str | None, ledger: Ledger) -> Disk:
    """Return a +3 disk that shows a tape's picture and restores the 48K that loaded it. Raises `LossError`."""
    if not is_installed():
        raise LossError(Text("with SkoolKit, a 48K game could be moved by running its loader"), remedies=[INSTALL])
    try:
        snapshot = loaded(tape)
        found = None if snapshot.is_128k else find_picture(tape)
        screen = screen_in(found.file) if found else None
        files = plus_3_files(snapshot, bytes(screen.memory) if screen else None)
    except LossError as error:
        raise LossError(Text("its loader was run, and {cause}", cause=error.text), remedies=error.remedies) from None
    ledger.change(
        Text("its loader cannot be rewritten, so it was run, and the disk restores the memory that it loaded")
    )
    ledger.advise(Text("to start it, type {command}", command=LOADING.command(files[0], True)))
    ledger.advise(RULES.hints[True])
    ledger.advise(Text("it runs as on a 48K, so anything that it saves or loads later still needs a tape"))
    return packed_disk(files, Machine.SPECTRUM, layout, ledger)
