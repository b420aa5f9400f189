"""PyAudio's callback streams on one card that is a pair of files, for systems with no ALSA.

Like ALSA under PortAudio, it drops the buffers that it still holds when a stream ends.
"""

from collections import deque
from itertools import count
from pathlib import Path
from threading import Thread

CARD = {"index": 0, "name": "default", "maxInputChannels": 2, "maxOutputChannels": 2}
LATE_BUFFER = LAST_BUFFER = None
"""The buffer that comes after a gap, and the one at which the card is unplugged."""
_HELD = 3


class Stream(Thread):
    def __init__(self, rate, format, channels, frames_per_buffer, stream_callback, input=False, **_):
        super().__init__(daemon=True)
        self.rate, self.frames, self.callback, self.input = rate, frames_per_buffer, stream_callback, input
        self.size = frames_per_buffer * format * channels
        self.start_stream, self.is_active, self.stop_stream = self.start, self.is_alive, self.join

    def run(self):
        held = deque()
        with Path("heard").open("rb") if self.input else Path("played").open("wb", buffering=0) as file:
            for number in count() if LAST_BUFFER is None else range(LAST_BUFFER):
                heard = file.read(self.size).ljust(self.size, b"\0") if self.input else None
                status = (2 if self.input else 4) * (number == LATE_BUFFER)
                samples, result = self.callback(heard, self.frames, {}, status)
                held.append(samples)
                if not self.input and len(held) > _HELD:
                    file.write(held.popleft())
                if result:
                    return

    def get_output_latency(self):
        return _HELD * self.frames / self.rate

    def close(self):
        pass


class PyAudio:
    def get_device_count(self):
        return 1

    def get_device_info_by_index(self, index=0):
        return CARD

    get_default_input_device_info = get_default_output_device_info = get_device_info_by_index

    def get_format_from_width(self, width):
        return width

    def open(self, **options):
        return Stream(**options)

    def terminate(self):
        pass
