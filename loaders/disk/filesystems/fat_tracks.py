"""FAT12 in any image. The sectors of one that keeps its tracks are first put end to end, as a raw image has them."""

from loaders.disk.filesystems import fat
from loaders.disk.layouts import SECTOR, FatLayout
from loaders.disk.model import Sector, Volume
from loaders.disk.surface import Surface, end_to_end, trouble


def sectors_of(volume: Volume, layout: FatLayout) -> list[Sector]:
    """Return the sectors that a raw image of this layout would hold."""
    return Surface(volume).in_order(layout.track_sectors, layout.sides, layout.sectors)


def mount(volume: Volume) -> bool:
    if volume.is_raw:
        return fat.mount(volume)
    if not (layout := fat.announced(end_to_end(Surface(volume).in_order(2, 1, 2)))):
        return False
    sectors = sectors_of(volume, layout)
    flaws = {number * SECTOR: flaw for number, flaw in enumerate(map(trouble, sectors)) if flaw}
    raw = Volume(volume.format, layout.machine, end_to_end(sectors))
    raw.entries, raw.notes, raw.report = volume.entries, volume.notes, volume.report
    fat.mount(raw, flaws)
    if not raw.has_file_system:
        return False
    volume.machine, volume.has_file_system, volume.layout = raw.machine, True, raw.layout
    volume.accounted = {sector.offset for number, sector in enumerate(sectors) if number * SECTOR in raw.accounted}
    return True
