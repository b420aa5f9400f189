"""A tape on the page's deck, to be played to a real machine."""

from collections.abc import Iterator
from typing import Any

import loaders
from loaders import BAUDS, Image, Place, Tape, Text
from milenio.frontends.web.pictures import label, screen_of
from milenio.frontends.web.replies import Reel, Row
from milenio.runs import Run, runs_of

_SHORTEST_ROW = 0.5
"""A row lasts this many seconds at least. A loader may have thousands of shorter blocks, which nobody winds to."""
_MOST_FAULTS = 5


def _command(tape: Tape) -> str:
    """Return what to type for the first file that the machine can load by itself."""
    own = (file for file in tape.files if tape.machine and file.machine is tape.machine)
    return next(filter(None, map(loaders.load_command, own)), "")


def _rows(tape: Tape, run: Run) -> Iterator[Row]:
    last = -_SHORTEST_ROW
    for (start, index), end in zip(run.starts, [*(time for time, _ in run.starts[1:]), run.seconds], strict=True):
        if end > start and start - last >= _SHORTEST_ROW:
            block, last = tape.blocks[index], start
            words = block.note or block.kind
            yield {"start": start, "number": block.number, "words": words, "size": block.size, "bad": block.ok is False}


def threaded(image: Image, baud: int | None, is_48k: bool, **how: Any) -> tuple[list[Run], Reel]:
    """Return the image's runs, and what the deck shows of them. A disk plays as a tape of its files."""
    tape = loaders.as_tape(image, baud=baud, **how)
    runs = runs_of(tape, tape.order[0], is_48k) if tape.order else []
    if not runs:
        raise loaders.FormatError(Text("it holds no sound to play"), place=Place(image.name))
    return runs, {
        "label": label(image),
        "command": _command(tape),
        "machine": tape.machine and str(tape.machine),
        "bauds": list(BAUDS[tape.machine] if tape.machine else ()),
        "has48kStops": any(tape.block(n).stops(is_48k=True) != tape.block(n).stops() for n in tape.order),
        "screen": screen_of(tape),
        "faults": [*loaders.grouped([*image.faults, *image.warnings])[:_MOST_FAULTS]],
        "runs": [{"seconds": run.seconds, "rows": list(_rows(tape, run))} for run in runs],
    }
