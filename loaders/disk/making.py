"""A file system, new or from another image, in the format that usually holds it."""

from collections.abc import Sequence

from loaders.common.file import Machine
from loaders.disk.filesystems import fat, fat_tracks, trdos
from loaders.disk.filesystems.cpm import writing as cpm
from loaders.disk.formats import dsk
from loaders.disk.layouts import CPC_DATA, PLUS3, SECTOR, TRDOS_SECTOR, CpmLayout, FatLayout, Layout
from loaders.disk.model import Sector, Volume, is_filler
from loaders.disk.surface import end_to_end, is_sound

_USUAL = {Machine.CPC: CPC_DATA, Machine.SPECTRUM: PLUS3}
_BLANK = b"\xe5" * SECTOR


def make_disk(files: Sequence[tuple[str, bytes]], machine: Machine, layout: Layout | None) -> bytes:
    """Return an image with these files, which have 8.3 names, in this layout or else the machine's usual one."""
    layout = layout or _USUAL.get(machine)
    if isinstance(layout, CpmLayout):
        return dsk.write(cpm.make(files, layout), layout.sides)
    return fat.make(files, layout)


def in_usual_format(volume: Volume) -> tuple[bytes, list[Sector]]:
    """Return a disk's sectors in the DSK that its machine's emulators take, and those that it cannot hold."""
    if isinstance(volume.layout, FatLayout):
        held = fat_tracks.sectors_of(volume, volume.layout)
        plain = {sector for sector in held if is_sound(sector) and len(sector.data) == SECTOR and not sector.oddity}
        everything = (sector for track in volume.tracks for sector in track.sectors)
        return end_to_end(held), [
            each for each in everything if each not in plain and (each.flaw or not is_filler(each.data))
        ]
    assert volume.layout
    usual = volume.layout.tracks * volume.layout.sides
    tracks = [{sector.id: sector.data for sector in track.sectors} for track in volume.tracks]
    tracks += [{}] * (usual - len(tracks))  # A bare image may end after its last file.
    filled = [[(id, track.get(id, _BLANK)) for id in volume.layout.ids] for track in tracks]
    return dsk.write(filled, 1 + max(track.side for track in volume.tracks)), []


def as_trd(volume: Volume) -> tuple[bytes, list[Sector]]:
    """Return a TR-DOS disk's sectors as a TRD of full size, and those that it cannot hold."""
    held = trdos.sectors_of(volume)
    plain = {sector for sector in held if not sector.flaw and len(sector.data) <= TRDOS_SECTOR}
    others = (sector for track in volume.tracks for sector in track.sectors if sector not in plain)
    return end_to_end(held, TRDOS_SECTOR), [each for each in others if each.flaw or not is_filler(each.data)]
