"""FAT12, as on the MSX's disks.

The boot sector, the FAT's first byte and the image's size can each be wrong, so every known layout is tried,
and the one under which the directory makes most sense wins.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property

from construct import Byte, Bytes, Default, Int16ul, Int32ul, Padding, Struct

from loaders import limits
from loaders.common.fields import Fields
from loaders.disk.filesystems.msx_boot import BOOT_CODE
from loaders.disk.layouts import FAT_LAYOUTS, MSX_360, MSX_720, SECTOR, FatLayout
from loaders.disk.model import OTHER_SIDE, Entry, Volume, too_large, too_many
from loaders.disk.names import join_short, split_short
from loaders.messages import Place
from loaders.sentences import Text

_MOST_SECTORS = 6144
"""A boot sector that claims more sectors than this is not believed. It is over twice what the largest floppy has."""


Boot = Struct(
    "jump" / Default(Bytes(3), b"\xeb\xfe\x90"),
    "maker" / Default(Bytes(8), b"MILENIO "),
    "sector_bytes" / Default(Int16ul, SECTOR),
    "cluster_sectors" / Byte,
    "reserved" / Int16ul,
    "fats" / Byte,
    "root_entries" / Int16ul,
    "sectors" / Int16ul,
    "media" / Byte,
    "fat_sectors" / Int16ul,
    "track_sectors" / Int16ul,
    "sides" / Int16ul,
    Padding(2),
)
Slot = Struct(
    "stem" / Bytes(8),
    "suffix" / Bytes(3),
    "attributes" / Default(Byte, 0),
    Padding(10),
    "time" / Default(Int16ul, 0),
    "date" / Default(Int16ul, (1987 - 1980) << 9 | 1 << 5 | 1),
    "cluster" / Int16ul,
    "size" / Int32ul,
)
READ_ONLY, LABEL, FOLDER, DELETED, LAST = 0x01, 0x08, 0x10, 0xE5, 0xFF8
LONG_NAME = 0x0F
"""A directory entry with these attributes holds part of a long name."""
SLOT = 32
UNDELETE_FLAG = 0x26
"""The offset in an MSX-DOS 2 boot sector of the flag which says that deleted files can be restored."""
_DEEPEST = 32
"""Folders are followed this many levels deep, since an MSX-DOS path has room for no more."""
_TELLING_CLUSTERS = 64
"""Each chain is followed for this many clusters to judge a layout. A wrong layout shows well before that."""
_ENOUGH_SENSE = 2
"""A layout must score this to count as a file system. An empty disk does, by the marks that open its two FATs."""


def keeps_undelete_fat(content: bytes) -> bool:
    """Return whether MSX-DOS 2 has left the last FAT as it was before a deletion, so that UNDEL can use it."""
    return content[0x20:UNDELETE_FLAG] == b"VOL_ID" and content[UNDELETE_FLAG] != 0


def _told(content: bytes) -> FatLayout | None:
    """Return the boot sector's layout, if it is a possible one."""
    boot = Boot.parse(content)
    layout = FatLayout(*(boot[name] for name in FatLayout._fields))
    possible = (
        boot.sector_bytes == SECTOR
        and layout.cluster_sectors in (1, 2, 4, 8)
        and layout.fats in (1, 2)
        and 1 <= layout.reserved <= 32
        and 1 <= layout.fat_sectors <= 12
        and 16 <= layout.root_entries <= 512
        and layout.offset(3) < layout.sectors * SECTOR <= _MOST_SECTORS * SECTOR
    )
    in_shape = 8 <= layout.track_sectors <= 36 and layout.sides in (1, 2)
    return None if not possible else layout if in_shape else layout._replace(track_sectors=9, sides=1)


def announced(start: bytes) -> FatLayout | None:
    """Return the layout that a disk's first two sectors give, if the second opens a FAT."""
    by_media = next((layout for layout in FAT_LAYOUTS if layout.media == start[SECTOR]), None)
    return _told(start) or by_media if start[SECTOR] >= 0xF0 and start.startswith(b"\xff\xff", SECTOR + 1) else None


def _modified(slot: Fields) -> datetime | None:
    date = 1980 + (slot.date >> 9), slot.date >> 5 & 15, slot.date & 31
    try:
        return datetime(*date, slot.time >> 11, slot.time >> 5 & 63, (slot.time & 31) * 2)
    except ValueError:
        return None


def _slots(directory: bytes, starts: Sequence[int], size: int) -> Iterator[Fields]:
    """Yield each live entry of a directory, with its `offset` in the image. The directory's parts have this size."""
    for at in range(0, len(directory) - 31, 32):
        if not directory[at]:
            break
        if directory[at] != DELETED and directory[at + 11] != LONG_NAME:
            slot = Slot.parse(directory[at : at + 32])
            slot["offset"] = starts[at // size] + at % size
            yield slot


def _link(fat: bytes, cluster: int) -> int:
    at = cluster * 3 // 2
    return int.from_bytes(fat[at : at + 2], "little") >> 4 * (cluster & 1) & 0xFFF


class _FileSystem:
    def __init__(self, content: bytes, layout: FatLayout) -> None:
        self.content, self.layout, self.clusters = content, layout, layout.clusters
        size = layout.fat_sectors * SECTOR
        self.fats = [content[layout.reserved * SECTOR + copy * size :][:size] for copy in range(layout.fats)]
        if keeps_undelete_fat(content):
            del self.fats[1:]
        self.root = list(_slots(content[layout.root :][: (size := layout.root_entries * SLOT)], [layout.root], size))

    def chain(self, cluster: int, fat: bytes, most: int) -> tuple[list[int], str]:
        """Return up to `most` clusters, and what is wrong if the chain does not end properly there."""
        chain: dict[int, None] = {}
        while cluster < LAST and len(chain) < most:
            if cluster in chain or cluster not in self.clusters:
                cause = Text("comes back to") if cluster in chain else Text("leads to the impossible")
                at = self.layout.reserved * SECTOR + next(reversed(chain), 0) * 3 // 2
                return list(chain), Text(
                    "its chain in the FAT, at offset {at}, {cause} cluster {id}", at=at, cause=cause, id=cluster
                )
            chain[cluster] = None
            cluster = _link(fat, cluster)
        return list(chain), ""

    def best_chain(self, slot: Fields, most: int = LAST) -> tuple[list[int], str]:
        """Return a file's chain, and what is wrong with it, from the first copy of the FAT in which it is whole."""
        is_folder = slot.attributes & FOLDER
        needed = min(most if is_folder else -(-slot.size // self.layout.cluster), most)
        chains = [self.chain(slot.cluster, fat, needed) for fat in self.fats]
        chain, problem = max(chains, key=lambda found: (not found[1], 0 if is_folder else len(found[0])))
        if len(chain) < needed and not problem and not is_folder:
            problem = Text(
                "the FAT gives it {got} of the {needed:,} clusters that its size takes", got=len(chain), needed=needed
            )
        return chain, problem

    def is_sane(self, slot: Fields) -> bool:
        return bool(slot.attributes < 0x40 and min(slot.stem[1:] + slot.suffix) >= 32 and slot.stem[0] != 32)

    def sense(self) -> int:
        """Return a score for the layout. Whole files and the marks that open each FAT add to it, and nonsense costs."""
        score = sum(fat[1:3] == b"\xff\xff" and fat[0] >= 0xF0 for fat in self.fats)
        for slot in self.root:
            if not self.is_sane(slot):
                score -= 2
            elif slot.cluster in self.clusters:
                score += 1 if self.best_chain(slot, _TELLING_CLUSTERS)[1] else 3
        return score

    def read(self, chain: Sequence[int]) -> bytes:
        return b"".join(self.content[(at := self.layout.offset(n)) : at + self.layout.cluster] for n in chain)

    def remains(self, directory: bytes) -> set[int]:
        """Return the clusters that the deleted files of a directory had, going on from each one's first."""
        found: set[int] = set()
        for at in range(0, len(directory) - SLOT + 1, SLOT):
            if directory[at] == DELETED and directory[at + 11] != LONG_NAME:
                slot = Slot.parse(directory[at : at + SLOT])
                if slot.cluster in self.clusters:
                    # It went round the files that were there before it, and later files may have taken its start.
                    count = max(-(-slot.size // self.layout.cluster), 1)
                    found.update(self.free[(first := bisect_left(self.free, slot.cluster)) : first + count])
        return found

    @cached_property
    def free(self) -> list[int]:
        """The clusters that the FAT gives to nothing."""
        return [cluster for cluster in self.clusters if not _link(self.fats[0], cluster)]

    def walk(self, volume: Volume, flaws: Mapping[int, str]) -> None:
        """Add the files to the volume, and the sectors that the file system accounts for."""
        layout = self.layout
        if flaw := next((flaw for at, flaw in flaws.items() if SECTOR <= at < layout.offset(2)), ""):
            volume.report.fault(Text("part of the FAT or the directory cannot be read: {cause}", cause=flaw))
        owned = self.remains(self.content[layout.root : layout.offset(2)])
        waiting, seen, total, slots_seen = [(b"", self.root)], set[int](), 0, 0
        for folder, slots in waiting:
            for slot in slots:
                name = folder + join_short(slot.stem.decode("latin-1"), slot.suffix.decode("latin-1")).encode("latin-1")
                if not self.is_sane(slot) or slot.stem.rstrip() in (b".", b".."):
                    continue
                if slot.attributes & LABEL:
                    volume.notes.append(Text("Label: {label}", label=(slot.stem + slot.suffix).decode("cp437").strip()))
                    continue
                chain, problem = self.best_chain(slot)
                data = self.read(chain)
                owned.update(chain)
                if flaws and not problem:
                    places = [at for n in chain for at in range(layout.offset(n), layout.offset(n + 1), SECTOR)]
                    problem = next((flaws[at] for at in places[: -(-slot.size // SECTOR) or None] if at in flaws), "")
                total, slots_seen = total + len(chain) * self.layout.cluster, slots_seen + 1
                limits.DISK_FILES.check(slots_seen)
                limits.EXPANDED_BYTES.check(total)
                if not slot.attributes & FOLDER:
                    if len(data) < slot.size and not problem:
                        problem = Text("the image ends at offset {at}, before the file does", at=len(self.content))
                    state = slot.offset, bool(slot.attributes & READ_ONLY), _modified(slot)
                    volume.entries.append(Entry(name, data[: slot.size], not problem, *state))
                elif not seen.isdisjoint(chain) or folder.count(b"/") >= _DEEPEST:
                    problem = Text(
                        "the folder at offset {at} is inside itself, or too deep", at=layout.offset(slot.cluster)
                    )
                else:
                    seen.update(chain)
                    owned |= self.remains(data)
                    starts = list(map(self.layout.offset, chain))
                    waiting.append((name + b"/", list(_slots(data, starts, self.layout.cluster))))
                if problem:
                    volume.report.fault(problem, Place(file=name.decode("cp437")))
        volume.accounted.update(range(0, layout.offset(2), SECTOR))
        for cluster in owned:
            volume.accounted.update(range(layout.offset(cluster), layout.offset(cluster + 1), SECTOR))


def sides_of(content: bytes) -> list[bytes]:
    """Return each side that has a file system, if this is a one-sided disk that was read on both sides."""
    layout = _told(content) or MSX_360
    size = layout.track_sectors * SECTOR

    def has_fat(side: bytes) -> bool:
        return side[layout.reserved * SECTOR :].startswith(bytes([layout.media, 0xFF, 0xFF]))

    def is_blank(side: bytes) -> bool:
        return all(len(set(side[at : at + SECTOR])) == 1 for at in range(0, len(side), SECTOR))

    if layout.sides != 1 or len(content) != 2 * layout.sectors * SECTOR or not has_fat(content):
        return []
    tracks = [content[at : at + size] for at in range(0, len(content), size)]
    front, back = b"".join(tracks[::2]), b"".join(tracks[1::2])
    if has_fat(back):
        return [front] if back == front else [front, back]
    # Otherwise the image is only padded, and the first files are on its second track.
    return [front] if is_blank(back) and not is_blank(front[size:]) else []


def _mount_sides(volume: Volume, sides: Sequence[bytes]) -> None:
    layout = volume.layout = _told(volume.content) or MSX_360
    volume.has_file_system = True
    volume.note_layout(_described(layout))
    volume.notes.append(Text("One-sided, in an image of both sides"))
    for number, side in enumerate(sides):
        part = Volume(volume.format, volume.machine, side)
        _FileSystem(side, _told(side) or layout).walk(part, {})
        size = layout.track_sectors * SECTOR
        volume.accounted.update((2 * (at // size) + number) * size + at % size for at in part.accounted)
        taken = {entry.name for entry in volume.entries}
        volume.entries += [e._replace(name=OTHER_SIDE.encode() * (e.name in taken) + e.name) for e in part.entries]
        for fault in part.report.faults:
            volume.report.fault(Text("side {side}: {fault}", side=number, fault=fault))
        if number:
            volume.note_layout(_described(layout), number, part.entries)
        volume.notes += part.notes
    volume.cut_into_tracks(layout.track_sectors, 2)


def _described(layout: FatLayout) -> str:
    return Text("FAT12, {size} KB, media {id:02X}h", size=layout.sectors // 2, id=layout.media)


def mount(volume: Volume, flaws: Mapping[int, str] | None = None) -> bool:
    """Add a volume's FAT files, and return whether it is a disk. `flaws` says why some sectors could not be read."""
    content = volume.content
    if sides := sides_of(content):
        _mount_sides(volume, sides)
        return True
    told = _told(content)

    def merit(system: _FileSystem) -> tuple[int, int]:
        layout = system.layout
        signs = 2 * (layout == told) + 2 * (layout.media == content[SECTOR]) + (layout.sectors * SECTOR == len(content))
        return system.sense(), signs

    system = max((_FileSystem(content, layout) for layout in (told, *FAT_LAYOUTS) if layout), key=merit)
    sense, layout = system.sense(), system.layout
    volume.has_file_system = sense >= _ENOUGH_SENSE or (sense >= 0 and layout == told)
    if not volume.has_file_system:
        sized = [known for known in (told, *FAT_LAYOUTS[:4]) if known and known.sectors * SECTOR == len(content)]
        if not sized or not (told or content[0] in (0xEB, 0xE9)):
            return False
        layout = sized[0]
    else:
        volume.note_layout(_described(layout))
        volume.layout = layout
        system.walk(volume, flaws or {})
        if len(set(system.fats)) > 1:
            volume.report.warn(Text("the two copies of the FAT differ"))
    if len(content) < layout.sectors * SECTOR:
        cause = Text("the image ends in sector {last} of {count}", last=len(content) // SECTOR, count=layout.sectors)
        (volume.report.fault if len(content) % SECTOR else volume.report.warn)(cause, Place(offset=len(content)))
    volume.cut_into_tracks(layout.track_sectors, layout.sides)
    return True


def make(files: Sequence[tuple[str, bytes]], layout: FatLayout | None) -> bytes:
    """Return a new disk with these files, which have 8.3 names.

    With no layout: 360 KB, which every drive reads, or 720.
    """
    needed = sum(-(-len(data) // (layout or MSX_360).cluster) for _, data in files)
    layout = layout or (MSX_360 if needed <= len(MSX_360.clusters) else MSX_720)
    if needed > len(layout.clusters):
        taken, room = (count * layout.cluster // 1024 for count in (needed, len(layout.clusters)))
        name = f"MSX {layout.sectors // 2} KB"
        raise too_large(taken, room, Text("{name} format", name=name))
    if len(files) > layout.root_entries:
        raise too_many(len(files), layout.root_entries)
    links, directory, area = [0xF00 | layout.media, 0xFFF], b"", b""
    for name, data in files:
        stem, suffix = split_short(name)
        first, count = len(links), -(-len(data) // layout.cluster)
        directory += Slot.build({"stem": stem, "suffix": suffix, "cluster": first if data else 0, "size": len(data)})
        links += [*range(first + 1, first + count), 0xFFF] if data else []
        area += data.ljust(count * layout.cluster, b"\0")
    fat = sum(link << 12 * index for index, link in enumerate(links)).to_bytes(layout.fat_sectors * SECTOR, "little")
    start: bytes = (Boot.build(layout._asdict()) + BOOT_CODE).ljust(SECTOR, b"\0") + fat * layout.fats + directory
    return (start.ljust(layout.offset(2), b"\0") + area).ljust(layout.sectors * SECTOR, b"\0")
