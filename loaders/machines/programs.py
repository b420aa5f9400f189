"""BASIC programs, from text and to text."""

from contextlib import nullcontext

from loaders.common.file import File, FileType, Machine, required_machine
from loaders.errors import FormatError, OptionError, naming
from loaders.machines.basic.dialect import Dialect, escaped
from loaders.machines.basic.directives import Extras, extras_in
from loaders.machines.basic.source import numbered_lines, source_text
from loaders.machines.basic.spelling import spelled
from loaders.machines.cpc.tokeniser import DIALECT as CPC
from loaders.machines.msx import japanese
from loaders.machines.msx.tokeniser import DIALECT as MSX
from loaders.machines.spectrum.tokeniser import DIALECT as SPECTRUM
from loaders.messages import Tell, ignore, note
from loaders.sentences import Text, printable

DIALECTS = {Machine.MSX: MSX, Machine.CPC: CPC, Machine.SPECTRUM: SPECTRUM}
_LAST_START = 0x7FFF
"""A header has room for a start line up to this. A higher number there means that there is none."""


def dialect_of(machine: Machine, charset: str | None) -> Dialect:
    """Return a machine's BASIC with these characters, or raise `OptionError` if it has no such set."""
    if charset not in (None, "international", "japanese"):
        raise OptionError(f"the character sets are international and japanese, not {charset!r}")
    if charset and machine is not Machine.MSX:
        raise OptionError(f"only the MSX has a choice of characters, and this is for the {machine.full_name}")
    return japanese.DIALECT if charset == "japanese" else DIALECTS[machine]


def _extras(file: File, dialect: Dialect) -> Extras:
    if file.machine is not Machine.SPECTRUM:
        return Extras(tail=dialect.tail(file))
    variables = file.data[file.variables :] if file.variables else b""
    return Extras(file.exec, (file.exec or 0) in dialect.line_numbers, dialect.tail(file), variables)


def listing(
    file: File, *, exact: bool = False, whole: bool = False, charset: str | None = None, warn: Tell | None = None
) -> str:
    """Return a BASIC program as text, in any of the three dialects. The text has no control characters but line ends.

    `whole` adds lines that start with # for all else that `tokenise` needs: the line to start at, the variables, and
    any bytes after the last line. `exact` adds whatever escapes it needs to give back the bytes of a line that was not
    simply typed. `warn` is given a message for each thing that is odd in the program, or that the text leaves out. An
    MSX's `charset` may be "japanese".
    """
    if file.type is not FileType.ASCII and not file.is_program:
        raise FormatError(f"{file.name or 'the file'} is {file.type}, not a BASIC program")
    if file.machine is None:
        raise OptionError(f"{file.name}: the file does not say which machine it is for")
    dialect, tell = dialect_of(file.machine, charset), warn or ignore

    def remark(sentence: str) -> None:
        tell(note(sentence))

    if file.type is FileType.ASCII:
        controls = {code: escaped(bytes([code])) for code in range(32)}
        lines = [dialect.decode(line).expandtabs().translate(controls) for line in file.data.splitlines()]
    else:
        lines, extras = list(spelled(dialect.lines(file, remark), dialect, exact, remark)), _extras(file, dialect)
        if whole:
            lines = [*extras.heading(), *lines, *extras.ending()]
        elif size := len(extras.tail + extras.variables):
            remark(Text("{count:,} bytes of variables or code follow the program, and are not listed", count=size))
    return "".join(f"{printable(line)}\n" for line in lines)


def _start(extras: Extras, machine: Machine, warn: Tell) -> int | None:
    """Return the line at which a listing's directives have the program start."""
    if extras.start is not None and machine is not Machine.SPECTRUM:
        warn(note(f"#autostart is not used: the {machine.full_name} starts a program at its first line"))
        return None
    last = DIALECTS[machine].line_numbers[-1] if extras.is_start_checked else _LAST_START
    if (extras.start or 0) > last:
        raise FormatError(f"#autostart {extras.start} is out of range: lines go up to {last}")
    return extras.start


def tokenise(
    text: str | bytes,
    machine: Machine | str,
    *,
    name: str = "",
    line: int | None = None,
    charset: str | None = None,
    warn: Tell | None = None,
) -> File:
    """Return the program that the machine would hold if this text were typed into it, as a file ready to be packed.

    A Spectrum program starts by itself at `line`, or else where an `#autostart` says. `warn` is given a message for
    each thing that is in doubt. The text's faults are one `FormatError`, which names the line and column of each.
    """
    told, warn = required_machine(machine), warn or ignore
    dialect = dialect_of(told, charset)
    if line is not None and told is not Machine.SPECTRUM:
        raise OptionError(f"only a Spectrum program has a line to start at, and this is for the {told.full_name}")
    if line is not None and line not in dialect.line_numbers:
        raise OptionError(f"the line to start at is from 0 to {dialect.line_numbers[-1]}, not {line}")
    with naming(name) if name else nullcontext():
        source = text if isinstance(text, str) else source_text(text, dialect)
        lines, extras = numbered_lines(source, dialect, warn), extras_in(source)
        line = _start(extras, told, warn) if line is None else line
        if extras.variables and told is not Machine.SPECTRUM:
            raise FormatError(f"only a Spectrum saves variables with a program, and this is for the {told.full_name}")
    if line is not None and extras.is_start_checked and line > (last := max(number for number, _ in lines)):
        warn(note(f"the program is to start at line {line}, and its last is {last}, so nothing will run"))
    data = dialect.program(lines) + extras.tail
    variables = len(data) if told is Machine.SPECTRUM else None
    return File(name, data + extras.variables, FileType.BASIC, dialect.load, line, machine=told, variables=variables)
