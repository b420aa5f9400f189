"""Milenio, the game. Its interface is the `milenio` command: every module in here is internal."""
