"""A SOURCE on the command line."""

import loaders
from loaders import Image, Machine
from milenio.cli.console import progress_bar
from milenio.release import RELEASES


def open_source(
    source: str, machine: Machine | None = None, language: str | None = None, keep_pulses: bool = False
) -> Image:
    """A file, or a release of ours by name. A file with a release's name is reached as ./NAME."""
    if source in RELEASES:
        from milenio.release.build import release_image

        return release_image(source, language)
    with progress_bar(f"Reading {source}") as progress:
        return loaders.read(source, machine=machine, progress=progress, keep_pulses=keep_pulses)
