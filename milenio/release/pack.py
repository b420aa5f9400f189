"""The assets as they lie on a tape: tables that the Z80 reads in place, and a directory of their names for Python.

docs/architecture.md gives the format. Offsets count from the start of the pack.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from construct import Array, Byte, ConstructError, Int8sl, Int16ul, Struct

from loaders import Machine, compress, decompress
from milenio.assets import sources
from milenio.assets.model import REGISTER_OF, REGISTERS, ROLES, Assets, Cell, Item, Layout, Sprite, Tune
from milenio.errors import MilenioError
from milenio.machines.table import new_computer

TABLES = ("font", "tiles", "colours", "pictures", "texts", "layouts", "tunes", "directory")
Offsets = Struct(*(name / Int16ul for name in TABLES))
LayoutHead = Struct("at" / Array(2, Byte), "step" / Array(2, Byte), "across" / Byte, "count" / Byte)
ItemFields = Struct(
    "how" / Byte, "what" / Byte, "x" / Int8sl, "y" / Byte, "width" / Byte, "height" / Byte, "colour" / Byte
)

CODES = {register: code for code, register in enumerate(REGISTERS, 1)}
"""In a text, codes 1 to 7 stand for the registers, and the font's characters follow."""
FIRST_LETTER = 1 + len(CODES)
KINDS = ("picture", "fill", "box", "tally", "text", "sprite")
FLAGS = {"centre": 0x08, "own": 0x08, "right": 0x10, "nested": 0x20, "tall": 0x40, "wide": 0x80, "double": 0xC0}
BY = {"": 0, "place": 0x40, "frame": 0x80}
"""Added to an item's row."""
MIRRORED, FLIPPED, TILE_BITS = 0x80, 0x400, 10
_MOST_COLOUR_PAIRS = 32
"""A cell's 16 bits leave five for its colours."""
_MOST_CELLS, _MOST_TUNE_TICKS, _MOST_ENTRIES, _LONGEST_TEXT = 32 * 24, 60 * 50, 1024, 256
"""A screenful, a minute, and four times what a byte can number; then bytes. A damaged pack must not ask for more."""

_REVERSED = bytes(int(f"{value:08b}"[::-1], 2) for value in range(256))


def _flipped(cell: Cell) -> Cell:
    return cell._replace(pixels=cell.pixels.translate(_REVERSED))


def _colour(ink: str, paper: str) -> int:
    return ROLES.index(ink) << 4 | ROLES.index(paper)


def by_register(text: str) -> str:
    """The text as a pack holds it, with each {value} named by its register."""
    values = set(re.findall(r"\{(\w+)\}", text))
    if len({REGISTER_OF.get(value, value) for value in values}) < len(values):
        raise MilenioError(f"the text {text!r} has two values that share a register of the Z80 game")
    return re.sub(r"(?<=\{)\w+(?=\})", lambda value: REGISTER_OF.get(value[0], value[0]), text)


def _layouts_of(machine: Machine) -> dict[str, Layout]:
    return sources.layouts(machine, new_computer(machine).columns)


def tape_texts(assets: Assets) -> dict[str, tuple[str, ...]]:
    """Return the named texts that go on a tape, then those that the layouts quote, each named by itself."""
    layouts = (layout for machine in Machine for layout in _layouts_of(machine).values())
    quoted = (item.what for layout in layouts for item in layout.items if item.what[0] == '"')
    named = {name: texts for name, texts in assets.texts.items() if "." not in name}
    return named | {what: (what.strip('"'),) for what in map(by_register, quoted)}


def text_numbers(assets: Assets) -> dict[str, int]:
    texts = tape_texts(assets)
    return dict(zip(texts, accumulate(map(len, texts.values()), initial=0), strict=False))


def encode_text(text: str, letters: Sequence[str]) -> bytes:
    codes = []
    for value, letter in re.findall(r"\{(\w+)\}|(.)", by_register(text), re.DOTALL):
        if value not in CODES and letter not in letters:
            raise MilenioError(f"the text {text!r} has {value or letter!r}, which the game cannot show")
        codes.append(CODES[value] if value else FIRST_LETTER + letters.index(letter))
    return bytes([*codes, 0])


class _Tiles:
    """Each tile is kept once, and serves for its mirror image too."""

    def __init__(self) -> None:
        self.tiles: dict[bytes, int] = {}
        self.colours: dict[int, int] = {}

    def word(self, cell: Cell) -> bytes:
        mirror = _flipped(cell).pixels
        if cell.pixels not in self.tiles and mirror in self.tiles:
            tile = self.tiles[mirror] | FLIPPED
        else:
            tile = self.tiles.setdefault(cell.pixels, len(self.tiles))
        colour = self.colours.setdefault(_colour(cell.ink, cell.paper), len(self.colours))
        if len(self.tiles) > 1 << TILE_BITS or colour >= _MOST_COLOUR_PAIRS:
            raise MilenioError("the pictures have more than 1024 tiles, or more than 32 pairs of colours")
        return (tile | colour << TILE_BITS + 1).to_bytes(2, "little")

    def picture(self, sprite: Sprite) -> bytes:
        """Return a picture's record. Of a symmetrical one, it holds only the left half."""
        width = sprite.width
        rows = [frame[at : at + width] for frame in sprite.frames for at in range(0, len(frame), width)]
        mirrored = all(row[-1 - x] == _flipped(row[x]) for row in rows for x in range(width // 2))
        kept = (width + 1) // 2 if mirrored else width
        return bytes([width, sprite.height | MIRRORED * mirrored]) + b"".join(
            self.word(c) for row in rows for c in row[:kept]
        )


def _layout(layout: Layout, pictures: list[str], texts: dict[str, int]) -> bytes:
    def fields(item: Item) -> dict[str, int]:
        how = KINDS.index(item.kind) | sum(FLAGS[flag] for flag in item.flags)
        what = texts[by_register(item.what)] if item.kind == "text" else pictures.index(item.what)
        place = {"x": item.x, "y": item.y | BY[item.by], "width": item.width, "height": item.height}
        return place | {"how": how, "what": what, "colour": _colour(item.ink, item.paper)}

    head: bytes = LayoutHead.build(
        {"at": layout.at, "step": layout.step, "across": layout.across[0], "count": len(layout.items)}
    )
    return head + b"".join(ItemFields.build(fields(item)) for item in layout.items)


def _indexed(records: Iterable[bytes], start: int) -> bytes:
    """Return the offset of each record, then the records. Equal ones are kept once."""
    listed = list(records)
    distinct = list(dict.fromkeys(listed))
    offsets = dict(zip(distinct, accumulate(map(len, distinct), initial=start + 2 * len(listed)), strict=False))
    return b"".join(offsets[record].to_bytes(2, "little") for record in listed) + b"".join(distinct)


def encode(assets: Assets, machine: Machine = Machine.SPECTRUM) -> bytes:
    """Return the pack, with a machine's layouts. Raises `MilenioError` for assets that the Z80 game could not show."""
    assets = assets._replace(texts=sources.in_original_order(assets.texts, f"the language {assets.language}"))
    assets = assets.on_tape()
    tiles, letters, texts, numbers = _Tiles(), list(assets.font), tape_texts(assets), text_numbers(assets)
    pictures = [tiles.picture(sprite) for sprite in assets.pictures.values()]
    directory = (
        assets.language,
        "".join(letters),
        " ".join(f"{name}:{len(sprite.frames)}" for name, sprite in assets.pictures.items()),
        " ".join(f"{name}:{len(listed)}" for name, listed in texts.items() if name[0] != '"'),
        " ".join(assets.tunes),
    )
    tables: dict[str, bytes | list[bytes]] = {
        "font": b"".join(assets.font.values()),
        "tiles": b"".join(tiles.tiles),
        "colours": bytes(tiles.colours),
        "pictures": pictures,
        "texts": [encode_text(text, letters) for listed in texts.values() for text in listed],
        "layouts": [_layout(layout, list(assets.pictures), numbers) for layout in _layouts_of(machine).values()],
        "tunes": [
            bytes([tune.ticks, len(tune.voices[0]), len(tune.voices)]) + b"".join(tune.voices)
            for tune in assets.tunes.values()
        ],
        "directory": compress("\n".join(directory).encode()),
    }
    body, offsets = b"", {}
    for name, table in tables.items():
        offsets[name] = Offsets.sizeof() + len(body)
        body += table if isinstance(table, bytes) else _indexed(table, offsets[name])
    return bytes(Offsets.build(offsets)) + body


class _Reader:
    def __init__(self, pack: bytes) -> None:
        self.pack, self.at = pack, Offsets.parse(pack)

    def record(self, table: str, index: int) -> bytes:
        """The bytes from the record's start to the pack's end."""
        return self.pack[Int16ul.parse(self.pack[self.at[table] + 2 * index :]) :]

    def text(self, index: int) -> bytes:
        return self.record("texts", index)[:_LONGEST_TEXT].partition(b"\0")[0]

    def tile(self, table: str, index: int) -> bytes:
        return self.pack[self.at[table] + 8 * index :][:8].ljust(8, b"\0")

    def cell(self, word: int) -> Cell:
        ink, paper = divmod(self.pack[self.at.colours + (word >> TILE_BITS + 1)], 16)
        cell = Cell(self.tile("tiles", word % FLIPPED), ROLES[ink], ROLES[paper])
        return _flipped(cell) if word & FLIPPED else cell

    def sprite(self, index: int, frames: int) -> Sprite:
        record = self.record("pictures", index)
        width, (mirrored, height) = record[0], divmod(record[1], MIRRORED)
        kept = (width + 1) // 2 if mirrored else width
        if not 0 < frames * width * height <= _MOST_CELLS:
            raise ValueError("a picture is empty, or larger than the screen")
        rows = [
            [self.cell(word) for word in row] for row in Array(frames * height, Array(kept, Int16ul)).parse(record[2:])
        ]
        cells = [cell for row in rows for cell in (*row, *map(_flipped, row[: width - kept][::-1]))]
        return Sprite(
            width, height, tuple(tuple(cells[at : at + width * height]) for at in range(0, len(cells), width * height))
        )

    def tune(self, index: int) -> Tune:
        ticks, steps, voices = (record := self.record("tunes", index))[:3]
        if not 0 < ticks * steps <= _MOST_TUNE_TICKS or not 0 < voices <= 3 or len(record) < 3 + steps * voices:
            raise ValueError("a tune is empty, or over a minute long")
        return Tune(ticks, tuple(record[3 + voice * steps :][:steps] for voice in range(voices)))


def _counted(line: str) -> list[tuple[str, int]]:
    entries = [(name, int(count)) for name, _, count in (entry.partition(":") for entry in line.split())]
    if sum(abs(count) for _, count in entries) > _MOST_ENTRIES or any("." in name for name, _ in entries):
        raise ValueError("the directory names more than a pack can hold")
    return entries


def decode(pack: bytes) -> Assets:
    """Return the assets in a pack, whose texts name registers. Raises ValueError if these bytes are no pack."""
    try:
        reader = _Reader(pack)
        language, letters, pictures, texts, tunes = decompress(pack[reader.at.directory :]).decode().split("\n")
        spelled = ["", *(f"{{{value}}}" for value in CODES), *letters]
        numbers = iter(range(_MOST_ENTRIES))
        return Assets(
            language,
            {letter: reader.tile("font", index) for index, letter in enumerate(letters)},
            {name: reader.sprite(index, frames) for index, (name, frames) in enumerate(_counted(pictures))},
            {
                name: tuple("".join(spelled[code] for code in reader.text(next(numbers))) for _ in range(count))
                for name, count in _counted(texts)
            },
            {name: reader.tune(index) for index, name in enumerate(tunes.split())},
        )
    except (ConstructError, IndexError) as error:
        raise ValueError("an offset or a code leads outside its table") from error
