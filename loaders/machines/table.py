"""The machines. A new one takes a member of `Machine`, a folder like the others, and its place in this table."""

from loaders.machines.cpc.firmware import FIRMWARE as CPC
from loaders.machines.msx.firmware import FIRMWARE as MSX
from loaders.machines.spectrum.firmware import FIRMWARE as SPECTRUM

FIRMWARE = {firmware.machine: firmware for firmware in (MSX, CPC, SPECTRUM)}
SCHEMES = tuple(firmware.scheme for firmware in FIRMWARE.values())
"""In the order in which they are offered a record. The Spectrum's is last, as it takes any timing."""
