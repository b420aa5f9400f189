"""TR-DOS, of the Spectrum's Beta Disk. A file is a run of sectors, and the catalogue has its type and addresses."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from construct import Byte, Bytes, GreedyRange, Int16ul, Padding, Struct

from loaders.common.fields import Fields
from loaders.common.file import File, FileType, Machine
from loaders.disk.layouts import (
    TRDOS_FILES,
    TRDOS_ROOM,
    TRDOS_SECTOR,
    TRDOS_TRACK_SECTORS,
    TrdosSystem,
    trdos_first_track,
    trdos_sides,
)
from loaders.disk.model import Entry, Sector, Volume, too_large, too_many
from loaders.disk.surface import Surface, end_to_end, trouble
from loaders.errors import LossError
from loaders.host.names import plain_ascii, unused
from loaders.messages import Place
from loaders.sentences import Text

About = Struct("name" / Bytes(8), "type" / Bytes(1), "first" / Int16ul, "second" / Int16ul)
Catalogue = GreedyRange(Struct(*About.subcons, "sectors" / Byte, "sector" / Byte, "track" / Byte))
Hobeta = Struct(*About.subcons, Padding(1), "sectors" / Byte, "checksum" / Int16ul)
"""This header goes before one TR-DOS file's sectors, when it is kept by itself on another computer."""
MORE = "+"
"""After a file's name, this names the data that its entry holds beyond the file's own end."""
_MOST_SECTORS = 255
"""An entry counts its sectors in one byte."""
_LONG_TYPE = re.compile(rb"[^BCD#][!-~][ -~]")
"""Later programs give a file three letters for its type, and keep the last two in place of an address."""
_TYPES = b"B", b"C", b"D"
_CATALOGUE_SECTORS = 8
_USUAL_CYLINDERS = 80
_END, _DELETED = 0, 1
_TRAILER = b"\x80\xaa"
"""This follows a program or an array, and then two bytes give the line to start at or the array's name."""
_STRINGS = 0x40
_LINES = range(1, 10_000)
"""TR-DOS stores 0 for a program that does not start by itself."""


def _file(entry: Fields, held: bytes) -> tuple[File, int]:
    """Return the file in an entry's sectors, and how many of their bytes are its own."""
    size = entry.first if entry.type == b"B" else entry.second
    data, end = held[:size], size + (len(_TRAILER) + 2) * held.startswith(_TRAILER, size)
    value = int.from_bytes(held[size + len(_TRAILER) : end], "little")
    if entry.type == b"B":
        return File("", data, FileType.BASIC, exec=value if value in _LINES else None, variables=entry.second), end
    if entry.type == b"D" and (letter := value >> 8):
        return File("", data, FileType.STRINGS if letter & _STRINGS else FileType.NUMBERS, variables=letter), end
    return File("", data, FileType.CODE, entry.first) if entry.type == b"C" else File("", data, FileType.DATA), size


def _entries(entry: Fields, held: bytes, is_whole: bool) -> list[Entry]:
    """Return the file in an entry's sectors, and then any further data that they hold."""
    long_type = entry.type + entry.first.to_bytes(2, "little")
    suffix = long_type.rstrip() if _LONG_TYPE.match(long_type) else entry.type
    name = (entry.name.rstrip(b" ") + b"." + suffix).replace(b"/", b"_")
    file, own = _file(entry, held)
    entries = [Entry(name, file.data, is_whole, file=file)]
    # Many games keep their code in further sectors of the loader's entry, and read those by their place.
    if len(held) - own >= TRDOS_SECTOR and (rest := held[own:]).strip(b"\0"):
        entries.append(Entry(name + MORE.encode(), rest, is_whole, file=File("", rest, FileType.DATA)))
    return entries


def hobeta(content: bytes) -> list[Entry]:
    """Return what `_entries` does for a file with a Hobeta header, and nothing for any other bytes."""
    size = Hobeta.sizeof()
    if len(content) < size or (header := Hobeta.parse(content)).checksum != (sum(content[:15]) * 257 + 105) % 0x10000:
        return []
    stated = header.first if header.type == b"B" else header.second
    return _entries(header, content[size:], len(content) - size >= stated)


def _stored(file: File) -> tuple[dict[str, object], bytes]:
    """Return a file's type and its two numbers, and the bytes that go in its sectors."""
    size, suffix = len(file.data), plain_ascii(file.name).rpartition(".")[2].encode() if "." in file.name else b""
    if file.type is FileType.BASIC:
        trailer = _TRAILER + (file.exec or int(file.exec == 0)).to_bytes(2, "little")  # To TR-DOS, 0 is no line.
        return {"type": b"B", "first": size, "second": file.variables or size}, file.data + trailer
    if file.type in (FileType.NUMBERS, FileType.STRINGS):
        return {"type": b"D", "first": 0, "second": size}, file.data + _TRAILER + bytes([0, file.variables or 0])
    if file.type is not FileType.CODE and _LONG_TYPE.fullmatch(suffix.ljust(3)):
        return {"type": suffix[:1], "first": int.from_bytes(suffix[1:].ljust(2), "little"), "second": size}, file.data
    usual = min(0x8000, max(0x10000 - size, 0))
    return {"type": b"C", "first": usual if file.load is None else file.load, "second": size}, file.data


def _stem(name: str, number: str) -> str:
    return (plain_ascii(name).rpartition("/")[2].rsplit(".", 1)[0] or "unnamed")[: 8 - len(number)].rstrip() + number


def make(files: Sequence[File]) -> bytes:
    """Return a TRD with these files. One that is named as the last one's further data goes in that one's sectors."""
    entries, taken = list[tuple[File, dict[str, object], bytes]](), defaultdict[object, set[str]](set)
    for file in files:
        if entries and file.name == entries[-1][0].name + MORE:
            owner, about, data = entries.pop()
            entries.append((owner, about, data + file.data))
        else:
            about, data = _stored(file)
            name = unused(
                partial(_stem, file.name), taken[about["type"] if about["type"] in _TYPES else file.name[-3:]], ""
            )
            entries.append((file, about | {"name": name.encode().ljust(8)}, data))
    counts = [-(-len(data) // TRDOS_SECTOR) for *_, data in entries]
    for (file, _, data), count in zip(entries, counts, strict=True):
        if count > _MOST_SECTORS:
            cause = Text("it has {size:,} bytes, and a TR-DOS file holds 65,280", size=len(data))
            raise LossError(cause, place=Place(file=file.name))
    if len(entries) > TRDOS_FILES:
        raise too_many(len(entries), TRDOS_FILES)
    if sum(counts) > TRDOS_ROOM:
        raise too_large(-(-sum(counts) // 4), TRDOS_ROOM // 4, Text("{name} format", name="TR-DOS"))
    first = trdos_first_track([(About.build(about), n) for (_, about, _), n in zip(entries, counts, strict=True)])
    area = b"".join(data + bytes(-len(data) % TRDOS_SECTOR) for *_, data in entries)
    return first + area.ljust(TRDOS_ROOM * TRDOS_SECTOR, b"\0")


def sectors_of(volume: Volume) -> list[Sector]:
    """Return a TR-DOS disk's sectors in the order of a TRD, up to the usual 80 tracks or as far as it has any."""
    surface = Surface(volume)
    sides = trdos_sides(surface.sector(0, 0, _CATALOGUE_SECTORS + 1).data)
    cylinders = max(_USUAL_CYLINDERS, 1 + max(cylinder for cylinder, _ in surface.tracks))
    return surface.in_order(TRDOS_TRACK_SECTORS, sides, cylinders * sides * TRDOS_TRACK_SECTORS)


def mount(volume: Volume) -> bool:
    surface = Surface(volume)
    *catalogue, system = surface.in_order(TRDOS_TRACK_SECTORS, 1, _CATALOGUE_SECTORS + 1)
    if len(system.data) != TRDOS_SECTOR or not (sides := trdos_sides(system.data)):
        return False
    volume.machine, volume.has_file_system = Machine.SPECTRUM, True
    label = TrdosSystem.parse(system.data).label.decode("latin-1").strip(" \0")
    volume.note_layout("TR-DOS")
    volume.notes += [Text("Label: {label}", label=label)] if label else []
    if problem := next(filter(None, (trouble(sector, TRDOS_SECTOR) for sector in catalogue)), ""):
        volume.report.fault(Text("part of the directory cannot be read: {cause}", cause=problem))
    volume.accounted.update(sector.offset for sector in surface.tracks[0, 0].sectors)
    everything = surface.in_order(TRDOS_TRACK_SECTORS, sides, 0x120 * TRDOS_TRACK_SECTORS)
    for entry in Catalogue.parse(end_to_end(catalogue, TRDOS_SECTOR)):
        if entry.name[0] == _END:
            break
        sectors = everything[(first := entry.track * TRDOS_TRACK_SECTORS + entry.sector) : first + entry.sectors]
        volume.accounted.update(sector.offset for sector in sectors)
        if entry.name[0] == _DELETED:
            continue
        problem = next(filter(None, (trouble(sector, TRDOS_SECTOR) for sector in sectors)), "")
        found = _entries(entry, end_to_end(sectors, TRDOS_SECTOR), not (problem or volume.is_in_doubt))
        volume.entries += found
        if problem:
            volume.report.fault(problem, Place(file=found[0].name.decode("latin-1")))
    return True
