"""The sound card, through PyAudio: the line to a real machine or deck."""

import locale
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, Full, Queue
from typing import Any, BinaryIO, NamedTuple

from loaders.errors import DeviceError
from loaders.host.stderr import muted_stderr

_BUFFER_SECONDS = 0.25
"""PyAudio always asks for a card's lowest latency, and a large buffer is the one way to get more."""
_BACKLOG_SECONDS = 120
"""Of a recording that may wait in memory for the disk."""
_POLL_SECONDS, _DEAD_AFTER_POLLS = 0.05, 80
"""Four seconds with no buffer, which is well over any card's latency, mean that the card is gone."""
_CONTINUE, _COMPLETE = 0, 1
_INPUT_UNDERFLOW, _INPUT_OVERFLOW, _OUTPUT_UNDERFLOW = 1, 2, 4
"""PortAudio's callback results, and its status flags."""


class SoundCard(NamedTuple):
    """A card, with how many channels it records and plays."""

    number: int
    name: str
    inputs: int
    outputs: int


def install_command() -> str:
    """Return where PyAudio has no wheel, it is compiled against PortAudio."""
    first = {
        "linux": "sudo apt-get install gcc portaudio19-dev python3-dev && ",
        "darwin": "brew install portaudio && ",
    }
    python = f'"{sys.executable}"' if sys.platform == "win32" else shlex.quote(sys.executable)
    return f"{first.get(sys.platform, '')}{python} -m pip install pyaudio"


@contextmanager
def _portaudio() -> Iterator[Any]:
    try:
        import pyaudio
    except ImportError as error:
        raise DeviceError(f"the sound card needs PyAudio. To install it: {install_command()}") from error
    with muted_stderr():
        system = pyaudio.PyAudio()
    try:
        yield system
    finally:
        with muted_stderr():
            system.terminate()


def _name(given: str | bytes) -> str:
    """Return a card's real name. PortAudio's is UTF-8, and PyAudio reads it in the system's code page if it can."""
    if isinstance(given, bytes):
        return given.decode(errors="replace")
    try:
        return given.encode(locale.getpreferredencoding(False)).decode()
    except UnicodeError:
        return given


def _cards(system: Any) -> list[SoundCard]:
    infos = map(system.get_device_info_by_index, range(system.get_device_count()))
    return [
        SoundCard(info["index"], _name(info["name"]), info["maxInputChannels"], info["maxOutputChannels"])
        for info in infos
    ]


def sound_cards() -> list[SoundCard]:
    """Return those of this computer. Raises `DeviceError`, with the command that installs it, if PyAudio is missing."""
    with _portaudio() as system:
        return _cards(system)


class _Stream:
    """PortAudio calls `_serve` from a thread of its own, so a slow terminal or disk does not hold the card up.

    That is also the only way to learn of a gap and go on: PyAudio's blocking calls close the stream to report one.
    """

    def __init__(self, rate: int) -> None:
        self.rate, self.frames = rate, 0
        self.gaps: list[float] = []
        """The seconds at which the card ran out of samples, or of room for them, to within its latency."""
        self._stream: Any = None
        self._closing = False
        self._idle_polls, self._frames_seen = 0, 0

    @property
    def seconds(self) -> float:
        """How much has been handed to the card, or taken from it."""
        return self.frames / self.rate

    def _serve(self, recorded: bytes, frames: int, _: object, status: int) -> tuple[bytes | None, int]:
        raise NotImplementedError

    def _check_alive(self) -> None:
        """Counts polls and not seconds, which also pass while the computer is asleep."""
        self._idle_polls = self._idle_polls + 1 if self.frames == self._frames_seen else 0
        self._frames_seen = self.frames
        if self._idle_polls > _DEAD_AFTER_POLLS:
            raise DeviceError(f"the sound card stopped working after {self.seconds:.1f} s")

    @contextmanager
    def _opened(self, system: Any, bits: int, **options: object) -> Iterator[None]:
        try:
            with muted_stderr():
                self._stream = system.open(
                    rate=self.rate,
                    format=system.get_format_from_width(bits // 8),
                    frames_per_buffer=round(self.rate * _BUFFER_SECONDS),
                    stream_callback=self._serve,
                    start=False,
                    **options,
                )
                self._stream.start_stream()
        except (OSError, ValueError) as error:
            verb = "record" if options.get("input") else "play"
            raise DeviceError(f"the sound card cannot {verb} at {self.rate} Hz: {error.args[-1]}") from error
        try:
            yield
        finally:
            self._closing = True
            with suppress(OSError), muted_stderr():
                self._stream.stop_stream()
                self._stream.close()


class Playback(_Stream):
    """Samples on their way to the card."""

    def __init__(self, source: BinaryIO, rate: int, bits: int, channels: int) -> None:
        super().__init__(rate)
        self._source, self._width = source, bits // 8 * channels
        self._silence = b"\x80" if bits == 8 else b"\0"
        self._stopping, self._silent_frames = False, 0
        self._failure: Exception | None = None

    def stop(self) -> None:
        """Take no more from the source. What the card already has is played out."""
        self._stopping = True

    def _serve(self, recorded: bytes, frames: int, _: object, status: int) -> tuple[bytes | None, int]:
        if status & _OUTPUT_UNDERFLOW and self.frames and not self._silent_frames:
            self.gaps.append(self.seconds)
        try:
            samples = b"" if self._stopping else self._source.read(frames * self._width)
        except Exception as error:  # PyAudio would print it.
            samples, self._failure, self._stopping = b"", error, True
        self.frames += len(samples) // self._width
        self._silent_frames += frames * (not samples)
        # PortAudio drops what an ALSA card still holds when a stream ends, so that must be silence.
        run_out = max(self._stream.get_output_latency(), 0) + _BUFFER_SECONDS
        done = self._closing or self._silent_frames > run_out * self.rate
        return samples.ljust(frames * self._width, self._silence), _COMPLETE if done else _CONTINUE

    def wait(self) -> bool:
        """Wait a moment. False once all has been played. Raises `DeviceError` if the card has stopped."""
        time.sleep(_POLL_SECONDS)
        if self._failure:
            raise self._failure
        if self._silent_frames and not self._stream.is_active():
            return False
        self._check_alive()
        return True


class Capture(_Stream):
    """16-bit samples on their way from the card, with the channels interleaved."""

    def __init__(self, rate: int, channels: int) -> None:
        super().__init__(rate)
        self.channels = channels
        self._waiting: Queue[bytes] = Queue(round(_BACKLOG_SECONDS / _BUFFER_SECONDS))

    def _serve(self, recorded: bytes, frames: int, _: object, status: int) -> tuple[bytes | None, int]:
        if status & (_INPUT_OVERFLOW | _INPUT_UNDERFLOW) and self.frames:
            self.gaps.append(self.seconds)
        while not self._closing:
            with suppress(Full):
                self._waiting.put(recorded, timeout=_POLL_SECONDS)
                self.frames += frames
                return None, _CONTINUE
        return None, _COMPLETE

    def read(self) -> bytes:
        """Return the next buffer, once it has come. Raises `DeviceError` if the card has stopped."""
        while True:
            with suppress(Empty):
                return self._waiting.get(timeout=_POLL_SECONDS)
            self._check_alive()

    def backlog(self) -> bytes:
        """Return all that has come and has not been read."""
        return b"".join(self._waiting.get() for _ in range(self._waiting.qsize()))


def _chosen(system: Any, device: str | None, *, recording: bool) -> SoundCard:
    """Return the card to use. `device` is a card's number or part of its name; None is the system's choice."""
    able = [card for card in _cards(system) if (card.inputs if recording else card.outputs)]
    wanted = device
    if wanted is None:
        with suppress(OSError):
            info = system.get_default_input_device_info() if recording else system.get_default_output_device_info()
            wanted = str(info["index"])
    for card in able:
        if wanted is None or (wanted == str(card.number) if wanted.isdigit() else wanted.lower() in card.name.lower()):
            return card
    verb = "record" if recording else "play"
    raise DeviceError(f"there is no sound card {f'{device!r} ' * bool(device)}to {verb} with")


@contextmanager
def open_playback(
    source: BinaryIO, *, device: str | None = None, rate: int = 44_100, bits: int = 16, channels: int = 1
) -> Iterator[Playback]:
    """Start to play samples, which are read from `source` as the card needs them."""
    with _portaudio() as system:
        card, playback = _chosen(system, device, recording=False), Playback(source, rate, bits, channels)
        with playback._opened(system, bits, channels=channels, output=True, output_device_index=card.number):
            yield playback


@contextmanager
def open_capture(*, device: str | None = None, rate: int = 44_100) -> Iterator[Capture]:
    """Start to record, on two channels where the card has them: a worn tape is often clearer on one."""
    with _portaudio() as system:
        card = _chosen(system, device, recording=True)
        capture = Capture(rate, min(card.inputs, 2))
        with capture._opened(system, 16, channels=capture.channels, input=True, input_device_index=card.number):
            yield capture
