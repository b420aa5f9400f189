"""Whether a tape has loaded whole, and which Spectrum it needs. The simulator itself calls any run a success."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from loaders import limits
from loaders.common.file import FileType
from loaders.errors import LossError
from loaders.images.tape import Tape
from loaders.machines.programs import listing
from loaders.running.playing import signal_of, with_other_ending
from loaders.running.simulator import Played, go_on, play, side_by_side
from loaders.running.snapshot import BANK, Snapshot
from loaders.sentences import Text

_SPARE = 60
"""A loader may take this many seconds beyond its tape's own, to unpack or to show a message."""
_SETTLING, _WATCHED = 20, 2
"""A program has so many seconds to unpack and start, and is then watched for so many."""
_LEAST_LOADED = 48
"""It takes this many bytes to show that data was loaded. A key's reading, or a test for a 128K, leaves a few."""
_MORE_MEMORY = {1: BANK, 3: BANK, 4: BANK, 6: BANK, 7: 6912}
"""So many bytes of these banks are empty when a 128K starts. Its editor has the rest of bank 7."""
_RESET, _ROM_LISTENS = 0x0001, 0x05F1
_PROGRAMS_START = 0x5C00
"""Only the ROM and a 128K's paging routines run below this address."""
_ERR_NR, _NO_ERROR = 23610, (0xFF, 0x08)
"""The system variable that has BASIC's report, and its values for OK and STOP."""
_LISTENS = re.compile(rb"\xdb\xfe.{0,5}\xe6[\x20\x40]", re.DOTALL)
"""IN A,(FEh), and soon an AND that leaves only the tape's bit."""
_READS_PORT = re.compile(rb"\xdb|\xed[\x40\x48\x50\x58\x60\x68\x70\x78]")
_SMALL_LOOP = 32
"""A loader that has failed goes round fewer instructions than this, if only to flash the border."""
_OF_128_BASIC = re.compile(
    r'(?:^[0-9]+|:|THEN) +(?:PLAY \w*["$]|[A-Z]+ !|OUT (?:VAL ")?32765|POKE (?:VAL ")?23388)', re.MULTILINE
)

_LEFT_OVER = Text("part of the tape is left to load, such as levels or another program")


class _Trial(NamedTuple):
    snapshot: Snapshot
    """The machine as the tape ends."""
    settled: Snapshot
    failure: Text | None
    is_in_rom: bool
    """Whether it has settled with nothing but BASIC running."""


def _differing(first: bytes, second: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(first, np.uint8) != np.frombuffer(second, np.uint8)))


def _tried(played: Played) -> _Trial:
    """Return what becomes of a machine that is left to itself, and why that is no running program."""
    settling = go_on(played.snapshot, _SETTLING)
    last, executed = go_on(settling.snapshot, _WATCHED)
    memory, failure = last.memory, None
    is_deaf = not (last.registers.interrupts or any(_READS_PORT.match(memory, at) for at in executed))
    is_in_rom = max(executed) < _PROGRAMS_START
    if _RESET in settling.executed:
        failure = Text("it did not load: the machine resets")
    elif _ROM_LISTENS in executed or any(_LISTENS.match(memory, at) for at in executed):
        failure = Text("it did not load whole: it is still waiting for the tape when that ends")
    elif is_in_rom and memory[_ERR_NR] not in _NO_ERROR:
        failure = Text("it did not load: BASIC stops with an error")
    elif is_deaf and len(executed) < _SMALL_LOOP:
        failure = Text("it did not load: the machine hangs")
    elif not played.has_ended:
        failure = _LEFT_OVER
    return _Trial(played.snapshot, last, failure, is_in_rom)


def goes_on(snapshot: Snapshot) -> bool:
    """Return whether a machine that is left to itself still has a running program."""
    return not _tried(Played(snapshot, has_ended=True)).failure


def _took_ending(whole: Snapshot, other: Played) -> bool:
    """Return whether a tape's last data was loaded. A game that reads the keys also makes the tape run on."""
    banks = other.snapshot.banks
    return sum(_differing(whole.banks[number], bank) for number, bank in banks.items()) >= _LEAST_LOADED


def _uses_128k(snapshot: Snapshot) -> bool:
    used = (snapshot.banks[number][:size] for number, size in _MORE_MEMORY.items())
    return sum(len(bank) - bank.count(0) for bank in used) >= _LEAST_LOADED


def _has_128_basic(tape: Tape) -> bool:
    """Return whether a tape's BASIC needs a 128K, which may not show until a key is pressed."""
    return any(
        _OF_128_BASIC.search(listing(file)) for file in tape.files if file.type is FileType.BASIC and file.machine
    )


def loaded(tape: Tape) -> Snapshot:
    """Return a 48K that has just loaded all of a tape, or a 128K if the program uses one. Raises `LossError`."""
    limits.RUNNING_TIME.check(tape.seconds)
    if not (signal := signal_of(tape, tape.seconds)):
        raise LossError(Text("it did not load: it holds no data"))
    seconds, other = tape.seconds + _SPARE, with_other_ending(signal)
    then_run = any(file.type is FileType.BASIC and file.exec is None for file in tape.files[:1])
    load = partial(play, seconds=seconds, then_run=then_run)
    with side_by_side() as pool:
        trials = pool.map(lambda is_128k: _tried(load(signal, is_128k=is_128k)), (False, True))
        second = pool.submit(load, other)
        (small, large), small_other = trials, second.result()
    if not (_uses_128k(large.settled) or _uses_128k(large.snapshot) or _has_128_basic(tape)):
        failure = small.failure or (None if _took_ending(small.snapshot, small_other) else _LEFT_OVER)
        if not failure and small.is_in_rom and not any(file.is_program for file in tape.files):
            raise LossError(Text("nothing on the tape starts by itself"))
        if not failure:
            return small.snapshot
    else:
        failure = large.failure
    if not large.failure and _took_ending(large.snapshot, load(other, is_128k=True)):
        return large.snapshot
    raise LossError(failure or _LEFT_OVER)
