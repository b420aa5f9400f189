"""The tape formats. Each knows how to tell, read and write its bytes, and they meet at `BlockList`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from loaders.common.file import Machine
from loaders.common.loss import Ledger
from loaders.common.match import Match, by_signature
from loaders.tape.formats import cas, csw, labels, pzx, tap
from loaders.tape.formats.tzx import reader as tzx_reader
from loaders.tape.formats.tzx import writer as tzx_writer
from loaders.tape.model import BlockList, DecodedTape


class TapeFormat(NamedTuple):
    name: str
    extensions: Mapping[str, Machine | None]
    """The format's extensions, each with the machine that it suggests for when the signal does not say."""
    match: Callable[[bytes], Match]
    read: Callable[[bytes], BlockList]
    write: Callable[[DecodedTape, int | None, Ledger], bytes]
    """A function that returns a tape's bytes, given any sample rate and a ledger for what the format cannot hold."""


TAPE_FORMATS = (
    TapeFormat(
        "tzx",
        {"tzx": Machine.SPECTRUM, "cdt": Machine.CPC, "tsx": Machine.MSX},
        lambda content: by_signature(content, tzx_reader.SIGNATURE),
        tzx_reader.read,
        lambda tape, *_: tzx_writer.write(labels.archived(tape.block_list)),
    ),
    TapeFormat("tap", {"tap": Machine.SPECTRUM}, tap.match, tap.read, lambda tape, _, ledger: tap.write(tape, ledger)),
    TapeFormat("cas", {"cas": Machine.MSX}, cas.match, cas.read, lambda tape, _, ledger: cas.write(tape, ledger)),
    TapeFormat(
        "pzx",
        {"pzx": Machine.SPECTRUM},
        lambda content: by_signature(content, pzx.SIGNATURE),
        pzx.read,
        lambda tape, *_: pzx.write(tape.block_list),
    ),
    TapeFormat(
        "csw",
        {"csw": None},
        lambda content: by_signature(content, csw.SIGNATURE),
        csw.read,
        lambda tape, rate, _: csw.write(tape.block_list, rate),
    ),
)
BY_EXTENSION = {extension: format for format in TAPE_FORMATS for extension in format.extensions}


def tape_format_for(machine: Machine | None) -> str:
    """Return the extension of the format that holds any tape of a machine: tzx, cdt or tsx."""
    return next((name for name, owner in BY_EXTENSION["tzx"].extensions.items() if owner is machine), "tzx")
