"""`milenio cassette`: to and from a real machine or deck."""

from loaders import DeviceError, sound_cards
from loaders.host import printable
from milenio.cli.cassette.capture import record
from milenio.cli.cassette.playback import play
from milenio.cli.parser import Options

__all__ = ["devices", "play", "record"]


def devices(_: Options) -> int:
    found = sound_cards()
    for card in found:
        uses = " and ".join(verb for verb, able in (("plays", card.outputs), ("records", card.inputs)) if able)
        print(printable(f"{card.number:3}  {card.name} ({uses})"))
    if not found:
        raise DeviceError("there is no sound card")
    return 0
