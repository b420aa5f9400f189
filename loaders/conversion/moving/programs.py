"""Where one program ends on a tape, and the next starts."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from loaders.common.file import File, FileType, Machine
from loaders.machines.table import FIRMWARE


def _firsts(files: Sequence[File], machine: Machine) -> list[int]:
    source, firsts, loaded = None, list[int](), -1
    if any(file.is_program for file in files):
        from loaders.conversion.moving.route import Source  # Only a tape with BASIC pays for importing its tokeniser.

        source = Source(files, machine, is_tape=True)
    has_loader = False  # Whether code that reads the tape has come, and may be asking for the next file.
    for index, file in enumerate(files):
        is_started = file.type is FileType.CODE and bool(file.exec) and machine is not Machine.SPECTRUM
        is_namesake = bool(firsts) and file.name == files[index - 1].name
        is_unasked = source and file.type is not FileType.BLOCK and firsts and source.loads_nothing(firsts[-1])
        is_own_start = (source and source.is_program(index)) or (is_started and not has_loader and not is_namesake)
        if index > loaded and (is_own_start or is_unasked):
            firsts.append(index)
            loaded, has_loader = source.last_loaded(index) if source else index, False
        if file.type is FileType.BLOCK:
            has_loader = False
        elif file.type is FileType.CODE and re.search(FIRMWARE[machine].loading.reads_tape, file.data, re.DOTALL):
            has_loader = True
    return firsts


def first_files(files: Sequence[File]) -> list[int]:
    """Return the indexes of those of a tape's files that start a program, since nothing before them loads them."""
    named = [(index, file.machine) for index, file in enumerate(files) if file.type is not FileType.BLOCK]
    firsts, done = {index for (_, last), (index, machine) in pairwise(named) if machine is not last}, 0
    for machine, alike in groupby(files, lambda file: file.machine):
        own = list(alike)
        firsts.update(done + index for index in (_firsts(own, machine) if machine else ()))
        done += len(own)
    return sorted(firsts)
