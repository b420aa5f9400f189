"""How often a damaged recording gives a wrong file with no fault, as Markdown: python scripts/silent_errors.py

Each case is a short tape with mild wear and one accident. One in seven is also read with the wear alone.
The status is 1 if any case went wrong, and each such case is named on standard error.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
accidents = import_module("tests.loaders.accidents")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", nargs="*", default=list(accidents.TYPES))
    parser.add_argument("--cases", type=int, default=1000, help="for each machine")
    parser.add_argument("--seed", type=int, default=300_000, help="of the first case")
    options = parser.parse_args()
    seeds, kinds, failures = range(options.seed, options.seed + options.cases), accidents.ACCIDENTS, 0
    headings = "right | reported | wrong in silence, with a header | and without | false alarms under mild wear"
    print(f"| machine | cases | {headings} |\n" + "|---" * 7 + "|")
    for machine in options.machines:
        struck = [accidents.outcome(machine, seed, kinds[seed % len(kinds)]) for seed in seeds]
        worn = [accidents.outcome(machine, seed, None) for seed in seeds[::7]]
        silent = [case for case in struck if case.is_called_good and not case.is_right]
        alarms = [case for case in worn if not (case.is_called_good and case.is_right)]
        for case in silent + alarms:
            print(case.story, file=sys.stderr)
        reported, failures = sum(not case.is_called_good for case in struck), failures + len(silent + alarms)
        named = sum(case.has_header for case in silent)
        cells = machine, len(struck), len(struck) - reported - len(silent), reported, named, len(silent) - named
        print("|", " | ".join(map(str, cells)), f"| {len(alarms)} of {len(worn)} |", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
