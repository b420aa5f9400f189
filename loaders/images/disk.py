"""A disk: its sectors, and the files in them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from loaders.common.file import HEADERLESS, File, Machine
from loaders.common.match import Match
from loaders.disk.filesystems import FILE_SYSTEMS
from loaders.disk.formats import DISK_FORMATS, DiskFormat
from loaders.disk.layouts import name_of
from loaders.disk.model import Sector, Track, Volume
from loaders.errors import FormatError, LossError, OptionError
from loaders.images.image import BlockInfo, Image
from loaders.machines.table import FIRMWARE
from loaders.messages import Message, Place, note
from loaders.sentences import Text, joined

_CHECKSUMMED = "dmk", "scl"


class Disk(Image):
    """A disk image. `read` and `pack_disk` make them."""

    def __init__(self, name: str, volume: Volume, file_system: str, machine: Machine | None = None) -> None:
        super().__init__(name, volume.format, volume.report)
        self.volume, self.file_system, self._told = volume, file_system, machine

    @property
    def content(self) -> bytes:
        """The image file's bytes."""
        return self.volume.content

    @property
    def layout(self) -> str | None:
        """The name of its layout in DISK_LAYOUTS, or None if it has another, or no file system."""
        return name_of(self.volume.layout)

    @property
    def is_trdos(self) -> bool:
        """Whether it holds TR-DOS's file system."""
        return self.file_system == "trdos" and self.volume.has_file_system

    @property
    def sectors(self) -> Sequence[Sector]:
        """Every sector, track by track, in the order in which they pass the head."""
        return [sector for track in self.volume.tracks for sector in track.sectors]

    def sector(self, track: int, id: int, *, side: int = 0) -> Sector:
        """Return the first sector of that track with that ID. Raises `OptionError` if there is none."""
        for sector in self.sectors:
            if (sector.track, sector.side, sector.id) == (track, side, id):
                return sector
        raise OptionError(f"{self.name}: there is no sector {id:02X}h on track {track}, side {side}")

    def patched(self, sector: Sector, data: bytes, *, at: int = 0) -> "Disk":
        """Return a new disk with these bytes in a sector, from its byte `at`. Every other byte of the image stays."""
        if sector not in self.sectors:
            raise OptionError(f"{self.name}: that sector is not one of this disk's")
        if sector.offset < 0 or self.format in _CHECKSUMMED:
            raise OptionError(f"{self.name}: the sectors of a {self.format.upper()} cannot be patched")
        if at < 0 or at + len(data) > len(sector.data):
            raise OptionError(
                f"{self.name}: {len(data):,} bytes from {at} do not fit in a sector of {len(sector.data)}"
            )
        content = bytearray(self.content)
        for copy in range(sector.copies):
            start = sector.offset + copy * len(sector.data) + at
            if start + len(data) > len(content):
                raise LossError(f"{self.name}: the image ends inside that sector")
            content[start : start + len(data)] = data
        return open_disk(self.name, bytes(content), self._told)

    @cached_property
    def machine(self) -> Machine:
        """The machine that its files' headers suggest, or else its layout, since some machines read each other's."""
        able = [machine for machine, firmware in FIRMWARE.items() if self.file_system in firmware.file_systems]

        def evidence(machine: Machine) -> tuple[int, bool]:
            files = (FIRMWARE[machine].from_disk("", entry.data) for entry in self.volume.entries)
            return sum(map(_has_header, files)), machine is self.volume.machine

        return self._told if self._told and self._told in able else max(able, key=evidence) if able[1:] else able[0]

    @cached_property
    def files(self) -> Sequence[File]:
        firmware = FIRMWARE[self.machine]
        # A file that is all there may still be shorter than its header says. Such disks run, so that is no damage.
        return [
            replace(
                entry.file or firmware.from_disk("", entry.data),
                name=firmware.decode(entry.name),
                machine=self.machine,
                ok=None if entry.whole else False,
                modified=entry.modified,
            )
            for entry in self.volume.entries
        ]

    @property
    def is_mostly_loose(self) -> bool:
        """Whether it has more data outside its files than in them, as a game that loads by sectors has."""
        return sum(len(each.data) for each in self.volume.loose_sectors) > sum(len(each.data) for each in self.files)

    @property
    def warnings(self) -> Sequence[Message]:
        firmware = FIRMWARE[self.machine]
        short = [
            note(Text("it is shorter than its header says"), Place(file=file.name))
            for file, entry in zip(self.files, self.volume.entries, strict=True)
            if entry.whole and not entry.file and firmware.from_disk(file.name, entry.data).ok is False
        ]
        return self.volume.report.warnings + short

    @property
    def notes(self) -> Sequence[str]:
        return self.volume.notes

    @property
    def seconds(self) -> None:
        return None

    @property
    def blocks(self) -> Sequence[BlockInfo]:
        return [_track_info(number, track) for number, track in enumerate(self.volume.tracks, 1)]


def described(sectors: Sequence[Sector]) -> str:
    """Return how a message names some sectors: by their size and by where they start."""
    size, first = sum(len(sector.data) for sector in sectors), sectors[0]
    track = (
        Text("track {number} of side 1", number=first.track)
        if first.side
        else Text("track {number}", number=first.track)
    )
    amount = f"{round(size / 1024)} KB" if size >= 1024 else f"{size} bytes"
    return Text("{amount} of data, from {track} on", amount=amount, track=track)


def _has_header(file: File) -> bool:
    return file.type not in HEADERLESS


def _track_info(number: int, track: Track) -> BlockInfo:
    oddities = [Text("{id:02X}h is weak", id=sector.id) for sector in track.sectors if sector.copies > 1]
    oddities += [joined([f"{sector.id:02X}h", sector.flaw], ": ") for sector in track.sectors if sector.flaw]
    return BlockInfo(
        number=number,
        kind=Place(track=track.number, side=track.side).within_image(),
        offset=track.offset,
        size=sum(len(sector.data) for sector in track.sectors),
        note=joined(oddities, "; ") if track.sectors else Text("unformatted"),
        sectors=tuple(sector.id for sector in track.sectors),
    )


def open_disk(name: str, content: bytes, machine: Machine | None, format: DiskFormat | None = None) -> Disk:
    """Return the disk in these bytes, in this format or else the likeliest. Raises `FormatError` if they hold none."""
    format = format or max(DISK_FORMATS, key=lambda format: format.match(content))
    volume = format.read(content)
    found = next((system for system in format.file_systems if FILE_SYSTEMS[system](volume)), None)
    if not found and format.match(content) is not Match.SIGNATURE:
        raise FormatError(Text("it has neither a boot sector nor a directory, so it is no disk"))
    if not volume.has_file_system:
        volume.report.warn(Text("there is no file system: {cause}", cause=volume.why_no_files))
    return Disk(name, volume, found or format.file_systems[-1], machine)
