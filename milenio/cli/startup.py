"""Starting and ending quickly. For most commands, Python's own comings and goings take longer than the work."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

_YOUNG_OBJECTS = 50_000
"""Made between two collections. Python's own 700 has it look through each module that is imported, over and over."""
_LARGEST_SCRAP = 8 << 20
"""Bytes. It is more than the arrays that are made and dropped for each chunk of audio."""


class _Deferred(ModuleType):
    """Stands for a module until something in it is used."""

    def __getattr__(self, name: str) -> object:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


@contextmanager
def importing() -> Iterator[None]:
    """What is imported stays for good, so the garbage collector need not look at it: not now, later or at exit.

    construct imports Python's debugger, for a feature that nothing here uses, so that is put off.
    """
    gc.disable()
    sys.modules.setdefault("pdb", debugger := _Deferred("pdb"))
    try:
        yield
    finally:
        if sys.modules.get("pdb") is debugger:
            del sys.modules["pdb"]
        gc.freeze()
        gc.enable()


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the system, and faults each page in anew, until it has freed a larger one."""
    bytes(_LARGEST_SCRAP)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """A command makes few cycles, and in the game a collection would fall on just the frames that draw the most."""
    usual = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
