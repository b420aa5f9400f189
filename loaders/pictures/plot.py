"""A tape's pulses over time, or its wave, under its blocks and its damage."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageDraw

from loaders.audio.excerpt import Excerpt
from loaders.audio.source import Source
from loaders.errors import OptionError
from loaders.images.image import BlockInfo, Image
from loaders.images.loading_schemes import loading_schemes
from loaders.images.tape import Tape
from loaders.messages import clock_time
from loaders.pictures.chart import FAINT, HEIGHT, LEFT, PAPER, STRIP, TOP, WIDTH, Chart
from loaders.recording.edges.calibration import calibrate
from loaders.tape import signal
from loaders.tape.record import SILENCE
from loaders.tape.signal import CLOCK, Lengths

_LONGEST_WAVE = 1
"""A wave is drawn for a range of up to this many seconds. Over a longer one it would be a solid band."""
_SHORTEST_RANGE = 1e-4
"""A plot must span at least this many seconds. A wave is also read this far beyond each end of its range."""
_SIGNAL, _SOUND, _UNCHECKED, _DAMAGED = (22, 52, 110), (46, 139, 87), (112, 128, 160), (208, 44, 44)
_HISS = 198, 198, 198
_VERDICTS = {True: _SOUND, None: _UNCHECKED, False: _DAMAGED}
_MOST_FAULTS = 5
"""The faults take at most this many lines under a plot. If there are more, the last line counts the rest."""
_TALLEST = 0.998
"""The share of the pulses that the axis must reach."""
_FINER = 3
"""A wave is drawn so many times too large, to smooth its line."""
_CHUNK = 1 << 17
"""A recording's pulses are found this many frames at a time, so that it is never in memory whole."""
_Timed = Iterator[tuple[Lengths, Lengths]]
"""Chunks of pulses: the second at which each ends, and its length."""


def _timed(chunks: Iterable[Lengths], time: float = 0) -> _Timed:
    for lengths in filter(len, chunks):
        ends = time + np.cumsum(lengths) / CLOCK
        time = ends[-1]
        yield ends, lengths


def _heard(source: Source) -> _Timed:
    calibration = calibrate(source)
    detector, starts = calibration.detector(source.rate), range(source.first, source.frames, _CHUNK)
    chunks = (detector.feed(source.read(at, at + _CHUNK) @ calibration.mixes[0]) for at in starts)
    return _timed(chunks, source.first / source.rate)


def _played(tape: Tape) -> _Timed:
    return _timed(signal.pulses(tape.block_list.segments()))


def _tallest(tape: Tape) -> float:
    """Return the top of the axis in T-states: a third over nearly all pulses, and at least over the ROMs' pilots."""
    counts = np.zeros(SILENCE // 100 + 1)
    for _, lengths in _played(tape):
        counts += np.bincount((lengths[lengths < SILENCE] / 100).astype(np.intp), minlength=len(counts))
    return max(135 * float(np.searchsorted(np.cumsum(counts), _TALLEST * counts.sum()) + 1), 3000)


def _dots(chart: Chart, tape: Tape, pulses: _Timed) -> None:
    """Draw each pulse as a dot. Dots darken as they pile up, and those outside any block are grey."""
    counts = np.zeros((HEIGHT, WIDTH), np.int32)
    for ends, lengths in pulses:
        inside = (ends >= chart.start) & (ends < chart.end) & (lengths < chart.high) & (lengths > 0)
        columns = ((ends[inside] - chart.start) / (chart.end - chart.start) * (WIDTH - 1)).astype(np.intp)
        np.add.at(counts, (((1 - lengths[inside] / chart.high) * (HEIGHT - 1)).astype(np.intp), columns), 1)
    most = max(int(counts.max()), 2)
    cover = np.where(counts > 0, 0.3 + 0.7 * np.log1p(counts) / np.log1p(most), 0)
    # A steady length is a line of one pixel, which is hard to see. Only a recording has strays, which stay small.
    bold = np.where(counts > most / 100 * tape.is_recording, cover, 0)
    cover[1:] = np.maximum(cover[1:], bold[:-1])
    cover[:-1] = np.maximum(cover[:-1], bold[1:])
    in_block = np.zeros(WIDTH, np.bool_)
    for start, end, _ in _spans(tape):
        if start < chart.end and end > chart.start:
            in_block[max(chart.x(start) - LEFT - 1, 0) : chart.x(end) - LEFT + 1] = True
    chart.shade(cover * ~in_block, _HISS)
    chart.shade(cover * in_block, _SIGNAL)


def _wave(tape: Tape, start: float, end: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the times and the levels of the points that its line goes through."""
    found: list[NDArray[Any]] = []

    def listen(source: Source) -> None:
        wave = source.read(source.first, source.frames)
        clearest = int(wave.std(axis=0).argmax())
        found.extend([np.arange(source.first, source.first + len(wave)) / source.rate, wave[:, clearest]])

    if tape.listen:
        tape.listen(max(start - _SHORTEST_RANGE, 0), end + _SHORTEST_RANGE, listen)
        return found[0], found[1]
    before = 0
    for ends, _ in _played(tape):
        before += int((ends < start).sum())
        found.append(ends[(ends >= start) & (ends <= end)])
    times = np.concatenate([[start], *found, [end]]).repeat(2)[1:-1]
    return times, (np.arange(len(times)) // 2 + before) % 2 * 2 - 1.0


def _line(chart: Chart, times: NDArray[Any], levels: NDArray[Any]) -> None:
    mask = PIL.Image.new("1", (WIDTH * _FINER, HEIGHT * _FINER))
    xs = (times - chart.start) / (chart.end - chart.start) * mask.width
    ys = (chart.high - levels) / (chart.high - chart.low) * mask.height
    ImageDraw.Draw(mask).line(np.column_stack([xs, ys]).ravel().tolist(), 1, _FINER + 1)
    chart.shade(np.asarray(mask), _SIGNAL)


def _spans(tape: Tape) -> Iterator[tuple[float, float, BlockInfo]]:
    """Yield when each block's signal starts and ends, each time that it plays."""
    if tape.is_recording:
        starts = [(block.start or 0, index) for index, block in enumerate(tape.blocks)]
    else:
        starts = [(time / CLOCK, index) for time, index in tape.block_list.timeline()]
    for start, index in starts:
        if (seconds := tape.block(index + 1).seconds - tape.block(index + 1).pause) > 0:
            yield start, start + seconds, tape.blocks[index]


def _blocks(chart: Chart, tape: Tape) -> None:
    chart.text(LEFT - 9, sum(STRIP) / 2, "blocks", "rm", FAINT)
    for start, end, block in sorted(_spans(tape), key=lambda span: span[2].ok is False):
        if start < chart.end and end > chart.start:
            left, right = chart.x(start), chart.x(end)
            if block.ok is False:
                chart.draw.rectangle((left, TOP, right, TOP + HEIGHT), (*_DAMAGED, 26))
            chart.draw.rectangle((left, STRIP[0], right - 2 * (right - left > 4), STRIP[1]), _VERDICTS[block.ok])
            note = " ".join("".join(filter(str.isprintable, block.note)).split())
            named = f"{block.number}  {note or block.kind}"
            labels = named + f", {block.size:,} bytes" if block.size else named, named, str(block.number)
            if right - left > 12 and (fitting := [text for text in labels if chart.width(text, 14) < right - left - 5]):
                chart.text((left + right) / 2, sum(STRIP) / 2, fitting[0], "mm", PAPER, 14)


def _fault_marks(chart: Chart, tape: Tape) -> None:
    """Draw a mark at each time that a fault names."""
    for time in (time for fault in tape.faults for time in fault.times):
        if chart.start <= time <= chart.end:
            x = chart.x(time)
            chart.draw.line((x, TOP, x, TOP + HEIGHT), (*_DAMAGED, 150))
            chart.draw.polygon([(x - 6, TOP - 8), (x + 6, TOP - 8), (x, TOP + 3)], _DAMAGED)


def plot(image: Image, *, start: float | None = None, end: float | None = None) -> PIL.Image.Image:
    """Return a picture of a tape between two times, in seconds: its pulses' lengths, its blocks and its damage.

    A range of up to a second shows the wave itself. A recording's file is opened again, to show it as it was heard.
    """
    if not isinstance(image, Tape):
        raise OptionError(f"{image.name}: only a tape or a recording can be plotted, and this is a disk")
    Excerpt(start, end).check()
    first, last = start or 0, min(image.seconds if end is None else end, image.seconds)
    if last - first < _SHORTEST_RANGE:
        cause = f"it ends at {clock_time(image.seconds)}" if last == image.seconds else "the range is too short"
        raise OptionError(f"{image.name}: there is nothing to plot from {clock_time(first)}: {cause}")
    faults: list[str] = list(image.faults)
    if len(faults) > _MOST_FAULTS:
        faults[_MOST_FAULTS - 1 :] = [f"and {len(faults) - _MOST_FAULTS + 1:,} more faults"]
    wave = _wave(image, first, last) if round(last - first, 6) <= _LONGEST_WAVE else None
    top = max(float(abs(wave[1]).max()), 1e-4) * 1.15 if wave else _tallest(image)
    chart = Chart(first, last, -top if wave else 0, top, len(faults))
    about = image.format.upper(), image.machine.full_name if image.machine else "machine unknown"
    verdict = f"{len(image.faults):,} fault{'s' * (len(faults) > 1)}" if faults else "no faults"
    chart.heading(image.name, ", ".join([*about, clock_time(image.seconds), *loading_schemes(image), verdict]))
    chart.time_axis()
    chart.value_axis("level, of full scale" if wave else "pulse length, in T-states")
    _blocks(chart, image)
    if wave:
        _line(chart, *wave)
    else:
        chart.value_axis("microseconds", CLOCK / 1e6, on_right=True)
        if image.listen:
            image.listen(first, last, lambda source: _dots(chart, image, _heard(source)))
        else:
            _dots(chart, image, _played(image))
    _fault_marks(chart, image)
    legend = [
        (_SIGNAL, "the wave" if wave else "pulses: darker where there are more"),
        *[(_HISS, "hiss, kept as a pause")] * (image.is_recording and not wave),
        (_SOUND, "a block whose checksum holds"),
        (_UNCHECKED, "one with nothing to check"),
        (_DAMAGED, "damage"),
    ]
    return chart.finish(legend, faults, _DAMAGED)
