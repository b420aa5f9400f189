"""What the library needs to know about one machine. Each machine's folder fills in one of these."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from loaders.common.file import File, Machine
from loaders.common.picture import Picture
from loaders.tape.decoder import Reader, Record
from loaders.tape.model import Block


class TapeFile(NamedTuple):
    """A file on a tape, the records that it was read from, and what is wrong with it."""

    file: File
    records: Sequence[Record]
    problem: str = ""
    """A fault if `file.ok` is False, and otherwise a warning."""
    bad_record: Record | None = None


class Hearing(NamedTuple):
    """How a machine's firmware starts to read a tape."""

    motor_wait: float
    """Seconds for which it hears nothing after it starts the motor."""
    least_pilot: int
    """Pulses of a pilot that it must hear, or it lets the block go by."""
    lead_in: float
    """Seconds of silence before our audio: for that wait, and for a hand to reach the keyboard."""


class Firmware(NamedTuple):
    machine: Machine
    title: str
    bauds: tuple[int, ...]
    """Its standard tape speeds, where it has a choice; the first is the usual one."""
    reader: type[Reader]
    hearing: Hearing
    check: Callable[[Record], bool | None]
    """Whether a record's own checksum or framing holds."""
    tape_files: Callable[[Sequence[Record]], list[TapeFile]]
    tape_blocks: Callable[[File, int | None], list[Block]]
    """A file as the machine would save it, at a speed."""
    record_block: Callable[[Record, int, int | None], Block]
    """A record as a block again, with a pause in milliseconds, at a speed or else at its own."""
    from_disk: Callable[[str, bytes], File]
    to_disk: Callable[[File], bytes]
    make_disk: Callable[[Sequence[tuple[str, bytes]]], bytes]
    decode: Callable[[bytes], str]
    listing: Callable[[File], Iterator[str]]
    picture: Callable[[File, int | None, Sequence[int] | None], Picture | None]
    """The screen in a file, if it holds one, given a mode and inks where the file does not say."""
    mend: Callable[[Record, Sequence[Record]], Record] = lambda voted, _: voted
    """Improves on a vote among copies of a record, where its parts have checksums of their own."""
