"""A recording as a tape. Its files are those of its image, and the verdicts only say which of them are damaged."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from loaders.audio.source import Progress, Source
from loaders.common.file import File, FileType, Machine
from loaders.common.loss import Ledger
from loaders.errors import LossError
from loaders.images.tape import Tape
from loaders.machines.firmware import TapeFile
from loaders.machines.table import FIRMWARE, SCHEMES
from loaders.recording.blocks.clarity import LEAST_VARIETY, Clarity, holds_data
from loaders.recording.blocks.part import Part
from loaders.recording.blocks.parts import Describer, Stretch
from loaders.recording.choosing import best_readings, of_pulses
from loaders.recording.edges.calibration import calibrate
from loaders.recording.edges.first_pass import every_pulse, read_through
from loaders.recording.edges.heard import Heard, raw_signals
from loaders.recording.edges.raw import RawSignal
from loaders.recording.image import Written
from loaders.recording.readings.reading import Reading
from loaders.recording.strays.gaps import gaps
from loaders.recording.strays.sounds import faint_leaders, sounds
from loaders.recording.strays.stray import Sort, Stray
from loaders.recording.transcript import Transcript, could_have_saved, strays_of, transcript_of
from loaders.recording.verdict import Judgement, Verdict, has_own_loader, is_firmware_format, judge_all, losses
from loaders.sentences import Text, joined
from loaders.tape import signal
from loaders.tape.decoder import decode
from loaders.tape.model import Block, BlockList
from loaders.tape.record import Record, is_varied
from loaders.tape.signal import CLOCK, Pulses, Samples
from loaders.tape.timing import Timing

_FINEST_SAMPLE = CLOCK / 48_000
"""Pulses that are given more finely than in so many T-states were seldom measured so."""
_LONGEST_CLICK = CLOCK / 2
"""Between a firmware's blocks, a shorter sound is the deck's keys or motor, and is left out like hiss."""
_SAME_RECORD = CLOCK / 20
"""A record of the image and a reading are the same if their data starts within this time."""
_ONE_LOSS = 2 * CLOCK
"""Signs of a loss within this time get one message, since one accident leaves several."""
_MOST_LOSSES = 20
"""This many losses are listed, which fill a screen, and the rest are counted."""


@cache
def _usual_timings() -> list[Timing]:
    blocks = (
        firmware.tape_blocks(File("", b"\0", FileType.BLOCK), baud)[0]
        for firmware in FIRMWARE.values()
        for baud in firmware.bauds or [None]
    )
    return [block.timing for block in blocks if block.timing]


def _overlaps(spans: Sequence[tuple[float, float]], start: float, end: float) -> bool:
    """Return whether any of these spans, which are in order, lies between two times."""
    at = bisect_left(spans, start, key=lambda span: span[1])
    return at < len(spans) and spans[at][0] < end


def _shows_a_machine(reading: Reading) -> bool:
    """Return whether a reading is a header, a whole record or one with all kinds of bytes, which music never gives."""
    record = reading.record
    is_real = (record.ok is not False and not (record.weak_bits or reading.flaws)) or len(
        set(record.data)
    ) >= LEAST_VARIETY
    return bool(record.header) or (is_firmware_format(record) and is_real)


class Recording(Tape):
    """Its blocks play what was heard, without the wear. Its times are still those of the recording."""

    is_recording = True

    def __init__(
        self, name: str, format: str, transcript: Transcript, machine: Machine | None, describer: Describer
    ) -> None:
        self.transcript, self._readings = transcript, transcript.readings
        stretches = describer.stretches(transcript.signals)
        strays = [*strays_of(transcript, _usual_timings()), *transcript.sounds, *gaps(stretches)]
        strays.sort(key=lambda stray: stray.start)
        self.losses = list(losses(self._readings, strays))
        self._has_signal = has_signal = any(map(_shows_a_machine, self._readings)) or holds_data(stretches)
        if not has_signal:  # Whatever looks like bits in music is chance, so its pulses are kept as they are.
            stretches = [Stretch(s.signal, [Part(0, s.signal.pulses.count, s.signal.pulses)]) for s in stretches]
        elif self._readings and not has_own_loader(self._readings, strays):
            spans = [(stray.start, stray.end) for stray, _ in self.losses]
            spans = sorted(spans + [(item.record.start, item.end) for item in transcript.others])
            stretches = [s for s in stretches if s.end - s.start > _LONGEST_CLICK or _overlaps(spans, s.start, s.end)]
        self._written = Written([*(item.record for item in transcript.standing), *stretches], transcript.duration)
        self._written.block_list.machine = machine
        super().__init__(name, format, self._written.block_list)
        self._image = Tape(name, format, self.block_list)
        if has_signal:
            self._report_losses()
        else:
            self.report.fault(Text("from start to end, it has no tape signal; check the cable and the volume"))

    def _heard(self, record: Record) -> Record:
        at = self._written.heard_at
        pilot = record.pilot._replace(start=at(record.start))
        return replace(record, pilot=pilot, data_start=at(record.data_start), end=at(record.end))

    @cached_property
    def _timeline(self) -> list[tuple[float, int]]:
        return [(self._written.heard_at(time + 1) - 1, index) for time, index in self.block_list.timeline()]

    @cached_property
    def _as_heard(self) -> dict[int, Record]:
        return {id(record): self._heard(record) for record in self._image.records}

    @cached_property
    def records(self) -> list[Record]:
        return list(self._as_heard.values())

    @property
    def unknown_signal(self) -> list[float]:
        return list(map(self._written.heard_at, self._image.unknown_signal))

    @cached_property
    def _judgements(self) -> dict[int, Judgement]:
        """For each record that a scheme read, by its `id`, the verdict with the flaws of the reading at its place."""
        starts, readings = np.array([item.record.data_start for item in self._readings] + [np.inf]), []
        for record in self.records:
            at = int(np.searchsorted(starts, record.data_start - _SAME_RECORD))
            is_read = starts[at] < record.data_start + _SAME_RECORD
            if record.scheme and record.pilot.pulses:
                readings.append(self._readings[at]._replace(record=record) if is_read else Reading(record))
        return dict(zip((id(item.record) for item in readings), judge_all(readings), strict=True))

    def _is_judged(self, record: Record) -> bool:
        """Return whether our rules apply to a record. They do not to another computer's, or to a mere pattern."""
        if self.machine is None:
            return self._has_signal and is_firmware_format(record)
        return self._has_signal and (record.machine is self.machine or is_varied(record.data))

    def _judged(self, item: TapeFile) -> TapeFile:
        records = [self._as_heard[id(record)] for record in item.records]
        item = item._replace(records=records, bad_record=item.bad_record and self._as_heard[id(item.bad_record)])
        for record in filter(self._is_judged, records):
            verdict, reason = self._judgements.get(id(record), Judgement(Verdict.UNVERIFIED))
            is_borrowed = (
                record.ok is False and item.file.ok is None
            )  # Its loader has the scheme, and not the checksum.
            if verdict is Verdict.DAMAGED and reason and not is_borrowed:
                problem = joined([item.problem, reason], "; ") if item.file.ok is False else reason
                return TapeFile(replace(item.file, ok=False), records, problem, item.bad_record or record)
        return item

    @cached_property
    def tape_files(self) -> list[TapeFile]:
        return list(map(self._judged, self._image.tape_files))

    def _unexplained_losses(self) -> Iterator[tuple[float, str]]:
        """Yield the time and the reason of each loss that no damaged file, and no loss just before it, accounts for."""
        damaged = [(item.records[0].start, item.records[-1].end) for item in self.tape_files if item.file.ok is False]
        reached, listed = -np.inf, [(record.start, record.end) for record in self.records if record.pilot.pulses]
        unlisted = [
            (Stray(item.record.data_start, item.end, Sort.DATA), Text("a block is too damaged to be read"))
            for item, judgement in zip(self._readings, judge_all(self._readings), strict=True)
            if judgement.verdict is Verdict.DAMAGED and self._is_judged(item.record)
            if not _overlaps(listed, item.record.data_start, item.record.data_start + 1)
        ]
        for stray, reason in sorted(self.losses + unlisted, key=lambda loss: loss[0].start):
            if stray.start > reached + _ONE_LOSS and not _overlaps(damaged, stray.start - _ONE_LOSS, stray.start):
                yield stray.end if stray.sort is Sort.LEADER else stray.start, reason
            reached = max(reached, stray.end)

    def _report_losses(self) -> None:
        found = list(self._unexplained_losses())
        for time, reason in found[:_MOST_LOSSES]:
            self.report.fault(reason, self.place_at(time - 1, time))
        if rest := found[_MOST_LOSSES:]:
            time, more = rest[0][0], Text("from here on, there are {count:,} more such places", count=len(rest))
            self.report.fault(more, self.place_at(time - 1, time))
        if not self.machine:
            self.report.warn(
                Text("no block is in a format of the MSX, Spectrum or CPC; its signal is kept as it was heard")
            )

    @property
    def seconds(self) -> float:
        return self.transcript.duration / CLOCK


def _transcribed(source: Source, describer: Describer, progress: Progress) -> Transcript:
    calibration = calibrate(source)
    first_pass = read_through(source, calibration, SCHEMES, progress)
    readings = best_readings(source, calibration.mixes, first_pass, describer, progress)
    transcript = transcript_of(readings, first_pass.heard, source.frames * CLOCK / source.rate)
    spans, models = [], [item.record for item in transcript.standing if could_have_saved(item.record)]
    for item in transcript.readings:
        record = item.record
        leader = FIRMWARE[item.scheme.machine].leader(record) if record.ok or could_have_saved(record) else 0
        spans.append((max(min(record.start, record.data_start - leader), 0), item.end))
    mix, clarity = calibration.mixes[0], Clarity(describer.stretches(transcript.signals))
    pitches = list({round(CLOCK / 2 / record.pilot.pulse, -1) for record in models})
    found = list(sounds(source, mix, first_pass.levels, spans, clarity, pitches))
    if models and not transcript.others:
        taken = [*spans, *((stray.start, stray.end) for stray in found)]
        taken += ((heard.start, heard.end) for heard in transcript.signals)
        found += faint_leaders(source, mix, models[0], taken)
    return transcript._replace(sounds=sorted(found, key=lambda stray: stray.start))


def read_recording(
    name: str, source: Source, machine: Machine | None, progress: Progress | None, keep_pulses: bool = False
) -> Tape:
    """Return the tape in some audio. If there is none, its report says so."""
    progress = progress or (lambda *_: None)
    if keep_pulses:
        block = Block(Text("recording at {rate} Hz", rate=source.rate), (every_pulse(source, progress),))
        tape = Tape(name, source.format, BlockList([block], machine=machine))
    else:
        describer = Describer()
        tape = Recording(name, source.format, _transcribed(source, describer, progress), machine, describer)
    if fault := source.fault:
        is_timed = fault.place.seconds is not None and tape.block_list.blocks
        tape.report.faults.append(
            fault.at(block=tape.block_at((fault.place.seconds or 0) * CLOCK) + 1) if is_timed else fault
        )
    return tape


def transcribe(tape: Tape) -> Tape:
    """Return a tape of bare pulses, such as a CSW or a direct recording, as blocks that play the same signal."""
    if isinstance(tape, Recording):
        return tape
    tape.block_list.note_unplayable(ledger := Ledger())
    if ledger.losses:
        raise LossError(ledger.losses[0].at(image=tape.name))
    units = (segment.unit for segment in tape.block_list.segments() if isinstance(segment, Pulses | Samples))
    sample = max(max(units, default=0), _FINEST_SAMPLE)

    def signals() -> Iterator[RawSignal]:
        time, high = 0.0, False
        for pulses in signal.pulses(tape.block_list.segments()):
            yield from raw_signals(time, pulses, pulses > 0, high, sample)
            time, high = time + float(pulses.sum()), high ^ bool(len(pulses) % 2)

    heard, found = Heard(signals()), decode(signal.pulses(tape.block_list.segments()), SCHEMES)
    readings = of_pulses([item for item in found if isinstance(item, Record)], heard)
    transcript = transcript_of(readings, heard, tape.block_list.duration)
    recording = Recording(tape.name, tape.format, transcript, tape.block_list.machine, Describer())
    recording.report.faults += tape.report.faults
    recording.block_list.notes += tape.notes
    recording.bare_pulses = tape.block_list
    return recording
