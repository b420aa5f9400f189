"""Listing real programs and tokenising them again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import loaders
from loaders import File, FileType, LoaderError, Machine
from loaders.machines.cpc.header import unscrambled
from loaders.machines.programs import DIALECTS

_IMAGES = {".cas", ".cdt", ".dsk", ".pzx", ".tap", ".tsx", ".tzx"}
LOST = "other bytes"


def _programs(folders: Iterable[Path]) -> Iterator[tuple[Machine, File]]:
    seen = set()
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in _IMAGES):
        with suppress(LoaderError):
            for file in loaders.read(path).files:
                if file.machine and file.type in (FileType.BASIC, FileType.PROTECTED) and file.data not in seen:
                    seen.add(file.data)
                    yield file.machine, file


def _outcome(machine: Machine, file: File, exact: bool) -> str:
    dialect, warnings = DIALECTS[machine], list[str]()
    if not (lines := list(dialect.lines(file, warnings.append))):
        return "no lines"
    try:
        made = loaders.tokenise(loaders.listing(file, exact=exact), machine).data
    except LoaderError:
        return "refused"
    if unscrambled(file).startswith(made):
        return "the same" if len(made) == len(file.data) else "the same, less what follows the last line"
    if made != dialect.program((number, b"".join(piece.raw for piece in pieces)) for number, pieces in lines):
        return LOST
    is_mended = any(warning.startswith("line ") for warning in warnings)
    return "lengths and line ends put right" if is_mended else "the same, less what running left"


def outcomes(folders: Iterable[Path]) -> Counter[tuple[Machine, bool, str]]:
    """How many of the distinct programs fare in each way: by machine, and by whether the listing is exact."""
    return Counter(
        (machine, exact, _outcome(machine, file, exact))
        for machine, file in _programs(folders)
        for exact in (False, True)
    )
