"""A recording as a tape."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse, islice

import numpy as np

from loaders.audio.demodulate.demodulator import demodulate
from loaders.audio.demodulate.first_pass import every_pulse
from loaders.audio.source import Progress, Source
from loaders.common.file import Machine
from loaders.common.loss import Ledger
from loaders.common.report import clock_time
from loaders.errors import LossError
from loaders.host import printable
from loaders.images.drowning import Drowned, drowned
from loaders.images.leaders import opens_with_noise, restore_leaders
from loaders.images.remains import losses, unread_block
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE, SCHEMES
from loaders.tape import signal
from loaders.tape.decoder import decode
from loaders.tape.model import Block, BlockList
from loaders.tape.record import Record, is_varied
from loaders.tape.signal import CLOCK, MILLISECOND, Pause, Pulses, Samples
from loaders.tape.timing import has_rom_timing
from loaders.tape.transcribe.blocks import blocks_of, with_pause
from loaders.tape.transcribe.breaks import LONGEST_BREAK, breaks_in_data, drowned_starts
from loaders.tape.transcribe.damage import LEAST_VARIETY, Clarity, holds_data
from loaders.tape.transcribe.heard import Heard, raw_signals
from loaders.tape.transcribe.part import RawSignal
from loaders.tape.transcribe.parts import Stretch
from loaders.tape.transcribe.transcript import Transcript, is_vouched_for

_LONGEST_PAUSE = 0xFFFF
"""Milliseconds, which is the most that a TZX block can end with."""
_CLEAN_END = 10
"""Milliseconds between a record and noise, which would otherwise be read as more of it."""
_LONGEST_CLICK = 128
"""Pulses. Unknown signal with fewer is a click."""
_MARGIN = CLOCK / 50
"""How far a record's ends may be from those of its signal."""
_FINEST_SAMPLE = CLOCK / 48_000
"""T-states. Pulses that are given more finely than this were seldom measured so."""
_CLEAR = 0.99
"""The share of a record's time that data and tones must describe."""
_SHORTEST_ROM_PILOT = 1000
"""Pulses: a third of the shortest that the Spectrum saves."""
_MOST_BREAKS = 20
"""That are listed one by one."""


def _is_firmware_own(record: Record) -> bool:
    return bool(record.machine and FIRMWARE[record.machine].could_have_saved(record))


def _has_a_crc(record: Record) -> bool:
    return bool(record.scheme and record.scheme.has_strong_check and replace(record, broken=False).ok is not None)


def _is_announced(record: Record, transcript: Transcript) -> bool:
    """Whether it is a header, or follows one."""
    records = transcript.records
    at = bisect_left(records, record.data_start, key=lambda other: other.data_start)
    return any(other.header for other in records[max(at - 1, 0) : at + 1])


def _shows_a_machine(record: Record) -> bool:
    """Music can pass for the start of a record, but not for a clear one, or for one with all kinds of bytes."""
    is_clear = record.ok is not False and not record.weak_bits
    return bool(record.header) or (_is_firmware_own(record) and (is_clear or len(set(record.data)) >= LEAST_VARIETY))


class Recording(Tape):
    """Its blocks play what was heard, without the wear. Its times are still those of the recording."""

    is_recording = True

    def __init__(
        self,
        name: str,
        format: str,
        played: Sequence[Record | Stretch],
        described: Sequence[Record],
        duration: float,
        machine: Machine | None,
        drowned: Sequence[Drowned] = (),
    ) -> None:
        """`played` makes its blocks. `described` are the records that lie within its stretches."""
        super().__init__(name, format, BlockList(machine=machine))
        self.played, self.described, self.duration = sorted(played, key=lambda item: item.start), described, duration
        self.stretches = [item for item in self.played if isinstance(item, Stretch)]
        self.drowned = drowned
        self._starts: list[float] = []
        for start, block in self._blocks():
            self._starts.append(start)
            self.block_list.add(block)

    def _blocks(self) -> Iterator[tuple[float, Block]]:
        followers = [*self.played[1:], None]
        is_odd, pause = False, 1
        has_rom_blocks = any(isinstance(item, Record) and item.machine is Machine.SPECTRUM for item in self.played)
        for item, following in zip(self.played, followers, strict=False):
            end = (
                following.start if following else max(self.duration, item.end + MILLISECOND * isinstance(item, Record))
            )
            from_low, pause = pause > 0, round(max(end - item.end, 0) / MILLISECOND)
            if isinstance(item, Record):
                assert item.machine
                if isinstance(following, Stretch) and opens_with_noise(following):
                    pause = max(pause, _CLEAN_END)
                made = [(item.start, FIRMWARE[item.machine].record_block(item, 0, None))]
            else:
                made = list(blocks_of(item, from_low))
            is_odd ^= (sum(block.count for _, block in made) + (pause > 0)) % 2 == 1
            # Fuse takes a pause for one long pulse. Where that would turn the next signal over, it goes as two.
            apart = pause > 1 and is_odd and has_rom_blocks and isinstance(following, Stretch)
            own = min(pause - apart, _LONGEST_PAUSE)
            yield from made[:-1]
            yield made[-1][0], with_pause(made[-1][1], own)
            if following and (rest := pause - apart - own):  # The blank end of a side is not kept.
                yield item.end + own * MILLISECOND, Block("pause", (Pause(rest * MILLISECOND),))
            if apart:
                is_odd = False
                yield end - MILLISECOND, Block("pause", (Pause(MILLISECOND),))

    @cached_property
    def _timeline(self) -> list[tuple[float, int]]:
        return [(start, index) for index, start in enumerate(self._starts)]

    @cached_property
    def _kept(self) -> Heard:
        """The signal that no record stands for."""
        return Heard(stretch.signal for stretch in self.stretches)

    @cached_property
    def _records_and_rest(self) -> tuple[list[Record], list[RawSignal]]:
        """The rest is the signal outside them, but for that of a damaged record, whose loss is already a fault."""
        standing = (item for item in self.played if isinstance(item, Record))
        records = sorted([*standing, *self.described], key=lambda record: record.data_start)
        reach = [
            replace(record, end=following - _MARGIN if record.ok is False else record.end + _MARGIN)
            for record, following in zip(records, [*(r.start for r in records[1:]), np.inf], strict=False)
        ]
        return records, self._kept.outside(reach)

    @cached_property
    def _decoded(self) -> tuple[list[Record], list[float]]:
        records, left = self._records_and_rest
        return records, [item.start for item in left if item.pulses.count >= _LONGEST_CLICK]

    def _unkept(self) -> Iterator[Record]:
        """The records that only a second pass could read, that nothing faults, and whose pulses play something else."""
        for record in self.described:
            is_passed = is_vouched_for(record) or (record.ok is None and has_rom_timing(record))
            if record.fragments and record.scheme and is_passed and is_varied(record.data):
                signals = self._kept.between(record.start, record.end + _MARGIN)
                played = decode((item.pulses.runs.astype(np.float64) for item in signals), [record.scheme])
                if not any(isinstance(item, Record) and item.payload.startswith(record.payload) for item in played):
                    yield record

    def signal_damage(self) -> list[str]:
        """The faults that no file accounts for: breaks in data with no checksum, and signs of lost blocks."""
        judged = [record for record in self.described if record.ok is False]
        breaks = [
            t for t in breaks_in_data(self.played) if not any(r.start < t < r.signal_end + _MARGIN for r in judged)
        ]
        broken = "its data breaks off and goes on, and no checksum says whether any is lost"
        unkept = "its data was made out, but its signal is kept as it was heard, and does not play that back"
        # Data that comes out of noise soon after a break is the far side of it.
        known = [*((r.start, r.signal_end) for r in self.described), *((t - CLOCK, t + LONGEST_BREAK) for t in breaks)]
        opened = (t for t in drowned_starts(self.stretches) if not any(first < t < last for first, last in known))
        problems = [
            *((time, "data comes out of noise, which may hide its start") for time in islice(opened, _MOST_BREAKS)),
            *((time, broken) for time in breaks[:_MOST_BREAKS]),
            *((record.data_start, unkept) for record in self._unkept()),
            *losses(*self._records_and_rest),
        ]
        problems += [(item.start, item.problem) for item in self.drowned[:_MOST_BREAKS]]
        faults = [
            f"{self.block_list.place_of(self.block_at(time - 1))} at {clock_time(time / CLOCK)}: {problem}"
            for time, problem in problems
        ]
        if rest := breaks[_MOST_BREAKS:]:
            faults.append(f"from {clock_time(rest[0] / CLOCK)}, data breaks off {len(rest):,} times")
        if more := self.drowned[_MOST_BREAKS:]:
            faults.append(f"from {clock_time(more[0].start / CLOCK)}, noise may hide a block {len(more):,} times")
        return faults

    @property
    def seconds(self) -> float:
        return self.duration / CLOCK


def _believable(transcript: Transcript, stretches: Sequence[Stretch]) -> list[Record]:
    """The described records, less those that are only some other scheme's clear signal, misread."""
    machines = {record.machine for record in transcript.records if record.header}

    def is_odd(record: Record) -> bool:
        if record.ok is not False or _has_a_crc(record):
            return False
        is_own = _is_firmware_own(record) or (has_rom_timing(record) and record.pilot.pulses > _SHORTEST_ROM_PILOT)
        is_usual = is_own and not record.is_garbled and (record.machine in machines or not machines)
        return not is_usual and not _is_announced(record, transcript)

    def is_chance(record: Record) -> bool:
        """Whether all that shows its scheme is bytes in doubt, or a pattern on another machine's tape."""
        is_weak, is_own = record.weak_bits >= len(record.data), _is_firmware_own(record)
        is_stray = bool(machines) and record.machine not in machines and not _has_a_crc(record)
        if is_stray and (is_weak or (record.scheme and not record.scheme.has_checksum)):
            return not (is_own and is_varied(record.data))
        return is_weak and record.ok is None and not is_own

    described = list(filterfalse(is_chance, transcript.described))
    clarity = Clarity(stretches if any(map(is_odd, described)) else [])
    return [r for r in described if not (is_odd(r) and clarity.share(r.start, r.signal_end) > _CLEAR)]


def _recording(name: str, format: str, transcript: Transcript, duration: float, machine: Machine | None) -> Recording:
    restore_leaders(transcript)
    stretches = transcript.stretches()
    described = _believable(transcript, stretches)
    hidden = list(drowned(transcript.masked, [*transcript.standing, *described]))
    recording = Recording(name, format, [*transcript.standing, *stretches], described, duration, machine, hidden)
    report = recording.block_list.report
    report.faults += recording.signal_damage()
    if not any(map(_shows_a_machine, recording.records)):
        if not report.faults and (time := unread_block([stretch.signal for stretch in stretches])) is not None:
            report.faults.append(
                f"at {clock_time(time / CLOCK)}: a block starts as a firmware's does, and cannot be read"
            )
        elif holds_data(recording.played):
            report.warnings.append(
                "no block is in a format of the MSX, Spectrum or CPC; its signal is kept as it was heard"
            )
        else:
            recording.records = []  # Whatever looks like bytes in music is chance.
            report.faults[:] = ["from start to end, it has no tape signal"]
    return recording


def read_recording(
    name: str, source: Source, machine: Machine | None, progress: Progress | None, keep_pulses: bool = False
) -> Tape:
    """The tape in some audio. If no record can be made out, its report says so."""
    progress = progress or (lambda *_: None)
    if keep_pulses:
        block = Block(f"recording at {source.rate} Hz", (every_pulse(source, progress),))
        tape = Tape(name, source.format, BlockList([block], machine=machine))
    else:
        transcript = demodulate(source, SCHEMES, _is_firmware_own, progress)
        tape = _recording(name, source.format, transcript, source.frames * CLOCK / source.rate, machine)
    tape.block_list.report.faults += [source.fault] if source.fault else []
    return tape


def transcribe(tape: Tape) -> Tape:
    """A tape of bare pulses, such as a CSW or a direct recording, as blocks that play the same signal."""
    tape.block_list.note_unplayable(ledger := Ledger())
    if ledger.losses:
        raise LossError(printable(f"{tape.name}: {ledger.named_losses()[0]}"))
    units = (segment.unit for segment in tape.block_list.segments() if isinstance(segment, Pulses | Samples))
    sample = max(max(units, default=0), _FINEST_SAMPLE)

    def signals() -> Iterator[RawSignal]:
        time, high = 0.0, False
        for pulses in signal.pulses(tape.block_list.segments()):
            yield from raw_signals(time, pulses, pulses > 0, high, sample)
            time, high = time + float(pulses.sum()), high ^ bool(len(pulses) % 2)

    transcript = Transcript(Heard(signals()), _is_firmware_own)
    found = (item for item in decode(signal.pulses(tape.block_list.segments()), SCHEMES) if isinstance(item, Record))
    transcript.add_clear([r for r in found if not r.is_garbled or (r.ok is not None and _is_firmware_own(r))])
    recording = _recording(tape.name, tape.format, transcript, tape.block_list.duration, tape.block_list.machine)
    recording.report.faults += tape.report.faults
    recording.block_list.notes += tape.notes
    return recording
