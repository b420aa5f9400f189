"""Drawing tapes and disks at random from public collections."""

import random
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import loaders

COLLECTIONS = (
    "Tom1975/CPCCore",
    "anteo/wav2cas",
    "chernandezba/zesarux-extras",
    "floooh/chips-test",
    "fmaida/msxtools",
    "humbertomb/mymsx",
    "plattysoft/MSX",
    "raydac/zxpoly",
)
_EXTENSIONS = ".cas", ".cdt", ".dsk", ".scl", ".tap", ".trd", ".tsx", ".tzx"


class Drawn(NamedTuple):
    name: str
    kind: str
    """Its machine and its format."""
    content: bytes


def _images(clones: Path) -> Iterator[Drawn]:
    seen = set()
    for collection in COLLECTIONS:
        git = ["git", "-C", str(clones / collection.replace("/", "+") / "repo")]
        for row in subprocess.check_output([*git, "ls-tree", "-rz", "HEAD"], text=True).split("\0")[:-1]:
            blob, path = row.partition("\t")[0].split()[2], PurePosixPath(row.partition("\t")[2])
            if path.suffix.lower() in _EXTENSIONS and blob not in seen:
                seen.add(blob)
                content = subprocess.run([*git, "cat-file", "blob", blob], capture_output=True).stdout
                with suppress(loaders.LoaderError):
                    if (image := loaders.read(content)).machine and image.files:
                        medium = "disk" if image.seconds is None else image.format if image.format == "tap" else "tape"
                        yield Drawn(path.name, f"{image.machine} {medium}", content)


def draw(clones: Path, count: int, seed: int) -> list[Drawn]:
    """Return so many images that have files, taken in turn from each machine and medium, while it has any."""
    kinds, chance = defaultdict[str, list[Drawn]](list), random.Random(seed)
    for image in _images(clones):
        kinds[image.kind].append(image)
    shuffled = (chance.sample(images, len(images)) for _, images in sorted(kinds.items()))
    return list(islice((image for turn in zip_longest(*shuffled) for image in turn if image), count))
