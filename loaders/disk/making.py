"""A new disk: a file system, in the format that usually holds it."""

from collections.abc import Sequence

from loaders.common.file import Machine
from loaders.disk.filesystems import fat
from loaders.disk.filesystems.cpm import writing as cpm
from loaders.disk.formats import dsk
from loaders.disk.layouts import CPC_DATA, PLUS3, CpmLayout, Layout

_USUAL = {Machine.CPC: CPC_DATA, Machine.SPECTRUM: PLUS3}


def make_disk(files: Sequence[tuple[str, bytes]], machine: Machine, layout: Layout | None) -> bytes:
    """Return an image with these files, which have 8.3 names, in this layout or else the machine's usual one."""
    layout = layout or _USUAL.get(machine)
    if isinstance(layout, CpmLayout):
        return dsk.write(cpm.make(files, layout), layout.sides)
    return fat.make(files, layout)
