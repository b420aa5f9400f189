"""Files that turn up in a collection and that we know but do not read, so that each can be named for what it is."""

from pathlib import PurePath

_OTHER_MACHINES = {
    b"C64-TAPE-RAW": "a Commodore 64 tape",
    b"C16-TAPE-RAW": "a Commodore 16 tape",
    b"\x16\x16\x16": "an Oric tape",
    b"FUJI": "an Atari 8-bit tape",
    b"U" * 16 + b"\x7f": "a Spectravideo SVI tape",
    b"U" * 8: "a Tandy CoCo or Dragon tape",
    b"U\x3c": "a Tandy CoCo or Dragon tape",
    b"\xc3KC-TAPE": "a KC 85 tape",
    b"UEF File!": "an Acorn tape",
}
"""These tapes share our extensions, and are told by their first bytes."""
_TO_DSK = "convert it to DSK first, with SAMdisk or HxC's software"
_SNAPSHOT = "an emulator's snapshot of memory, not a tape or disk; open it in an emulator"
_BY_SIGNATURE = {
    **{signature: f"{what}, not one for the MSX, Spectrum or CPC" for signature, what in _OTHER_MACHINES.items()},
    b"CAPS\0": f"an IPF image of a disk's tracks; {_TO_DSK}",
    b"HXCPICFE": f"an HFE image of a disk's tracks; {_TO_DSK}",
    b"HXCHFEV3": f"an HFE image of a disk's tracks; {_TO_DSK}",
    b"MV - SNA": _SNAPSHOT,
    b"ZXST": _SNAPSHOT,
    b"RZX!": "an emulator's recording of a game being played, not a tape or disk",
}
_BY_EXTENSION = {
    **dict.fromkeys(("sna", "z80", "szx"), _SNAPSHOT),
    "mgt": "an MGT image of a DISCiPLE or +D disk, which cannot be read",
    "scp": f"an SCP image of a disk's flux; {_TO_DSK}",
    "mdr": "an image of a Microdrive cartridge, which cannot be read",
}
"""These formats have no signature to go by."""
EXTENSIONS = frozenset({*_BY_EXTENSION, "ipf", "hfe", "rzx"})
_SNA_SIZES = 49_179, 131_103, 147_487
_Z80_HEADER = 30


def by_signature(content: bytes) -> str | None:
    """Return what a file is, in words that follow "it is", if its first bytes say so."""
    return next((what for signature, what in _BY_SIGNATURE.items() if content.startswith(signature)), None)


def by_name(name: str) -> str | None:
    """Return what a file of this name is, in words that follow "it is", if its extension says so."""
    return _BY_EXTENSION.get(PurePath(name).suffix.lower()[1:])


def is_snapshot(name: str, content: bytes) -> bool:
    """Return whether a file is a snapshot. Assemblers' sources and output are often named .z80 too."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".z80" and len(content) > _Z80_HEADER + 2:
        has_pages = content[6:8] == b"\0\0" and content[30:32] in (b"\x17\0", b"\x36\0", b"\x37\0")
        return has_pages or content.endswith(b"\0\xed\xed\0") or len(content) == _Z80_HEADER + 0xC000
    return by_signature(content) == _SNAPSHOT or (suffix == ".sna" and len(content) in _SNA_SIZES)
