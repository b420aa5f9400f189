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
def keyboard() -> Iterator[Callable[[], str]]:
    """Yield a function that returns, without waiting, the key that has been pressed, in lower case, or nothing."""
    if not is_terminal(sys.stdin):
        yield lambda: ""
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch().lower() if msvcrt.kbhit() else ""
    else:
        import select
        import termios
        import tty

        def pressed() -> str:
            is_there = select.select([sys.stdin], [], [], 0)[0]
            return os.read(sys.stdin.fileno(), 64)[:1].decode("latin-1").lower() if is_there else ""

        usual = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            yield pressed
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, usual)


def wait_for_key(why: str, pressed: Callable[[], str]) -> str:
    """Return the next key. With no terminal that is the first letter of a line, so that a script can answer."""
    status_line(f"{why} Press ENTER to go on.", lasting=True)
    if not is_terminal(sys.stdin):
        return sys.stdin.readline()[:1].lower()
    while not (key := pressed()):
        time.sleep(0.05)
    return key
