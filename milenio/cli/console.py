"""What several commands put out: messages and progress on standard error, and pictures."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, TypedDict

from loaders import ExistsError, LossRefusedError
from loaders.host import new_file, printable

if TYPE_CHECKING:
    import PIL.Image

_PATIENCE = 0.5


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


def explained(error: Exception) -> str:
    """Return an error's message, with the flag that overrides it if there is one."""
    if isinstance(error, ExistsError):
        return f"{error} (--force overwrites it)"
    return f"{error}, or add --allow-loss" if isinstance(error, LossRefusedError) else str(error)


class LossPolicy(TypedDict):
    allow_loss: bool
    tell: Callable[[str], None]


def loss_policy(options: Namespace) -> LossPolicy:
    """Return the arguments by which the library hears of --allow-loss, and says what it loses or changes."""
    return LossPolicy(allow_loss=options.allow_loss, tell=complain)


def report(name: str, faults: Iterable[str], warnings: Iterable[str] = ()) -> int:
    """Say what is odd and what is damaged, and return the exit status that goes with that."""
    for warning in warnings:
        complain(f"{name}: warning: {warning}")
    listed = list(faults)
    for fault in listed:
        complain(f"{name}: {fault}")
    return int(bool(listed))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def save_png(picture: "PIL.Image.Image", path: str, overwrite: bool) -> None:
    with new_file(path, overwrite) as stream:
        picture.save(stream, "PNG")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """A bar of so much done, of so much. It shows only on a terminal, and once the work has turned out to be long."""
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
