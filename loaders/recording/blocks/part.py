"""What the steps that describe pulses hand each other."""

from typing import NamedTuple

from loaders.tape.signal import Segment


class Part(NamedTuple):
    """The pulses from one index up to another, and a segment that plays them."""

    first: int
    last: int
    segment: Segment
