"""The table of machines, for their prompts."""

from loaders import Machine
from milenio.boot.prompts.basic import Basic
from milenio.boot.prompts.cpc import LocomotiveBasic
from milenio.boot.prompts.msx import MsxBasic
from milenio.boot.prompts.spectrum import SinclairBasic

_BASICS: dict[Machine, type[Basic]] = {
    Machine.MSX: MsxBasic,
    Machine.SPECTRUM: SinclairBasic,
    Machine.CPC: LocomotiveBasic,
}


def basic_of(machine: Machine) -> type[Basic]:
    return _BASICS[machine]
