"""Files that turn up in a collection and that we know but do not read, so that each can be named for what it is."""

from pathlib import PurePath

from loaders.host import archive
from loaders.sentences import Text

_COCO = Text("a Tandy CoCo or Dragon tape")
_OTHER_MACHINES = {
    b"C64-TAPE-RAW": Text("a Commodore 64 tape"),
    b"C16-TAPE-RAW": Text("a Commodore 16 tape"),
    b"\x16\x16\x16": Text("an Oric tape"),
    b"FUJI": Text("an Atari 8-bit tape"),
    b"U" * 16 + b"\x7f": Text("a Spectravideo SVI tape"),
    b"U" * 8: _COCO,
    b"U\x3c": _COCO,
    b"\xc3KC-TAPE": Text("a KC 85 tape"),
    b"UEF File!": Text("an Acorn tape"),
}
"""These tapes share our extensions, and are told by their first bytes."""
_ACE_HEADER = 26
"""A Jupiter Ace's TAP opens with a header of this many bytes. It has no flag, and so differs from a Spectrum's."""


def _of_another(what: Text) -> Text:
    return Text("{what}, not one for the MSX, Spectrum or CPC", what=what)


def _of_tracks(format: str) -> Text:
    return Text(
        "an {format} image of a disk's tracks; convert it to DSK first, with SAMdisk or HxC's software", format=format
    )


def _archive(format: str) -> Text:
    return Text("an archive in the {format} format; unpack it first", format=format)


_SNAPSHOT = Text("an emulator's snapshot of memory, not a tape or disk; open it in an emulator")
_PICTURE = Text("a picture, not a tape, disk or recording")
_INNER_ARCHIVE = Text("another archive, inside this one; unpack it first")
_BY_SIGNATURE = {
    **{signature: _of_another(what) for signature, what in _OTHER_MACHINES.items()},
    b"CAPS\0": _of_tracks("IPF"),
    b"HXCPICFE": _of_tracks("HFE"),
    b"HXCHFEV3": _of_tracks("HFE"),
    b"MV - SNA": _SNAPSHOT,
    b"ZXST": _SNAPSHOT,
    b"RZX!": Text("an emulator's recording of a game being played, not a tape or disk"),
    **dict.fromkeys((*archive.SIGNATURES, archive.GZIP_SIGNATURE), _INNER_ARCHIVE),  # An outer one never gets here.
}
_BY_EXTENSION = {
    **dict.fromkeys(("sna", "z80", "szx"), _SNAPSHOT),
    "mgt": Text("an MGT image of a DISCiPLE or +D disk, which cannot be read"),
    "scp": _of_tracks("SCP"),
    "mdr": Text("an image of a Microdrive cartridge, which cannot be read"),
    **dict.fromkeys(("lzh", "lha", "pma"), _archive("LHA")),
}
"""These formats have no signature to go by."""
_ARCHIVES = "7z", "rar", "tar", "bz2", "xz", "zst"
EXTENSIONS = frozenset({*_BY_EXTENSION, *_ARCHIVES, "ipf", "hfe", "rzx"})
"""A file with one of these extensions may hold a program, so it is named when it is left out."""
_CARTRIDGE_PAGE = 0x2000
"""An MSX cartridge's ROM is a whole number of pages of this size."""
_SNA_SIZES = 49_179, 131_103, 147_487
_Z80_HEADER = 30


def _is_ace_tape(content: bytes) -> bool:
    """Return whether a TAP opens with a Jupiter Ace's header, and then a block of the length that it announces."""
    header, announced, following = (int.from_bytes(content[at : at + 2], "little") for at in (0, 13, 2 + _ACE_HEADER))
    return header == _ACE_HEADER and following == announced + 1


def by_signature(content: bytes) -> str | None:
    """Return what a file is, in words that follow "it is", if its first bytes say so."""
    if _is_ace_tape(content):
        return _of_another(Text("a Jupiter Ace tape"))
    return next((what for signature, what in _BY_SIGNATURE.items() if content.startswith(signature)), None)


def is_cartridge(content: bytes) -> bool:
    """Return whether these bytes are the ROM of an MSX cartridge, whose header has six zeros after its addresses."""
    return content.startswith(b"AB") and len(content) % _CARTRIDGE_PAGE == 0 and not any(content[10:16])


def by_content(content: bytes) -> str | None:
    """Return what a file seems to be, in words that follow "it is". Ask only once our own formats have declined it."""
    import filetype

    if is_cartridge(content):
        return Text("the ROM of an MSX cartridge, not a tape or disk; open it in an emulator")
    if filetype.is_image(content):
        return _PICTURE
    if (extension := filetype.guess_extension(content)) in _ARCHIVES:
        return _archive(extension.upper())
    return Text("a PDF document, not a tape, disk or recording") if extension == "pdf" else None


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
