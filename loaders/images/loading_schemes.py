"""The names of a tape's loaders."""

from loaders.common.file import Machine
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.sentences import Text

_FIRMWARE_NAMES = {
    Machine.SPECTRUM: Text("Spectrum ROM"),
    Machine.MSX: Text("MSX BIOS"),
    Machine.CPC: Text("CPC firmware"),
}


def loading_schemes(image: Image) -> list[str]:
    """Return the names of the loaders whose timings a tape has, with its firmware's first.

    An unknown one is left out.
    """
    if not isinstance(image, Tape):
        return []
    own = [record for record in image.records if record.machine and FIRMWARE[record.machine].could_have_saved(record)]
    headed = (record.machine for record in own if record.header and record.ok is not False)
    names: list[str] = [_FIRMWARE_NAMES[machine] for machine in dict.fromkeys(headed) if machine]
    if image.unknown_signal or len(own) < len(image.records) or not all(record.ok for record in own):
        names += image.protections
    return names
