"""The paths on a command line: wildcards where the shell leaves them, and outputs that are also inputs."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from loaders import OptionError
from loaders.host import holder_of, is_link
from milenio.cli.parser import Options
from milenio.errors import MilenioError
from milenio.release import RELEASES

PathLike = str | os.PathLike[str]


def _matches(pattern: str) -> list[str]:
    """Return the files that match, by name, or else the pattern itself. Only * and ? are wild, and brackets are not."""
    if not {"*", "?"} & set(os.path.splitdrive(pattern)[1]):
        return [pattern]
    from glob import glob

    wild = pattern.replace("[", "[[]")
    if os.path.basename(wild) == "*.*":  # noqa: PTH119  (To Windows that is every file, with a dot or without.)
        wild = wild.removesuffix(".*")
    return sorted(filter(os.path.isfile, glob(wild)), key=str.casefold) or [pattern]  # noqa: PTH207


def expand_wildcards(options: Options) -> None:
    """Expand the wildcards in the inputs, as a Unix shell would have. Windows' shells leave that to each program."""
    for name in {"sources", "files"} & vars(options).keys():
        setattr(options, name, [match for pattern in getattr(options, name) for match in _matches(pattern)])
    if "source" in options:
        first, *others = _matches(options.source)
        if others:
            raise OptionError(f"{options.source}: {1 + len(others)} files match, and this command takes one")
        options.source = first


def inputs_at(output: PathLike, options: Options) -> list[str]:
    """Return the command's inputs that writing `output` would replace, by any name or link, or inside a ZIP."""
    sources = [options.source] if "source" in options else getattr(options, "sources", [])
    found = []
    screen = filter(None, [getattr(options, "screen", None)])
    for name in (*screen, *(source for source in sources if source not in RELEASES), *getattr(options, "files", [])):
        with suppress(OSError, ValueError):  # Reading or writing it will say what is wrong.
            if Path(output).is_file() and holder_of(name).samefile(output):
                found.append(name)
    return found


def replacing_input(output: PathLike, name: str) -> OptionError:
    """Return the error for an output that would cost an input."""
    which = "its own input" if os.fspath(output) == name else f"the input {name}"
    return OptionError(f"{os.fspath(output)}: writing it would destroy {which}; give the output another name")


def spare_inputs(outputs: Iterable[PathLike], options: Options) -> None:
    """Refuse, even with --force, to write over any of the command's inputs."""
    for output in outputs:
        if names := inputs_at(output, options):
            raise replacing_input(output, names[0])


def refuse_links(folder: Path, path: Path) -> None:
    """Refuse a link on the way from an output folder to a path in it, whose names the user did not choose."""
    for step in (path, *path.parents[: len(path.parts) - len(folder.parts) - 1]):
        if is_link(step):
            raise MilenioError(f"{step}: is a link, which could lead out of the output folder")
