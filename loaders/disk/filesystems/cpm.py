"""The CP/M file system, as AMSDOS and +3DOS lay it out. The first sector's ID tells the layout."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from construct import Byte, Bytes, Struct

from loaders import limits
from loaders.common.fields import Fields
from loaders.common.file import Machine
from loaders.disk.model import SECTOR, Entry, Sector, Volume
from loaders.errors import LossError
from loaders.host.names import join_short, split_short

RECORD, EXTENT, EMPTY = 128, 16384, 0xE5
_SPARE_TRACKS = 1.1
"""Tracks past the fortieth are often used, so block numbers may go a tenth past the layout's."""
_INTERLEAVE = 5
"""Sector IDs step by this round a track of nine, which puts each two places after the one before."""


class Layout(NamedTuple):
    name: str
    machine: Machine
    first_id: int
    reserved: int
    sectors: int = 9
    tracks: int = 40
    sides: int = 1
    block: int = 1024
    directory_blocks: int = 2

    @property
    def blocks(self) -> int:
        return (self.tracks * self.sides - self.reserved) * self.sectors * SECTOR // self.block


CPC_DATA = Layout("CPC data format", Machine.CPC, 0xC1, reserved=0)
CPC_SYSTEM = Layout("CPC system format", Machine.CPC, 0x41, reserved=2)
CPC_IBM = Layout("CPC IBM format", Machine.CPC, 0x01, reserved=1, sectors=8)
PLUS3 = Layout("+3 format", Machine.SPECTRUM, 0x01, reserved=1)

Specification = Struct(
    "format" / Byte,
    "sidedness" / Byte,
    "tracks" / Byte,
    "sectors" / Byte,
    "size_code" / Byte,
    "reserved" / Byte,
    "block_code" / Byte,
    "directory_blocks" / Byte,
)
"""May open a +3 disk. One that is blank there has the usual layout."""
Extent = Struct(
    "user" / Byte,
    "stem" / Bytes(8),
    "suffix" / Bytes(3),
    "number_low" / Byte,
    "last_record_bytes" / Byte,
    "number_high" / Byte,
    "records" / Byte,
    "blocks" / Bytes(16),
)
_NO_ATTRIBUTES = bytes(range(128)) * 2


def _layout(volume: Volume) -> Layout | None:
    first = {sector.id: sector for sector in volume.tracks[0].sectors} if volume.tracks else {}
    for layout in (CPC_DATA, CPC_SYSTEM):
        if layout.first_id in first:
            return layout
    if 1 not in first or len(first[1].data) < SECTOR:
        return None
    told = Specification.parse(first[1].data)
    sane = told.size_code == 2 and 8 <= told.sectors <= 10 and told.block_code in (3, 4) and told.tracks >= 40
    if told.format in (0, 3) and sane and 0 < told.directory_blocks <= 8:
        sides, block = 2 if told.sidedness & 3 else 1, 128 << told.block_code
        return Layout(*PLUS3[:3], told.reserved, told.sectors, told.tracks, sides, block, told.directory_blocks)
    return PLUS3 if 9 in first else CPC_IBM


class _Blocks:
    """The disk as numbered blocks."""

    def __init__(self, volume: Volume, layout: Layout) -> None:
        self.layout = layout
        self.sectors = {
            (track.number * layout.sides + track.side, sector.id): sector
            for track in volume.tracks
            if track.side < layout.sides
            for sector in reversed(track.sectors)
        }

    def read(self, block: int, size: int) -> tuple[bytes, str]:
        """The first bytes of a block, with zeros for what cannot be read, and the first reason why."""
        data, problem, layout = b"", "", self.layout
        for index in range(-(-size // SECTOR)):
            track, number = divmod(block * layout.block // SECTOR + index, layout.sectors)
            track, id = track + layout.reserved, layout.first_id + number
            sector = self.sectors.get((track, id)) or Sector(
                track=track, side=0, id=id, data=b"", offset=-1, flaw="it is not in the image"
            )
            flaw = sector.flaw or ("it is too short" if len(sector.data) < SECTOR else "")
            if flaw and not problem:
                problem = (
                    f"track {track}, sector {id:02X}h{f' at offset {sector.offset}' * (sector.offset > 0)}: {flaw}"
                )
            data += sector.data[:SECTOR].ljust(SECTOR, b"\0")
        return data[:size], problem


def _numbers(extent: Fields, layout: Layout) -> list[int]:
    width = 1 if layout.blocks <= 256 else 2
    return [int.from_bytes(extent.blocks[at : at + width], "little") for at in range(0, 16, width)]


def _is_sane(extent: Fields, layout: Layout) -> bool:
    inside = all(
        n == 0 or layout.directory_blocks <= n < layout.blocks * _SPARE_TRACKS for n in _numbers(extent, layout)
    )
    return bool(inside and extent.records <= 128 and extent.number_low < 32 and extent.number_high < 2)


def _content(extents: Sequence[Fields], blocks: _Blocks) -> tuple[bytes, str]:
    layout, placed, size = blocks.layout, dict[int, int](), 0
    for extent in sorted(extents, key=lambda extent: (extent.number_high, extent.number_low)):
        number, numbers = extent.number_high * 32 + extent.number_low, _numbers(extent, layout)
        first = number * EXTENT // layout.block // len(numbers) * len(numbers)
        placed |= {first + index: block for index, block in enumerate(numbers) if block}
        spare = -extent.last_record_bytes % RECORD if extent.records and extent.last_record_bytes < RECORD else 0
        size = number * EXTENT + extent.records * RECORD - spare
    parts = [
        blocks.read(placed[index], min(size - at, layout.block))
        if index in placed
        else (bytes(min(size - at, layout.block)), f"the directory has no block for its offset {at}")
        for index, at in enumerate(range(0, size if placed else 0, layout.block))
    ]
    return b"".join(data for data, _ in parts), next((problem for _, problem in parts if problem), "")


def mount(volume: Volume) -> bool:
    layout = _layout(volume)
    if layout is None:
        volume.report.warnings.append("there is no file system: the sectors' IDs are of no known format")
        return True
    blocks = _Blocks(volume, layout)
    directory, problem = blocks.read(0, layout.directory_blocks * layout.block)
    slots = [directory[at : at + Extent.sizeof()] for at in range(0, len(directory), Extent.sizeof())]
    used = [Extent.parse(slot) for slot in slots if slot[0] < 16 and any(slot)]
    files: dict[tuple[int, bytes], list[Fields]] = defaultdict(list)
    for extent in used:
        if _is_sane(extent, layout):
            files[extent.user, (extent.stem + extent.suffix).translate(_NO_ATTRIBUTES)].append(extent)
    if not files and (problem or not any(slot[0] == EMPTY for slot in slots)):
        volume.report.warnings.append(f"there is no file system: {problem or 'the directory holds other data'}")
        return True
    volume.machine, volume.has_file_system = layout.machine, True
    volume.notes.append(f"Layout: {layout.name}")
    if problem:
        volume.report.warnings.append(f"part of the directory cannot be read: {problem}")
    odd, total = len(used) - sum(map(len, files.values())), 0
    for (user, raw), extents in files.items():
        data, problem = _content(extents, blocks)
        limits.check(total := total + len(data), limits.EXPANDED_BYTES, "bytes once expanded")
        if min(raw) < 32 and (problem or not data):
            odd += len(extents)
            continue
        name = f"{user}/" * (user > 0) + join_short(raw[:8].decode(), raw[8:].decode())
        volume.entries.append(Entry(name.encode(), data, not problem))
        if problem:
            volume.report.faults.append(f"{name}: {problem}")
    if odd:
        volume.report.warnings.append(f"{odd} directory entries are no files, and may draw a picture in the catalogue")
    return True


def _extents(name: str, size: int, first_block: int, layout: Layout) -> Iterator[bytes]:
    stem, suffix = split_short(name)
    for number, at in enumerate(range(0, size or 1, EXTENT)):
        part = min(size - at, EXTENT)
        start = first_block + at // layout.block
        blocks = bytes(range(start, start - part // -layout.block)).ljust(16, b"\0")
        sizes = {"records": -(-part // RECORD), "last_record_bytes": part % RECORD, "blocks": blocks}
        yield Extent.build({"user": 0, "stem": stem, "suffix": suffix, "number_low": number, "number_high": 0} | sizes)


def make(files: Sequence[tuple[str, bytes]], layout: Layout) -> list[list[tuple[int, bytes]]]:
    """The tracks of a new disk with these files, which have 8.3 names. Each is its sectors, with their IDs."""
    needed, room = sum(-(-len(data) // layout.block) for _, data in files), layout.blocks - layout.directory_blocks
    if needed > room:
        raise LossError(f"the files take {needed} KB, and a disk in {layout.name} holds {room} KB")
    directory, area = b"", b""
    for name, data in files:
        directory += b"".join(_extents(name, len(data), layout.directory_blocks + len(area) // layout.block, layout))
        area += data + b"\x1a" * (-len(data) % RECORD)
        area += bytes([EMPTY]) * (-len(area) % layout.block)
    room = layout.directory_blocks * layout.block
    if len(directory) > room:
        raise LossError(f"the files take {len(directory) // 32} directory entries, and the disk has {room // 32}")
    blank, track_bytes = bytes([EMPTY]), layout.sectors * SECTOR
    flat = blank * layout.reserved * track_bytes + directory.ljust(room, blank) + area
    flat = flat.ljust(layout.tracks * track_bytes, blank)
    interleaved = [index * _INTERLEAVE % layout.sectors for index in range(layout.sectors)]
    return [
        [(layout.first_id + n, flat[start + n * SECTOR : start + (n + 1) * SECTOR]) for n in interleaved]
        for start in range(0, len(flat), track_bytes)
    ]
