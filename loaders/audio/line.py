"""The sound card, through PyAudio: the line to a real machine or deck."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from loaders.audio.hush import hushed
from loaders.errors import DeviceError


class Card(NamedTuple):
    number: int
    name: str
    inputs: int
    outputs: int


def install_command() -> str:
    """Where PyAudio has no wheel, it is compiled against PortAudio."""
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
    with hushed():
        system = pyaudio.PyAudio()
    try:
        yield system
    finally:
        with hushed():
            system.terminate()


def _cards(system: Any) -> list[Card]:
    infos = map(system.get_device_info_by_index, range(system.get_device_count()))
    return [Card(info["index"], info["name"], info["maxInputChannels"], info["maxOutputChannels"]) for info in infos]


def cards() -> list[Card]:
    with _portaudio() as system:
        return _cards(system)


class Line:
    """An open stream of mono samples, as a WAV file holds them."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with hushed():
                yield
        except OSError as error:
            raise DeviceError(f"the sound card stopped working: {error.strerror or error}") from error

    def write(self, samples: bytes) -> None:
        with self._guarded():
            self._stream.write(samples)

    def read(self, frames: int) -> bytes:
        with self._guarded():
            return bytes(self._stream.read(frames, exception_on_overflow=False))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """What was written is played out first."""
        with self._guarded():
            self._stream.stop_stream()
        yield
        with self._guarded():
            self._stream.start_stream()


@contextmanager
def open_line(device: str | None, rate: int, bits: int, *, recording: bool) -> Iterator[Line]:
    """`device` is a card's number or part of its name; None is the system's choice."""
    verb = "record" if recording else "play"
    with _portaudio() as system:
        able = [card for card in _cards(system) if (card.inputs if recording else card.outputs)]
        named = [
            card
            for card in able
            if device is None
            or (device == str(card.number) if device.isdigit() else device.lower() in card.name.lower())
        ]
        if not named:
            raise DeviceError(f"there is no sound card {f'{device!r} ' * bool(device)}to {verb} with")
        side = "input" if recording else "output"
        options = {side: True, f"{side}_device_index": None if device is None else named[0].number}
        try:
            with hushed():
                stream = system.open(rate=rate, channels=1, format=system.get_format_from_width(bits // 8), **options)
        except (OSError, ValueError) as error:
            raise DeviceError(f"the sound card cannot {verb} at {rate} Hz: {error.args[-1]}") from error
        try:
            yield Line(stream)
        finally:
            with suppress(OSError), hushed():
                stream.stop_stream()
                stream.close()
