"""Finding a disk's file systems. Sector IDs and the disk's shape narrow the layouts, and the directory chooses."""

from loaders import limits
from loaders.disk import layouts
from loaders.disk.filesystems.cpm.directory import EMPTY, FileSystem, Key, Specification
from loaders.disk.layouts import CPC_DATA, CPC_IBM, CPC_SYSTEM, PLUS3, SECTOR, CpmLayout, Order
from loaders.disk.model import OTHER_SIDE, Entry, Volume
from loaders.disk.names import join_short
from loaders.disk.surface import Surface
from loaders.messages import Place
from loaders.sentences import Text

_READ_ONLY = 0x80
"""This bit of the extension's first letter marks a file as read-only."""
_AMSDOS_FORMATS = {0xC1: Text("data format"), 0x41: Text("system format"), 0x01: Text("IBM format")}
"""These are AMSDOS's layouts, by the ID of their first sector."""
_ORDERS = {
    Order.ALTERNATE: Text("alternate sides"),
    Order.OUT_AND_BACK: Text("out on one side and back on the other"),
    Order.OUT_AND_OUT: Text("one side after the other"),
}


def _specified(surface: Surface, side: int) -> CpmLayout | None:
    """Return the layout that a +3 disk's first sector describes."""
    first = surface.readings(0, side, 1)
    if not first or len(first[0].data) < SECTOR:
        return None
    told = Specification.parse(first[0].data)
    sane = told.size_code == 2 and 8 <= told.sectors <= 10 and told.block_code in (3, 4, 5) and told.tracks >= 40
    if not (told.format in (0, 3) and sane and 0 < told.directory_blocks <= 8):
        return None
    shape = told.reserved, told.sectors, told.tracks, 2 if told.sidedness & 3 else 1
    order = Order.OUT_AND_BACK if told.sidedness & 3 == 2 else Order.ALTERNATE
    return CpmLayout(*PLUS3[:3], *shape, 128 << told.block_code, told.directory_blocks, order, is_specified=True)


def _extended(layout: CpmLayout) -> list[CpmLayout]:
    """Return ParaDOS's larger forms of one of AMSDOS's layouts, which keep its sector IDs."""
    return [
        layout._replace(
            name=Text("ParaDOS {format} (extended)", format=_AMSDOS_FORMATS[layout.first_id]),
            tracks=tracks,
            sides=sides,
            block=block,
            directory_blocks=4096 // block,
        )
        for tracks, sides, block in ((40, 2, 2048), (80, 1, 2048), (80, 2, 4096))
    ]


def _candidates(surface: Surface, side: int) -> list[CpmLayout]:
    """Return the layouts that could have these sectors, with the likeliest first."""

    def in_shape(*larger: CpmLayout) -> list[CpmLayout]:
        return [layout for layout in larger if surface.has_shape(layout, side)]

    ids = surface.ids(0, side)
    for layout in (CPC_DATA, CPC_SYSTEM):
        if layout.first_id in ids:
            return [layout, *in_shape(*_extended(layout))]
    for layout in layouts.TOLD_BY_IDS.values():
        if ids >= set(layout.ids):
            if not layout.one_extent:
                return [layout]
            # The tables of these two differ on their sides and extents.
            shapes = in_shape(layout, layout._replace(tracks=120 - layout.tracks, sides=3 - layout.sides)) or [layout]
            return [shape._replace(one_extent=one) for shape in shapes for one in (True, False)]
    if told := _specified(surface, side):
        return [told, *([told._replace(order=Order.OUT_AND_OUT)] if told.order is Order.OUT_AND_BACK else [])]
    if 1 not in ids:
        return []
    if 9 not in ids:
        return [CPC_IBM, *in_shape(*_extended(CPC_IBM))]
    return [*in_shape(layouts.ROMDOS_D1), PLUS3, *in_shape(layouts.VORTEX)]


def _ranked(surface: Surface, side: int) -> list[FileSystem]:
    systems = [FileSystem(surface, layout, side) for layout in _candidates(surface, side) if layout.sides + side <= 2]
    return sorted(systems, key=lambda system: (system.exists, system.sense), reverse=True) if systems[1:] else systems


def _described(layout: CpmLayout) -> str:
    if layout.tracks * layout.sides <= 42 or not (layout.is_specified or "(" in layout.name or layout.one_extent):
        return layout.name
    sides = _ORDERS[layout.order] if layout.sides == 2 else Text("one side")
    return Text("{layout}, {count} tracks, {sides}", layout=layout.name, count=layout.tracks, sides=sides)


def _doubt(best: FileSystem, others: list[FileSystem]) -> str:
    """Return the words for a layout that suits the directory as well as the best and gives other bytes, or ""."""

    def held(system: FileSystem) -> list[tuple[bytes, str]]:
        return [system.read(block, system.layout.block) for block in system.used_blocks]

    for other in others:
        # A specification is taken at its word unless the blocks speak against it.
        if other.exists and other.sense == best.sense and not best.layout.is_specified and held(other) != held(best):
            one, rival = _described(best.layout), _described(other.layout)
            return Text("it is read as {layout}, but {other} suits it as well", layout=one, other=rival)
    return ""


def _is_copy(surface: Surface) -> bool:
    """Return whether side 1 repeats side 0, as it does when a drive with one head is asked for both."""
    data = {place: [sector.data for sector in track.sectors] for place, track in surface.tracks.items()}
    return all(sorted(found) == sorted(data.get((n, 1), [])) for (n, side), found in data.items() if side == 0)


def file_systems(volume: Volume) -> tuple[list[FileSystem], str]:
    """Return the likeliest file system of the disk or of each side, even if absent, and any doubt about the layout."""
    surface = Surface(volume)
    front, back = _ranked(surface, 0), _ranked(surface, 1)
    if back and back[0].files and back[0].sense[0] > 0:  # A directory of its own, unless the first sector denies it.
        front = [system for system in front if system.layout.sides == 1 or system.layout.is_specified] or front
    if (front and front[0].layout.sides == 2 and front[0].exists) or (back and back[0].files and _is_copy(surface)):
        back = []
    doubts = (_doubt(ranked[0], ranked[1:]) for ranked in (front, back) if ranked)
    return front[:1] + back[:1], next(filter(None, doubts), "")


def name_of(key: Key) -> str:
    return f"{key.user}/" * (key.user > 0) + join_short(key.name[:8].decode(), key.name[8:].decode())


def _list(system: FileSystem, volume: Volume) -> None:
    odd, total = system.odd, sum(len(entry.data) for entry in volume.entries)
    taken = {entry.name for entry in volume.entries}
    for key, extents in system.files.items():
        data, problem = system.content(extents)
        limits.EXPANDED_BYTES.check(total := total + len(data))
        if min(key.name) < 32 and (problem or not data):
            odd += len(extents)
            continue
        name = OTHER_SIDE * (name_of(key).encode() in taken) + name_of(key)
        read_only = any(extent.suffix[0] & _READ_ONLY for extent in extents)
        volume.entries.append(
            Entry(name.encode(), data, not problem, (system.side, key), read_only, system.dates.get(key))
        )
        if problem:
            volume.report.fault(problem, Place(file=name))
    if odd:
        volume.report.warn(
            Text("{count} directory entries are no files, and may draw a picture in the catalogue", count=odd)
        )


def mount(volume: Volume) -> bool:
    systems, doubt = file_systems(volume)
    found, warn = [system for system in systems if system.exists], volume.report.warn
    if not found:
        cause = Text("the sectors' IDs are of no known format")
        volume.why_no_files = systems[0].problem or Text("the directory holds other data") if systems else cause
        return False
    volume.machine, volume.has_file_system, volume.layout = found[0].layout.machine, True, found[0].layout
    for system in found:
        before = len(volume.entries)
        if system.problem:
            warn(Text("part of the directory cannot be read: {cause}", cause=system.problem))
        _list(system, volume)
        volume.accounted |= system.accounted()
        volume.note_layout(_described(system.layout), system.side, volume.entries[before:])
    surface = found[0].surface
    if surface.is_double_stepped:
        volume.notes.append(Text("Double-stepped: the disk's tracks are every second one of the image's"))
    if doubt:
        warn(Text("the layout is in doubt: {doubt}", doubt=doubt))
    if len(found) == 1 and found[0].layout.sides == 1:
        side = 1 - found[0].side
        data = (sector.data for track in volume.tracks if track.side == side for sector in track.sectors)
        if any(set(stored) - {EMPTY, stored[0]} for stored in data if stored):
            if _is_copy(surface):
                warn(Text("side {side} is a copy of side 0", side=side))
            else:
                warn(Text("side {side} holds data, but no file system", side=side))
    return True
