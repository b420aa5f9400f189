"""What the library needs to know about one machine. Each machine's folder fills in one `Firmware`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from loaders.common.file import File, Machine
from loaders.machines.loading import Loading
from loaders.machines.screen import Screen
from loaders.tape.model import Block
from loaders.tape.record import Record, Scheme


class TapeFile(NamedTuple):
    """A file on a tape, the records that it was read from, and what is wrong with it."""

    file: File
    records: Sequence[Record]
    problem: str = ""
    """A fault if `file.ok` is False, and otherwise a warning."""
    bad_record: Record | None = None


class Firmware(NamedTuple):
    machine: Machine
    scheme: Scheme
    bauds: tuple[int, ...]
    """Its standard tape speeds, where it has a choice; the first is the usual one."""
    lead_in: float
    """Seconds of silence that audio needs before the first pilot: for the motor, and for a hand to reach a key."""
    identifies: Callable[[Record], bool]
    """Whether a record of its scheme shows that the whole tape is this machine's."""
    is_standard: Callable[[Record], bool]
    """Whether a record of its scheme is one that the firmware itself reads, so that it may change speed."""
    could_have_saved: Callable[[Record], bool]
    """Whether a record of its scheme has the firmware's timing too, so that `record_block` gives back its signal."""
    pilot_time: Callable[[Record], float]
    """The T-states of pilot that the firmware puts before such a record."""
    has_own_timing: Callable[[Record], bool]
    """Whether a record of its scheme has the firmware's bits, whatever is left of its pilot and its checksum."""
    tape_files: Callable[[Sequence[Record]], list[TapeFile]]
    tape_blocks: Callable[[File, int | None], list[Block]]
    """A file as the machine would save it, at a speed."""
    tape_name: Callable[[str], str]
    """The name that a file of this name has on a tape."""
    record_block: Callable[[Record, float, int | None], Block]
    """A record as a block again, with a pause in seconds, at a speed or else at its own."""
    renamed: Callable[[bytes, str], bytes]
    """A header record's bytes with another name, which is ASCII and fits."""
    file_systems: tuple[str, ...]
    from_disk: Callable[[str, bytes], File]
    to_disk: Callable[[File], bytes]
    bare_program: Callable[[str, bytes], File | None]
    """The program in some bytes, if they are just its lines, as a tape holds them."""
    decode: Callable[[bytes], str]
    loading: Loading
    screen: type[Screen]
    disk_padding: int = 256
    """A file on a disk may go on for this many bytes after its end, where the system writes only whole buffers."""
    loads_only_from_disk: Callable[[File], bool] = lambda _: False
    """Whether BASIC has no way to load this file from a tape."""
    later_screen: type[Screen] | None = None
    """The screen of a later model, which has more video memory."""
    with_palette: Callable[[File, Sequence[File]], File] = lambda file, _: file
    """Such a screen's file, with any palette that another of these files holds for it."""
    hidden_screen: Callable[[File], File | None] = lambda _: None
    """A screen that a file carries in some other way than `screen` knows, as a plain screen file."""
    shows_itself: Callable[[File], bool] = lambda _: False
    """Whether a file is a picture with the code that puts it on the screen. This is quick to tell."""
    vouches_for: Callable[[bytes], bool] = lambda _: False
    """Whether bytes that came by some unknown scheme carry this machine's checksum all the same."""
