"""Which part of a recording to hear, and how to tell that the work goes on."""

import math
from collections.abc import Callable
from typing import NamedTuple

from loaders.errors import OptionError
from loaders.messages import clock_time

Progress = Callable[[float, float], None]
"""A function that is told now and then how many seconds of tape are done, and how many there are in all."""


class Excerpt(NamedTuple):
    """A range in seconds and a channel counted from 1. None means the recording's own end, or its clearest channel."""

    start: float | None = None
    end: float | None = None
    channel: int | None = None

    def check(self) -> None:
        """Raise `OptionError` if no recording could have this range or this channel."""
        if not all(time is None or 0 <= time < math.inf for time in (self.start, self.end)):
            raise OptionError("a time in a recording is a number of seconds from 0 up")
        if self.end is not None and self.end <= (self.start or 0):
            raise OptionError(f"the range must end after it starts, at {clock_time(self.start or 0)}")
        if self.channel is not None and self.channel < 1:
            raise OptionError(f"channels count from 1, so there is no channel {self.channel}")


WHOLE = Excerpt()
