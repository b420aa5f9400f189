"""A SOURCE on the command line."""

import os
from collections.abc import Iterator
from typing import TypedDict, cast

import loaders
from loaders import ForeignError, Found, Image, LoaderError, Machine, OptionError
from milenio.cli.console import progress_bar, say
from milenio.cli.parser import Options
from milenio.release import RELEASES


class Part(TypedDict):
    start: float | None
    end: float | None
    channel: int | None


def part_of(options: Options) -> Part:
    """Return what --from, --to and --channel ask of a recording."""
    return Part(start=options.from_time, end=options.to_time, channel=options.channel)


def open_source(
    source: str, options: Options, language: str | None = None, part: Part | None = None, or_file: bool = False
) -> Image:
    """Return a file, or a release of ours by name. A file with a release's name is reached as ./NAME."""
    part = part or part_of(options)
    if image := getattr(options, "opened", {}).get(source):  # A folder's command has had to look at it.
        return cast(Image, image)
    if source in RELEASES:
        from milenio.release.build import release_image

        if any(value is not None for value in part.values()):
            raise OptionError(f"{source}: times and channels can be chosen only in audio, and this is a release")
        return release_image(source, language)
    machine: Machine | None = getattr(options, "machine", None)
    keep_pulses = getattr(options, "keep_pulses", False)
    with progress_bar(f"Reading {source}") as progress:
        return loaders.read(
            source, machine=machine, progress=progress, keep_pulses=keep_pulses, or_file=or_file, **part
        )


def is_folder(source: str) -> bool:
    return source not in RELEASES and os.path.isdir(source)  # noqa: PTH112  (Path.is_dir can raise.)


def folder_of(options: Options) -> str | None:
    """Return the folder that is a command's source, if one is. Flags for folders are refused for anything else."""
    sources = [options.source] if "source" in options else options.sources
    folders = list(filter(is_folder, sources))
    if folders and len(sources) > 1:
        raise OptionError(f"{folders[0]}: a folder is converted by itself, with no other input")
    if not folders and (options.jobs or (getattr(options, "format", None) and not options.split)):
        raise OptionError(f"{'--jobs' if options.jobs else '--format'} is for a folder, and {sources[0]} is none")
    return next(iter(folders), None)


def images_in(source: str, options: Options, or_file: bool = False) -> Iterator[tuple[str, Image | LoaderError]]:
    """Yield a source, or each image under it if it is a folder, with its path; or else why it cannot be read.

    A folder's files that are not ours are named, and left out.
    """
    for found in loaders.walk([source]) if is_folder(source) else [Found(source, (), True)]:
        try:
            if image := found.read(lambda path: open_source(path, options, or_file=or_file)):
                yield found.path, image
        except LoaderError as error:
            if isinstance(error, ForeignError) and found.parts:
                say(error.messages[0])
            else:
                yield found.path, error
