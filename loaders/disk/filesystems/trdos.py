"""TR-DOS, of the Spectrum's Beta Disk. A file is a run of sectors, and the catalogue has its type and addresses."""

from construct import Byte, Bytes, GreedyRange, Int16ul, Struct

from loaders.common.fields import Fields
from loaders.common.file import File, FileType, Machine
from loaders.disk.layouts import TRDOS_SECTOR, TRDOS_TRACK_SECTORS, TrdosSystem, trdos_sides
from loaders.disk.model import Entry, Volume
from loaders.disk.surface import Surface, end_to_end, trouble

Catalogue = GreedyRange(
    Struct(
        "name" / Bytes(8),
        "type" / Bytes(1),
        "first" / Int16ul,
        "second" / Int16ul,
        "sectors" / Byte,
        "sector" / Byte,
        "track" / Byte,
    )
)
_CATALOGUE_SECTORS = 8
_END, _DELETED = 0, 1
_TRAILER = b"\x80\xaa"
"""After a program or an array. Two more bytes follow: the line to start at, or the array's name."""
_STRINGS = 0x40
_LINES = range(1, 10_000)
"""TR-DOS stores 0 for a program that does not start by itself."""


def _file(entry: Fields, held: bytes) -> tuple[File, int]:
    """Return the file in an entry's sectors, and how many of their bytes are its own."""
    size = entry.first if entry.type == b"B" else entry.second
    data, end = held[:size], size + len(_TRAILER) + 2
    value = int.from_bytes(held[end - 2 : end], "little") if held.startswith(_TRAILER, size) else 0
    if entry.type == b"B":
        return File("", data, FileType.BASIC, exec=value if value in _LINES else None, variables=entry.second), end
    if entry.type == b"D" and (letter := value >> 8):
        return File("", data, FileType.STRINGS if letter & _STRINGS else FileType.NUMBERS, variables=letter), end
    return File("", data, FileType.CODE, entry.first) if entry.type == b"C" else File("", data, FileType.DATA), size


def mount(volume: Volume) -> bool:
    surface = Surface(volume)
    *catalogue, system = surface.in_order(TRDOS_TRACK_SECTORS, 1, _CATALOGUE_SECTORS + 1)
    if len(system.data) != TRDOS_SECTOR or not (sides := trdos_sides(system.data)):
        return False
    volume.machine, volume.has_file_system = Machine.SPECTRUM, True
    label = TrdosSystem.parse(system.data).label.decode("latin-1").strip(" \0")
    volume.notes += ["Layout: TR-DOS", *[f"Label: {label}"] * bool(label)]
    if problem := next(filter(None, (trouble(sector, TRDOS_SECTOR) for sector in catalogue)), ""):
        volume.report.faults.append(f"part of the catalogue cannot be read: {problem}")
    volume.accounted.update(sector.offset for sector in surface.tracks[0, 0].sectors)
    everything = surface.in_order(TRDOS_TRACK_SECTORS, sides, 0x120 * TRDOS_TRACK_SECTORS)
    for entry in Catalogue.parse(end_to_end(catalogue, TRDOS_SECTOR)):
        if entry.name[0] == _END:
            break
        sectors = everything[(first := entry.track * TRDOS_TRACK_SECTORS + entry.sector) : first + entry.sectors]
        volume.accounted.update(sector.offset for sector in sectors)
        if entry.name[0] == _DELETED:
            continue
        held, name = end_to_end(sectors, TRDOS_SECTOR), entry.name.rstrip(b" ").replace(b"/", b"_") + b"." + entry.type
        problem = next(filter(None, (trouble(sector, TRDOS_SECTOR) for sector in sectors)), "")
        file, own = _file(entry, held)
        volume.entries.append(Entry(name, file.data, not problem, file=file))
        # Many games keep their code in further sectors of the loader's entry, and read those by their place.
        if (rest := held[-(-own // TRDOS_SECTOR) * TRDOS_SECTOR :]).strip(b"\0"):
            volume.entries.append(Entry(name + b"+", rest, not problem, file=File("", rest, FileType.DATA)))
        if problem:
            volume.report.faults.append(f"{name.decode('latin-1')}: {problem}")
    return True
