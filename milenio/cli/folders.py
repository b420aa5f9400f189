"""`wav`, `convert`, `screen` and `extract`, from a whole folder into another."""

import filecmp
import io
import os
import sys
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
from loaders import Disk, ExistsError, ForeignError, Found, LoaderError, OptionError, Place
from loaders.host import holder_of, host_name, make_folder, move_file, printable, storage_errors
from milenio.cli.console import complain, counted, explain, fail, progress_bar
from milenio.cli.parser import Options
from milenio.cli.paths import refuse_links
from milenio.cli.sources import open_source
from milenio.errors import MilenioError, NoScreenError

Command = Callable[[Options], int]


class Outcome(Enum):
    WRITTEN = "written"
    THERE = "already there"
    DAMAGED = "written from damaged images"
    FAILED = "failed"
    NO_SCREEN = "with no screen"
    DISK = "left alone as disks"
    OTHER = "left alone as no image"


class _Task(NamedTuple):
    found: Found
    outputs: list[Path]
    """The output's path, or one for each machine if the image is to choose."""


class _Job(NamedTuple):
    """What is done to each file of a folder."""

    command: Command
    options: Options
    originals: frozenset[tuple[int, int] | None]
    """The identities of the source folder's files that the output may reach, by a link or by lying inside it."""


def _stem(name: str) -> str:
    """Return a name without its extension, or without its two if the last is .gz."""
    return Path(name[:-3] if name.lower().endswith(".gz") else name).stem


def _tasks(files: list[Found], folder: Path, extensions: Sequence[str]) -> Iterator[_Task]:
    """Yield a task for each file, whose output has its place and name. a.tap and a.tzx keep their extensions too."""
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


def _is_wanted(draft: Path, output: Path, job: _Job) -> bool:
    """Return whether a finished file has to be put in place, or else is there already. Raises if another is there."""
    refuse_links(Path(job.options.output), output)
    with storage_errors(output, "read"):
        if output.is_file() and filecmp.cmp(draft, output, shallow=False):
            return bool(job.options.force) and _identity(output) not in job.originals
    if job.options.force and _identity(output) in job.originals:
        raise MilenioError(
            f"{output}: it is among the source folder's own files, so it is kept; write to a folder outside"
        )
    if not job.options.force and os.path.lexists(output):
        raise ExistsError("already exists, and is not what this would write", place=Place(str(output)))
    return True


def _attempt(job: _Job, task: _Task) -> Outcome:
    """Have the command write an image's output as a draft, and then put in place whatever of it is not there yet."""
    found, own = task.found, copy(job.options)
    if not (image := found.read(lambda path: open_source(path, own))):
        return Outcome.OTHER
    if task.outputs[1:] and isinstance(image, Disk):
        return Outcome.DISK
    output = next(
        (each for each in task.outputs if loaders.FORMATS.get(each.suffix[1:]) is image.machine), task.outputs[0]
    )
    with storage_errors(output, "write"):
        drafting = TemporaryDirectory(".part", ".", job.options.output)
    with drafting as folder:
        draft = Path(folder, output.name)
        vars(own).update({"source": found.path} if "source" in own else {"sources": [found.path]})
        own.opened, own.output, own.jobs = {found.path: image}, str(draft), None
        own.format = own.format if getattr(own, "split", False) else None
        status = job.command(own)
        drafts = {each: output.parent / each.relative_to(folder) for each in Path(folder).rglob("*") if each.is_file()}
        wanted = {each: path for each, path in sorted(drafts.items()) if _is_wanted(each, path, job)}
        if wanted and not job.options.force and {p for p in output.rglob("*") if p.is_file()} - {*drafts.values()}:
            raise ExistsError("already holds files that are not this image's", place=Place(str(output)))
        for each, path in wanted.items():
            make_folder(path.parent)
            move_file(each, path, job.options.force)
    return Outcome.DAMAGED if status else Outcome.THERE if drafts and not wanted else Outcome.WRITTEN


def _one(job: _Job, task: _Task) -> tuple[Outcome, str]:
    """Return how it went with one file, and what there was to say of it."""
    with redirect_stderr(io.StringIO()) as said, redirect_stdout(io.StringIO()):
        try:
            outcome = _attempt(job, task)
        except NoScreenError:
            outcome = Outcome.NO_SCREEN
        except (LoaderError, MilenioError) as error:
            explain(error, job.options)
            outcome = Outcome.OTHER if isinstance(error, ForeignError) else Outcome.FAILED
        except Exception as error:  # A fault of ours on one file must not cost the rest of the folder.
            fail(task.found.path, f"it failed unexpectedly: {error!r}")
            outcome = Outcome.FAILED
    name = printable(task.found.path)  # Among many images, a line means nothing without it.
    lines = said.getvalue().splitlines(keepends=True)
    return outcome, "".join(
        line if name in line else line.replace("milenio:", f"milenio: {name}:", 1) for line in lines
    )


def _crashed(task: _Task) -> tuple[Outcome, str]:
    return Outcome.FAILED, f"milenio: {printable(task.found.path)}: the process that was working on it died\n"


def _identity(path: str | Path) -> tuple[int, int] | None:
    """Return what a file is known by under all its names and links, or None if there is no such file."""
    try:
        status = holder_of(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def whole_folder(command: Command, options: Options, source: str, extensions: Sequence[str]) -> int:
    """Run the command on each image under `source` and return the status. An output that is there is left alone.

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
    make_folder(folder)
    originals = {_identity(found.path) for found in everything} if options.force else set()
    originals &= {_identity(path) for path in folder.rglob("*") if originals}
    job, tasks = _Job(command, options, frozenset(originals - {None})), list(_tasks(files, folder, extensions))
    tally = Counter[Outcome]()
    with progress_bar(f"Writing {options.output}") as progress:
        for outcome, said in loaders.in_parallel(partial(_one, job), tasks, _crashed, jobs=options.jobs):
            tally[outcome] += 1
            with suppress(OSError):
                sys.stderr.write(said)
            progress(tally.total(), len(tasks))
    counts = (
        f"{tally[outcome]:,} {outcome.value}" for outcome in Outcome if tally[outcome] or outcome is Outcome.WRITTEN
    )
    complain(f"{counted(len(tasks), 'file')} in {source}: {', '.join(counts)}")
    return int(bool(tally[Outcome.DAMAGED] or tally[Outcome.FAILED]))
