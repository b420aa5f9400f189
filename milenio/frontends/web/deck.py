"""A tape on the page's deck, to be played to a real machine."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import loaders
from loaders import BAUDS, Disk, Image, Part, Place, Tape, Text
from loaders.host import printable
from milenio.frontends.description import part_title
from milenio.frontends.web.pictures import label, screen_of
from milenio.frontends.web.replies import Reel, Row, Run, Stretch
from milenio.release import layout
from milenio.release.build import release_image

_SHORTEST_ROW = 0.5
"""A row lasts this many seconds at least. A loader may have thousands of shorter blocks, which nobody winds to."""
_MOST_FAULTS = 5


def _command(tape: Tape) -> str:
    """Return what to type for the first file that the machine can load by itself."""
    own = (file for file in tape.files if tape.machine and file.machine is tape.machine)
    return next(filter(None, map(loaders.load_command, own)), "")


def _rows(tape: Tape, part: Part, offset: float) -> Iterator[Row]:
    last = -math.inf
    for block in part.blocks:
        start = block.start or 0
        if tape.block(block.number).count > 1 and start - last >= _SHORTEST_ROW:
            yield {
                "start": (start if last >= 0 else part.start) + offset,
                "time": loaders.clock_time(start)[:-2],
                "number": block.number,
                "holds": block.holds or block.kind,
                "name": printable(block.note),
                "size": block.size,
                "bad": block.ok is False,
            }
            last = start


def _our_tape(disk: Image) -> Image | None:
    """Return our tape for the machine of one of our disks, whose own loader reads only a disk."""
    if isinstance(disk, Disk) and layout.is_ours(disk.files):
        with suppress(ValueError):  # A damaged or a newer release is moved like any other disk.
            return release_image(f"{disk.machine}-tape", layout.assets_in(disk.files).language)
    return None


def threaded(image: Image, baud: int | None, is_48k: bool, **how: Any) -> tuple[list[loaders.Run], Reel]:
    """Return the image's runs, and what the deck shows of them. A disk plays as a tape of its files."""
    tape = loaders.as_tape(_our_tape(image) or image, baud=baud, **how)
    parts, runs, shown, done = loaders.parts_of(tape), [], list[Run](), 0
    while done < len(parts):
        runs.append(run := loaders.run_of(tape, parts[done:], is_48k=is_48k))
        stretches = [
            Stretch(title=part_title(number, part), rows=list(_rows(tape, part, run.offset)))
            for number, part in enumerate(run.parts, done + 1)
        ]
        if not stretches[0]["rows"]:
            break
        stretches[0]["rows"][0]["start"] = 0  # It takes in any lead-in.
        shown.append(Run(seconds=run.tape.lead_in + run.tape.seconds, parts=stretches))
        done += len(run.parts)
    if not shown:
        raise loaders.FormatError(Text("it holds no sound to play"), place=Place(image.name))
    return runs, {
        "label": label(image),
        "command": _command(tape),
        "machine": tape.machine and str(tape.machine),
        "bauds": list(BAUDS[tape.machine] if tape.machine else ()),
        "has48kStops": any(part.waits(is_48k=True) != part.waits() for part in parts),
        "screen": screen_of(tape),
        "faults": [*loaders.grouped([*image.faults, *image.warnings])[:_MOST_FAULTS]],
        "runs": shown,
    }
