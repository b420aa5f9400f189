"""A SOURCE on the command line."""

from typing import TypedDict

import loaders
from loaders import Image, Machine, OptionError
from milenio.cli.console import progress_bar
from milenio.cli.parser import Options
from milenio.release import RELEASES


class Part(TypedDict):
    start: float | None
    end: float | None
    channel: int | None


def part_of(options: Options) -> Part:
    """What --from, --to and --channel ask of a recording."""
    return Part(start=options.from_time, end=options.to_time, channel=options.channel)


def open_source(source: str, options: Options, language: str | None = None, part: Part | None = None) -> Image:
    """A file, or a release of ours by name. A file with a release's name is reached as ./NAME."""
    part = part or part_of(options)
    if source in RELEASES:
        from milenio.release.build import release_image

        if any(value is not None for value in part.values()):
            raise OptionError(f"{source}: times and channels can be chosen only in audio, and this is a release")
        return release_image(source, language)
    machine: Machine | None = getattr(options, "machine", None)
    keep_pulses = getattr(options, "keep_pulses", False)
    with progress_bar(f"Reading {source}") as progress:
        return loaders.read(source, machine=machine, progress=progress, keep_pulses=keep_pulses, **part)
