"""The three machines, by name."""

from loaders.cpc.system import SYSTEM as CPC
from loaders.errors import OptionError
from loaders.files import Machine
from loaders.msx.system import SYSTEM as MSX
from loaders.spectrum.system import SYSTEM as SPECTRUM

SYSTEMS = {system.machine: system for system in (MSX, CPC, SPECTRUM)}
READERS = tuple(system.reader for system in SYSTEMS.values())
"""In the order in which they are offered a record. The Spectrum's is last, as it takes any timing."""


def machine_named(name: Machine | str | None) -> Machine | None:
    try:
        return None if name is None else Machine(name)
    except ValueError:
        raise OptionError(f"the machines are msx, spectrum and cpc, not {name!r}") from None
