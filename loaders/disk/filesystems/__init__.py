"""How files lie in sectors."""

from collections.abc import Callable

from loaders.disk.filesystems import fat
from loaders.disk.filesystems.cpm import reading as cpm
from loaders.disk.model import Volume

FILE_SYSTEMS: dict[str, Callable[[Volume], bool]] = {"cpm": cpm.mount, "fat12": fat.mount}
"""Each adds the files that it finds to a volume, and returns False if the volume is no disk that it could be on."""
