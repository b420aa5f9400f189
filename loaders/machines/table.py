"""The three machines, by name."""

from loaders.common.file import Machine
from loaders.errors import OptionError
from loaders.machines.cpc.firmware import FIRMWARE as CPC
from loaders.machines.msx.firmware import FIRMWARE as MSX
from loaders.machines.spectrum.firmware import FIRMWARE as SPECTRUM

FIRMWARE = {firmware.machine: firmware for firmware in (MSX, CPC, SPECTRUM)}
READERS = tuple(firmware.reader for firmware in FIRMWARE.values())
"""In the order in which they are offered a record. The Spectrum's is last, as it takes any timing."""


def machine_named(name: Machine | str | None) -> Machine | None:
    try:
        return None if name is None else Machine(name)
    except ValueError:
        raise OptionError(f"the machines are msx, spectrum and cpc, not {name!r}") from None
