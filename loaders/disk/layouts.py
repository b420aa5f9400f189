"""The shapes of disks: how many tracks and sectors they have, and where the file system lies in them."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from construct import Byte, Bytes, Default, Int16ul, Padding, Struct

from loaders.common.file import Machine
from loaders.errors import OptionError
from loaders.sentences import Text

SECTOR = 512
"""The bytes in a sector, in every file system here but TR-DOS."""
EXTENT = 16384
"""The bytes that one step of a CP/M extent number stands for."""


class Order(Enum):
    """How a file system's tracks run over two sides."""

    ALTERNATE = auto()
    OUT_AND_BACK = auto()
    OUT_AND_OUT = auto()


class CpmLayout(NamedTuple):
    name: str
    machine: Machine
    first_id: int
    reserved: int = 0
    sectors: int = 9
    tracks: int = 40
    sides: int = 1
    block: int = 1024
    directory_blocks: int = 2
    order: Order = Order.ALTERNATE
    one_extent: bool = False
    """Whether a directory entry holds only 16 KB, even if it has room for more."""
    is_specified: bool = False
    """Whether the disk's first sector describes the layout."""

    @property
    def blocks(self) -> int:
        return (self.tracks * self.sides - self.reserved) * self.sectors * SECTOR // self.block

    @property
    def ids(self) -> range:
        return range(self.first_id, self.first_id + self.sectors)

    @property
    def number_bytes(self) -> int:
        """The bytes that a block's number takes in the directory."""
        return 1 if self.blocks <= 256 else 2

    @property
    def entry_bytes(self) -> int:
        """The number of a file's bytes that one directory entry holds."""
        return EXTENT if self.one_extent else 16 // self.number_bytes * self.block

    def place(self, track: int) -> tuple[int, int]:
        """Return the cylinder and side of one of the file system's tracks."""
        if self.sides == 1 or self.order is Order.ALTERNATE:
            return divmod(track, self.sides)
        if track < self.tracks:
            return track, 0
        return 2 * self.tracks - 1 - track if self.order is Order.OUT_AND_BACK else track - self.tracks, 1


class FatLayout(NamedTuple):
    media: int
    sectors: int
    track_sectors: int
    sides: int
    fat_sectors: int
    cluster_sectors: int = 2
    root_entries: int = 112
    reserved: int = 1
    fats: int = 2

    @property
    def machine(self) -> Machine:
        return Machine.MSX

    @property
    def root(self) -> int:
        return (self.reserved + self.fats * self.fat_sectors) * SECTOR

    @property
    def cluster(self) -> int:
        return self.cluster_sectors * SECTOR

    def offset(self, cluster: int) -> int:
        return self.root - self.root_entries * 32 // -SECTOR * SECTOR + (cluster - 2) * self.cluster

    @property
    def clusters(self) -> range:
        return range(2, 2 + (self.sectors * SECTOR - self.offset(2)) // self.cluster)


Layout = CpmLayout | FatLayout

MSX_360, MSX_720 = FatLayout(0xF8, 720, 9, 1, 2), FatLayout(0xF9, 1440, 9, 2, 3)
FAT_LAYOUTS = (
    MSX_720,
    MSX_360,
    FatLayout(0xFA, 640, 8, 1, 1),
    FatLayout(0xFB, 1280, 8, 2, 2),
    FatLayout(0xFC, 360, 9, 1, 2, 1, 64),
    FatLayout(0xFD, 720, 9, 2, 2),
    FatLayout(0xFE, 320, 8, 1, 1, 1, 64),
    FatLayout(0xFF, 640, 8, 2, 1),
)


TRDOS_SECTOR, TRDOS_TRACK_SECTORS, TRDOS_FILES = 256, 16, 128
TRDOS_TRACK = TRDOS_TRACK_SECTORS * TRDOS_SECTOR
TRDOS_ROOM = 159 * TRDOS_TRACK_SECTORS
"""The usual TR-DOS disk has this many sectors for files: 80 tracks on each side, less the catalogue's."""
TRDOS_LAYOUT = "trdos"
"""The name by which TR-DOS is asked for as a layout."""
_TRDOS_SIDES, _TRDOS_MARK = {0x16: 2, 0x17: 2, 0x18: 1, 0x19: 1}, 0x10
TrdosSystem = Struct(
    Padding(0xE1),
    "free_sector" / Byte,
    "free_track" / Byte,
    "type" / Default(Byte, 0x16),
    "files" / Byte,
    "free_sectors" / Int16ul,
    "mark" / Default(Byte, _TRDOS_MARK),
    Padding(2),
    Padding(9, b" "),
    Padding(1),
    "deleted" / Default(Byte, 0),
    "label" / Default(Bytes(8), b" " * 8),
)
"""The ninth sector of a TR-DOS disk, which follows its catalogue."""


def trdos_sides(ninth_sector: bytes) -> int:
    """Return how many sides a TR-DOS disk has, or 0 if this is no such disk's sector."""
    system = TrdosSystem.parse(ninth_sector.ljust(TRDOS_SECTOR, b"\0"))
    return _TRDOS_SIDES.get(system.type, 0) if system.mark == _TRDOS_MARK and not any(ninth_sector[:1]) else 0


def trdos_first_track(files: Sequence[tuple[bytes, int]]) -> bytes:
    """Return the first track of a TR-DOS disk whose files follow one another.

    Each file is given by the first 13 bytes of its entry, and by its number of sectors.
    """
    place, catalogue = TRDOS_TRACK_SECTORS, b""
    for about, sectors in files:
        catalogue += about + bytes([sectors, *reversed(divmod(place, TRDOS_TRACK_SECTORS))])
        place += sectors
    track, sector = divmod(place, TRDOS_TRACK_SECTORS)
    free = max(TRDOS_ROOM + TRDOS_TRACK_SECTORS - place, 0)
    system = {"free_sector": sector, "free_track": track % 256, "files": len(files), "free_sectors": free}
    deleted = sum(about[0] == 1 for about, _ in files)
    ninth: bytes = TrdosSystem.build(system | {"deleted": deleted})
    return (catalogue.ljust(8 * TRDOS_SECTOR, b"\0") + ninth).ljust(TRDOS_TRACK, b"\0")


def _large(name: str, first_id: int, sectors: int, tracks: int, sides: int, directory_blocks: int = 2) -> CpmLayout:
    return CpmLayout(
        Text("{name} format", name=name), Machine.CPC, first_id, 0, sectors, tracks, sides, 2048, directory_blocks
    )


CPC_DATA = CpmLayout(Text("CPC data format"), Machine.CPC, 0xC1)
CPC_SYSTEM = CpmLayout(Text("CPC system format"), Machine.CPC, 0x41, reserved=2)
CPC_IBM = CpmLayout(Text("{name} format", name="CPC IBM"), Machine.CPC, 0x01, reserved=1, sectors=8)
PLUS3 = CpmLayout(Text("{name} format", name="+3"), Machine.SPECTRUM, 0x01, reserved=1)
ROMDOS_D1 = _large("ROMDOS D1", 0x01, 9, 80, 2)
VORTEX = CpmLayout(
    Text("{name} format", name="Vortex"), Machine.CPC, 0x01, 2, tracks=80, sides=2, block=4096, directory_blocks=1
)
TOLD_BY_IDS = {
    "parados-41": CpmLayout(Text("{name} format", name="ParaDOS 41"), Machine.CPC, 0x81, sectors=10, tracks=41),
    "parados-40d": _large("ParaDOS 40D", 0xA1, 10, 40, 2),
    "parados-80": _large("ParaDOS 80", 0x91, 10, 80, 1),
    "romdos-d2": _large("ROMDOS D2", 0x21, 9, 80, 2, 4),
    "romdos-d10": _large("ROMDOS D10", 0x11, 10, 80, 2),
    "romdos-d20": _large("ROMDOS D20", 0x31, 10, 80, 2, 4),
    "romdos-d40": _large("ROMDOS D40", 0x51, 10, 40, 2)._replace(one_extent=True),
    "romdos-d80": _large("ROMDOS D80", 0x71, 10, 80, 1)._replace(one_extent=True),
}
"""These layouts have sector IDs that no other has."""

_NAMED: dict[str, Layout] = {
    "msx-360": MSX_360,
    "msx-720": MSX_720,
    "msx-320": FAT_LAYOUTS[2],
    "msx-640": FAT_LAYOUTS[3],
    "plus3": PLUS3,
    "plus3-720": PLUS3._replace(tracks=80, sides=2, block=2048, directory_blocks=4, is_specified=True),
    "cpc-data": CPC_DATA,
    "cpc-system": CPC_SYSTEM,
    "cpc-ibm": CPC_IBM,
    "romdos-d1": ROMDOS_D1,
    **TOLD_BY_IDS,
}
_LIBDSK_NAMES = {"cpcdata": "cpc-data", "cpcsys": "cpc-system", "pcw180": "plus3", "pcw720": "plus3-720"}

DISK_LAYOUTS: Mapping[str, Machine] = MappingProxyType({name: layout.machine for name, layout in _NAMED.items()})
"""The layouts that a new disk can have, each with its machine. A machine's first is its usual one."""


def layout_named(name: str) -> Layout:
    """Return the layout that has this name in DISK_LAYOUTS or in libdsk. Raises `OptionError` if none has."""
    if layout := _NAMED.get(_LIBDSK_NAMES.get(name.lower(), name.lower())):
        return layout
    raise OptionError(f"there is no disk layout {name!r}; the layouts are {', '.join(_NAMED)}")


def name_of(layout: Layout | None) -> str | None:
    """Return a layout's name in DISK_LAYOUTS, or None if it has none."""
    if isinstance(layout, CpmLayout) and layout._replace(is_specified=False) == PLUS3:
        layout = PLUS3
    return next((name for name, known in _NAMED.items() if known == layout), None)
