"""How bits become pulses and back, at any timing. An encoding belongs to no machine."""

from loaders.tape.encodings.kansas_city import KansasCityReader
from loaders.tape.encodings.two_pulse import TwoPulseReader
from loaders.tape.record import Reader

ENCODINGS: dict[str, type[Reader]] = {reader.encoding: reader for reader in (TwoPulseReader, KansasCityReader)}
