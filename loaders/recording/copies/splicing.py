"""Cutting pieces out of transcripts, and joining them end to end."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from loaders.recording.edges.signals import Signals
from loaders.recording.readings.reading import Flaw, Reading
from loaders.recording.transcript import Transcript


def _moved(reading: Reading, shift: float) -> Reading:
    record = reading.record
    pilot = record.pilot._replace(start=record.start + shift)
    return reading._replace(
        record=replace(record, pilot=pilot, data_start=record.data_start + shift, end=record.end + shift),
        flaws=tuple(Flaw(time + shift, kind) for time, kind in reading.flaws),
        fragments=tuple(part._replace(start=part.start + shift, end=part.end + shift) for part in reading.fragments),
    )


def _shifted(piece: Transcript, shift: float) -> Transcript:
    return Transcript(
        [_moved(reading, shift) for reading in piece.as_bytes],
        [_moved(reading, shift) for reading in piece.others],
        [signal._replace(start=signal.start + shift) for signal in piece.signals],
        [sound._replace(start=sound.start + shift, end=sound.end + shift) for sound in piece.sounds],
        piece.duration,
    )


def _between(readings: Sequence[Reading], start: float, end: float) -> Sequence[Reading]:
    first, last = (bisect_left(readings, time, key=lambda reading: reading.record.data_start) for time in (start, end))
    return readings[first:last]


class Reel:
    """A transcript from which pieces are cut. Each piece's times count from its own start."""

    def __init__(self, transcript: Transcript) -> None:
        self._whole = transcript

    @cached_property
    def recorded(self) -> Signals:
        return Signals(self._whole.signals)

    def piece(self, start: float, end: float) -> Transcript:
        """Return what lies between two times."""
        whole = self._whole
        first, last = (
            bisect_left(whole.sounds, time, key=lambda sound: sound.start + sound.end) for time in (2 * start, 2 * end)
        )
        readings = _between(whole.as_bytes, start, end), _between(whole.others, start, end)
        piece = Transcript(*readings, self.recorded.between(start, end), whole.sounds[first:last], max(end - start, 0))
        return _shifted(piece, -start)


def alone(reading: Reading) -> Transcript:
    """Return a piece that plays just this reading."""
    record = reading.record
    return _shifted(Transcript([reading], (), (), (), record.end - record.start), -record.start)


def silence(duration: float) -> Transcript:
    """Return a piece that is a pause."""
    return Transcript((), (), (), (), duration)


def spliced(pieces: Iterable[Transcript]) -> Transcript:
    """Return the pieces one after another."""
    placed, time = [], 0.0
    for piece in pieces:
        placed.append(_shifted(piece, time))
        time += piece.duration
    return Transcript(
        [reading for piece in placed for reading in piece.as_bytes],
        [reading for piece in placed for reading in piece.others],
        Signals(signal for piece in placed for signal in piece.signals).signals,
        [sound for piece in placed for sound in piece.sounds],
        time,
    )
