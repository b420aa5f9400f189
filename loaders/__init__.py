"""Tapes and disks of the MSX, the ZX Spectrum and the Amstrad CPC, to and from audio.

The public names are listed in `__init__.pyi`, and each is imported when it is first used. With those of `loaders.host`
they are the whole public surface, which docs/library.md shows in use. Every other submodule is internal.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
