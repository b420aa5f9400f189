"""The first pass: a whole recording through the edge detector, the decoder and the noise gate."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.source import Progress, Source, Wave
from loaders.audio.threads import ahead
from loaders.recording.edges.calibration import Calibration, calibrate
from loaders.recording.edges.edge_detector import BLOCK, Filtered
from loaders.recording.edges.noise_gate import CHUNK, NoiseGate
from loaders.recording.edges.pilot_tones import PilotTone, ToneFinder
from loaders.recording.edges.raw import RawSignal
from loaders.recording.edges.signals import Signals, raw_signals
from loaders.tape.decoder import RecordDecoder
from loaders.tape.record import SILENCE, Check, Record, Scheme
from loaders.tape.signal import CLOCK, Lengths, Pulses, rounded
from loaders.tape.timing import has_rom_timing

_FLUSH_SECONDS = 0.02
"""Read past the end, to get the last samples through the edge detector."""
_HISS_BYTES, _HISS_BIT = 16, 0.2
"""Hiss keeps to two lengths for fewer bytes. Its pulses are under this share of a pilot's, and the ROM's are 0.39."""


class FirstPass(NamedTuple):
    records: list[Record]
    recorded: Signals
    tones: list[PilotTone]
    levels: NDArray[np.float16]
    """The loudness of each of the edge detector's blocks of samples."""


def _needs_only_cycles(record: Record) -> bool:
    """Return whether it is a firmware's record and going well, so that its single pulses will not be looked at."""
    is_borrowed = record.scheme and record.scheme.strength is Check.XOR
    return not record.weak_bits and (not is_borrowed or has_rom_timing(record))


def _is_hiss(record: Record) -> bool:
    """Return whether it is a few bytes that were made of the hiss in a gap, just after a pilot."""
    return len(record.data) < _HISS_BYTES and min(record.zero, record.one) < _HISS_BIT * record.pilot.pulse


def read_through(source: Source, calibration: Calibration, schemes: Sequence[Scheme], progress: Progress) -> FirstPass:
    """Return the records that its pulses give, all the pulses that are signal, and its steady tones."""
    detector, finder = calibration.detector(source.rate), ToneFinder(source.rate)
    decoder, gate, records = RecordDecoder(schemes), NoiseGate(source, calibration), list[Record]()

    starts = range(0, source.frames + round(source.rate * _FLUSH_SECONDS), CHUNK)

    def chunks() -> Iterator[tuple[Wave, Filtered, bool]]:
        for start in starts:
            samples = source.read(start, start + CHUNK)
            wave = samples[:, 0] if source.channels == 1 else samples @ calibration.mixes[0]
            last = start + CHUNK >= source.frames + round(source.rate * _FLUSH_SECONDS)  # It may end before it said.
            yield wave, detector.filtered(wave), last
            if last:
                return

    def signals(filtered_chunks: Iterator[tuple[Wave, Filtered, bool]]) -> Iterator[RawSignal]:
        time, high = 0.0, False
        for start, (wave, filtered, last) in zip(starts, filtered_chunks, strict=False):
            reader = decoder.reader
            is_plain = bool(reader and _needs_only_cycles(reader.record(time)))
            detector.seeks_steps = calibration.has_clean_steps and not is_plain
            detector.floor = gate.floor
            pulses = detector.pulses_in(filtered)
            gate.add_levels(detector.levels[: max(-(-source.frames // BLOCK) - gate.filled, 0)])
            if last and gate.unit < (open_pulse := source.frames * gate.unit - time - pulses.sum()) < SILENCE:
                pulses = np.append(pulses, open_pulse)  # The recording's end closes it.
            found = decoder.feed(np.append(pulses, CLOCK) if last else pulses, last)
            records.extend(item for item in found if isinstance(item, Record) and not _is_hiss(item))
            is_data = reader is not None and reader is decoder.reader
            if is_data and is_plain:
                finder.skip(len(wave))
            else:
                finder.feed(wave)
            if len(pulses):
                kept = np.ones(len(pulses), np.bool_) if is_data else gate.is_signal(time, pulses)
                yield from raw_signals(time, pulses, kept, high, gate.unit)
                time, high = time + float(pulses.sum()), high ^ bool(len(pulses) % 2)
            progress(min(start + CHUNK, source.frames) / source.rate, source.frames / source.rate)

    with closing(ahead(chunks())) as filtered_chunks:
        return FirstPass(records, Signals(signals(filtered_chunks)), finder.tones(), gate.levels[: gate.filled])


def every_pulse(source: Source, progress: Progress) -> Pulses:
    """The time between each two edges of the recording, in samples, with nothing judged: its hiss is there too."""
    calibration = calibrate(source)
    detector, unit = calibration._replace(has_clean_steps=False).detector(source.rate), CLOCK / source.rate

    def chunks() -> Iterator[Lengths]:
        start, time = 0, 0.0
        while start < source.frames + source.rate * _FLUSH_SECONDS:
            pulses = detector.feed(source.read(start, start := start + CHUNK) @ calibration.mixes[0])
            pulses = pulses[time + np.cumsum(pulses) <= source.frames * unit]
            time += float(pulses.sum())
            progress(min(start, source.frames) / source.rate, source.frames / source.rate)
            yield pulses
        yield np.array([max(source.frames * unit - time, 0)])

    return Pulses(np.concatenate([runs.astype(np.uint32) for runs in rounded(chunks(), unit)]), unit)
