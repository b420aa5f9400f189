"""The game for the Z80, in C. bin/ holds it compiled, so that users need no compiler."""

import json
from pathlib import Path

FOLDER = Path(__file__).parent


def symbols(machine: str) -> dict[str, int]:
    """Return the addresses of the game's functions and variables. `l__DATA` is the size of the variables."""
    return dict(json.loads((FOLDER / "bin" / "symbols.json").read_bytes())[machine])


def program(name: str) -> bytes:
    return (FOLDER / "bin" / f"{name}.bin").read_bytes()
