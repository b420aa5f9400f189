"""`milenio cassette record`."""

import math
import os
import wave
from itertools import count
from pathlib import Path

import numpy as np

import loaders
from loaders import (
    CLOCK,
    LONGEST_TAPE,
    Audio,
    Decoder,
    DeviceError,
    EdgeDetector,
    LoaderError,
    Record,
    StorageError,
    clock_time,
    format_of,
    open_capture,
)
from loaders.host import move_file, refuse_existing, storage_errors
from milenio.cli.cassette.terminal import status_line
from milenio.cli.console import complain, fail, loss_policy, progress_bar, report, with_remedies
from milenio.cli.media import check_labels, labels_of
from milenio.cli.parser import Options
from milenio.cli.signals import Ended

_LARGEST_WAV = (1 << 32) - 64
"""A WAV holds at most this many bytes of samples, since its lengths have 32 bits."""
_CLIPPING = 32_500
"""A 16-bit sample this large is at the sound card's limit, and counts as clipping."""
_WARNING_SECONDS = 30
"""The warning about clipping is given at most once in this many seconds."""
_FLAC_FRAMES = 1 << 18
"""A WAV is turned into FLAC this many frames at a time, so that it is never in memory whole."""


class _Monitor:
    """A display that says how loud the signal is, and names each block as it ends."""

    def __init__(self, rate: int, channels: int) -> None:
        self.rate, self.frames, self.warned = rate, 0, -math.inf
        self.energies = np.zeros(channels)
        self.detector, self.decoder = EdgeDetector(rate), Decoder()

    def _name(self, record: Record) -> None:
        what = f"header of {record.header.name}" if record.header else f"{len(record.data):,} bytes"
        check = {True: ", checksum holds", False: ", DAMAGED as first heard", None: ""}[record.ok]
        status_line(
            f"{clock_time(record.start / CLOCK)}  {record.machine.full_name if record.machine else ''}: {what}{check}",
            lasting=True,
        )

    def hear(self, raw: bytes) -> None:
        frames = np.frombuffer(raw, "<i2").astype(np.float32).reshape(-1, len(self.energies))
        self.energies += frames.var(axis=0)
        samples = frames[:, self.energies.argmax()]  # The channel that has been louder so far.
        self.frames += len(samples)
        seconds, peak = self.frames / self.rate, float(abs(frames).max())
        if peak >= _CLIPPING and seconds > self.warned + _WARNING_SECONDS:
            self.warned = seconds
            status_line(f"{clock_time(seconds)}  The signal is clipping: turn the volume down.", lasting=True)
        decibels = 20 * math.log10(max(peak, 1) / 32768)
        bar = "#" * max(round(30 + decibels / 2), 0)
        level = "CLIPPING" if peak >= _CLIPPING else f"{decibels:.0f} dB"
        status_line(f"{clock_time(seconds)[:-2]} [{bar:30}] {level:8} Ctrl+C stops.")
        pulses = self.detector.feed(samples / np.float32(32768))
        for record in self.decoder.feed(pulses, last=not len(pulses)):
            self._name(record)


def _capture(path: Path, options: Options) -> list[str]:
    """Record, and return what went wrong. The file is a whole WAV after every buffer, so even a kill loses nothing."""
    rate, faults = options.rate, []
    with (
        open_capture(device=options.device, rate=rate) as line,
        storage_errors(path, "write"),
        path.open("xb") as stream,
        wave.open(stream, "wb") as file,
    ):
        file.setparams((line.channels, 2, rate, 0, "NONE", ""))
        monitor, width = _Monitor(rate, line.channels), 2 * line.channels
        longest = min(LONGEST_TAPE * rate, _LARGEST_WAV // width)
        total = min(options.seconds * rate, longest) if options.seconds else longest

        def keep(samples: bytes) -> bytes:
            file.writeframes(kept := samples[: (total - file.tell()) * width])
            while line.gaps and line.gaps[0] * rate < file.tell():
                faults.append(f"at {clock_time(line.gaps.pop(0))}, the sound card lost part of the signal")
                status_line(f"GAP {faults[-1]}.", lasting=True)
            return kept

        try:
            while file.tell() < total:
                monitor.hear(keep(line.read()))
        except KeyboardInterrupt:
            keep(line.backlog())
        except Ended:
            complain(f"the recording so far is kept as {path}")
            raise
        except DeviceError as error:
            faults.append(str(error))
        if file.tell() == longest != (options.seconds or 0) * rate:
            faults.append(f"recording stopped at {clock_time(longest / rate)}, which is the limit")
    return faults


def _as_flac(source: Path, target: str, overwrite: bool) -> None:
    """Write a WAV as FLAC. Both are opened by path, since through a stream libsndfile would swallow a Ctrl+C."""
    import soundfile

    draft = source.with_name(f".{source.stem}.{os.getpid()}.part")
    try:
        with (
            soundfile.SoundFile(source) as wav,
            soundfile.SoundFile(draft, "x", wav.samplerate, wav.channels, "PCM_16", format="FLAC") as flac,
        ):
            for frames in wav.blocks(_FLAC_FRAMES, dtype="int16"):
                flac.write(frames)
        move_file(draft, target, overwrite)
    except soundfile.SoundFileError as error:
        raise StorageError(f"{target}: cannot write: {str(error).rpartition(': ')[2]}") from error
    finally:
        draft.unlink(missing_ok=True)


def record(options: Options) -> int:
    format, target = format_of(options.output), Path(options.output)
    Audio(rate=options.rate)
    check_labels(options, format)
    refuse_existing(target, options.force)
    raw = next(path for n in count(1) if not (path := target.with_name(f"{target.stem}-recording-{n}.wav")).exists())
    faults = _capture(raw, options)
    status_line("Recording has stopped.", lasting=True)
    try:
        if format == "wav":
            move_file(raw, target, options.force)
            return fail(options.output, *faults)
        if format == "flac":
            _as_flac(raw, options.output, options.force)
        else:
            with progress_bar("Reading the recording") as progress:
                image = loaders.read(raw, progress=progress)
            faults += image.faults
            report(options.output, (), image.warnings)
            loaders.write(image, target, overwrite=options.force, **labels_of(options), **loss_policy(options))
    except LoaderError as error:
        faults.append(with_remedies(str(error), error.remedies, options))
    if faults:
        status = fail(options.output, *faults)
        complain(f"the recording itself is kept as {raw}")
        return status
    raw.unlink()
    return 0
