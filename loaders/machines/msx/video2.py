"""The bitmaps of the MSX2's V9938: SCREEN 5 to 8, as BSAVE ,S and the paint programs store them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from loaders.common.file import File, FileType, Machine
from loaders.common.picture import Picture
from loaders.errors import LossError, OptionError
from loaders.machines.msx.palette import AT_SWITCH_ON, PALETTE_BYTES, colour, colours, is_palette
from loaders.machines.screen import Screen

if TYPE_CHECKING:
    from numpy.typing import NDArray


class _Mode(NamedTuple):
    line_bytes: int
    bits: int
    """For each pixel."""
    palette_at: int
    """Where BASIC keeps a copy of the palette, for COLOR=RESTORE."""


_MODES = {5: _Mode(128, 4, 0x7680), 6: _Mode(128, 2, 0x7680), 7: _Mode(256, 4, 0xFA80), 8: _Mode(256, 8, 0xFA80)}
_FEWER_LINES, _LINES = 192, 212
_SUFFIX = re.compile(r"\.(?:SC|GE|SR)([5-8ACS])$", re.IGNORECASE)
"""A, C and S are the MSX2+'s YJK modes, which have SCREEN 8's size and are not shown."""
_BLUES = (0, 2, 4, 7)
_LEAST_OVERLAP = 0.85
"""How much the counts of the values in bytes' two halves must have in common, for them to be taken as two pixels."""


class Msx2Screen(Screen):
    """One page of video memory. `PALETTE` is SCREEN 8's; the other modes have theirs in that memory."""

    SIZE, ADDRESS, MACHINE = 0x10000, 0, Machine.MSX
    PALETTE = tuple(colour(byte >> 2 & 7, byte >> 5, _BLUES[byte & 3]) for byte in range(256))
    mode = 8
    lines = _LINES

    @classmethod
    def from_file(cls, file: File) -> Self | None:
        """The mode is that of the name's extension, or else what the size and the content suggest."""
        size, named = len(file.data), _SUFFIX.search(file.name)
        if file.type is not FileType.CODE or file.load != 0 or size > cls.SIZE or (named and named[1].isalpha()):
            return None
        screen = cls(file.data)
        screen.mode = int(named[1]) if named else 5 if size <= cls.SIZE // 2 else screen._likelier_wide_mode()
        screen.lines = min(size // _MODES[screen.mode].line_bytes, _LINES)
        return screen if screen.lines >= (1 if named else _FEWER_LINES) else None

    def _likelier_wide_mode(self) -> int:
        if self._stored_palette(7) not in (None, AT_SWITCH_ON):
            return 7
        raw = np.frombuffer(self.memory, np.uint8)[: _FEWER_LINES * 256]
        raw = raw[(raw != 0) & (raw != 0xFF)]  # Black and white have equal halves in both.
        if not len(raw):
            return 8
        # In SCREEN 7 both halves of a byte are pixels, so they take the same values about as often.
        high, low = (np.bincount(half, minlength=16) / len(raw) for half in (raw >> 4, raw & 15))
        return 7 if np.minimum(high, low).sum() > _LEAST_OVERLAP else 8

    def _stored_palette(self, mode: int) -> bytes | None:
        table = bytes(self.memory[_MODES[mode].palette_at :][:PALETTE_BYTES])
        return table if is_palette(table) else None

    @property
    def has_palette(self) -> bool:
        """Whether it holds a palette for its mode. Without one it is shown in the colours at switch-on."""
        return self.mode != 8 and self._stored_palette(self.mode) is not None

    @classmethod
    def from_pixels(cls, pixels: "NDArray[np.uint8]") -> Self:
        """In SCREEN 8."""
        cls._check_pixels(pixels, (_FEWER_LINES, 256), (_LINES, 256))
        screen = cls(pixels.tobytes())
        screen.lines = len(pixels)
        return screen

    def to_file(self, name: str, *, on_disk: bool = False) -> File:
        if not on_disk:
            raise LossError(f"{name}: an MSX loads video memory only from a disk")
        mode = _MODES[self.mode]
        size = mode.palette_at + PALETTE_BYTES if self.has_palette else self.lines * mode.line_bytes
        return File(f"{name}.SC{self.mode}", bytes(self.memory[:size]), load=0, exec=0, machine=self.MACHINE)

    def adjust(self, mode: int | None, inks: Sequence[int] | None) -> None:
        if inks or mode not in (None, *_MODES):
            raise OptionError("an MSX2 picture is in mode 5, 6, 7 or 8, and takes no inks")
        self.mode = self.mode if mode is None else mode

    def picture(self) -> Picture:
        """256 or 512 pixels by up to 212."""
        line_bytes, bits, _ = _MODES[self.mode]
        rows = np.frombuffer(self.memory, np.uint8)[: self.lines * line_bytes].reshape(self.lines, line_bytes, 1)
        pixels = (rows >> np.arange(8 - bits, -1, -bits) & (1 << bits) - 1).astype(np.uint8)
        table = self._stored_palette(self.mode) or AT_SWITCH_ON
        return Picture(pixels.reshape(self.lines, -1), self.PALETTE if self.mode == 8 else colours(table))


def with_palette(file: File, others: Iterable[File]) -> File:
    """An MSX2 picture with the palette from the file beside it, such as TITLE.PL5 for TITLE.SR5; or else as it is."""
    screen = Msx2Screen.from_file(file)
    if screen is None or screen.has_palette or screen.mode == 8:
        return file
    stem, at = file.name.upper().rpartition(".")[0], _MODES[screen.mode].palette_at
    for other in others:
        table = other.data[:PALETTE_BYTES]
        if other.name.upper() in (f"{stem}.PL{screen.mode}", f"{stem}.PAL") and is_palette(table):
            screen.memory[at : at + PALETTE_BYTES] = table
            return replace(file, data=bytes(screen.memory[: at + PALETTE_BYTES]), stored=None)
    return file
