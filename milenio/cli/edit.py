"""The commands that change a tape or disk in place."""

from collections import Counter

import loaders
from loaders import FORMATS, Disk, Image, OptionError
from milenio.cli.console import complain, report
from milenio.cli.pack import files_of
from milenio.cli.parser import Options
from milenio.cli.paths import inputs_at


def add(options: Options) -> int:
    if inputs_at(options.image, options):
        raise OptionError(f"{options.image}: an image cannot be added to itself")
    # This refuses what cannot be changed, before any picture is converted or any recording is read.
    before = loaders.open_to_change(options.image, machine=options.machine)
    machine = before.machine or options.machine or FORMATS.get(before.format)
    files = files_of(options, machine, isinstance(before, Disk))
    after = loaders.add_files(options.image, files, machine=machine, overwrite=options.force, baud=options.baud)
    new = Counter(file.name for file in after.files) - Counter(file.name for file in before.files)
    replaced = len(files) - new.total()
    done = [f"added {', '.join(new.elements())}"] * bool(new) + [f"replaced {replaced}"] * bool(replaced)
    complain(f"{options.image}: {'; '.join(done)}")
    return _news(before, after)


def _news(before: Image, after: Image) -> int:
    return report(after.name, (), [warning for warning in after.warnings if warning not in before.warnings])


def remove(options: Options) -> int:
    loaders.remove_files(options.image, options.names, machine=options.machine)
    return 0


def rename(options: Options) -> int:
    loaders.rename_file(options.image, options.old, options.new, machine=options.machine)
    return 0
