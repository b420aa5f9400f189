"""Being told to end. Left alone, these signals stop Python on the spot, and a half-written file stays behind."""

import gc
import math
import os
import signal
import threading
import time
from collections.abc import Callable

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_GRACE_SECONDS = 1.0
"""A terminal that closes, or a service manager, sends several signals at once. The later ones must not cut clean-up."""


class Ended(BaseException):
    """Raised in the main thread by SIGTERM, SIGHUP or Ctrl+Break, as KeyboardInterrupt is by Ctrl+C."""


def ending_tidily(run: Callable[[], int]) -> int:
    """Return the status that `run` returns. A signal unwinds it first, and then ends the process as it would have.

    A signal that is ignored, as under nohup, or that the calling program handles, is left alone.
    """
    received, last = 0, -math.inf

    def unwind(number: int, _: object) -> None:
        nonlocal received, last
        if time.monotonic() > last + _GRACE_SECONDS:
            received, last = number, time.monotonic()
            raise Ended

    may_handle = threading.current_thread() is threading.main_thread()
    ours = [number for number in _ENDINGS if may_handle and signal.getsignal(number) is signal.SIG_DFL]
    try:
        try:
            for number in ours:
                signal.signal(number, unwind)
            status = run()
        finally:
            last = math.inf
    except Ended:
        status = 1
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
    if not received:
        return status
    gc.collect()  # A `with` that was cut short as it began cleans up only when it is collected.
    if os.name != "nt":
        signal.raise_signal(received)
    return 128 + received
