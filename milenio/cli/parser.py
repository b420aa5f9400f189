"""Every command and flag. This module imports nothing that is slow to import."""

from argparse import (
    SUPPRESS,
    Action,
    ArgumentParser,
    BooleanOptionalAction,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from loaders.host import printable
from milenio.assets import languages
from milenio.cli import values
from milenio.release import RELEASES

_ABOUT = """Milenio for MSX, ZX Spectrum and Amstrad CPC, and tools for their tapes and
disks. With no command, a window opens to choose a machine."""
_SOURCE = f"a tape, disk or recording, a ZIP that holds one, or a release of ours: {', '.join(RELEASES)}"
_SOURCE_OR_FOLDER = f"{_SOURCE}; or a folder"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"milenio {version('milenio')}")
        parser.exit()


def _part(command: ArgumentParser, verb: str = "read a recording") -> None:
    command.add_argument(
        "--from", dest="from_time", type=values.time, metavar="TIME", help=f"{verb} from here: 95 or 1:35"
    )
    command.add_argument("--to", dest="to_time", type=values.time, metavar="TIME", help=f"{verb} up to here")
    command.add_argument("--channel", type=values.channel, help="a recording's left, right or 1 to 8 (the clearest)")


def _force(command: ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="overwrite a file that is already there")


def _allow_loss(command: ArgumentParser) -> None:
    command.add_argument("--allow-loss", action="store_true", help="go on even if files, signal or data would be lost")


def _output(command: ArgumentParser, metavar: str, help: str) -> None:
    command.add_argument("-o", "--output", required=True, metavar=metavar, help=help)
    _force(command)


def _for_machine(command: ArgumentParser) -> None:
    command.add_argument("--machine", type=values.machine, help="msx, spectrum or cpc, where the input does not say")


def _charset(command: ArgumentParser) -> None:
    choices = "international", "japanese"
    command.add_argument("--charset", type=str.lower, choices=choices, help="the MSX's characters (international)")


def _baud(command: ArgumentParser) -> None:
    command.add_argument("--baud", type=values.count, metavar="N", help="MSX: 1200, 2400 or 3675; CPC: 1000 or 2000")


def _rate(command: ArgumentParser) -> None:
    command.add_argument("--rate", type=values.count, default=44100, help="samples a second, 22050 to 96000 (44100)")


def _sound(command: ArgumentParser) -> None:
    _rate(command)
    _baud(command)
    command.add_argument("--bits", type=int, choices=(8, 16), default=16, help="bits a sample (16)")
    command.add_argument("--invert", action="store_true", help="the opposite polarity")
    command.add_argument("--smooth", action="store_true", help="a band-limited wave instead of a square one")
    command.add_argument("--stereo", action="store_true", help="two channels in opposite phase, for a quiet phone")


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


def _add(commands: Any, name: str, run: str, about: str, examples: str, **more: str) -> ArgumentParser:
    lines = "".join(f"\n  milenio {line}" for line in examples.splitlines())
    command: ArgumentParser = commands.add_parser(
        name,
        description=f"{about[0].upper()}{about[1:]}.",
        epilog=f"for example:{lines}",
        formatter_class=RawDescriptionHelpFormatter,
        **more,
    )
    command.set_defaults(run=run)
    return command


def _play(command: ArgumentParser) -> None:
    command.add_argument("machine", nargs="?", type=values.machine, metavar="MACHINE", help="msx, spectrum or cpc")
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
    command.add_argument(
        "--jobs", type=values.count, metavar="N", help="how many of a folder's files at once (one a core)"
    )


def _catalog(command: ArgumentParser) -> None:
    command.add_argument("sources", nargs="+", metavar="PATH", help="folders, ZIPs or images")
    form = command.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="a row of headings, and then one row an image")
    form.add_argument("--json", action="store_true", help="one JSON object a line")
    form.add_argument("--html", action="store_true", help="one web page, with each image's picture")
    command.add_argument(
        "--dat",
        dest="lists",
        action="append",
        default=[],
        metavar="PATH",
        help="a list of TOSEC's or MAME's, or a folder of them, for titles; it may be repeated",
    )
    command.add_argument(
        "--only",
        action="append",
        default=[],
        choices=("damaged", "copies", "unknown"),
        help="only these rows; unknown ones are in no list",
    )
    _jobs(command)
    _for_machine(command)


def _wav(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE_OR_FOLDER)
    _output(command, "OUT", "a .wav or .flac file, - for standard output, or the folder for a folder's")
    command.add_argument(
        "--format", type=str.lower, choices=("wav", "flac"), help="for a folder's files, or the parts (wav)"
    )
    command.add_argument(
        "--split", action="store_true", help="a file for each part, such as a level, in the folder OUT"
    )
    _jobs(command)
    _sound(command)
    _allow_loss(command)
    _part(command)


def _convert(command: ArgumentParser) -> None:
    command.add_argument("sources", nargs="+", metavar="IN", help="several are joined; or one folder")
    command.add_argument(
        "output", metavar="OUT", help="tzx, cdt, tsx, tap, cas, pzx, csw, wav, flac, dsk or trd; or a folder"
    )
    command.add_argument(
        "--format",
        type=str.lower,
        metavar="EXT",
        help="for a folder's files, or the programs: one of those, or auto (TZX, CDT or TSX by machine)",
    )
    command.add_argument("--split", action="store_true", help="an image for each program, in the folder OUT")
    _jobs(command)
    part = command.add_mutually_exclusive_group()
    part.add_argument(
        "--files",
        dest="picked",
        action="extend",
        type=values.names,
        metavar="NAME,...",
        help="only these files; #3 is the third",
    )
    part.add_argument(
        "--blocks", action="extend", type=values.spans, metavar="2-5", help="only these blocks, numbered as by info"
    )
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
    command.add_argument("sources", nargs="+", metavar="SOURCE", help=_SOURCE_OR_FOLDER)
    command.add_argument("--json", action="store_true", help="one JSON object a line")
    command.add_argument("--all", action="store_true", help="list every block and track, however many")
    _for_machine(command)
    _part(command)


def _extract(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE_OR_FOLDER)
    command.add_argument("names", nargs="*", metavar="NAME", help="only these files")
    command.add_argument("--header", action=BooleanOptionalAction, help="add or strip the machine's disk header")
    _output(command, "DIR", "the folder to write in, or - for one file on standard output")
    _jobs(command)
    _for_machine(command)
    _part(command)


def _files(command: ArgumentParser) -> None:
    """Add the FILE arguments, and the options that make a `Recipe`."""
    command.add_argument("files", nargs="+", metavar="FILE", help="a listing, code, a picture, text, or any bytes")
    _for_machine(command)
    command.add_argument(
        "--type",
        type=str.lower,
        choices=("basic", "code", "ascii", "screen", "data"),
        help="what the files are: basic tokenises a text, screen converts a picture (told by header, name and content)",
    )
    command.add_argument("--name", help="the name on the image; with --loader, the loader's")
    command.add_argument("--load", type=values.address, metavar="ADDR", help="where the code loads")
    command.add_argument("--exec", type=values.address, metavar="ADDR", help="where it starts")
    command.add_argument("--line", type=values.line, metavar="N", help="the line at which a Spectrum program starts")
    _charset(command)
    command.add_argument("--loader", action="store_true", help="add a first file that loads the rest and starts them")
    command.add_argument("--screen", metavar="PICTURE", help="what the loader shows meanwhile")
    command.add_argument("--dither", action=BooleanOptionalAction, help="mix a picture's colours from dots (yes)")
    command.add_argument("--fit", choices=("whole", "fill", "stretch"), help="a picture of another shape (whole)")
    command.add_argument("--mode", type=int, choices=(0, 1, 2), help="the CPC's mode for a picture (0, or its own)")
    command.add_argument(
        "--inks", type=values.inks, metavar="0,26,6,24", help="the CPC's inks for it (those that suit it)"
    )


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
    command.add_argument("source", metavar="SOURCE", help=_SOURCE_OR_FOLDER)
    command.add_argument("name", nargs="?", metavar="NAME", help="only this program; #3 is the third file")
    _charset(command)
    _for_machine(command)
    _part(command)
    command.add_argument("--exact", action="store_true", help="add every escape needed to pack the same bytes again")


def _screen(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE_OR_FOLDER)
    command.add_argument("name", nargs="?", metavar="NAME", help="which file (the first that is a screen)")
    _output(command, "OUT.png", "the picture to write, or the folder for a folder's")
    _jobs(command)
    command.add_argument("--mode", type=int, choices=(0, 1, 2, 5, 6, 7, 8), help="the CPC's mode, or the MSX2's SCREEN")
    command.add_argument("--inks", type=values.inks, metavar="0,26,6,24", help="the CPC's inks, each from 0 to 26")
    _for_machine(command)
    _part(command)


def _plot(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    _output(command, "OUT.png", "the picture to write")
    _part(command, "draw")
    _for_machine(command)


def _cassette(command: ArgumentParser) -> None:
    actions = command.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(name: str, about: str, example: str) -> ArgumentParser:
        return _add(actions, name, f"cassette.{name}", about, f"cassette {name} {example}".rstrip(), help=about)

    send = add("play", "play a tape through the sound card", "game.tzx")
    send.add_argument("source", metavar="SOURCE", help=_SOURCE)
    send.add_argument("--start", type=values.count, default=1, metavar="BLOCK", help="start from this block")
    send.add_argument("--48k", dest="is_48k", action="store_true", help="also wait where a tape stops a 48K Spectrum")
    _sound(send)
    record = add("record", "record from the sound card until Ctrl+C", "side-b.wav")
    record.add_argument("output", metavar="OUT", help="a .wav or .flac file, or a tape image")
    record.add_argument("--seconds", type=values.count, metavar="N", help="stop after so long")
    _rate(record)
    _force(record)
    for action in (send, record):
        action.add_argument("--device", help="a number or part of a name, as `cassette devices` lists them")
        _allow_loss(action)
    add("devices", "list the sound cards", "")
    _part(send)
    _labels(record)


def _build(command: ArgumentParser) -> None:
    command.add_argument("folder", metavar="DIR")
    _language(command, "es")
    _force(command)


def _simulate(command: ArgumentParser) -> None:
    _short(command)
    command.add_argument("--players", required=True, metavar="KIND,KIND", help="2 to 6 of random, sensible and expert")
    command.add_argument("--games", type=values.count, default=1, metavar="N", help="how many games (1)")
    command.add_argument("--seed", type=int, default=0, metavar="S", help="the same seed gives the same games (0)")
    command.add_argument("--log", metavar="FILE", help="write every event as a line of JSON")
    _force(command)


class _Command(NamedTuple):
    declare: Callable[[ArgumentParser], None]
    run: str
    """The names of its module and its function."""
    about: str
    examples: str


_GROUPS = {
    "the game": {
        "play": _Command(_play, "game.play", "start the game directly", "play msx\nplay --short --lang en"),
        "load": _Command(_load, "game.load", "load it from its tape or disk, as in 1987", "load cpc-tape --auto"),
        "build": _Command(_build, "build.build", "write its five tapes and disks", "build releases --lang en"),
        "simulate": _Command(
            _simulate,
            "simulate.simulate",
            "play games between computer players",
            "simulate --players expert,sensible --games 10",
        ),
    },
    "looking inside a tape, a disk or a recording": {
        "info": _Command(_info, "info.info", "list its blocks and files, and check them", "info game.tzx"),
        "list": _Command(_list, "contents.list_programs", "print its BASIC programs as text", "list game.tzx"),
        "screen": _Command(
            _screen, "contents.screen", "write its loading screen as a PNG", "screen game.tzx -o title.png"
        ),
        "extract": _Command(_extract, "contents.extract", "write its files to a folder", "extract game.dsk -o files"),
        "plot": _Command(_plot, "plot.plot", "draw a tape's signal, with any damage", "plot side-a.wav -o side-a.png"),
        "catalog": _Command(
            _catalog,
            "catalog.catalog",
            "list a whole collection, with its damage and its copies",
            "catalog tapes --csv\ncatalog tapes --only copies",
        ),
    },
    "converting, playing and recording": {
        "convert": _Command(
            _convert,
            "media.convert",
            "convert between tapes, disks and recordings",
            "convert side-a.wav side-a.tzx\nconvert game.tzx plus3.dsk\n"
            "convert game.tzx game.z80\nconvert tapes converted",
        ),
        "wav": _Command(
            _wav, "media.wav", "write a tape's sound, to play to a real machine", "wav game.tzx -o game.wav"
        ),
        "cassette": _Command(_cassette, "", "play or record through the sound card", "cassette play game.tzx"),
    },
    "making and changing a tape or a disk": {
        "pack": _Command(
            _pack,
            "pack.pack",
            "make a new one from your own files",
            "pack hello.bas --loader --screen cover.png --machine cpc -o hello.dsk",
        ),
        "add": _Command(_add_files, "edit.add", "add your own files to one that you have", "add game.dsk hello.bas"),
        "remove": _Command(_remove, "edit.remove", "take files off it", "remove game.dsk OLD.BAS"),
        "rename": _Command(
            _rename, "edit.rename", "give one of its files another name", "rename game.dsk OLD.BAS NEW.BAS"
        ),
    },
}
COMMANDS = {name: command for group in _GROUPS.values() for name, command in group.items()}


def make_parser(wanted: str = "") -> ArgumentParser:
    """Return the parser. If `wanted` names a command it has only that one, which is far quicker to make."""
    groups = (
        f"{title}:" + "".join(f"\n  {name:10}{command.about}" for name, command in group.items())
        for title, group in _GROUPS.items()
    )
    parser = _Parser(
        prog="milenio",
        usage="%(prog)s [COMMAND] ...",
        description="\n\n".join([_ABOUT, *groups]),
        epilog="`milenio COMMAND --help` shows a command's options, with an example.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(run="game.choose", lang=None, seed=None, resume=False, short=False, screenshot=None)
    commands = parser.add_subparsers(prog="milenio", metavar="COMMAND", help=SUPPRESS)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        declare, run, about, examples = COMMANDS[name]
        declare(_add(commands, name, run, about, examples))
    return parser


Options = Namespace
