"""A new CP/M file system, and a file's directory entries."""

from collections.abc import Iterator, Sequence

from loaders.disk.filesystems.cpm.directory import EMPTY, RECORD, SLOT, Extent, Key, Specification
from loaders.disk.layouts import EXTENT, SECTOR, CpmLayout, Order
from loaders.disk.model import too_large, too_many
from loaders.disk.names import split_short

_GAPS = b"\x2a\x52"
"""The gaps between sectors, for reading and for formatting, which follow a +3 disk's specification record."""
_DOUBLE_TRACK = 0x80


def padded(data: bytes) -> bytes:
    """Return the data padded to a whole record with end-of-file marks."""
    return data + b"\x1a" * (-len(data) % RECORD)


def entries(key: Key, size: int, blocks: Sequence[int], layout: CpmLayout) -> Iterator[bytes]:
    """Yield the directory entries of a file of this size that lies in these blocks."""
    for at in range(0, size or 1, layout.entry_bytes):
        end = min(size, at + layout.entry_bytes)
        number = max(end - 1, 0) // EXTENT
        numbers = blocks[at // layout.block : -(-end // layout.block)]
        yield Extent.build(
            {
                "user": key.user,
                "stem": key.name[:8],
                "suffix": key.name[8:],
                "number_low": number % 32,
                "last_record_bytes": end % RECORD,
                "number_high": number // 32,
                "records": -(-(end - number * EXTENT) // RECORD),
                "blocks": b"".join(n.to_bytes(layout.number_bytes, "little") for n in numbers).ljust(16, b"\0"),
            }
        )


def _specification(layout: CpmLayout) -> bytes:
    sidedness = 0 if layout.sides == 1 else 1 if layout.order is Order.ALTERNATE else 2
    fields = {
        "format": 0 if layout.sides == 1 else 3,
        "sidedness": sidedness | _DOUBLE_TRACK * (layout.tracks >= 80),
        "size_code": 2,
        "block_code": (layout.block // RECORD).bit_length() - 1,
    }
    told: bytes = Specification.build(layout._asdict() | fields)
    return (told + _GAPS).ljust(16, b"\0")


def make(files: Sequence[tuple[str, bytes]], layout: CpmLayout) -> list[list[tuple[int, bytes]]]:
    """Return the tracks of a new disk with these files, which have 8.3 names. Each is its sectors, with their IDs."""
    needed, room = sum(-(-len(data) // layout.block) for _, data in files), layout.blocks - layout.directory_blocks
    if needed > room:
        unit = layout.block // 1024
        raise too_large(needed * unit, room * unit, layout.name)
    directory, area, blank = b"", b"", bytes([EMPTY])
    for name, data in files:
        blocks = range(layout.directory_blocks + len(area) // layout.block, layout.blocks)
        directory += b"".join(entries(Key(0, b"".join(split_short(name))), len(data), blocks, layout))
        area += padded(data)
        area += blank * (-len(area) % layout.block)
    room, size = layout.directory_blocks * layout.block, layout.sectors * SECTOR
    if len(directory) > room:
        raise too_many(len(directory) // SLOT, room // SLOT)
    start = _specification(layout) if layout.is_specified else b""
    flat = start.ljust(layout.reserved * size, blank) + directory.ljust(room, blank) + area
    flat = flat.ljust(layout.tracks * layout.sides * size, blank)
    # Each sector comes two places after the one before, which gives the machine time between them.
    interleaved = [index // 2 + index % 2 * -(-layout.sectors // 2) for index in range(layout.sectors)]
    return [
        [(layout.first_id + n, flat[(at := track * size + n * SECTOR) : at + SECTOR]) for n in interleaved]
        for track in sorted(range(layout.tracks * layout.sides), key=layout.place)
    ]
