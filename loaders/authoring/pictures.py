"""Any picture as a machine's screen."""

import io
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.ExifTags
import PIL.Image

from loaders import limits
from loaders.authoring.dithering import Numbers, best_inks, in_cells, in_inks
from loaders.common.file import Machine, required_machine
from loaders.common.picture import Colour
from loaders.errors import FormatError, LossError, OptionError
from loaders.files import file_in, host_bytes
from loaders.host.storage import PathLike
from loaders.machines.cpc.video import CpcScreen
from loaders.machines.screen import Screen
from loaders.machines.table import FIRMWARE
from loaders.messages import Place, Tell, change, ignore
from loaders.pictures.screens import find_screen, screen_in

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM", "PCX", "TGA")
"""Pillow reads more, but some of those by running another program."""
Say = Callable[[str], None]
_FITS = {"whole": ", with black bars", "fill": " and cropped", "stretch": " and stretched"}
"""Each way to fit a picture of another shape has the words that tell of it."""
_SIZE = (256, 192)
"""The width and height in pixels of a Spectrum's or an MSX's screen."""
_CPC_SIZES = ((160, 200), (320, 200), (640, 200))
"""The width and height in pixels of a CPC's screen, in each of its modes."""
_CPC_SHAPE = (320, 200)
"""The proportions of a CPC's screen in any mode, as a size in square pixels."""
_NEAR = 40
"""The most by which red, green or blue, of 255, differs between two emulators' ideas of one colour."""
_CELLS = {
    Machine.SPECTRUM: (8, [*combinations(range(8), 2), *combinations(range(8, 16), 2)]),
    Machine.MSX: (1, list(combinations(range(1, 16), 2))),
}
"""For each machine, these are the lines in a cell and the pairs of colours that one may have."""
_TURNS = {
    2: PIL.Image.Transpose.FLIP_LEFT_RIGHT,
    3: PIL.Image.Transpose.ROTATE_180,
    4: PIL.Image.Transpose.FLIP_TOP_BOTTOM,
    5: PIL.Image.Transpose.TRANSPOSE,
    6: PIL.Image.Transpose.ROTATE_270,
    7: PIL.Image.Transpose.TRANSVERSE,
    8: PIL.Image.Transpose.ROTATE_90,
}
"""For each of EXIF's orientations, this sets a picture upright."""
_BLACK, _WHITE = 0, 26


def _upright(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Return a photograph turned as its camera says. Pillow's own function fails on odd values of other tags."""
    turn = _TURNS.get(picture.getexif().get(PIL.ExifTags.Base.Orientation, 0))
    return picture if turn is None else picture.transpose(turn)


def _opened(path: PathLike, machine: Machine, tell: Say) -> PIL.Image.Image | Screen:
    file = file_in(Path(path).name, stored := host_bytes(path), None)
    too_large = limits.PICTURE_PIXELS.error(Place(str(path)))
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = PIL.Image.open(io.BytesIO(stored), formats=_FORMATS)
            if picture.width * picture.height > limits.PICTURE_PIXELS:
                raise too_large
            if getattr(picture, "is_animated", False):
                tell("only its first frame was taken")
            picture.load()
            return _upright(picture)
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        is_unknown = isinstance(error, PIL.UnidentifiedImageError)
        for owner in (file.machine,) if file.machine else (machine, None):
            if is_unknown and (found := find_screen([file], owner)) and (screen := screen_in(found)):
                return screen
        cause = f"it is no machine's screen, and not {', '.join(_FORMATS)}" if is_unknown else f"it is damaged: {error}"
        raise FormatError(f"cannot be read as a picture: {cause}", place=Place(str(path))) from None


def _opaque(picture: PIL.Image.Image, tell: Say) -> PIL.Image.Image:
    """Return the picture in RGB, over black."""
    if picture.mode.startswith("I"):  # Pillow would clip 16 bits of grey, not scale them.
        picture = PIL.Image.fromarray((np.asarray(picture).clip(0, 0xFFFF) >> 8).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    picture = picture if picture.mode == "RGBA" else picture.convert("RGBA")
    if picture.getchannel("A").getextrema() != (255, 255):
        tell("what was transparent is black")
    opaque = PIL.Image.new("RGB", picture.size)
    opaque.paste(picture, mask=picture)
    return opaque


def _is_enlarged(picture: PIL.Image.Image, small: PIL.Image.Image) -> bool:
    """Return whether a picture is just a small one with larger pixels. It is compared a row of those at a time."""
    width, tall = picture.width, picture.height // small.height
    return all(
        small.crop((0, row, small.width, row + 1)).resize((width, tall), PIL.Image.Resampling.NEAREST).tobytes()
        == picture.crop((0, row * tall, width, (row + 1) * tall)).tobytes()
        for row in range(small.height)
    )


def _as_drawn(
    picture: PIL.Image.Image, size: tuple[int, int], palette: Sequence[Colour]
) -> tuple[Numbers, bool] | None:
    """Return the palette numbers of a picture drawn at this size or a multiple, and whether they are exact."""
    if picture.width % size[0] or picture.height % size[1] or not (counted := picture.getcolors(len(palette))):
        return None
    small = picture.resize(size, PIL.Image.Resampling.NEAREST)
    if not _is_enlarged(picture, small):
        return None
    used = np.array([colour for _, colour in counted])
    distances = np.abs(used[:, None] - np.array(palette)).max(-1)
    numbers = distances.argmin(1)
    if distances.min(1).max() > _NEAR or len(set(numbers.tolist())) < len(used):
        return None
    which = (np.asarray(small)[:, :, None] == used).all(-1).argmax(-1)
    return numbers[which].astype(np.uint8), not distances.min(1).any()


def _scaled(picture: PIL.Image.Image, size: tuple[int, int], shape: tuple[int, int], fit: str) -> PIL.Image.Image:
    """Return the picture at `size`, for a screen whose proportions are those of `shape`."""
    if picture.size == size:
        return picture
    width, height = picture.size
    scales = shape[0] / width, shape[1] / height
    across, down = (1.0, 1.0) if fit == "stretch" else (min(scales) / each for each in scales)
    if fit == "fill":
        left, top = width * (1 - down) / 2, height * (1 - across) / 2
        return picture.resize(size, PIL.Image.Resampling.LANCZOS, (left, top, width - left, height - top))
    inner = max(round(size[0] * across), 1), max(round(size[1] * down), 1)
    result = PIL.Image.new("RGB", size)
    result.paste(
        picture.resize(inner, PIL.Image.Resampling.LANCZOS), ((size[0] - inner[0]) // 2, (size[1] - inner[1]) // 2)
    )
    return result


def _cpc_screen(pixels: Numbers, inks: Sequence[int] | None) -> CpcScreen:
    """Return a CPC's screen. Unless inks are given, pen 0 is the darkest and 1 the lightest, so text can be read."""
    used = np.unique(pixels).tolist()  # The CPC numbers its colours by brightness.
    if inks is None:
        inks = [used[0], used[-1], *used[1:-1]] if used[1:] else [used[0], _BLACK if used[0] > _WHITE // 2 else _WHITE]
    if not set(used) <= set(inks):
        raise LossError("the picture has other colours than those inks")
    pens = np.array([list(inks).index(ink) if ink in inks else 0 for ink in range(len(CpcScreen.PALETTE))], np.uint8)
    return CpcScreen.from_pens(pens[pixels], inks)


class _Target(NamedTuple):
    """The screen that is asked for."""

    machine: Machine
    mode: int | None
    inks: Sequence[int] | None

    @property
    def kind(self) -> type[Screen]:
        return FIRMWARE[self.machine].screen

    @property
    def modes(self) -> list[int]:
        """The CPC's modes that have room for the inks, with the most colourful first."""
        return [n for n, pens in enumerate(CpcScreen.PENS) if self.mode in (None, n) and len(self.inks or ()) <= pens]

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """The sizes in pixels that the screen may have, with the one for a photograph first."""
        return [_CPC_SIZES[mode] for mode in self.modes] if self.machine is Machine.CPC else [_SIZE]

    def check(self) -> None:
        """Raise `OptionError` if the machine has no such screen."""
        if self.machine is not Machine.CPC and (self.mode is not None or self.inks):
            raise OptionError(f"a mode and inks are for the CPC's pictures, not the {self.machine.full_name}'s")
        CpcScreen().adjust(self.mode, self.inks)
        if not self.modes:
            raise OptionError(f"mode {self.mode} has {CpcScreen.PENS[self.mode or 0]} inks, not {len(self.inks or ())}")

    def screen(self, pixels: Numbers) -> Screen:
        """Return the screen with these palette numbers. Raises `LossError` if it cannot show them."""
        return _cpc_screen(pixels, self.inks) if self.machine is Machine.CPC else self.kind.from_pixels(pixels)


def _with_settings(screen: CpcScreen, target: _Target, tell: Say) -> CpcScreen:
    """Return a CPC's own screen with the mode and the inks that are asked for."""
    if screen.inks is CpcScreen.inks and not target.inks:
        guess = f", and seems to be in mode {screen.mode}" if target.mode is None else ""
        tell(f"it does not say its inks, so it gets those at switch-on{guess}")
    if target.mode is not None or target.inks:
        screen.adjust(target.mode, target.inks)
        screen.inks = [*screen.inks, *CpcScreen.inks[len(screen.inks) :]]
        screen.store_settings()
    return screen


def _with_square_pixels(screen: Screen) -> PIL.Image.Image:
    """Return another machine's screen as a picture of the shape that it has on a monitor."""
    picture = screen.picture().to_pillow()
    if picture.size not in _CPC_SIZES and picture.width != 2 * _SIZE[0]:
        return picture
    square = (picture.width, picture.height * 2) if picture.width > _CPC_SHAPE[0] else _CPC_SHAPE
    return picture.resize(square, PIL.Image.Resampling.NEAREST)


def _pixel_for_pixel(picture: PIL.Image.Image, target: _Target, tell: Say) -> Screen | None:
    """Return the screen for a picture that was drawn for it, or None for any other."""
    shapes = _CPC_SIZES if target.machine is Machine.CPC else [_SIZE]
    if any(picture.width * height == picture.height * width for width, height in shapes):
        for size in sorted(target.sizes, key=picture.size.__ne__):
            if drawn := _as_drawn(picture, size, target.kind.PALETTE):
                with suppress(LossError):
                    screen, is_exact = target.screen(drawn[0]), drawn[1]
                    if not is_exact:
                        tell("each of its colours became the machine's nearest")
                    return screen
    return None


def _approximated(picture: PIL.Image.Image, target: _Target, dither: bool, fit: str, tell: Say) -> Screen:
    """Return the screen that comes nearest to any picture, scaled and with fewer colours."""
    size, palette, is_cpc = target.sizes[0], target.kind.PALETTE, target.machine is Machine.CPC
    if picture.size != size:
        shape = _CPC_SHAPE if is_cpc else _SIZE
        how = _FITS[fit] if abs(picture.width * shape[1] / picture.height - shape[0]) >= 1 else ""
        tell(f"scaled from {picture.width}×{picture.height} to {size[0]}×{size[1]}{how}")
        picture = _scaled(picture, size, shape, fit)
    if is_cpc:
        inks = target.inks or best_inks(picture, palette, CpcScreen.PENS[target.modes[0]], dither)
        pixels = np.array(inks, np.uint8)[in_inks(picture, [palette[ink] for ink in inks], dither)]
        limit = f"{len(np.unique(pixels))} inks in mode {target.modes[0]}"
    else:
        lines, pairs = _CELLS[target.machine]
        pixels, limit = in_cells(picture, palette, pairs, lines, dither), f"two colours in each 8×{lines} pixels"
    tell(f"{'dithered' if dither else 'reduced'} to {limit}")
    return target.screen(pixels)


def to_screen(
    picture: "PathLike | PIL.Image.Image",
    machine: Machine | str,
    *,
    dither: bool = True,
    fit: str = "whole",
    mode: int | None = None,
    inks: Sequence[int] | None = None,
    tell: Tell | None = None,
) -> Screen:
    """Return the machine's nearest screen to a picture, or to any machine's screen file. One that it can show is exact.

    `fit` is for a picture of another shape: "whole" adds black bars, "fill" crops, and "stretch" distorts. `mode` and
    `inks` are the CPC's. `tell` is called with a few words on each thing that was changed.
    """

    def say(words: str) -> None:
        (tell or ignore)(change(words))

    if machine is None or fit not in _FITS:
        raise OptionError(f"a picture needs a machine, and a fit that is one of {', '.join(_FITS)}")
    (target := _Target(required_machine(machine), mode, inks or None)).check()
    source = picture if isinstance(picture, PIL.Image.Image) else _opened(picture, target.machine, say)
    if isinstance(source, target.kind):
        return _with_settings(source, target, say) if isinstance(source, CpcScreen) else source
    if isinstance(source, Screen):
        source = _with_square_pixels(source)
    if not source.width or not source.height:
        raise FormatError("the picture: it has no pixels")
    source = _opaque(source, say)
    return _pixel_for_pixel(source, target, say) or _approximated(source, target, dither, fit, say)
