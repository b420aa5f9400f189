"""The game for the Z80, in C. bin/ holds it compiled, so that users need no compiler."""

from pathlib import Path

FOLDER = Path(__file__).parent


def program(name: str) -> bytes:
    return (FOLDER / "bin" / f"{name}.bin").read_bytes()
