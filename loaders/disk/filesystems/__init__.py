"""How files lie in sectors."""

from collections.abc import Callable

from loaders.disk.filesystems import fat_tracks, trdos
from loaders.disk.filesystems.cpm import reading as cpm
from loaders.disk.filesystems.cpm.editor import CpmEditor
from loaders.disk.filesystems.editor import Editor
from loaders.disk.filesystems.fat_editor import FatEditor
from loaders.disk.layouts import CpmLayout, FatLayout, Layout
from loaders.disk.model import Volume

FILE_SYSTEMS: dict[str, Callable[[Volume], bool]] = {"cpm": cpm.mount, "fat12": fat_tracks.mount, "trdos": trdos.mount}
"""Each adds the files that it finds to a volume, and returns False if it is not there."""
EDITORS: dict[type[Layout], Callable[[Volume], Editor]] = {CpmLayout: CpmEditor, FatLayout: FatEditor}
