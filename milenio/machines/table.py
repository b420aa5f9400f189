"""The table of machines, for video and sound."""

from typing import TYPE_CHECKING

from loaders import Machine

if TYPE_CHECKING:
    from milenio.machines.computer import Computer


def new_computer(machine: Machine) -> "Computer":
    """Return the machine, with its video memory blank. Only its own file is imported, to keep the start short."""
    match Machine(machine):
        case Machine.MSX:
            from milenio.machines.msx import Msx

            return Msx()
        case Machine.SPECTRUM:
            from milenio.machines.spectrum import Spectrum

            return Spectrum()
        case Machine.CPC:
            from milenio.machines.cpc import Cpc

            return Cpc()
