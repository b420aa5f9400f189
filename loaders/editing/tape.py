"""A tape image with files added, removed or renamed. Its bytes are spliced, so every other block stays as it was."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from loaders.common.file import File, FileType
from loaders.common.loss import Ledger
from loaders.errors import LossError
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.messages import clock_time
from loaders.reading import read
from loaders.tape.formats import BY_EXTENSION
from loaders.tape.formats.tzx.blocks import LOOP_END, LOOP_START
from loaders.tape.formats.tzx.reader import StoredFile
from loaders.tape.model import Block
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK

_CLOSING_PULSES = 2
"""A block of no more pulses than this only closes the one before it."""
_LEAST_GAP = 0.5
"""A machine needs this many seconds of silence to finish one file before the next begins."""
_GAP = 1
"""If a tape ends with less, a new file comes after this many seconds, as the Spectrum's ROM leaves."""
_CAS_ALIGNMENT = 8
FORMATS = ("tzx", "tap", "cas", "pzx")


def _likeness(file: File) -> File:
    """Return a file without the zeros with which a CAS may have padded it, where no length says what is padding."""
    return replace(file, data=file.data.rstrip(b"\0")) if file.type in (FileType.BLOCK, FileType.BASIC) else file


class TapeEditor:
    """An editor that collects changes to a tape's files, which are given by index, and then makes them at once."""

    def __init__(self, tape: Tape, content: bytes) -> None:
        """Start to edit a tape. Raises `LossError` if it cannot be changed safely."""
        self.image, self.blocks = tape, tape.block_list.blocks
        if tape.faults:
            raise LossError(f"it is damaged: {tape.faults[0]}")
        if tape.unknown_signal:
            time = clock_time(tape.unknown_signal[0] / CLOCK)
            raise LossError(f"it is copy-protected or damaged: the signal at {time} is no block of any known kind")
        for index, block in enumerate(self.blocks):
            if block.is_flow_control and block.kind not in (LOOP_START.name, LOOP_END.name):
                cause = f"it is a {block.kind} block, which counts on the blocks' order"
                raise LossError(cause, place=tape.block_list.place_of(index))
        stored = tape.block_list.stored
        end = len(content) - (len(stored.trailer) if isinstance(stored, StoredFile) else 0)
        offsets = [*(block.offset or 0 for block in self.blocks), end]
        self.head, self.trailer = content[: offsets[0]], content[end:]
        self.parts = [content[start:stop] for start, stop in pairwise(offsets)]
        self.expected = [[file] for file in tape.files]

    def _own_blocks(self, index: int, records: Sequence[Record]) -> list[int]:
        """Return the blocks of some of a file's records. Raises `LossError` if another record plays in them too."""
        own = {block for record in records for block in self.image.span(record)}
        others = [record for record in self.image.records if not any(record is mine for mine in records)]
        others += [record for n, item in enumerate(self.image.tape_files) if n != index for record in item.records]
        if shared := own.intersection(block for record in others for block in self.image.span(record)):
            place, name = self.image.block_list.place_of(min(shared)), self.image.files[index].name or "that file"
            raise LossError(f"it holds both {name} and other data", place=place)
        return sorted(n for n in own if self.blocks[n].duration or self.blocks[n].data is not None)

    def _written(self, blocks: Iterable[Block]) -> bytes:
        """Return these blocks in the tape's format, without what opens a file of it."""
        format = BY_EXTENSION[self.image.format]
        content = format.write(Tape.from_blocks(blocks, self.image.machine), None, ledger := Ledger())
        if ledger.losses:
            raise LossError(ledger.losses[0].at(block=None, seconds=None))
        first = format.read(content).blocks[self.image.format == "pzx"]
        return content[first.offset :]

    def remove(self, index: int) -> int:
        """Take a file off the tape, and return the index of its first block."""
        own = self._own_blocks(index, self.image.tape_files[index].records)
        for n in own:
            self.parts[n] = b""
            # In PZX a block's closing edge and its pause are blocks of their own.
            while self.image.format == "pzx" and not self.blocks[n].pause and (n := n + 1) < len(self.blocks):
                if not self.blocks[n].duration or self.blocks[n].count > _CLOSING_PULSES:
                    break
                self.parts[n] = b""
        self.expected[index] = []
        return own[0]

    def add(self, new: Tape, in_place_of: Sequence[int] = ()) -> None:
        """Put another tape's files at the end, or where the first of the files that they replace was."""
        blocks = new.block_list.blocks
        if in_place_of:
            first = min(self.remove(index) for index in in_place_of)
            self.parts[first] = self._written(blocks)
            self.expected[min(in_place_of)] = list(new.files)
            return
        last = next((block for block in reversed(self.blocks) if block.duration), None)
        if last and last.pause < _LEAST_GAP and len(self.parts) == len(self.blocks):
            blocks = [Block.from_pulses([], pause=_GAP), *blocks]
        self.parts.append(self._written(blocks))
        self.expected.append(list(new.files))

    def rename(self, index: int, name: str) -> None:
        file, records, *_ = self.image.tape_files[index]
        for record in records:
            if not (record.machine and (record is records[0] or record.header)):
                continue
            firmware, own = FIRMWARE[record.machine], self._own_blocks(index, [record])
            data = firmware.renamed(record.data, name)
            # The bytes after the last that changes may be a trailer, which a block need not spell out in whole bytes.
            size = max((n + 1 for n, byte in enumerate(data) if byte != record.data[n]), default=0)
            holder = next((n for n in own if record.data[:size] in self.parts[n]), None)
            if holder is not None:
                self.parts[holder] = self.parts[holder].replace(record.data[:size], data[:size], 1)
                continue
            for n in own:  # It is kept as pulses, so it is written anew.
                self.parts[n] = b""
            block = firmware.record_block(replace(record, data=data), self.blocks[own[-1]].pause, None)
            self.parts[own[0]] = self._written([block])
        self.expected[index] = [replace(file, name=name)]

    def result(self) -> tuple[Tape, bytes]:
        """Return the changed tape and its bytes. Raises `LossError` unless it reads back as it should."""
        content = bytearray(self.head)
        for index, part in enumerate(self.parts):
            was_aligned = index >= len(self.blocks) or (self.blocks[index].offset or 0) % _CAS_ALIGNMENT == 0
            if part and was_aligned and self.image.format == "cas":
                content += bytes(-len(content) % _CAS_ALIGNMENT)
            content += part
        if self.image.format in ("tap", "cas") and not any(self.parts):
            raise LossError(f"no file would be left, and a {self.image.format.upper()} image cannot be empty")
        content += self.trailer
        tape = read(bytes(content), machine=self.image.machine)
        assert isinstance(tape, Tape)
        expected = [_likeness(file) for files in self.expected for file in files]
        if list(map(_likeness, tape.files)) != expected or tape.faults:
            raise LossError("its files would not read back as they should")
        tape.name = self.image.name
        return tape, bytes(content)
