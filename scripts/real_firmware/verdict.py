"""Whether what a trial left shows that the release works."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from loaders import File, Machine
from milenio.release import RELEASES, layout

from .emulators import TrialError
from .trials import Trial

LONGEST_BLANK = 20
"""Seconds for which a machine may show nothing before its user takes it for dead."""
_FEWEST_NOTES = 3
"""Different ones, in the seconds for which a script listens to the melody."""
_FAILURES = {
    "lost": "the game never started",
    "deaf": "the game started, but did not take the players' keys",
    "unfinished": "nobody won",
}


def longest_blank(screens: Iterable[bytes]) -> int:
    """Of screens a second apart, the most in a row that are all one colour or character. A pixel has four bytes."""
    blanks = (screen[4:] == screen[:-4] for screen in screens)
    return max((len(list(run)) for blank, run in groupby(blanks) if blank), default=0)


def judged(trial: Trial, files: Sequence[File], outcome: str, home: Path) -> str:
    """What was proved, in words. Raises `TrialError` if anything is wrong."""
    seconds = len(list(home.glob("screen*")))
    screens = [(home / f"screen{second}").read_bytes() for second in range(seconds)]
    if trial.advice and outcome in ("lost", "started"):
        if outcome != "lost" or trial.advice.encode() not in screens[-1] or b"Ok" not in screens[-1]:
            raise TrialError(f'the machine is not back in BASIC with "{trial.advice}" on its screen')
        return f'back in BASIC, with "{trial.advice}" on the screen'
    if outcome != ("won" if trial.plays else "started"):
        raise TrialError(_FAILURES.get(outcome, outcome))
    _, picture, game = files
    memory = (home / "memory").read_bytes()
    for address, byte in enumerate(layout.in_memory(game), game.load or 0):
        if memory[address] != byte:
            raise TrialError(f"the game differs from its file at {address:04X}h")
    shown = layout.unpacked(picture).data
    if not trial.packed and not any(path.read_bytes().startswith(shown) for path in home.glob("video*")):
        raise TrialError("the loading picture was never whole in video memory")
    if (blank := longest_blank(screens)) > LONGEST_BLANK:
        raise TrialError(f"the screen showed nothing for {blank} s")
    ending = "played to the winner" if trial.plays else "took its players"
    if trial.plays and trial.watches:
        turns, taken = map(float, (home / "turns").read_text("utf-8").split())
        ending += f", alone, at {taken / turns:.1f} s a turn over {turns:.0f} turns"
    if RELEASES[trial.release].machine is not Machine.SPECTRUM:
        if len(set((home / "notes").read_text("utf-8").split()) - {"0"}) < _FEWEST_NOTES:
            raise TrialError("the sound chip played no music")
        ending += "; music plays"
    matched = "game matches" if trial.packed else "picture and game match"
    return f"loaded in {seconds} s, blank for {blank} s at most; {matched}; {ending}"
