"""A recording as a tape. Its files are those of its image, whose damaged blocks carry the reason."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from loaders.audio.source import Progress, Source
from loaders.common.file import File, FileType, Machine
from loaders.common.loss import Ledger
from loaders.errors import LossError
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE, SCHEMES
from loaders.recording.blocks.coverage import Coverage, without_chance
from loaders.recording.blocks.stretches import Describer
from loaders.recording.choosing import best_readings, of_pulses
from loaders.recording.edges.calibration import calibrate
from loaders.recording.edges.first_pass import every_pulse, read_through
from loaders.recording.edges.raw import RawSignal
from loaders.recording.edges.signals import Signals, raw_signals
from loaders.recording.image import Written
from loaders.recording.strays.gaps import gaps
from loaders.recording.strays.sounds import faint_pilots, sounds
from loaders.recording.transcript import Transcript, strays_of, transcript_of
from loaders.recording.verdict.losses import has_own_loader, losses
from loaders.recording.verdict.rules import could_have_saved
from loaders.recording.verdict.whole import has_tape_signal, judged, overlaps, unexplained
from loaders.sentences import Text
from loaders.tape import signal
from loaders.tape.model import Block, BlockList
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK, Pulses, Samples
from loaders.tape.spelled import decode_blocks
from loaders.tape.timing import Timing

_FINEST_SAMPLE = CLOCK / 48_000
"""Pulses that are given more finely than in so many T-states were seldom measured so."""
_LONGEST_CLICK = CLOCK / 2
"""Between a firmware's blocks, a shorter sound is the deck's keys or motor, and is left out like hiss."""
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


class Recording(Tape):
    """Its blocks play what was heard, without the wear. Its times are still those of the recording."""

    is_recording = True

    def __init__(
        self, name: str, format: str, transcript: Transcript, machine: Machine | None, describer: Describer
    ) -> None:
        self.transcript, readings = transcript, transcript.readings
        stretches = describer.stretches(transcript.signals)
        strays = [*strays_of(transcript, _usual_timings()), *transcript.sounds, *gaps(stretches)]
        strays.sort(key=lambda stray: stray.start)
        self.losses, has_signal = list(losses(readings, strays)), has_tape_signal(readings, stretches)
        if has_signal and readings and not has_own_loader(readings, strays):
            spans = [(stray.start, stray.end) for stray, _ in self.losses]
            spans = sorted(spans + [(item.record.start, item.end) for item in transcript.others])
            stretches = [s for s in stretches if s.end - s.start > _LONGEST_CLICK or overlaps(spans, s.start, s.end)]
        # Whatever looks like bits in music or noise is chance, so its pulses are kept as they are.
        opening = readings[0].record.start if readings and readings[0].record.header else 0
        stretches = [without_chance(each, opening) if has_signal else each.as_pulses() for each in stretches]
        self._written = Written([*(item.record for item in transcript.as_bytes), *stretches], transcript.duration)
        self._written.block_list.machine = machine
        super().__init__(name, format, self._written.block_list)
        self._image = Tape(name, format, self.block_list)
        self.records = list(map(self._as_recorded, self._image.records if has_signal else ()))
        self.verdicts = list(judged(readings, self.records, self.machine))
        for _, record, _, reason in self.verdicts:
            if (
                record
                and reason
                and not (blocks := self.block_list.blocks)[at := self.block_at(record.data_start)].damage
            ):
                blocks[at] = replace(blocks[at], damage=reason)
        if has_signal:
            self._report_losses()
        else:
            self.report.fault(Text("from start to end, it has no tape signal; check the cable and the volume"))

    def _as_recorded(self, record: Record) -> Record:
        at = self._written.recorded_at
        pilot = record.pilot._replace(start=at(record.start))
        return replace(record, pilot=pilot, data_start=at(record.data_start), end=at(record.end))

    @cached_property
    def _timeline(self) -> list[tuple[float, int]]:
        return [(self._written.recorded_at(time + 1) - 1, index) for time, index in self.block_list.timeline()]

    @property
    def unknown_signal(self) -> list[float]:
        return list(map(self._written.recorded_at, self._image.unknown_signal))

    def _report_losses(self) -> None:
        damaged = [(item.records[0].start, item.records[-1].end) for item in self.tape_files if item.file.ok is False]
        found = list(unexplained(self.losses, self.verdicts, damaged))
        for time, reason in found[:_MOST_LOSSES]:
            self.report.fault(reason, self.place_at(time - 1, time))
        if rest := found[_MOST_LOSSES:]:
            time, more = rest[0][0], Text("from here on, there are {count:,} more such places", count=len(rest))
            self.report.fault(more, self.place_at(time - 1, time))
        if not self.machine:
            self.report.warn(
                Text(
                    "no block is in a format of the MSX, Spectrum or CPC, so it is another computer's or too "
                    "worn to read; its signal is kept as it was heard"
                )
            )

    @property
    def seconds(self) -> float:
        return self.transcript.duration / CLOCK


def _transcribed(source: Source, describer: Describer, progress: Progress) -> Transcript:
    calibration = calibrate(source)
    first_pass = read_through(source, calibration, SCHEMES, progress)
    readings = best_readings(source, calibration.mixes, first_pass, describer, progress)
    transcript = transcript_of(readings, first_pass.recorded, source.frames * CLOCK / source.rate)
    spans, models = [], [item.record for item in transcript.as_bytes if could_have_saved(item.record)]
    for item in transcript.readings:
        record = item.record
        pilot_tone = FIRMWARE[item.scheme.machine].pilot_time(record) if record.ok or could_have_saved(record) else 0
        spans.append((max(min(record.start, record.data_start - pilot_tone), 0), item.end))
    mix, coverage = calibration.mixes[0], Coverage(describer.stretches(transcript.signals))
    pitches = list({round(CLOCK / 2 / record.pilot.pulse, -1) for record in models})
    found = list(sounds(source, mix, first_pass.levels, spans, coverage, pitches))
    if models and not transcript.others:
        taken = [*spans, *((stray.start, stray.end) for stray in found)]
        taken += ((recorded.start, recorded.end) for recorded in transcript.signals)
        found += faint_pilots(source, mix, models[0], taken)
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

    recorded, found = Signals(signals()), decode_blocks(tape.block_list, SCHEMES)
    readings = of_pulses([item for item in found if isinstance(item, Record)], recorded)
    transcript = transcript_of(readings, recorded, tape.block_list.duration)
    recording = Recording(tape.name, tape.format, transcript, tape.block_list.machine, Describer())
    recording.report.faults += tape.report.faults
    recording.block_list.notes += tape.notes
    recording.bare_pulses = tape.block_list
    return recording
