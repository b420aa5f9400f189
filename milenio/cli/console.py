"""What several commands put out: messages and progress on standard error, and pictures."""

import shlex
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, TypedDict

from loaders import LoaderError, Message, MessageKind, Remedy, grouped
from loaders.host import new_file, printable

if TYPE_CHECKING:
    import PIL.Image

_PATIENCE = 0.5
"""Work that takes fewer seconds than this shows no progress bar, which would only flicker."""
_USES = {
    "wav": "to play it to the machine",
    "trd": "which a floppy emulator takes",
    "z80": "a snapshot for an emulator",
}
"""This is why a format is offered, if it is not the machine's own kind of TZX."""
_EFFECTS = {
    "data": "keep its very bytes",
    "basic": "tokenise it",
    "ascii": "give it those",
    "screen": "make a screen of it",
}
"""This is what each value of --type is for."""


def is_terminal(stream: IO[Any] | None) -> bool:
    """Return whether a person is at the other end. `isatty` alone will not do: on Windows it is true of NUL too."""
    if stream is None or stream.closed or not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        with suppress(OSError):  # A stream with no descriptor, such as an IDE's, is taken at its word.
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
            return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def complain(message: str) -> None:
    with suppress(OSError):  # With nobody to hear, the work goes on, and the exit status still tells.
        print(f"milenio: {printable(message)}", file=sys.stderr)


def _spelled(remedy: Remedy, options: Namespace | None) -> str | None:
    """Return what to type for a remedy, or None if the command that is running has no way to take it."""
    argument, value = remedy
    flag, is_at_hand = argument.replace("_", "-"), options is None or argument in options
    if argument == "format":
        return f"write it as {value.upper()}, {_USES.get(value, 'which holds any tape')}"
    if argument == "package":
        return f"install it with pip install {value}"
    if argument == "lists":
        return "add --dat and a list of TOSEC's or MAME's"
    if argument == "member":
        return f"to open another, write it as {value}"
    if argument == "files":
        listed = f"--files {shlex.quote(','.join(value))}"
        is_at_hand = hasattr(options, "picked") and not getattr(options, "blocks", None)
        return f"take only what can be converted, with {'' if is_at_hand else 'convert '}{listed}"
    if argument == "layout" and not is_at_hand:
        return f"convert it with --layout {value}"
    if argument == "overwrite":
        return "--force overwrites it"
    if argument == "type":
        return f"add --type {value} to {_EFFECTS[value]}" if is_at_hand else None
    if value is None:
        return f"leave out --{flag}"
    return f"add --{flag}" + ("" if value in (True, ...) else f" {value}") if is_at_hand else None


def with_remedies(text: str, remedies: Sequence[Remedy], options: Namespace | None = None) -> str:
    """Return a message with what to try. Of remedies that differ only in their value, the best is enough."""
    best = {remedy.argument: remedy for remedy in reversed(remedies)}
    ways = filter(None, (_spelled(remedy, options) for remedy in remedies if remedy is best[remedy.argument]))
    return "; ".join(filter(None, [text, ", or ".join(ways)]))


def explain(error: Exception, options: Namespace | None) -> None:
    """Say why a command failed, and what to try. Each fault of a text has a line of its own."""
    if not isinstance(error, LoaderError):
        complain(str(error))
    elif error.messages[0].place.column:
        for message in error.messages:
            complain(with_remedies(message, message.remedies, options))
    else:
        complain(with_remedies(str(error), error.remedies, options))


def say(message: Message) -> None:
    """Tell of a change, a note or a loss that was allowed."""
    complain(
        f"loss allowed: {message}" if message.kind is MessageKind.LOSS else with_remedies(message, message.remedies)
    )


class LossPolicy(TypedDict):
    allow_loss: bool
    tell: Callable[[Message], None]


def loss_policy(options: Namespace) -> LossPolicy:
    """Return the arguments by which the library hears of --allow-loss, and says what it loses or changes."""
    return LossPolicy(allow_loss=options.allow_loss, tell=say)


def report(name: str, faults: Sequence[Message], warnings: Iterable[Message] = ()) -> int:
    """Say what is odd and what is damaged, and return the exit status that goes with that."""
    for label, messages in (("warning: ", warnings), ("", faults)):
        for message in grouped(messages):
            complain(f"{name}: {label}{with_remedies(message, message.remedies)}")
    return int(bool(faults))


def fail(name: str, *causes: str) -> int:
    """Say what went wrong with a file, and return the exit status that goes with that."""
    for cause in causes:
        complain(f"{name}: {cause}")
    return int(bool(causes))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def save_png(picture: "PIL.Image.Image", path: str, overwrite: bool) -> None:
    with new_file(path, overwrite) as stream:
        picture.save(stream, "PNG")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function that shows how much is done, on a terminal and once the work has turned out to be long."""
    start = time.monotonic()
    bars: list[Any] = []

    def show(done: float, total: float) -> None:
        if not bars and time.monotonic() - start > _PATIENCE and is_terminal(sys.stderr):
            from tqdm import tqdm

            shape = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
            bars.append(stack.enter_context(tqdm(desc=printable(label), total=total, leave=False, bar_format=shape)))
        for bar in bars:
            bar.update(min(done, bar.total) - bar.n)

    with ExitStack() as stack:
        yield show
