"""A recording as a tape."""

from collections.abc import Sequence
from functools import cached_property
from typing import BinaryIO

import numpy as np

from loaders.audio.demodulate.demodulator import demodulate
from loaders.audio.demodulate.noise_gate import RawSignal
from loaders.audio.source import Progress, open_source
from loaders.common.file import Machine
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE, SCHEMES
from loaders.tape.model import Block, BlockList
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK, MILLISECOND, Pause

_LONGEST_PAUSE = 0xFFFF
"""Milliseconds, which is the most that a TZX block can end with."""
_LEAST_LAST_PAUSE = CLOCK / 2
_LONGEST_CLICK = 128
"""Pulses. Unknown signal with fewer is a click."""


class Recording(Tape):
    """Its blocks are clean ones, made from what was heard. Its times are still those of the recording."""

    is_recording = True

    def __init__(
        self, name: str, format: str, heard: Sequence[Record | RawSignal], duration: float, machine: Machine | None
    ) -> None:
        super().__init__(name, format, BlockList(machine=machine))
        self.heard, self.duration = sorted(heard, key=lambda item: item.start), duration
        self._starts: list[float] = []
        followers = [*(item.start for item in self.heard[1:]), np.inf]
        for item, following in zip(self.heard, followers, strict=False):
            gap = max(min(following, max(duration, item.end + _LEAST_LAST_PAUSE)) - item.end, 0)
            pause = min(round(gap / MILLISECOND), _LONGEST_PAUSE)
            if isinstance(item, Record):
                assert item.machine
                self._add(item.start, FIRMWARE[item.machine].record_block(item, pause / 1000, None))
            else:
                self._add(
                    item.start, Block("unknown signal", (item.pulses, *[Pause(pause * MILLISECOND)] * (pause > 0)))
                )

    def _add(self, start: float, block: Block) -> None:
        self._starts.append(start)
        self.block_list.add(block)

    @cached_property
    def _timeline(self) -> list[tuple[float, int]]:
        return [(start, index) for index, start in enumerate(self._starts)]

    @cached_property
    def records(self) -> list[Record]:
        return [item for item in self.heard if isinstance(item, Record)]

    @property
    def unknown_signal(self) -> list[float]:
        """Not clicks; and not the rest of a damaged record, whose loss is already a fault."""
        starts, damaged = [], False
        for item in self.heard:
            if isinstance(item, Record):
                damaged = item.ok is False
            elif item.pulses.count >= _LONGEST_CLICK and not damaged:
                starts.append(item.start)
        return starts

    @property
    def seconds(self) -> float:
        return self.duration / CLOCK


def read_recording(name: str, stream: BinaryIO, machine: Machine | None, progress: Progress | None) -> Recording:
    """The tape in a stream of audio. If no record can be made out, its report says so."""
    with open_source(stream) as source:
        records, unknown = demodulate(source, SCHEMES, progress or (lambda *_: None))
        recording = Recording(name, source.format, [*records, *unknown], source.frames * CLOCK / source.rate, machine)
    recording.block_list.report.faults += [source.fault] if source.fault else []
    if not records:
        cause = (
            "no block of the MSX, Spectrum or CPC can be made out in its signal" if unknown else "it has no tape signal"
        )
        (recording.block_list.report.warnings if unknown else recording.block_list.report.faults).append(
            f"from start to end, {cause}"
        )
    return recording
