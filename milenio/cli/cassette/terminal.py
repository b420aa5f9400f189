"""The status line and the keys of a command that runs in real time."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from loaders.host import printable
from milenio.cli.console import is_terminal


def status_line(text: str, lasting: bool = False) -> None:
    """A passing line is shown only on a terminal, where the next one replaces it."""
    if is_terminal(sys.stderr):
        print(f"\r{printable(text)[: None if lasting else 78]:78}", end="\n" * lasting, file=sys.stderr, flush=True)
    elif lasting:
        print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def keyboard() -> Iterator[Callable[[], bool]]:
    """Gives a function that says, without waiting, whether a key has been pressed."""
    if not is_terminal(sys.stdin):
        yield lambda: False
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: bool(msvcrt.kbhit() and msvcrt.getwch())
    else:
        import select
        import termios
        import tty

        usual = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            yield lambda: bool(select.select([sys.stdin], [], [], 0)[0] and os.read(sys.stdin.fileno(), 64))
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, usual)


def wait_for_key(why: str, pressed: Callable[[], bool]) -> None:
    """With no terminal it waits for a line, so that a script can answer."""
    status_line(f"{why} Press ENTER to go on.", lasting=True)
    if not is_terminal(sys.stdin):
        sys.stdin.readline()
    while is_terminal(sys.stdin) and not pressed():
        time.sleep(0.05)
