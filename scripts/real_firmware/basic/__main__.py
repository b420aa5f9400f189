"""Check the tokenisers and listers: python -m scripts.real_firmware.basic [--roms FOLDER] [--programs FOLDER ...]

With ROMs, lines are typed into the real firmware, which needs MAME and openMSX. With folders of tapes and disks, each
program on them is listed and tokenised again. The status is 0 only if nothing differed that should not.
"""

import argparse
import re
import sys
from pathlib import Path

import loaders
from loaders import File, FileType, Machine
from loaders.machines.spectrum import basic as sinclair
from loaders.machines.spectrum import tokeniser

from .. import roms
from . import emulators, lines, programs

_NOT_IN_1_0 = re.compile(r"^(copychr|cursor|derr|fill|frame|graphics|mask)\b|=<")
"""The 464 lacks these words, and keeps `=<` as two tokens."""


def _differs(machine: Machine, line: str, answer: emulators.Answer) -> bool:
    theirs = File("", answer.program, FileType.BASIC, machine=machine)
    ours = loaders.tokenise(f"10 {line}", machine).data
    if machine is Machine.SPECTRUM and "def fn" in line:  # The ROM leaves whatever was there in a parameter's room.
        found = sinclair.lines(theirs, print)
        return ours != tokeniser.program((number, b"".join(piece.raw for piece in pieces)) for number, pieces in found)
    listed = answer.listed.decode("latin-1").removesuffix("Ok\r\n").removesuffix("Ready\r\n").replace("\r\n", "")
    return ours != answer.program or (machine is not Machine.SPECTRUM and f"{listed}\n" != loaders.listing(theirs))


def _firmware_agrees(folder: Path) -> bool:
    found, agrees = roms.find(folder), True
    for name, model in emulators.MODELS.items():
        if missing := [rom for rom in model.roms if rom not in found]:
            print(f"{name}: NOT RUN: {folder} lacks {roms.described(missing)}")
            agrees = False
            continue
        typed = [line for line in lines.lines(model.machine) if name != "cpc464" or not _NOT_IN_1_0.search(line)]
        answers = zip(typed, emulators.answers(model, typed, found), strict=True)
        wrong = [(line, answer) for line, answer in answers if _differs(model.machine, line, answer)]
        print(f"{name}: {len(typed) - len(wrong)} of {len(typed)} lines agree", flush=True)
        for line, answer in wrong:
            print(f"  {line}\n    stored as {answer.program.hex()}\n    listed as {answer.listed!r}")
        agrees &= not wrong
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--roms", type=Path, metavar="FOLDER")
    parser.add_argument("--programs", type=Path, nargs="+", default=[], metavar="FOLDER")
    options = parser.parse_args()
    if not options.roms and not options.programs:
        parser.error("give --roms or --programs")
    agrees = not options.roms or _firmware_agrees(options.roms)
    for (machine, exact, outcome), count in sorted(programs.outcomes(options.programs).items()):
        print(f"{machine:9}{'exact' if exact else 'plain'}{count:5}  {outcome}")
        agrees &= not (exact and outcome in (programs.LOST, "refused"))
    return int(not agrees)


if __name__ == "__main__":
    sys.exit(main())
