"""The commands that write tapes, disks and audio."""

import sys
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import loaders
from loaders import FORMATS, Audio, Image, OptionError, Tape, format_of
from loaders.host import locked, refuse_existing, storage_errors, write_bytes
from milenio.cli.console import complain, fail, is_terminal, loss_policy, progress_bar, report
from milenio.cli.parser import Options
from milenio.cli.paths import inputs_at, replacing_input, spare_inputs
from milenio.cli.sources import folder_of, open_source, part_of

_TZX_SIGNATURE = b"ZXTape!\x1a"
_BY_MACHINE = "tzx", "cdt", "tsx"


def audio_of(options: Options) -> Audio:
    return Audio(
        rate=options.rate, bits=options.bits, invert=options.invert, smooth=options.smooth, stereo=options.stereo
    )


def labels_of(options: Options) -> dict[str, Any]:
    return {name: text for name in ("title", "publisher", "year") if (text := getattr(options, name, None)) is not None}


def check_labels(options: Options, format: str) -> None:
    """Try the labels on a tape of one pulse, so that no recording is made or read in vain."""
    if labels := labels_of(options):
        loaders.to_bytes(Tape.from_pulses([1]), format, **labels)


def _details(options: Options) -> dict[str, Any]:
    """Return the arguments with which an image is written, whether to a file or to bytes."""
    return {**labels_of(options), **loss_policy(options)}


def write_image(image: Image, options: Options, format: str, **how: Any) -> None:
    """Write the output, under a progress bar. `how` has further arguments of `loaders.write`."""
    with progress_bar(f"Writing {options.output}") as progress:
        loaders.write(
            image, options.output, format=format, overwrite=options.force, progress=progress, **how, **_details(options)
        )


def checked_format(options: Options, format: str | None = None, in_place: bool = False) -> str:
    """Return the output's format, having checked the output before any long work is done in vain."""
    format = format_of(options.output, format)
    check_labels(options, format)
    if not in_place or format in ("wav", "flac"):
        spare_inputs([options.output], options)
    refuse_existing(options.output, options.force)
    return format


def _write_in_place(image: Image, options: Options, format: str, name: str, **how: Any) -> None:
    """Write over the input `name`, but only if all its bytes are still there, as when another tape is joined to it."""
    new = loaders.to_bytes(image, format, **how, **_details(options))
    with locked(options.output):
        with storage_errors(options.output, "read"), Path(options.output).open("rb") as stream:
            old = stream.read(len(new) + 1)
        if old.startswith(_TZX_SIGNATURE) and new.startswith(_TZX_SIGNATURE) and len(old) <= len(new):
            old = old[len(_TZX_SIGNATURE) + 2 :]  # Only the format's version follows it.
        if old not in new:
            raise replacing_input(options.output, name)
        write_bytes(options.output, new, options.force)


def wav(options: Options) -> int:
    audio, name = audio_of(options), options.output.lower()
    if source := folder_of(options):
        from milenio.cli.folders import whole_folder

        return whole_folder(wav, options, source, ["" if options.split else options.format or "wav"])
    if options.split:
        from milenio.cli.splitting import write_parts

        write_parts(image := open_source(options.source, options), options, audio)
    elif options.output == "-":
        if is_terminal(sys.stdout):
            raise OptionError("standard output is a terminal: send the audio to a file or a pipe")
        image = open_source(options.source, options)
        loaders.write(image, sys.stdout.buffer, format="wav", audio=audio, baud=options.baud, **loss_policy(options))
    else:
        if name.endswith((".mp3", ".ogg")):
            raise OptionError(f"{options.output}: tape audio is written as WAV or FLAC, which lose nothing")
        format = checked_format(options, "flac" if name.endswith(".flac") else "wav")
        image = open_source(options.source, options)
        write_image(image, options, format, audio=audio, baud=options.baud)
    return report(image.name, image.faults, image.warnings)


def _convert_folder(options: Options, source: str) -> int:
    from milenio.cli.folders import whole_folder

    if options.best:
        raise OptionError(f"{source}: --best takes the copies of one tape, and not a folder")
    extensions = [options.format] if options.format in FORMATS else _BY_MACHINE
    check_labels(options, extensions[0])
    return whole_folder(convert, options, source, [""] if options.split else extensions)


def convert(options: Options) -> int:
    audio, source = audio_of(options), folder_of(options)
    if options.format not in (None, "auto", *FORMATS):
        raise OptionError(
            f"{options.sources[0]}: --format is auto or one of {', '.join(FORMATS)}, not {options.format}"
        )
    if source:
        return _convert_folder(options, source)
    format = "" if options.split else checked_format(options, in_place=True)
    if options.best and options.keep_pulses:
        raise OptionError("--best mends blocks, and --keep-pulses makes none: choose one")
    if options.best:
        with progress_bar("Reading the copies") as progress:
            inputs = [
                loaders.read_best(options.sources, machine=options.machine, progress=progress, **part_of(options))
            ]
    else:
        inputs = [open_source(source, options) for source in options.sources]
    image = whole = loaders.join(inputs, **loss_policy(options))
    if options.blocks:
        spans = (range(first, (last or max(len(image.blocks), first)) + 1) for first, last in options.blocks)
        image = loaders.pick(image, chain.from_iterable(spans))
        if any(last is None or first <= last for (_, last), (first, _) in pairwise(options.blocks)):
            complain("--blocks takes each block once, in the tape's own order; name the tape twice to repeat it")
    if options.machine and image.machine not in (None, options.machine):
        raise loaders.LossError(f"{image.name} is for the {image.machine}, and would not load on the {options.machine}")
    how = {"audio": audio, "baud": options.baud, "layout": options.layout, "files": options.picked}
    if options.split:
        from milenio.cli.splitting import write_programs

        write_programs(image, options, **how, **labels_of(options))
    elif replaced := inputs_at(options.output, options):
        _write_in_place(image, options, format, replaced[0], **how)
    else:
        write_image(image, options, format, **how)
    status = max(report(source.name, source.faults, source.warnings) for source in inputs)
    if options.blocks:  # Picking may part a header from its data on purpose, so only the blocks' own damage counts.
        picked = (block for first, last in options.blocks for block in whole.blocks[first - 1 : last])
        return fail(image.name, *(f"block {block.number} is damaged" for block in picked if block.ok is False))
    if options.picked:
        return int(any(file.ok is False for file in loaders.files_named(whole, options.picked)))
    return status
