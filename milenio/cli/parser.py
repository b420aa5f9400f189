"""Every command and flag. This module imports nothing that is slow to import."""

import re
from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import Any, NoReturn

from loaders import Machine
from loaders.host import printable
from milenio.assets import languages
from milenio.release import RELEASES

_SOURCE = f"a tape, disk or recording, a ZIP that holds one, or a release of ours: {', '.join(RELEASES)}"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"milenio {version('milenio')}")
        parser.exit()


def _machine(text: str) -> Machine:
    try:
        return Machine(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not msx, spectrum or cpc") from None


def _address(text: str) -> int:
    hexadecimal = re.fullmatch(r"(?:0x|&h?|\$|#)([0-9a-f]{1,4})|0?([0-9a-f]{1,4})h", text.lower())
    if hexadecimal:
        return int(hexadecimal[1] or hexadecimal[2], 16)
    if not re.fullmatch(r"[0-9]{1,5}", text) or int(text) > 0xFFFF:
        raise ArgumentTypeError(f"{text!r} is not an address such as 32768, 0x8000, &8000 or 8000h")
    return int(text)


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a number from 1 up")
    return int(text)


def _line(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,4}", text):
        raise ArgumentTypeError(f"{text!r} is not a line number from 0 to 9999")
    return int(text)


def _spans(text: str) -> list[tuple[int, int | None]]:
    parts = [re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", part.strip()) for part in text.split(",")]
    spans = [(int(m[1]), int(m[3]) if m[3] else None if m[2] else int(m[1])) for m in parts if m]
    if len(spans) < len(parts) or any(last is not None and last < first for first, last in spans):
        raise ArgumentTypeError(f"{text!r} is not a list of blocks such as 2-5 or 1,3,7-")
    return spans


def _names(text: str) -> list[str]:
    if not all(names := [name.strip() for name in text.split(",")]):
        raise ArgumentTypeError(f"{text!r} is not a list of files such as GAME.BAS,GAME.BIN or '#1,#3'")
    return names


def _inks(text: str) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,2}(, ?[0-9]{1,2})*", text):
        raise ArgumentTypeError(f"{text!r} is not a list of inks such as 0,26,6,24")
    return [int(ink) for ink in text.split(",")]


def _time(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(:[0-5][0-9]){0,2}(\.[0-9]{1,9})?", text):
        raise ArgumentTypeError(f"{text!r} is not a time such as 95, 1:35 or 1:35.25")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))


def _channel(text: str) -> int:
    if not re.fullmatch(r"left|right|[1-8]", text.lower()):
        raise ArgumentTypeError(f"{text!r} is not left, right or a number from 1 to 8")
    return {"left": 1, "right": 2}.get(text.lower()) or int(text)


def _part(command: ArgumentParser, verb: str = "read a recording") -> None:
    command.add_argument("--from", dest="from_time", type=_time, metavar="TIME", help=f"{verb} from here: 95 or 1:35")
    command.add_argument("--to", dest="to_time", type=_time, metavar="TIME", help=f"{verb} up to here")
    command.add_argument("--channel", type=_channel, help="a recording's left, right or 1 to 8 (the clearest)")


def _force(command: ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="overwrite a file that is already there")


def _allow_loss(command: ArgumentParser) -> None:
    command.add_argument("--allow-loss", action="store_true", help="go on even if files, signal or data would be lost")


def _output(command: ArgumentParser, metavar: str, help: str) -> None:
    command.add_argument("-o", "--output", required=True, metavar=metavar, help=help)
    _force(command)


def _for_machine(command: ArgumentParser) -> None:
    command.add_argument("--machine", type=_machine, help="msx, spectrum or cpc, where the input does not say")


def _baud(command: ArgumentParser) -> None:
    command.add_argument("--baud", type=_count, metavar="N", help="MSX: 1200 or 2400; CPC: 1000 or 2000")


def _rate(command: ArgumentParser) -> None:
    command.add_argument("--rate", type=_count, default=44100, help="samples a second, 22050 to 96000 (44100)")


def _sound(command: ArgumentParser) -> None:
    _rate(command)
    _baud(command)
    command.add_argument("--bits", type=int, choices=(8, 16), default=16, help="bits a sample (16)")
    command.add_argument("--invert", action="store_true", help="the opposite polarity")
    command.add_argument("--smooth", action="store_true", help="a band-limited wave instead of a square one")


def _language(command: ArgumentParser, default: str) -> None:
    command.add_argument("--lang", type=str.lower, choices=languages(), help=f"the language ({default})")


def _short(command: ArgumentParser) -> None:
    command.add_argument("--short", action="store_true", help="the short game, a house rule: it starts in 1997")


def _session(command: ArgumentParser) -> None:
    _short(command)
    _language(command, "the system's")
    command.add_argument("--seed", type=int, metavar="N", help="the same seed and choices give the same game")
    command.add_argument("--keys", metavar="TEXT", help="type this; named keys go in braces, as {ENTER}")
    command.add_argument("--screenshot", metavar="OUT.png", help="no window: use up the keys, write the screen, exit")
    _force(command)


def _labels(command: ArgumentParser) -> None:
    for name in ("title", "publisher", "year"):
        command.add_argument(f"--{name}", metavar="TEXT", help=f"the {name}, for a TZX, CDT, TSX or PZX to hold")


def _add(commands: Any, name: str, run: str, help: str) -> ArgumentParser:
    command: ArgumentParser = commands.add_parser(name, help=help, description=help[0].upper() + help[1:] + ".")
    command.set_defaults(run=run)
    return command


def _play(command: ArgumentParser) -> None:
    command.add_argument("machine", nargs="?", type=_machine, metavar="MACHINE", help="msx, spectrum or cpc")
    command.add_argument("--resume", action="store_true", help="continue the latest saved game")
    command.add_argument("--text", action="store_true", help="play in the terminal, in plain lines")
    _session(command)


def _load(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    command.add_argument("--auto", action="store_true", help="type the command and press PLAY")
    command.add_argument("--fast", action="store_true", help="do that, and skip the waiting")
    _for_machine(command)
    _session(command)
    _part(command)


def _jobs(command: ArgumentParser) -> None:
    command.add_argument("--jobs", type=_count, metavar="N", help="how many of a folder's files at once (one a core)")


def _catalog(command: ArgumentParser) -> None:
    command.add_argument("sources", nargs="+", metavar="PATH", help="folders, ZIPs or images")
    form = command.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="a row of headings, and then one row an image")
    form.add_argument("--json", action="store_true", help="one JSON object a line")
    _jobs(command)
    _for_machine(command)


def _wav(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    _output(command, "OUT", "a .wav or .flac file, - for standard output, or the folder for a folder's")
    command.add_argument("--format", type=str.lower, choices=("wav", "flac"), help="for a folder's files (wav)")
    _jobs(command)
    _sound(command)
    _allow_loss(command)
    _part(command)


def _convert(command: ArgumentParser) -> None:
    command.add_argument("sources", nargs="+", metavar="IN", help="several are joined; or one folder")
    command.add_argument(
        "output", metavar="OUT", help="tzx, cdt, tsx, tap, cas, pzx, csw, wav, flac or dsk; or a folder"
    )
    command.add_argument("--format", type=str.lower, metavar="EXT", help="for a folder's files: one of those")
    _jobs(command)
    part = command.add_mutually_exclusive_group()
    part.add_argument(
        "--files", dest="picked", type=_names, metavar="NAME,...", help="only these files; #3 is the third"
    )
    part.add_argument("--blocks", type=_spans, metavar="2-5", help="only these blocks, numbered as by info")
    command.add_argument("--layout", type=str.lower, metavar="NAME", help="a disk's layout (that of the first input)")
    command.add_argument("--best", action="store_true", help="the inputs are copies of one tape: make the best of them")
    command.add_argument(
        "--keep-pulses", action="store_true", help="keep a recording's every pulse, and make no blocks"
    )
    _for_machine(command)
    _sound(command)
    _force(command)
    _allow_loss(command)
    _part(command)
    _labels(command)


def _info(command: ArgumentParser) -> None:
    command.add_argument("sources", nargs="+", metavar="SOURCE", help=_SOURCE)
    command.add_argument("--json", action="store_true", help="one JSON object a line")
    command.add_argument("--all", action="store_true", help="list every block and track, however many")
    _for_machine(command)
    _part(command)


def _extract(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    command.add_argument("names", nargs="*", metavar="NAME", help="only these files")
    command.add_argument("--header", action=BooleanOptionalAction, help="add or strip the machine's disk header")
    _output(command, "DIR", "the folder to write in, or - for one file on standard output")
    _for_machine(command)
    _part(command)


def _files(command: ArgumentParser) -> None:
    """The FILE arguments, and the options that `pack.files_of` reads."""
    command.add_argument("files", nargs="+", metavar="FILE", help="a listing, code, a picture, text, or any bytes")
    _for_machine(command)
    command.add_argument(
        "--type",
        type=str.lower,
        choices=("basic", "code", "ascii", "screen", "data"),
        help="what the files are: basic tokenises a text, screen converts a picture (told by header, name and content)",
    )
    command.add_argument("--name", help="the name on the image; with --loader, the loader's")
    command.add_argument("--load", type=_address, metavar="ADDR", help="where the code loads")
    command.add_argument("--exec", type=_address, metavar="ADDR", help="where it starts")
    command.add_argument("--line", type=_line, metavar="N", help="the line at which a Spectrum program starts")
    command.add_argument("--loader", action="store_true", help="add a first file that loads the rest and starts them")
    command.add_argument("--screen", metavar="PICTURE", help="what the loader shows meanwhile")
    command.add_argument("--dither", action=BooleanOptionalAction, help="mix a picture's colours from dots (yes)")
    command.add_argument("--fit", choices=("whole", "fill", "stretch"), help="a picture of another shape (whole)")
    command.add_argument("--mode", type=int, choices=(0, 1, 2), help="the CPC's mode for a picture (0, or its own)")
    command.add_argument("--inks", type=_inks, metavar="0,26,6,24", help="the CPC's inks for it (those that suit it)")


def _pack(command: ArgumentParser) -> None:
    _files(command)
    _output(command, "OUT", "the tape, disk or audio file to write")
    command.add_argument("--layout", type=str.lower, metavar="NAME", help="a disk's layout; a wrong name lists them")
    _baud(command)
    _labels(command)
    _allow_loss(command)


def _image(command: ArgumentParser) -> None:
    command.add_argument("image", metavar="IMAGE", help="the tape or disk image to change")


def _add_files(command: ArgumentParser) -> None:
    _image(command)
    _files(command)
    _baud(command)
    command.add_argument("--force", action="store_true", help="replace a file that has the same name")
    _allow_loss(command)


def _remove(command: ArgumentParser) -> None:
    _image(command)
    command.add_argument("names", nargs="+", metavar="NAME", help="a file's name, or #3 for the third")
    _for_machine(command)
    _allow_loss(command)


def _rename(command: ArgumentParser) -> None:
    _image(command)
    command.add_argument("old", metavar="OLD", help="a file's name, or #3 for the third")
    command.add_argument("new", metavar="NEW", help="its new name")
    _for_machine(command)


def _list(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    command.add_argument("name", nargs="?", metavar="NAME", help="which program (the first)")
    _for_machine(command)
    _part(command)
    command.add_argument("--exact", action="store_true", help="add every escape needed to pack the same bytes again")


def _screen(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    command.add_argument("name", nargs="?", metavar="NAME", help="which file (the first that is a screen)")
    _output(command, "OUT.png", "the picture to write, or the folder for a folder's")
    _jobs(command)
    command.add_argument("--mode", type=int, choices=(0, 1, 2, 5, 6, 7, 8), help="the CPC's mode, or the MSX2's SCREEN")
    command.add_argument("--inks", type=_inks, metavar="0,26,6,24", help="the CPC's inks, each from 0 to 26")
    _for_machine(command)
    _part(command)


def _plot(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    _output(command, "OUT.png", "the picture to write")
    _part(command, "draw")
    _for_machine(command)


def _cassette(command: ArgumentParser) -> None:
    actions = command.add_subparsers(title="actions", metavar="ACTION", required=True)
    send = _add(actions, "play", "cassette.play", "play a tape through the sound card")
    send.add_argument("source", metavar="SOURCE", help=_SOURCE)
    send.add_argument("--start", type=_count, default=1, metavar="BLOCK", help="start from this block")
    send.add_argument("--48k", dest="is_48k", action="store_true", help="also wait where a tape stops a 48K Spectrum")
    _sound(send)
    record = _add(actions, "record", "cassette.record", "record from the sound card until Ctrl+C")
    record.add_argument("output", metavar="OUT", help="a .wav or .flac file, or a tape image")
    record.add_argument("--seconds", type=_count, metavar="N", help="stop after so long")
    _rate(record)
    _force(record)
    for action in (send, record):
        action.add_argument("--device", help="a number or part of a name, as `cassette devices` lists them")
        _allow_loss(action)
    _add(actions, "devices", "cassette.devices", "list the sound cards")
    _part(send)
    _labels(record)


def _build(command: ArgumentParser) -> None:
    command.add_argument("folder", metavar="DIR")
    _language(command, "es")
    _force(command)


def _simulate(command: ArgumentParser) -> None:
    _short(command)
    command.add_argument("--players", required=True, metavar="KIND,KIND", help="2 to 6 of random, sensible and expert")
    command.add_argument("--games", type=_count, default=1, metavar="N", help="how many games (1)")
    command.add_argument("--seed", type=int, default=0, metavar="S", help="the same seed gives the same games (0)")
    command.add_argument("--log", metavar="FILE", help="write every event as a line of JSON")
    _force(command)


_COMMANDS = {
    "play": (_play, "game.play", "start the game directly"),
    "load": (_load, "game.load", "switch a machine on, with a tape in its deck or a disk in its drive"),
    "wav": (_wav, "media.wav", "write tape audio"),
    "convert": (_convert, "media.convert", "convert to the format of OUT's extension"),
    "info": (_info, "info.info", "list blocks and files, and check them"),
    "catalog": (_catalog, "catalog.catalog", "list every image under some folders, with its damage and its copies"),
    "extract": (_extract, "contents.extract", "write the files out"),
    "pack": (_pack, "pack.pack", "put your own files on a new tape or disk"),
    "add": (_add_files, "edit.add", "put your own files on a tape or disk that you have"),
    "remove": (_remove, "edit.remove", "take files off a tape or disk"),
    "rename": (_rename, "edit.rename", "give a file on a tape or disk another name"),
    "list": (_list, "contents.list_program", "print a BASIC program as text"),
    "screen": (_screen, "contents.screen", "write the loading screen as a PNG"),
    "plot": (_plot, "plot.plot", "draw a tape's pulses, blocks and damage, or up to a second of its wave"),
    "cassette": (_cassette, "", "play to, or record from, a real machine or deck"),
    "build": (_build, "build.build", "write the five releases"),
    "simulate": (_simulate, "simulate.simulate", "play games between computer players"),
}
"""For each: what declares its arguments, the module and function that run it, and its help."""


def make_parser(wanted: str = "") -> ArgumentParser:
    """If `wanted` names a command, the parser has only that one, which is far quicker to make."""
    parser = _Parser(
        prog="milenio",
        description="Milenio for MSX, ZX Spectrum and Amstrad CPC, and tools for their tapes and disks. "
        "With no command, a window opens to choose a machine.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(run="game.choose", lang=None, seed=None, resume=False, short=False, screenshot=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        declare, run, help = _COMMANDS[name]
        declare(_add(commands, name, run, help))
    return parser


Options = Namespace
