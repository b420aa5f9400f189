"""A transcript as the blocks of a TZX, with the times at which they were heard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from loaders.common.file import Machine
from loaders.machines.table import FIRMWARE
from loaders.recording.blocks.forms import blocks_of, with_pause
from loaders.recording.blocks.stretches import PILOT, Stretch
from loaders.tape.formats.tzx import reader, writer
from loaders.tape.model import Block, BlockList
from loaders.tape.record import Record
from loaders.tape.signal import MILLISECOND, Pause, Pulses

_LONGEST_PAUSE = 0xFFFF
"""A TZX block can end with no more milliseconds than this."""
_CLEAN_END = 10
"""So many milliseconds part a record from noise, which would otherwise be read as more of it."""


def _opens_with_noise(item: Record | Stretch | None) -> bool:
    opening = item.pieces[0].segment if isinstance(item, Stretch) else None
    return isinstance(opening, Pulses) and opening.count >= PILOT


def _blocks(played: Sequence[Record | Stretch], duration: float) -> Iterator[tuple[float, Block, Record | None]]:
    """Yield each block with when it was heard, and the record that it plays if it stands for one."""
    is_odd, pause = False, 1
    has_rom_blocks = any(isinstance(item, Record) and item.machine is Machine.SPECTRUM for item in played)
    for item, following in pairwise([*played, None]):
        assert item
        record = item if isinstance(item, Record) else None
        end = following.start if following else max(duration, item.end + MILLISECOND)
        from_low, pause = pause > 0, round(max(end - item.end, 0) / MILLISECOND)
        if isinstance(item, Record):
            assert item.machine
            pause = max(pause, _CLEAN_END) if _opens_with_noise(following) else pause
            made = [(item.start, FIRMWARE[item.machine].record_block(item, 0, None))]
        else:
            made = list(blocks_of(item, from_low))
        is_odd ^= (sum(block.count for _, block in made) + (pause > 0)) % 2 == 1
        # Fuse takes a pause for one long pulse. Where that would turn the next signal over, it goes as two.
        apart = int(pause > 1 and is_odd and has_rom_blocks and isinstance(following, Stretch))
        own = min(pause - apart, _LONGEST_PAUSE)
        yield from ((start, block, None) for start, block in made[:-1])
        yield made[-1][0], with_pause(made[-1][1], own), record
        if following and (rest := pause - apart - own):  # The blank end of a side is not kept.
            yield item.end + own * MILLISECOND, Block("pause", (Pause(rest * MILLISECOND),)), None
        if apart:
            is_odd = False
            yield end - MILLISECOND, Block("pause", (Pause(MILLISECOND),)), None


class Written:
    """The blocks are read back from the TZX that they make, so that they are just what that file will hold."""

    def __init__(self, played: Sequence[Record | Stretch], duration: float) -> None:
        self.block_list, time, knots = BlockList(), 0.0, [(0.0, 0.0)]
        for start, block, record in _blocks(sorted(played, key=lambda item: item.start), duration):
            knots.append((time, start))
            if record and (timing := block.timing):
                knots.append((time + timing.pilot * timing.pilot_pulses + sum(timing.sync), record.data_start))
                knots.append((time + block.duration - block.pause * 1000 * MILLISECOND, record.end))
            for stored in reader.read(writer.write(BlockList([block]))).blocks:
                self.block_list.add(replace(stored, offset=None))
                time += stored.duration
        knots.append((time, max(duration, knots[-1][1])))
        self._played, self._recorded = np.maximum.accumulate(np.array(knots[1:]), axis=0).T

    def recorded_at(self, time: float) -> float:
        """Return when what the blocks play at this time was heard in the recording."""
        return float(np.interp(time, self._played, self._recorded))
