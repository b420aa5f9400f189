"""Reading the asset files of the package."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from milenio.assets import FOLDER, ORIGINAL_LANGUAGE
from milenio.assets.model import COLUMNS, Assets, Cell, Font, Item, Layout, Sprite
from milenio.assets.tunes import read_tunes
from milenio.errors import MilenioError

_BITS = bytes.maketrans(b".#", b"01")
_ITEM = re.compile(r'(\w+) +("[^"]*"|[\w.]+)(?:\+(place|frame))? +(-?\d+),(\d+)(?: +(\d+)x(\d+) *(\w?)(\w?)(.*))?')


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith(";")]


def sections(path: Path) -> Iterator[tuple[str, str, str]]:
    """Return each [name], the rest of its line, and what follows."""
    parts = re.split(r"^\[(\w+)\](.*)$", "\n".join(_lines(path)), flags=re.MULTILINE)
    return zip(parts[1::3], parts[2::3], map(str.strip, parts[3::3]), strict=True)


def _tiles(rows: list[str]) -> list[bytes]:
    """Eight rows of pixels as the tiles that they make."""
    lines = "\n".join(rows).encode().translate(_BITS, b" ").split(b"\n")
    width = len(lines[0]) // 8
    if set(map(len, lines)) != {8 * width}:
        raise ValueError(f"these rows of pixels are not all whole tiles of one width: {rows}")
    packed = int(b"".join(lines), 2).to_bytes(width * len(lines))
    return [packed[x::width] for x in range(width)]


@cache
def font(name: str) -> Font:
    lines = _lines(FOLDER / "fonts" / f"{name}.txt")
    strips = ((line[2:-2], lines[at + 1 : at + 9]) for at, line in enumerate(lines) if line.startswith("="))
    return {letter: tile for letters, rows in strips for letter, tile in zip(letters, _tiles(rows), strict=True)}


def _frame(text: str) -> list[list[Cell]]:
    pixels = [line for line in text.splitlines() if not line.startswith(":")]
    colours = [line.split()[1:] for line in text.splitlines()[len(pixels) :]]
    return [
        [Cell(tile, roles[0], roles[1:] or ".") for tile, roles in zip(_tiles(pixels[y : y + 8]), cycle(line))]
        for y, line in zip(range(0, len(pixels), 8), cycle(colours))
    ]


def _desktop(kind: str) -> list[Path]:
    """Return the files of a kind of asset that only the window has."""
    return sorted((FOLDER / "desktop").glob(f"*.{kind}"))


@cache
def pictures() -> dict[str, Sprite]:
    """By name. Those that only the window has are named `desktop.NAME`."""
    sprites = {}
    for path in (*sorted((FOLDER / "pictures").glob("*.txt")), *_desktop("pictures.txt")):
        for section, _, body in sections(path):
            name = "desktop." * (path.parent.name == "desktop") + section
            frames = [_frame(text) for text in body.split("\n\n")]
            cells = tuple(tuple(cell for row in frame for cell in row) for frame in frames)
            sprites[name] = Sprite(len(frames[0][0]), len(frames[0]), cells)
    return sprites


def _item(line: str) -> Item:
    match = _ITEM.fullmatch(line)
    if match is None:
        raise ValueError(f"not a line of a layout: {line}")
    kind, what, by, x, y, width, height, ink, paper, flags = match.groups("")
    size = int(width or 1), int(height or 1)
    return Item(kind, what, by, int(x), int(y), *size, ink or "w", paper or "k", frozenset(flags.split()))


def _layouts_in(path: Path) -> dict[str, Layout]:
    return {
        name: Layout(
            [_item(line) for line in body.splitlines() if line],
            **{key: tuple(map(int, value.split(","))) for key, value in re.findall(r"(\w+)=(\S+)", grid)},
        )
        for name, grid, body in sections(path)
    }


def _widened(layout: Layout, columns: int) -> Layout:
    """Centred on a wider grid. What spans the narrow one spans this, and a fill that reaches an edge still does."""
    margin = (columns - COLUMNS) // 2

    def widened(item: Item) -> Item:
        left, right = (start := layout.at[0] + item.x) == 0, start + item.width == COLUMNS
        if layout.step[0] or item.flags & {"wide", "double"} or not (item.kind == "fill" or (left and right)):
            return item
        return item._replace(x=item.x - margin * left, width=item.width + margin * (left + right))

    return layout._replace(items=list(map(widened, layout.items)), at=(layout.at[0] + margin, layout.at[1]))


def _layouts_for(path: Path, machine: str, columns: int) -> dict[str, Layout]:
    """Return those in NAME.txt, with the machine's own from NAME.MACHINE.txt in their place."""
    common = _layouts_in(path)
    own = _layouts_in(other) if (other := path.with_suffix(f".{machine}.txt")).exists() else {}
    moved = {name: layout._replace(items=layout.items or common[name].items) for name, layout in own.items()}
    return {name: _widened(layout, columns) for name, layout in common.items()} | moved


@cache
def layouts(machine: str = "any", columns: int = COLUMNS) -> dict[str, Layout]:
    """Return those that go on a machine's tapes."""
    return _layouts_for(FOLDER / "layouts.txt", machine, columns)


@cache
def desktop_layouts(machine: str = "any", columns: int = COLUMNS) -> dict[str, Layout]:
    """Return those that only the window has."""
    files = (_layouts_for(path, machine, columns) for path in _desktop("layouts.txt"))
    return {name: layout for file in files for name, layout in file.items()}


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def _texts_in(path: Path) -> dict[str, tuple[str, ...]]:
    try:
        sections = _toml(path)
    except ValueError as error:
        raise MilenioError(f"{path}: {error}") from error
    texts = {}
    for section, entries in sections.items():
        if not isinstance(entries, dict):
            raise MilenioError(f"{path}: {section} is outside any [section]")
        for key, value in entries.items():
            name, listed = (
                key if section == "game" else f"{section}.{key}",
                value if isinstance(value, list) else [value],
            )
            if not all(isinstance(text, str) for text in listed):
                raise MilenioError(f"{path}: {name} is neither a text nor a list of texts")
            texts[name] = tuple(listed)
    return texts


def _language(name: str) -> dict[str, tuple[str, ...]]:
    """Return the texts that go on the tapes, which are in NAME.toml, and those in the folder NAME, which do not."""
    paths = FOLDER / "texts" / f"{name}.toml", *sorted((FOLDER / "texts" / name).glob("*.toml"))
    return {key: listed for path in paths for key, listed in _texts_in(path).items()}


@cache
def _original_texts() -> dict[str, tuple[str, ...]]:
    return _language(ORIGINAL_LANGUAGE)


def in_original_order(texts: Mapping[str, tuple[str, ...]], source: object) -> dict[str, tuple[str, ...]]:
    """Return a language's texts in the original language's order, which is how the Z80 game numbers them.

    Raises `MilenioError`, naming `source`, for a missing or unknown key or a list of another length.
    """
    original, model = _original_texts(), f"{ORIGINAL_LANGUAGE}.toml"
    for name, listed in original.items():
        if name not in texts:
            raise MilenioError(f"{source}: the text {name} is missing")
        if len(texts[name]) != len(listed):
            raise MilenioError(f"{source}: {name} has {len(texts[name])} texts, and in {model} it has {len(listed)}")
    if unknown := [name for name in texts if name not in original]:
        raise MilenioError(f"{source}: there is no text {unknown[0]} in {model}")
    return {name: texts[name] for name in original}


@cache
def packaged(language: str) -> Assets:
    """Return the package's assets in a language. Raises `MilenioError` if its file does not match the original's."""
    path = FOLDER / "texts" / f"{language}.toml"
    texts = _original_texts() if language == ORIGINAL_LANGUAGE else in_original_order(_language(language), path)
    tunes = read_tunes(_toml(FOLDER / "tunes.toml"), map(_toml, _desktop("tunes.toml")))
    return Assets(language, font("game"), pictures(), texts, tunes)
