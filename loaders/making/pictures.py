"""Any picture as a machine's screen."""

import io
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np
import PIL.ExifTags
import PIL.Image

from loaders import limits
from loaders.common.file import Machine, machine_named
from loaders.common.picture import Colour
from loaders.common.report import naming
from loaders.contents import find_screen, read_file, screen_in
from loaders.errors import FormatError, LimitError, LossError, OptionError
from loaders.host.storage import PathLike
from loaders.machines.cpc.video import CpcScreen
from loaders.machines.screen import Screen
from loaders.machines.table import FIRMWARE
from loaders.making.dithering import Numbers, best_inks, in_cells, in_inks

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM", "PCX", "TGA")
"""Pillow reads more, but some of those by running another program."""
_FITS = ("whole", "fill", "stretch")
_SIZE, _CPC_SIZES, _CPC_SHAPE = (256, 192), ((160, 200), (320, 200), (640, 200)), (320, 200)
_NEAR = 40
"""The most by which red, green or blue, of 255, differs between two emulators' ideas of one colour."""
_CELLS = {
    Machine.SPECTRUM: (8, [*combinations(range(8), 2), *combinations(range(8, 16), 2)]),
    Machine.MSX: (1, list(combinations(range(1, 16), 2))),
}
"""The lines in a cell, and the pairs of colours that one may have."""
_TURNS = {
    2: PIL.Image.Transpose.FLIP_LEFT_RIGHT,
    3: PIL.Image.Transpose.ROTATE_180,
    4: PIL.Image.Transpose.FLIP_TOP_BOTTOM,
    5: PIL.Image.Transpose.TRANSPOSE,
    6: PIL.Image.Transpose.ROTATE_270,
    7: PIL.Image.Transpose.TRANSVERSE,
    8: PIL.Image.Transpose.ROTATE_90,
}
"""What sets a picture upright, for each of EXIF's orientations."""
_BLACK, _WHITE = 0, 26


def _upright(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Return a photograph turned as its camera says. Pillow's own function fails on odd values of other tags."""
    turn = _TURNS.get(picture.getexif().get(PIL.ExifTags.Base.Orientation, 0))
    return picture if turn is None else picture.transpose(turn)


def _opened(path: PathLike, machine: Machine, tell: Callable[[str], None]) -> PIL.Image.Image | Screen:
    file = read_file(path)
    too_large = LimitError(f"{path}: more than {limits.PICTURE_PIXELS:,} pixels, which is the limit")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = PIL.Image.open(io.BytesIO(file.stored or b""), formats=_FORMATS)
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
        raise FormatError(f"{path}: cannot be read as a picture: {cause}") from None


def _opaque(picture: PIL.Image.Image, tell: Callable[[str], None]) -> PIL.Image.Image:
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
    """The palette numbers of a picture drawn for this screen, at its size or a multiple, and whether they are exact."""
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
    """At `size`, for a screen whose proportions are those of `shape`."""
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
    """Unless the inks are given, the darkest is pen 0 and the lightest pen 1, so that BASIC's text can be read."""
    used = np.unique(pixels).tolist()  # The CPC numbers its colours by brightness.
    if inks is None:
        inks = [used[0], used[-1], *used[1:-1]] if used[1:] else [used[0], _BLACK if used[0] > _WHITE // 2 else _WHITE]
    if not set(used) <= set(inks):
        raise LossError("the picture has other colours than those inks")
    pens = np.array([list(inks).index(ink) if ink in inks else 0 for ink in range(len(CpcScreen.PALETTE))], np.uint8)
    return CpcScreen.from_pens(pens[pixels], inks)


def to_screen(
    picture: "PathLike | PIL.Image.Image",
    machine: Machine | str,
    *,
    dither: bool = True,
    fit: str = "whole",
    mode: int | None = None,
    inks: Sequence[int] | None = None,
    tell: Callable[[str], None] | None = None,
) -> Screen:
    """Return the machine's nearest screen to a picture, or to any machine's screen file. One that it can show is exact.

    `fit` is for a picture of another shape: "whole" adds black bars, "fill" crops, and "stretch" distorts. `mode` and
    `inks` are the CPC's. `tell` is called with a few words on each thing that was changed.
    """
    tell = tell or (lambda _: None)
    target = machine_named(machine)
    if target is None or fit not in _FITS:
        raise OptionError(f"a picture needs a machine, and a fit that is one of {', '.join(_FITS)}")
    is_cpc, kind = target is Machine.CPC, FIRMWARE[target].screen
    if not is_cpc and (mode is not None or inks):
        raise OptionError(f"a mode and inks are for the CPC's pictures, not the {target.full_name}'s")
    CpcScreen().adjust(mode, inks)
    inks = inks or None
    modes = [each for each, pens in enumerate(CpcScreen.PENS) if mode in (None, each) and len(inks or ()) <= pens]
    if not modes:
        raise OptionError(f"mode {mode} has {CpcScreen.PENS[mode or 0]} inks, not {len(inks or ())}")

    source = picture if isinstance(picture, PIL.Image.Image) else _opened(picture, target, tell)
    if isinstance(source, kind):
        if isinstance(source, CpcScreen):
            if source.inks is CpcScreen.inks and not inks:
                guess = f", and seems to be in mode {source.mode}" * (mode is None)
                tell(f"it does not say its inks, so it gets those at switch-on{guess}")
            if mode is not None or inks:
                source.adjust(mode, inks)
                source.inks = [*source.inks, *CpcScreen.inks[len(source.inks) :]]
                source.store_settings()
        return source
    if isinstance(source, Screen):
        source = source.picture().to_pillow()
        if source.size in _CPC_SIZES or source.width == 2 * _SIZE[0]:  # Its pixels are not square.
            square = (source.width, source.height * 2) if source.width > _CPC_SHAPE[0] else _CPC_SHAPE
            source = source.resize(square, PIL.Image.Resampling.NEAREST)
    with naming("the picture" if isinstance(picture, PIL.Image.Image) else str(picture)):
        if not source.width or not source.height:
            raise FormatError("it has no pixels")
        source = _opaque(source, tell)

    def made(pixels: Numbers) -> Screen:
        return _cpc_screen(pixels, inks) if is_cpc else kind.from_pixels(pixels)

    sizes = [_CPC_SIZES[each] for each in modes] if is_cpc else [_SIZE]
    is_in_shape = any(source.width * h == source.height * w for w, h in (_CPC_SIZES if is_cpc else sizes))
    for size in sorted(sizes, key=source.size.__ne__):
        if is_in_shape and (drawn := _as_drawn(source, size, kind.PALETTE)):
            with suppress(LossError):
                screen = made(drawn[0])
                if not drawn[1]:
                    tell("each of its colours became the machine's nearest")
                return screen

    size = sizes[0]
    if source.size != size:
        shape = _CPC_SHAPE if is_cpc else _SIZE
        differs = abs(source.width * shape[1] / source.height - shape[0]) >= 1
        how = {"whole": ", with black bars", "fill": " and cropped", "stretch": " and stretched"}[fit] * differs
        tell(f"scaled from {source.width}×{source.height} to {size[0]}×{size[1]}{how}")
        source = _scaled(source, size, shape, fit)
    if is_cpc:
        chosen = inks or best_inks(source, kind.PALETTE, CpcScreen.PENS[modes[0]], dither)
        pixels = np.array(chosen, np.uint8)[in_inks(source, [kind.PALETTE[ink] for ink in chosen], dither)]
        limit = f"{len(np.unique(pixels))} inks in mode {modes[0]}"
    else:
        lines, pairs = _CELLS[target]
        pixels, limit = in_cells(source, kind.PALETTE, pairs, lines, dither), f"two colours in each 8×{lines} pixels"
    tell(f"{'dithered' if dither else 'reduced'} to {limit}")
    return made(pixels)
