"""Move tapes and disks that are drawn at random: python -m scripts.real_firmware.moves ROMS CLONES PICTURES

Each image that is moved is started from both media. PICTURES gets a sheet for it, with the original's screens above
the copy's. A copy is `alike` if it ends on a screen that its original shows too. Both may have failed
alike, so judge by the sheets.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import PIL.Image

import loaders
from loaders import Disk, File, Image, Message
from scripts.real_firmware import roms

from .drawing import COLLECTIONS, Drawn, draw
from .starting import likeness, watched

_ALIKE = 0.7
"""Two screens of one program share this much of their edges, whatever moves on them."""
_SHOWN = 300, 225
_COLUMNS = "drawn", "refused", "rewritten", "run", "alike", "commercial", "with a picture"
_COMMERCIAL = 120
"""A tape in a format that keeps its loader, with this many seconds and a block with no header, is taken for one."""


def _first(image: Image, told: Sequence[Message]) -> File | None:
    """Return the file of a moved image that the user is told to start, or None if there is no such advice."""
    advice = "".join(each for each in told if each.kind is loaders.MessageKind.NOTE)
    commands = (
        (file, loaders.load_command(file, image.machine, on_disk=image.seconds is None)) for file in image.files
    )
    named = (file for file, command in commands if command and command.splitlines()[0] in advice)
    return next(named, None)


def _sheet(rows: Sequence[Sequence[PIL.Image.Image]]) -> PIL.Image.Image:
    sheet = PIL.Image.new("RGB", (_SHOWN[0] * max(map(len, rows)), _SHOWN[1] * len(rows)))
    for y, row in enumerate(rows):
        for x, screen in enumerate(row):
            sheet.paste(screen.resize(_SHOWN), (x * _SHOWN[0], y * _SHOWN[1]))
    return sheet


def _tried(found: Mapping[str, bytes], pictures: Path, drawn: Drawn) -> tuple[list[str], str]:
    """Return the columns in which an image counts, and what to say of it."""
    image, told, counts = loaders.read(drawn.content), list[Message](), ["drawn"]
    is_tape = not isinstance(image, Disk)
    if drawn.kind == "spectrum tape" and (image.seconds or 0) > _COMMERCIAL and any(not f.name for f in image.files):
        counts += ["commercial", *["with a picture"] * bool(loaders.find_picture(image))]
    try:
        moved: Image = (loaders.as_disk if is_tape else loaders.as_tape)(image, tell=told.append)
    except loaders.LoaderError as error:
        return [*counts, "refused"], f"refused: {str(error).partition(': ')[2]}"
    if image.faults:
        return [*counts, "refused"], "damaged, so its status is 1"
    was_run = moved.files[-1].name == "GAME.2"
    counts.append("run" if was_run else "rewritten")
    if not (first := _first(moved, told)):
        return [*counts, "alike"], "copied: it holds nothing to start"
    original = image.files[0] if is_tape else next(f for f in image.files if f.name.startswith(first.name.strip()))
    start = partial(watched, was_tape=is_tape, roms=found)
    before = [] if isinstance(image, Disk) and image.is_trdos else start(image, original, advice="")
    after = start(moved, first, advice="".join(told))
    _sheet([before, after]).save(pictures / f"{drawn.name}.png")
    best = max((likeness(screen, after[-1]) for screen in before), default=0)
    return [
        *counts,
        *["alike"] * (best >= _ALIKE),
    ], f"{counts[-1]}, {'alike' if best >= _ALIKE else 'LOOK'} ({best:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser("moves", description=__doc__, epilog=f"Collections: {', '.join(COLLECTIONS)}.")
    parser.add_argument("roms", type=Path, help="a folder of your own ROMs, under any names")
    parser.add_argument("clones", type=Path, help="a folder with a clone of each collection, at owner+name/repo")
    parser.add_argument("pictures", type=Path, help="the folder for the sheets")
    parser.add_argument("--count", type=int, default=230)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    found = roms.find(options.roms)
    if missing := roms.ROMS.keys() - found.keys():
        parser.error(f"{options.roms} lacks {roms.described(missing)}")
    options.pictures.mkdir(parents=True, exist_ok=True)
    images, table = draw(options.clones, options.count, options.seed), defaultdict[str, Counter[str]](Counter)
    with ProcessPoolExecutor() as pool:
        for image, (counts, said) in zip(
            images, pool.map(partial(_tried, found, options.pictures), images), strict=True
        ):
            print(f"{image.kind:14} {image.name}: {said}", flush=True)
            table[image.kind].update(counts)
    print("| image |", " | ".join(_COLUMNS), "|")
    for kind, row in sorted(table.items()):
        print(f"| {kind} |", " | ".join(str(row[column]) for column in _COLUMNS), "|")


if __name__ == "__main__":
    main()
