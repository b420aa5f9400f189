"""The commands that change a tape or disk in place."""

from collections import Counter

import loaders
from loaders import Disk, File, Image, OptionError
from loaders.host import printable
from milenio.cli.console import complain, loss_policy, report
from milenio.cli.pack import files_of, say_address, say_what_to_type
from milenio.cli.parser import Options
from milenio.cli.paths import inputs_at


def add(options: Options) -> int:
    if inputs_at(options.image, options):
        raise OptionError(f"{options.image}: an image cannot be added to itself")
    prepared: list[tuple[Image, list[File]]] = []

    def prepare(image: Image) -> list[File]:
        prepared.append((image, files_of(options, image.machine, isinstance(image, Disk))))
        return prepared[0][1]

    after = loaders.add_files(
        options.image,
        prepare,
        machine=options.machine,
        overwrite=options.force,
        baud=options.baud,
        together=options.loader,
        **loss_policy(options),
    )
    [(before, files)], on_disk = prepared, isinstance(after, Disk)
    new = _newcomers(before, after)
    for file in files:
        likely = (found for found in new if _is_from(found, file))
        if held := min(likely, key=lambda found: abs(len(found.data) - len(file.data)), default=None):
            new.remove(held)
            say_address(file, held)
            replaced = options.force and any(old.name == held.name for old in _newcomers(after, before))
            print(printable(f"{'Replaced' if replaced else 'Added'} {held.name or 'a block'}"))
    if options.loader and after.machine:
        if not on_disk and after.files[0] in before.files and after.files[0].data != files[0].data:
            complain("the loader comes after the tape's other files: wind the tape to it")
        say_what_to_type([held for held in after.files if _is_from(held, files[0])], after.machine, on_disk)
    return report(after.name, (), [warning for warning in after.warnings if warning not in before.warnings])


def _newcomers(before: Image, after: Image) -> list[File]:
    return list((Counter(after.files) - Counter(before.files)).elements())


def _is_from(held: File, file: File) -> bool:
    """Return whether an image's file is this one, to which the image may have added an end mark or padding."""
    return file.data.rstrip(b"\0\x1a") in (held.stored or held.data)


def remove(options: Options) -> int:
    loaders.remove_files(options.image, options.names, machine=options.machine, **loss_policy(options))
    return 0


def rename(options: Options) -> int:
    loaders.rename_file(options.image, options.old, options.new, machine=options.machine)
    return 0
