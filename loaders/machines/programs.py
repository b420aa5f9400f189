"""BASIC programs, from text and to text."""

from contextlib import nullcontext

from loaders.common.file import File, FileType, Machine, machine_named
from loaders.common.report import naming
from loaders.errors import FormatError, OptionError
from loaders.host.names import printable
from loaders.machines.basic.dialect import Dialect, Warn, escaped
from loaders.machines.basic.source import autostart, numbered_lines, source_text
from loaders.machines.basic.spelling import spelled
from loaders.machines.cpc.tokeniser import DIALECT as CPC
from loaders.machines.msx import japanese
from loaders.machines.msx.tokeniser import DIALECT as MSX
from loaders.machines.spectrum.tokeniser import DIALECT as SPECTRUM

DIALECTS = {Machine.MSX: MSX, Machine.CPC: CPC, Machine.SPECTRUM: SPECTRUM}


def dialect_of(machine: Machine, charset: str | None) -> Dialect:
    """Return a machine's BASIC with these characters, or raise `OptionError` if it has no such set."""
    if charset not in (None, "international", "japanese"):
        raise OptionError(f"the character sets are international and japanese, not {charset!r}")
    if charset and machine is not Machine.MSX:
        raise OptionError(f"only the MSX has a choice of characters, and this is for the {machine.full_name}")
    return japanese.DIALECT if charset == "japanese" else DIALECTS[machine]


def _ignore(warning: str) -> None:
    pass


def listing(file: File, *, exact: bool = False, charset: str | None = None, warn: Warn | None = None) -> str:
    """Return a BASIC program as text, in any of the three dialects. The text has no control characters but line ends.

    `exact` adds whatever escapes `tokenise` needs to give back the bytes of a line that was not simply typed. `warn` is
    given a message for each thing that is odd in the program, or that the text leaves out. An MSX's `charset` may
    be "japanese".
    """
    if file.type is not FileType.ASCII and not file.is_program:
        raise FormatError(printable(f"{file.name or 'the file'} is {file.type}, not a BASIC program"))
    if file.machine is None:
        raise OptionError(printable(f"{file.name}: the file does not say which machine it is for"))
    dialect, warn = dialect_of(file.machine, charset), warn or _ignore
    if file.type is FileType.ASCII:
        controls = {code: escaped(bytes([code])) for code in range(32)}
        lines = [dialect.decode(line).expandtabs().translate(controls) for line in file.data.splitlines()]
    else:
        lines = list(spelled(dialect.lines(file, warn), dialect, exact, warn))
    return "".join(f"{printable(line)}\n" for line in lines)


def tokenise(
    text: str | bytes,
    machine: Machine | str,
    *,
    name: str = "",
    line: int | None = None,
    charset: str | None = None,
    warn: Warn | None = None,
) -> File:
    """Return the program that the machine would hold if this text were typed into it, as a file ready to be packed.

    A Spectrum program starts by itself at `line`, or else where an `#autostart` says. `warn` is given a message for
    each thing that is in doubt. The text's faults are one `FormatError`, which names the line and column of each.
    """
    told, warn = machine_named(machine), warn or _ignore
    if told is None:
        raise OptionError("say which machine the program is for: msx, spectrum or cpc")
    dialect = dialect_of(told, charset)
    if line is not None and told is not Machine.SPECTRUM:
        raise OptionError(f"only a Spectrum program has a line to start at, and this is for the {told.full_name}")
    if line is not None and line not in dialect.line_numbers:
        raise OptionError(f"the line to start at is from 0 to {dialect.line_numbers[-1]}, not {line}")
    with naming(name) if name else nullcontext():
        source = text if isinstance(text, str) else source_text(text, dialect)
        lines = numbered_lines(source, dialect, warn)
        if line is None and (asked := autostart(source)) is not None:
            if told is not Machine.SPECTRUM:
                warn(f"#autostart is not used: the {told.full_name} starts a program at its first line")
            elif (line := asked) not in dialect.line_numbers:
                raise FormatError(f"#autostart {asked} is out of range: lines go up to {dialect.line_numbers[-1]}")
    if line is not None and line > (last := max(number for number, _ in lines)):
        warn(f"the program is to start at line {line}, and its last is {last}, so nothing will run")
    data = dialect.program(lines)
    variables = len(data) if told is Machine.SPECTRUM else None
    return File(name, data, FileType.BASIC, dialect.load, line, machine=told, variables=variables)
