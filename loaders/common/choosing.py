"""The files of an image that a user names."""

import re
from collections.abc import Sequence

from loaders.common.file import File
from loaders.errors import LoaderError

NAMES_SHOWN = 20


def indexes_of(files: Sequence[File], name: str) -> list[int]:
    """Return those of the files that have this name, in this letter case or else in any; or of the Nth, for `#N`."""
    for fold in (str, str.casefold):
        if found := [index for index, file in enumerate(files) if name and fold(file.name) == fold(name)]:
            return found
    if re.fullmatch(r"#[0-9]{1,6}", name) and 1 <= int(name[1:]) <= len(files):
        return [int(name[1:]) - 1]
    there = ", ".join(file.name or f"#{n}" for n, file in enumerate(files[:NAMES_SHOWN], 1)) or "none"
    raise LoaderError(f"there is no file named {name}; its files are: {there}{', …' * (len(files) > NAMES_SHOWN)}")
