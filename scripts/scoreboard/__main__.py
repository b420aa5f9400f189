"""Print the cassette reader's scoreboard as Markdown: python -m scripts.scoreboard [PART...] --clones DIR

The parts are protected, recordings, accidents and rescue. DIR holds clones of the repositories that the two lists in
this folder name, each at owner+name/repo. Each case that goes wrong is described on standard error.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from . import accidents, protected, recordings, rescue
from .common import Row, Setting

PARTS: dict[str, Callable[[Setting], Iterator[Row]]] = {
    "protected": protected.rows,
    "recordings": recordings.rows,
    "accidents": accidents.rows,
    "rescue": rescue.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(PARTS))
    parser.add_argument("--clones", type=Path, help="without it, other people's files are left out")
    parser.add_argument("--cases", type=int, default=1000, help="accidents for each machine")
    parser.add_argument("--seed", type=int, default=1_500_000, help="of the first accident")
    parser.add_argument("--peers", action="store_true", help="also run other readers through the rescue series")
    options = parser.parse_args()
    print("| on the scoreboard | result |\n|---|---|")
    with ProcessPoolExecutor() as pool:
        setting = Setting(pool, options.clones, range(options.seed, options.seed + options.cases), options.peers)
        for part in options.parts:
            for title, result, complaints in PARTS[part](setting):
                print(f"| {title} | {result} |", flush=True)
                print(*complaints, sep="\n", end="\n" if complaints else "", file=sys.stderr)


if __name__ == "__main__":
    main()
