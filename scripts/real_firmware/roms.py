"""Finding the firmware in a folder, by checksum. The files may have any names, and be joined or split at 16 KB."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_BANK, _LARGEST_FILE = 0x4000, 0x20000


class Rom(NamedTuple):
    title: str
    banks: tuple[int, ...]
    """The CRC-32 of each 16 KB."""


ROMS = {
    "spectrum.rom": Rom("Spectrum 48K", (0xDDEE531F,)),
    "zx128_0.rom": Rom("Spectrum 128K, editor", (0xE76799D2,)),
    "zx128_1.rom": Rom("Spectrum 128K, BASIC", (0xB96A36BE,)),
    "40092.ic7": Rom("Spectrum +3 version 4.0, ROMs 0 and 1", (0x17373DA2, 0xF1D1D99E)),
    "40093.ic8": Rom("Spectrum +3 version 4.0, ROMs 2 and 3", (0x3DBF351D, 0x04448EAA)),
    "cpc464.rom": Rom("CPC 464, firmware and BASIC 1.0", (0x815752DF, 0x7D9A3BAC)),
    "cpc6128.rom": Rom("CPC 6128, firmware and BASIC 1.1", (0x0219BB74, 0xCA6AF63D)),
    "cpcados.rom": Rom("AMSDOS", (0x1FE22ECD,)),
    "vg8020-20_basic-bios1.rom": Rom("Philips VG 8020/20, BIOS and BASIC", (0xEA3EB660, 0xB36A26A5)),
    "disk.rom": Rom("MSX Disk BASIC 1.0, for a Philips WD2793 interface", (0x721F61DF,)),
}
"""By the names that the emulators know them by."""


def find(folder: Path) -> dict[str, bytes]:
    """Those of `ROMS` that are whole in the folder or below it."""
    banks: dict[int, bytes] = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
            content = path.read_bytes()
            banks |= {zlib.crc32(bank := content[at : at + _BANK]): bank for at in range(0, len(content), _BANK)}
    whole = (name for name, rom in ROMS.items() if banks.keys() >= set(rom.banks))
    return {name: b"".join(banks[crc] for crc in ROMS[name].banks) for name in whole}


def described(names: Iterable[str]) -> str:
    return "; ".join(
        f"{name} ({ROMS[name].title}, CRC-32 by 16 KB {' '.join(f'{crc:08x}' for crc in ROMS[name].banks)})"
        for name in names
    )
