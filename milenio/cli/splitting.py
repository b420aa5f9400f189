"""`--split`: a sound file for each part of a tape, or an image for each program."""

import filecmp
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import loaders
from loaders import FORMATS, Audio, Image, Machine, OptionError, Tape
from loaders.host import host_name, make_folder, move_file, refuse_existing, storage_errors
from milenio.cli.console import complain, loss_policy, progress_bar
from milenio.cli.parser import Options
from milenio.cli.paths import refuse_links, spare_inputs

_USUAL = {Machine.CPC: "cdt", Machine.MSX: "tsx"}


def _paths(options: Options, names: Sequence[tuple[str, str]]) -> list[Path]:
    """Return a path for each name and extension, numbered so that any player sorts them."""
    folder, digits = Path(options.output), max(len(str(len(names))), 2)
    if options.output == "-" or folder.is_file() or (folder.suffix[1:].lower() in FORMATS and not folder.is_dir()):
        raise OptionError(
            f"{options.output}: --split writes several files, so name a folder for them, with no extension"
        )
    stems = (f"{number:0{digits}} {name}".strip(" .") for number, (name, _) in enumerate(names, 1))
    paths = [
        folder / host_name(f"{stem}.{extension}", set()) for stem, (_, extension) in zip(stems, names, strict=True)
    ]
    spare_inputs(paths, options)
    for path in paths:
        refuse_links(folder, path)
    return paths


@contextmanager
def _drafts(paths: Sequence[Path], options: Options) -> Iterator[list[Path]]:
    """Yield a draft for each path. They take their places once all are written, if no other file is in the way."""
    make_folder(options.output)
    with storage_errors(options.output, "write"):
        drafting = TemporaryDirectory(".part", ".", options.output)
    with drafting as folder:
        yield [Path(folder, path.name) for path in paths]
        new = [path for path in paths if not (path.is_file() and filecmp.cmp(Path(folder, path.name), path, False))]
        for path in new:
            refuse_existing(path, options.force)
        for path in new:
            move_file(Path(folder, path.name), path, options.force)


def write_parts(image: Image, options: Options, audio: Audio) -> None:
    """Write a sound file for each part, and say which of them the machine has to ask for."""
    tape = loaders.as_tape(image, baud=options.baud, **loss_policy(options))
    parts = [part for part in loaders.parts_of(tape) if part.seconds]
    if not parts:
        raise loaders.FormatError(f"{image.name}: it holds no sound to play")
    paths = _paths(options, [(part.name, options.format or "wav") for part in parts])
    with _drafts(paths, options) as drafts, progress_bar(f"Writing {options.output}") as progress:
        for done, (part, draft) in enumerate(zip(parts, drafts, strict=True), 1):
            loaders.write(loaders.run_of(tape, [part]).tape, draft, audio=audio, **loss_policy(options))
            progress(done, len(parts))
    for number, (part, path) in enumerate(zip(parts, paths, strict=True)):
        when = "play it when the machine asks for it" if part.stop else "it follows the last one at once"
        advice = "" if part.is_program else f"; {'on a 48K, ' * (bool(part.stop) and not part.waits())}{when}"
        complain(f"{path.name}: {loaders.clock_time(part.seconds)}{advice * bool(number)}")


def write_programs(image: Image, options: Options, **how: Any) -> None:
    """Write an image for each program on a tape. `how` has further arguments of `loaders.write`."""
    if not isinstance(image, Tape) or how["files"]:
        raise OptionError(f"{image.name}: --split takes a whole tape; --files takes some files of a tape or a disk")
    programs, chosen = loaders.programs_of(image), options.format if options.format in FORMATS else None
    if not programs:
        raise loaders.FormatError(f"{image.name}: it has no blocks")
    usual = (_USUAL.get(tape.machine or Machine.SPECTRUM, "tzx") for _, tape in programs)
    paths = _paths(options, [(name, chosen or own) for (name, _), own in zip(programs, usual, strict=True)])
    with _drafts(paths, options) as drafts:
        for (_, tape), draft in zip(programs, drafts, strict=True):
            loaders.write(tape, draft, **how, **loss_policy(options))
    for (_, tape), path in zip(programs, paths, strict=True):
        complain(f"{path.name}: {loaders.clock_time(tape.seconds)}")
