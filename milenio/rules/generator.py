"""The game's random generator: Marsaglia's 32-bit xorshift (13, 17, 5), small enough for a Z80 to run too."""

_MASK = 0xFFFFFFFF


class RandomGenerator:
    """Uniform random numbers. `state` is its whole state, and is never zero."""

    def __init__(self, state: int) -> None:
        self.state = state

    def below(self, limit: int) -> int:
        """Return a number from 0 to `limit` - 1, from the top byte.

        Bytes that would favour low results are drawn again.
        """
        while True:
            value = self.state
            value ^= value << 13 & _MASK
            value ^= value >> 17
            value ^= value << 5 & _MASK
            self.state = value
            if value >> 24 < 256 - 256 % limit:
                return (value >> 24) % limit


def seed_state(seed: int) -> int:
    """Return a generator's state for any seed.

    It is MurmurHash3's final mix, so neighbouring seeds give unrelated games.
    """
    value = (seed + 0x9E3779B9) & _MASK
    for factor in (0x85EBCA6B, 0xC2B2AE35):
        value = (value ^ value >> 16) * factor & _MASK
    return value ^ value >> 16 or 1
