"""The page's font and pictures, from the game's own."""

import io

import numpy as np
import PIL.Image
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import loaders
from loaders import Machine, Picture
from milenio import app
from milenio.assets import sources
from milenio.frontends.host import in_view
from milenio.frontends.typed_keys import parse_keys
from milenio.release.build import release_image
from milenio.scenes.flow import Session
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings

NIGHT = 16, 18, 40
_LOGO_ROWS = (255, 255, 255), (255, 222, 40), (255, 222, 40), (226, 52, 44)
_UNIT = 128
"""Of the font's, to a pixel."""
_SEED, _KEYS = 130, " 2ANA{ENTER}5LUIS{ENTER}1" + "21" * 4 + "2"
"""They lead to a board with several months turned over."""


def _png(image: PIL.Image.Image) -> bytes:
    image.save(stream := io.BytesIO(), "PNG", optimize=True)
    return stream.getvalue()


def _doubled(picture: Picture) -> bytes:
    return _png(Picture(picture.pixels.repeat(2, 0).repeat(2, 1), picture.palette).to_pillow())


def font() -> bytes:
    """Return the game's font as a WOFF file, with a square for each pixel."""
    tiles, glyphs = sources.font("game"), {".notdef": TTGlyphPen(None).glyph()}
    names = {ord(letter): f"u{ord(letter):04X}" for letter in tiles}
    lefts = {".notdef": 0}
    for name, tile in zip(names.values(), tiles.values(), strict=True):
        pen, pixels = TTGlyphPen(None), np.argwhere(np.unpackbits(np.frombuffer(tile, np.uint8)).reshape(8, 8)).tolist()
        for row, column in pixels:
            corners = [((column + x) * _UNIT, (6 - row + y) * _UNIT) for x, y in ((0, 0), (0, 1), (1, 1), (1, 0))]
            pen.moveTo(corners[0])
            for corner in corners[1:]:
                pen.lineTo(corner)
            pen.closePath()
        glyphs[name], lefts[name] = pen.glyph(), _UNIT * min((column for _, column in pixels), default=0)
    builder = FontBuilder(8 * _UNIT)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: (8 * _UNIT, left) for name, left in lefts.items()})
    builder.setupHorizontalHeader(ascent=7 * _UNIT, descent=-_UNIT)
    builder.setupNameTable({"familyName": "Milenio", "styleName": "Regular"})
    builder.setupOS2(usWinAscent=7 * _UNIT, usWinDescent=_UNIT, fsType=0)
    builder.setupPost()
    builder.font.flavor = "woff"
    builder.save(stream := io.BytesIO())
    return stream.getvalue()


def _logo() -> PIL.Image.Image:
    width, height, (cells, *_) = sources.pictures()["logo"]
    lines = np.frombuffer(b"".join(cell.pixels for cell in cells), np.uint8).reshape(height, width, 8)
    bits = np.unpackbits(lines.swapaxes(1, 2).reshape(-1, width), axis=1)
    colours = np.array([(*colour, 255) for colour in _LOGO_ROWS], np.uint8).repeat(8, axis=0)
    logo = PIL.Image.fromarray(bits[:, :, np.newaxis] * colours[:, np.newaxis])
    return logo.crop(logo.getbbox())


def _icon(logo: PIL.Image.Image, size: int) -> bytes:
    """Return the logo's first letter, small enough for a phone to cut the icon round."""
    letter = logo.crop((0, 0, int(np.asarray(logo)[:, :, 3].any(axis=0).argmin()), logo.height))
    scale, icon = size * 9 // 16 // max(letter.size), PIL.Image.new("RGB", (size, size), NIGHT)
    letter = letter.resize((scale * letter.width, scale * letter.height), PIL.Image.Resampling.NEAREST)
    icon.paste(letter, ((size - letter.width) // 2, (size - letter.height) // 2), letter)
    return _png(icon)


def _board() -> Picture:
    stage = Stage(sources.packaged("es"), Settings())
    stage.typeahead.extend(parse_keys(_KEYS, Machine.MSX))
    Runner(stage, app.direct(stage, Machine.MSX, Session(SaveFile(), _SEED))).settle()
    assert stage.screen
    (pixels, palette), (left, top, width, height) = stage.screen.picture(), in_view(stage)
    return Picture(pixels[top : top + height, left : left + width], palette)


def pictures() -> dict[str, bytes]:
    """Return the PNG files by name."""
    logo, file = _logo(), loaders.find_screen(release_image("spectrum-tape").files)
    screen = loaders.picture(file) if file else None
    assert screen
    icons = {f"icon-{size}.png": _icon(logo, size) for size in (192, 512)}
    return {"logo.png": _png(logo), "card-play.png": _doubled(_board()), "card-inside.png": _doubled(screen), **icons}
