"""`wav`, `convert`, `screen` and `extract`, from a whole folder into another."""

import filecmp
import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from copy import copy
from enum import Enum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import loaders
from loaders import Disk, FormatError, Found, LoaderError, OptionError
from loaders.host import holder_of, host_name, is_link, make_folder
from milenio.cli.console import complain, counted, explained, progress_bar
from milenio.cli.parser import Options
from milenio.cli.sources import open_source
from milenio.errors import MilenioError, NoScreenError

Command = Callable[[Options], int]


class Outcome(Enum):
    WRITTEN = "written"
    DAMAGED = "written from damaged images"
    THERE = "already there (--force writes them again)"
    FAILED = "failed"
    NO_SCREEN = "with no screen"
    DISK = "left alone as disks"
    OTHER = "left alone as no image"


class _Task(NamedTuple):
    found: Found
    outputs: list[Path]
    """One; or one for each machine, if the image is to choose."""
    inputs: tuple[Path, ...] = ()
    """Those of them at which there is already a file of the source folder, or a link to one."""


def _stem(name: str) -> str:
    """Without its extension, or its two if the last is .gz."""
    return Path(name[:-3] if name.lower().endswith(".gz") else name).stem


def _tasks(files: list[Found], folder: Path, extensions: Sequence[str]) -> Iterator[_Task]:
    """Each has its input's place and name. Where inputs would share one, as a.tap and a.tzx would, they keep both."""
    alike = Counter(
        (found.parts[:-1], _stem(found.parts[-1]).casefold()) for found in files if found.parts and found.is_likely
    )
    taken, folders = defaultdict[Path, set[str]](set), dict[tuple[Path, str], Path]()
    for found in files:
        *parents, name = found.parts or ("",)
        place = folder
        for parent in parents:
            if (place, parent) not in folders:
                folders[place, parent] = place / host_name(
                    _stem(parent) if parent.lower().endswith(".zip") else parent, taken[place]
                )
            place = folders[place, parent]
        stem = _stem(name) if alike[found.parts[:-1], _stem(name).casefold()] == found.is_likely else name
        names = (f"{stem}.{extension}" if extension else stem for extension in extensions)
        yield _Task(found, [place / host_name(name, taken[place]) for name in names])


def _attempt(command: Command, options: Options, task: _Task) -> Outcome:
    found, own = task.found, copy(options)
    if found.error:
        raise MilenioError(found.error)
    if found.is_likely and not options.force and any(map(os.path.isfile, task.outputs)):
        return Outcome.THERE
    output = task.outputs[0]
    if task.outputs[1:] or not found.is_likely:
        try:
            own.opened = {found.path: (image := open_source(found.path, options))}
        except FormatError:
            if found.is_likely:
                raise
            return Outcome.OTHER
        if not (found.is_likely or image.files):
            return Outcome.OTHER
        if task.outputs[1:] and isinstance(image, Disk):
            return Outcome.DISK
        output = next((each for each in task.outputs if loaders.FORMATS.get(each.suffix[1:]) is image.machine), output)
        if not options.force and output.is_file():
            return Outcome.THERE
    if link := next(
        (step for step in (output, *output.parents) if Path(options.output) in step.parents and is_link(step)), None
    ):
        raise MilenioError(f"{link}: is a link, which could lead out of the output folder")
    vars(own).update({"source": found.path} if "source" in options else {"sources": [found.path]})
    own.output, own.format, own.jobs = str(output), None, None
    if output in task.inputs and options.force:
        with TemporaryDirectory() as folder:  # It may be an original, unless it is just what would be written.
            own.output = str(Path(folder, output.name))
            status = command(own)
            if not filecmp.cmp(own.output, output, shallow=False):
                cause = "it is among the source folder's own files, so it is kept; write to a folder outside"
                raise MilenioError(f"{output}: {cause}")
    else:
        make_folder(output.parent)
        status = command(own)
    return Outcome.DAMAGED if status else Outcome.WRITTEN


def _one(command: Command, options: Options, task: _Task) -> tuple[Outcome, str]:
    """Return how it went, and what it had to say."""
    with redirect_stderr(io.StringIO()) as said, redirect_stdout(io.StringIO()):
        try:
            outcome = _attempt(command, options, task)
        except NoScreenError:
            outcome = Outcome.NO_SCREEN
        except (LoaderError, MilenioError) as error:
            complain(explained(error))
            outcome = Outcome.FAILED
        except Exception as error:  # A fault of ours on one file must not cost the rest of the folder.
            complain(f"{task.found.path}: it failed unexpectedly: {error!r}")
            outcome = Outcome.FAILED
    return outcome, said.getvalue()


def _crashed(task: _Task) -> tuple[Outcome, str]:
    return Outcome.FAILED, f"{task.found.path}: the process that was working on it died"


def _identity(path: str | Path) -> tuple[int, int] | None:
    """Return what a file is known by under all its names and links, or None if there is no such file."""
    try:
        status = holder_of(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def whole_folder(command: Command, options: Options, source: str, extensions: Sequence[str]) -> int:
    """Run the command on each image under `source` whose output is missing, and return the status.

    Of several extensions, a tape takes its machine's, or else the first. With an empty one, each output is a folder.
    """
    folder = Path(options.output)
    inputs, outputs = Path(source).resolve(), folder.resolve()
    if (
        options.output == "-"
        or outputs == inputs
        or outputs in inputs.parents
        or (folder.exists() and not folder.is_dir())
    ):
        raise OptionError(f"{options.output}: the files of {source} need a folder of their own to go to")
    own = outputs.relative_to(inputs).parts if inputs in outputs.parents else None
    everything = list(loaders.walk([source]))
    files = [found for found in everything if own is None or found.parts[: len(own)] != own]
    spared = {_identity(found.path) for found in everything} - {None}
    make_folder(folder)
    if own is not None and not any(extensions):  # There is no telling which names an image will ask for.
        options.force = False
    tasks = [
        task._replace(inputs=tuple(output for output in task.outputs if _identity(output) in spared))
        for task in _tasks(files, folder, extensions)
    ]
    tally = Counter[Outcome]()
    with progress_bar(f"Writing {options.output}") as progress:
        for outcome, said in loaders.in_parallel(partial(_one, command, options), tasks, _crashed, jobs=options.jobs):
            tally[outcome] += 1
            for line in said.splitlines():
                complain(line.removeprefix("milenio: "))
            progress(tally.total(), len(tasks))
    for unused in sorted({p for task in tasks for p in task.outputs[0].parents if folder in p.parents}, reverse=True):
        with suppress(OSError):
            os.rmdir(unused)  # noqa: PTH106  (It fails for any that holds something.)
    counts = (
        f"{tally[outcome]:,} {outcome.value}" for outcome in Outcome if tally[outcome] or outcome is Outcome.WRITTEN
    )
    complain(f"{counted(len(tasks), 'file')} in {source}: {', '.join(counts)}")
    return int(bool(tally[Outcome.DAMAGED] or tally[Outcome.FAILED]))
