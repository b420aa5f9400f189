"""The tape formats. Each knows how to tell, read and write its bytes, and they meet at `BlockList`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from loaders.common.file import Machine
from loaders.common.match import Match, by_signature
from loaders.tape.formats import cas, csw, labels, pzx, tap
from loaders.tape.formats.tzx import reader as tzx_reader
from loaders.tape.formats.tzx import writer as tzx_writer
from loaders.tape.model import BlockList, DecodedTape


class TapeFormat(NamedTuple):
    name: str
    extensions: Mapping[str, Machine | None]
    """Each with the machine that it suggests, for when the signal does not say."""
    match: Callable[[bytes], Match]
    read: Callable[[bytes], BlockList]
    write: Callable[[DecodedTape, int | None], bytes]
    """Given the tape, and the sample rate if one was asked for."""


TAPE_FORMATS = (
    TapeFormat(
        "tzx",
        {"tzx": Machine.SPECTRUM, "cdt": Machine.CPC, "tsx": Machine.MSX},
        lambda content: by_signature(content, tzx_reader.SIGNATURE),
        tzx_reader.read,
        lambda tape, _: tzx_writer.write(labels.archived(tape.block_list)),
    ),
    TapeFormat("tap", {"tap": Machine.SPECTRUM}, tap.match, tap.read, lambda tape, _: tap.write(tape)),
    TapeFormat("cas", {"cas": Machine.MSX}, cas.match, cas.read, lambda tape, _: cas.write(tape)),
    TapeFormat(
        "pzx",
        {"pzx": Machine.SPECTRUM},
        lambda content: by_signature(content, pzx.SIGNATURE),
        pzx.read,
        lambda tape, _: pzx.write(tape.block_list),
    ),
    TapeFormat(
        "csw",
        {"csw": None},
        lambda content: by_signature(content, csw.SIGNATURE),
        csw.read,
        lambda tape, rate: csw.write(tape.block_list, rate),
    ),
)
BY_EXTENSION = {extension: format for format in TAPE_FORMATS for extension in format.extensions}

OTHER_MACHINES = {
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
"""Tapes that share our extensions, by their first bytes, so that they can be named and refused."""
