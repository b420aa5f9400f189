"""Which of an image's sectors is the one that the machine would have found at a cylinder, side and ID."""

from collections import defaultdict
from collections.abc import Iterable

from loaders.disk.layouts import SECTOR, CpmLayout
from loaders.disk.model import Sector, Track, Volume
from loaders.sentences import Text, joined

_MOST_SINGLE_STEPS = 45
"""A drive for 40 cylinders can reach this many."""


def _is_double_stepped(tracks: list[Track]) -> bool:
    """Return whether 40 tracks were read in an 80-track drive, which finds track n at 2n and an echo between."""
    formatted = [track for track in tracks if track.sectors and track.number > 1]
    even = [track for track in formatted if track.number % 2 == 0]
    if 2 * sum(track.cylinder == track.number // 2 for track in even) > len(even) > 1:
        return True
    # Some tools number the sectors by where they found them.
    return len(even) == len(formatted) and 2 * len(even) > _MOST_SINGLE_STEPS


class Surface:
    def __init__(self, volume: Volume) -> None:
        self.is_double_stepped = _is_double_stepped(volume.tracks)
        step = 2 if self.is_double_stepped else 1
        self.tracks = {(t.number // step, t.side): t for t in volume.tracks if t.number % step == 0}
        self._sectors: dict[tuple[int, int, int], list[Sector]] = defaultdict(list)
        for (cylinder, side), track in self.tracks.items():
            for sector in {sector.id: sector for sector in reversed(track.sectors)}.values():
                self._sectors[cylinder, side, sector.id].append(sector)
        for echo in volume.tracks:
            if echo.number % step and abs(2 * echo.cylinder - echo.number) == 1:
                for sector in filter(is_sound, echo.sectors):
                    self._sectors[echo.cylinder, echo.side, sector.id].append(sector)

    def readings(self, cylinder: int, side: int, id: int) -> list[Sector]:
        """Return the sector and its echoes, with the sound ones first."""
        return sorted(self._sectors.get((cylinder, side, id), ()), key=lambda sector: not is_sound(sector))

    def sector(self, cylinder: int, side: int, id: int) -> Sector:
        """Return the best reading of a sector, or else an empty sector whose flaw says that there is none."""
        missing = Sector(track=cylinder, side=side, id=id, data=b"", offset=-1, flaw=Text("it is not in the image"))
        return next(iter(self.readings(cylinder, side, id)), missing)

    def in_order(self, track_sectors: int, sides: int, count: int) -> list[Sector]:
        """Return so many sectors, track after track and by their IDs from 1, as a raw image would hold them."""
        places = (divmod(number, track_sectors) for number in range(count))
        return [self.sector(*divmod(track, sides), index + 1) for track, index in places]

    def ids(self, cylinder: int, side: int) -> set[int]:
        track = self.tracks.get((cylinder, side))
        return {sector.id for sector in track.sectors} if track else set()

    def has_shape(self, layout: CpmLayout, side: int) -> bool:
        """Return whether most of the tracks that only a larger disk has are there, with the layout's IDs."""
        cylinders = range(_MOST_SINGLE_STEPS if layout.tracks > _MOST_SINGLE_STEPS else 0, layout.tracks)
        found = sum(self.ids(cylinder, side + layout.sides - 1) >= set(layout.ids) for cylinder in cylinders)
        return 2 * found > len(cylinders)


def is_sound(sector: Sector) -> bool:
    return not sector.flaw and len(sector.data) >= SECTOR


def trouble(sector: Sector, size: int = SECTOR) -> str:
    """Return where a sector is and why so many bytes cannot be read from it, or "" if they can."""
    if not sector.flaw and len(sector.data) >= size:
        return ""
    where = [Text("track {number}", number=sector.track), Text("sector {id:02X}h", id=sector.id)]
    if sector.side:
        where.insert(1, Text("side {side}", side=sector.side))
    if sector.offset > 0:
        where[-1] = joined([where[-1], Text("at offset {offset}", offset=sector.offset)], " ")
    return joined([joined(where), sector.flaw or Text("it is too short")], ": ")


def end_to_end(sectors: Iterable[Sector], size: int = SECTOR) -> bytes:
    """Return the data of sectors of this size, with zeros for whatever is missing."""
    return b"".join(sector.data[:size].ljust(size, b"\0") for sector in sectors)
