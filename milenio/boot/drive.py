"""The disk drive: it takes its time, and makes its noise."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from loaders import Disk, File
from milenio.machines.sound import RATE
from milenio.script import TICKS_A_SECOND

SECTOR_TICKS, SPIN_UP_TICKS = 6, 50
"""A disk turns five times a second, and these machines read not quite two sectors a turn."""
_SECTOR, _TRACK_SECTORS = 512, 9
_DIRECTORY_SECTORS = 3
"""About what is read to find a file."""


@cache
def noise(step: bool) -> NDArray[np.int16]:
    """Return one track's worth of the motor's whirr, after the knock of the head if it steps."""
    time = np.arange(_TRACK_SECTORS * SECTOR_TICKS * RATE // TICKS_A_SECOND) / RATE
    rub = np.convolve(np.random.default_rng(1987).normal(size=len(time)), np.ones(24) / 24, "same")
    whirr = rub * (1 + 0.5 * np.sin(2 * np.pi * 5 * time)) + 0.06 * np.sin(2 * np.pi * 100 * time)
    knocks = sum(np.sin(2 * np.pi * 330 * time) * np.exp(-90 * abs(time - at)) * (time >= at) for at in (0, 0.03))
    return np.array(3000 * whirr + 9000 * knocks * step, np.int16)


class Drive:
    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.busy = 0
        """Ticks until the light goes off."""
        self.track = 0
        self.steps = 0
        """Goes up with each track, for the sound to follow."""

    def tick(self) -> None:
        self.busy = max(self.busy - 1, 0)

    def press(self, key: str) -> bool:
        return False

    def find(self, name: str) -> File | None:
        return next((file for file in self.disk.files if file.name.upper() == name), None)

    def ticks_to_read(self, file: File | None) -> list[int]:
        """Return the ticks to wait for the directory, and then for each track of a file."""
        sectors = -(-len(file.stored or b"") // _SECTOR) if file else 0
        tracks = [min(sectors - done, _TRACK_SECTORS) * SECTOR_TICKS for done in range(0, sectors, _TRACK_SECTORS)]
        return [_DIRECTORY_SECTORS * SECTOR_TICKS + SPIN_UP_TICKS * (not self.busy), *tracks]

    def work(self, track: int, ticks: int) -> None:
        self.track, self.busy = track, ticks + SECTOR_TICKS
        self.steps += 1
