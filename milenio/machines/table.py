"""The table of machines, for video and sound."""

from collections.abc import Callable

from loaders import Machine
from milenio.machines.computer import Computer
from milenio.machines.cpc import Cpc
from milenio.machines.msx import Msx
from milenio.machines.spectrum import Spectrum

_COMPUTERS: dict[Machine, Callable[[], Computer]] = {Machine.MSX: Msx, Machine.SPECTRUM: Spectrum, Machine.CPC: Cpc}


def new_computer(machine: Machine) -> Computer:
    """The machine, with its video memory blank."""
    return _COMPUTERS[machine]()
