"""Tapes and disks of the MSX, the ZX Spectrum and the Amstrad CPC, to and from audio.

The names in `__all__` are the library's whole public surface, and docs/library.md shows them in use. Its submodules
are internal.
"""

from typing import TYPE_CHECKING

from loaders.common.file import File, FileType, Machine
from loaders.errors import DeviceError, FormatError, LimitError, LoaderError, LossError, OptionError, StorageError

if TYPE_CHECKING:
    from loaders.api import *  # noqa: F403
else:

    def __getattr__(name):
        """The rest is imported on first use, so that the game does not wait for parsers that it never calls."""
        if name not in __all__:
            raise AttributeError(f"module 'loaders' has no attribute {name!r}")
        from loaders import api

        return getattr(api, name)

    def __dir__():
        return __all__


__all__ = [  # noqa: F405
    "Audio",
    "BlockInfo",
    "DeviceError",
    "File",
    "FileType",
    "FormatError",
    "Image",
    "LimitError",
    "LoaderError",
    "LossError",
    "Machine",
    "OptionError",
    "StorageError",
    "file_bytes",
    "join",
    "listing",
    "pack_disk",
    "pack_tape",
    "pick",
    "read",
    "read_best",
    "read_file",
    "screen",
    "to_bytes",
    "write",
]
